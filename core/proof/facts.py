"""From a site's pages to the facts that they state. No company is known here."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from itertools import islice
from typing import TypeVar

from ..extract.attribution import Speaker
from ..extract.identifiers import UNLABELLED, sirens
from ..extract.page_text import Zone, page_text
from ..extract.phone_numbers import is_owners_contact, phone_numbers
from ..extract.scanning import scanner
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import fold, words
from ..web.page import Page, once_per_page
from .location import own_addresses, sign_of_abroad, towns_mentioned
from .quoting import quote, source_of
from .records import SMALL_PRINT, AddressFact, Fact, PhoneFact, SirenFact, SiteFacts
from .self_naming import headlines, publisher, small_print

F = TypeVar("F", bound=Fact)
Z = TypeVar("Z", SirenFact, AddressFact, PhoneFact)

_MOST_SIRENS = 4  # more on one page is a list of companies
_MOST_SMALL_PRINT, _MOST_ADDRESSES, _MOST_PHONES, _MOST_TOWNS = 14, 14, 4, 8
_OPENING = 12_000  # characters of the home page in which its subject shows
_LETTERS_ONLY = bytes(code if code in b"abcdefghijklmnopqrstuvwxyz" else 32 for code in range(256))
_DISCLAIMER = scanner(
    r"revendiqu\w+ (?:cette|votre|la) (?:fiche|page)|c'est votre (?:entreprise|etablissement) ?\?"
    r"|(?:etes-vous|vous etes) le (?:proprietaire|gerant) de cet|(?:site non|pas le site) officiel"
    r"|(?:aucun|sans) (?:lien|rapport) avec (?:l'|la |cette? )(?:entreprise|societe|etablissement)(?:[,.\n]| et )"
    r"|n'est pas (?:celui|le site) de (?:l'entreprise|la societe)"
    r"|claim this (?:business|listing)|(?:not the |un)official (?:web)?site"
)
_FEWEST_SPAM_PHRASES = 2


def facts(pages: Sequence[Page], country: str = "FR") -> SiteFacts:
    """`pages` is the home page, then any others of the site. `country` says how to read addresses and phones."""
    home = pages[0]
    front = next((page for page in pages[1:2] if page.is_from_script), home)  # an app's home page is in its script
    legal_first = sorted(pages, key=lambda page: not page_text(page).has_legal_text)
    titles = _distinct(map(headlines, (home, front)), lambda fact: fact.quote)
    names = (*titles, *islice(_distinct(map(small_print, legal_first), lambda f: f.quote), _MOST_SMALL_PRINT))
    numbers = _surest(map(_own_sirens, pages), lambda fact: fact.value, _MOST_SIRENS)
    addresses = _surest(
        (own_addresses(page, country) for page in pages), lambda f: (f.postcode, f.street, f.town), _MOST_ADDRESSES
    )
    phones = _surest((_own_phones(page, country) for page in pages), lambda fact: fact.value, _MOST_PHONES)
    is_placed = any(address.postcode for address in addresses)
    towns = () if is_placed else _distinct(map(towns_mentioned, pages), lambda fact: fact.town)
    return SiteFacts(
        source_of(home),
        declared_language(home),
        next(filter(None, map(publisher, legal_first)), None),
        names,
        numbers,
        addresses,
        phones,
        tuple(sorted(towns, key=lambda fact: not fact.has_postcode)[:_MOST_TOWNS]),
        *_subject(front),
        None if is_placed else sign_of_abroad(pages, country),
    )


def declared_language(page: Page) -> str:
    return ((page.tree.root and page.tree.root.attrs.get("lang")) or "")[:2].lower()


def _distinct(by_page: Iterable[list[F]], key: Callable[[F], Hashable]) -> Iterable[F]:
    first: dict[Hashable, F] = {}
    for found in by_page:
        for fact in found:
            first.setdefault(key(fact), fact)
    return first.values()


def _surest(by_page: Iterable[list[Z]], key: Callable[[Z], Hashable], most: int) -> tuple[Z, ...]:
    """Those of legal notices and footers first, then those of the structured data."""
    found = (fact for on_page in by_page for fact in on_page)
    ranked = sorted(found, key=lambda fact: (fact.zone not in SMALL_PRINT, fact.zone is Zone.BODY))
    return tuple(islice(_distinct([ranked], key), most))


@once_per_page
def _own_sirens(page: Page) -> list[SirenFact]:
    own = [mention for mention in sirens(page) if mention.speaker is Speaker.OWNER]
    if len({mention.value for mention in own}) > _MOST_SIRENS:
        return []
    own.sort(key=lambda mention: mention.form == UNLABELLED)
    return [SirenFact(source_of(page), quote(m.matched_text), m.value, m.zone, m.form) for m in own]


def _own_phones(page: Page, country: str) -> list[PhoneFact]:
    own = filter(is_owners_contact, phone_numbers(page, country))
    return [PhoneFact(source_of(page), quote(m.matched_text), m.value, m.zone) for m in islice(own, 3 * _MOST_PHONES)]


@once_per_page
def _subject(home: Page) -> tuple[tuple[str, ...], Fact | None, Fact | None]:
    """The trades that it speaks of, its disclaimer, and its spam."""
    text, known = page_text(home), vocabulary()
    opening = f"{fold(home.title)} ".encode() + text.folded_bytes[:_OPENING]
    said = {word.decode() for word in set(opening.translate(_LETTERS_ONLY).split()) if len(word) > 2}
    trades = known.families.keys() & said.union(word[:-1] for word in said if word[-1] == "s")
    return tuple(sorted({family for trade in trades for family in known.families[trade]})), disclaimer(home), spam(home)


def disclaimer(home: Page) -> Fact | None:
    hit = _DISCLAIMER.search((text := page_text(home)).folded_bytes)
    return Fact(source_of(home), quote(text.excerpt(hit.start(), hit.end()))) if hit else None


def spam(home: Page) -> Fact | None:
    """The title must tell too: a site that was broken into has such words in its text, and is still its owner's."""
    if not _spam_phrases().search(title := " ".join(words(home.title))):
        return None
    said = _spam_phrases().findall(f"{title} {page_text(home).folded[:_OPENING]}")
    is_spam = len({phrase.removesuffix("s") for phrase in said}) >= _FEWEST_SPAM_PHRASES
    return Fact(source_of(home), quote(home.title)) if is_spam else None


@cache
def _spam_phrases() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(map(' '.join, vocabulary().spam))})\b")

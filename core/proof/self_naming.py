"""Where a site gives the company's name as its own."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ...schemas.records import Company
from ..extract.attribution import Speaker, speaker_at
from ..extract.json_ld import organisations, texts_of, types_of
from ..extract.page_text import PageText, Zone, page_text, printable
from ..matching.trade_names import TradeName, names_of
from ..matching.trade_names.matching import NameMatch, match_in_label, match_in_text
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold
from ..web.page import Page, once_per_page

_MOST_HITS = 40
_STEM = 4  # letters searched for, so that plurals and cut words are found too
_LEAD, _TRAIL = 150, 200  # characters around a name
# Menus and lists of partners are on legal pages too: the publisher's name is the one next to these.
_PUBLISHER_BEFORE = re.compile(
    r"edit|propriet|raison sociale|denomination|exploit|responsable|publication"
    r"|societe|entreprise|owned|operated|trading"
)
_DETAILS_AFTER = re.compile(r"\b(?:\d{5}|sire[nt]|rcs|capital|siege|registered|[a-z]{1,2}\d\w? \d[a-z]{2})\b")
_COPYRIGHT = re.compile(r"©|copyright|droits reserves|rights reserved")
_NOT_OWNERS = frozenset({"ListItem", "ImageObject", "WebPage", "Place", "Question", "Service", "SiteNavigationElement"})


class Spot(StrEnum):
    """The values are written in evidence."""

    DOMAIN = "nom de domaine"
    HEADLINE = "titre du site"
    SMALL_PRINT = "éditeur du site"


class Signature(NamedTuple):
    match: NameMatch
    spot: Spot
    name: TradeName
    text: str
    page: Page


def signatures(company: Company, pages: list[Page]) -> list[Signature]:
    """Best first. `pages` starts with the home page."""
    home, found = pages[0], []
    for name in names_of(company):
        label = site_label(home.url)
        seen = [Signature(match_in_label(label, name, company), Spot.DOMAIN, name, label, home)]
        texts = [(Spot.HEADLINE, headline, home) for headline in _headlines(home)]
        texts += [(Spot.SMALL_PRINT, line, page) for page in pages for line in _small_print(page_text(page), name)]
        seen += [Signature(match_in_text(text, name, company), spot, name, text, page) for spot, text, page in texts]
        found += [s for s in seen if s.match and (s.match is not NameMatch.WITHOUT_TRADE or _is_of_the_trade(s, home))]
    return sorted(found, key=lambda signature: (-signature.match, signature.spot is Spot.DOMAIN))


@once_per_page
def _headlines(home: Page) -> list[str]:
    headings = [node.text(separator=" ") for node in home.tree.css("h1")[:2]]
    site_names = [node.attrs.get("content") or "" for node in home.tree.css('meta[property="og:site_name"]')[:1]]
    owners = [thing for thing in organisations(home) if _NOT_OWNERS.isdisjoint(types_of(thing))][:4]
    declared = [name for thing in owners for key in ("name", "legalName") for name in texts_of(thing, key)[:1]]
    return list(
        dict.fromkeys(filter(None, (printable(text[:300]) for text in (home.title, *headings, *site_names, *declared))))
    )


def _small_print(text: PageText, name: TradeName) -> Iterator[str]:
    """The lines that the owner signs with something like this name: a copyright, an address, a legal notice."""
    as_written = [word for word in name.core if word in name.words] or name.words
    stem, lines = max(as_written, key=len)[:_STEM], set[str]()
    signed_from = min(text.legal_from, max(0, len(text.text) - 10 * _TRAIL))
    for at in _occurrences(stem, text.folded):
        if (zone := text.zone_at(at)) is Zone.BODY and at < signed_from:
            continue
        start = max(text.text.rfind("\n", 0, at) + 1, at - _LEAD)
        line = text.text[start : at + _TRAIL].partition("\n")[0]
        is_signed = (
            _COPYRIGHT.search(text.folded, start, start + len(line))
            or (zone is not Zone.BODY and _DETAILS_AFTER.search(text.folded, at, at + _TRAIL))
            or (zone is Zone.LEGAL and _PUBLISHER_BEFORE.search(text.before(at, _LEAD)))
        )
        if is_signed and line not in lines and speaker_at(text, at) is Speaker.OWNER:
            lines.add(line)
            yield printable(line)


def _occurrences(stem: str, folded: str) -> list[int]:
    """The first and the last ones. No pattern is compiled: there would be one for every row."""
    first, last = [-1], [len(folded)]
    while len(first) <= _MOST_HITS and (at := folded.find(stem, first[-1] + 1)) >= 0:
        first.append(at)
    while len(last) <= _MOST_HITS and (at := folded.rfind(stem, first[-1] + 1, last[-1])) >= 0:
        last.append(at)
    return first[1:] + last[1:]


def _is_of_the_trade(signature: Signature, home: Page) -> bool:
    """A site called "Beaugrenelle" is the hotel of that name only if it is about a hotel.

    A title may hold the word as a mere place, so the domain has to hold it too.
    """
    name = signature.name
    if signature.spot is Spot.HEADLINE and not any(word in site_label(home.url) for word in name.core):
        return False
    trades = [trade for trade, families in vocabulary().families.items() if not name.families.isdisjoint(families)]
    return bool(re.search(rf"\b(?:{'|'.join(trades)})s?\b", f"{fold(home.title)} {page_text(home).folded}"))

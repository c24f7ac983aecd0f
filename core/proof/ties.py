"""What ties a given site to the row, short of proof. A site that goes by another name, and has no tie, is not read."""

import re
from itertools import filterfalse

from ...schemas.records import Company
from ..extract.page_text import Zone, page_text
from ..matching.trade_names import NON_PROFIT, TradeName, names_of, town_words
from ..matching.trade_names.matching import match_in_text, parts_of_title
from ..matching.trade_names.rarity import is_a_word, is_distinctive, is_rare
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold, words
from ..web.page import Page
from .agreement import (
    SHORTEST_IN_DOMAIN,
    gives_its_siren,
    goes_by_its_name,
    is_in_another_street,
    locations,
    words_of_its_names,
)
from .objections import far_address
from .phone_zones import has_landline, has_national_phone, phone_elsewhere
from .quoting import without_domain
from .records import AddressFact, PhoneFact, SiteFacts

_SHORTEST_NOUN = 5  # in letters


def is_tied(pages: list[Page], site: SiteFacts, company: Company) -> bool:
    """A row with no name or no place has nothing to be tied by."""
    names, located = names_of(company), locations(company, site)
    if not (names and company.has_place) or is_identified(site, company):
        return True
    calls_elsewhere = phone_elsewhere(company, site.phones)
    # A town with no street, in a page's body, may be in a list of customers or stockists.
    is_near = any(p.nearness and not (calls_elsewhere and _is_bare_town(p.fact)) for p in located)
    is_local = is_near or any(shows_town(page, company) for page in pages)
    if not _has_a_name(site):
        return is_local or not calls_elsewhere
    if goes_by_its_name(site, company):
        return is_local or not located or any(map(is_distinctive, names))
    own = {word for name in names for word in name.core} - vocabulary().premises
    families = {family for name in names for family in name.families} - {NON_PROFIT}
    is_in_the_area = not (calls_elsewhere or far_address(company, located))
    if not (set(filterfalse(is_a_word, own)) or own).isdisjoint(words_of_its_names(site)):
        if _is_another_kind(pages[0], site, company, families):
            return False
        is_of_the_trade = not families.isdisjoint(site.trades) and has_national_phone(company, site.phones)
        return is_local or (is_in_the_area and not located and (is_of_the_trade or has_landline(site.phones)))
    # A legal name may be unlike the brand, but a shop's sign is in its own site's titles or small print.
    is_a_sign = bool(own) and (bool(families) or any(map(_kind_of, names)))
    if is_in_another_street(company, located) or (is_a_sign and _has_a_proper_name(site, company)):
        return False
    if any(word in site_label(site.home.url) for word in own if len(word) >= SHORTEST_IN_DOMAIN):
        return is_near or (is_local and not located)  # whoever buys a lapsed domain gets the name in it
    premises = [place.fact for place in located if place.nearness and not _is_bare_town(place.fact)]
    if is_a_sign:
        # A home page's text may be a list of the town's shops.
        cards = (fact for fact in premises if fact.zone is not Zone.BODY or fact.source.url != site.home.url)
        return any(match_in_text(fact.quote, name, company) for fact in cards for name in names)
    return bool(premises) or (is_local and is_in_the_area and not located)


def _is_another_kind(home: Page, site: SiteFacts, company: Company, families: set[str]) -> bool:
    """It shares a word with the row, but is an association, or says what it is and has no word of the row's trade."""
    known, ours = vocabulary(), {word for name in names_of(company) for word in name.words}
    parts = (set(words(part)) for part in parts_of_title(site.names[0].quote))
    said = next((part for part in parts if part & ours), set()) - ours - known.small - known.boundaries - known.fillers
    said -= set(town_words(company))
    is_a_club = any(NON_PROFIT in known.families.get(word, ()) for word in said)
    if is_a_club and not any(NON_PROFIT in name.families for name in names_of(company)):
        return True
    if families:
        return bool(said) and families.isdisjoint(site.trades)
    kinds = [kind.removesuffix("s") for kind in map(_kind_of, names_of(company)) if kind]
    return bool(said and kinds) and not any(kind in f"{fold(home.title)} {page_text(home).folded}" for kind in kinds)


def _kind_of(name: TradeName) -> str | None:
    """The opening word that says what the business is, be that trade unknown: "Vitrerie Lablaude"."""
    known = vocabulary()
    first, *rest = [word for word in name.significant if word not in known.fillers] or [""]
    is_a_noun = len(first) >= _SHORTEST_NOUN and first not in known.people and first not in known.boundaries
    return first if rest and is_a_noun and is_a_word(first) else None


def _has_a_proper_name(site: SiteFacts, company: Company) -> bool:
    """Its title opens with one, and does not just describe it."""
    known = vocabulary()
    ordinary = known.small.union(known.boundaries, known.families, town_words(company))
    spelt = parts_of_title(without_domain(site.names[0].quote, site.home.url))[0].split()
    marked = (word for at, word in enumerate(spelt) if word.istitle() and (at or is_rare(fold(word))))
    return any(not ordinary.issuperset(words(word)) for word in marked)


def is_identified(site: SiteFacts, company: Company) -> bool:
    """It gives the row's SIREN, street or phone."""
    return gives_its_siren(site, company) or any(place.is_at_its_door for place in locations(company, site))


def _is_bare_town(fact: AddressFact | PhoneFact) -> bool:
    return isinstance(fact, AddressFact) and fact.zone is Zone.BODY and not fact.street


def shows_town(page: Page, company: Company) -> bool:
    if not (longest := max(town_words(company), key=len, default=company.code_postal)):
        return False
    # As a word, or "légales" would show Alès. The look-behind comes last, so that the search can skip ahead.
    word = re.compile(rf"{re.escape(longest)}\b(?<!\w{re.escape(longest)})")
    return bool(word.search(fold(page.title)) or word.search(page_text(page).folded))


def _has_a_name(site: SiteFacts) -> bool:
    """Its titles say more than "Accueil"."""
    known = vocabulary()
    return any(word.isalpha() for word in words_of_its_names(site) - known.small - known.boundaries - known.fillers)

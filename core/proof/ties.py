"""What ties a given site to the row, short of proof. A site that goes by another name, and has no tie, is not read."""

import re

from ...schemas.records import Company
from ..extract.page_text import Zone, page_text
from ..matching.places import town_key
from ..matching.trade_names import NON_PROFIT, names_of
from ..matching.trade_names.rarity import is_distinctive
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold
from ..web.page import Page
from .agreement import goes_by_its_name, locations, siren_of, words_of_its_names
from .objections import far_address
from .phone_zones import has_landline, has_national_phone, phone_elsewhere
from .records import AddressFact, PhoneFact, SiteFacts

_SHORTEST_WORD = 4  # in letters; shorter ones are found in a domain by chance


def is_tied(pages: list[Page], site: SiteFacts, company: Company) -> bool:
    """A row with no name or no place has nothing to be tied by."""
    names, located = names_of(company), locations(company, site)
    if not (names and (company.code_postal or company.ville)) or not _has_a_name(site):
        return True
    if is_identified(site, company):
        return True
    calls_elsewhere = phone_elsewhere(company, site.phones)
    # A town with no street, in a page's body, may be in a list of customers or stockists.
    is_near = any(p.nearness and not (calls_elsewhere and _is_bare_town(p.fact)) for p in located)
    is_local = is_near or any(shows_town(page, company) for page in pages)
    if goes_by_its_name(site, company):
        return is_local or not located or any(map(is_distinctive, names))
    own = {word for name in names for word in name.core} - vocabulary().premises
    families = {family for name in names for family in name.families} - {NON_PROFIT}
    is_in_the_area = not (calls_elsewhere or far_address(company, located))
    if not own.isdisjoint(words_of_its_names(site)):
        is_of_the_trade = not families.isdisjoint(site.trades) and has_national_phone(company, site.phones)
        return is_local or (is_in_the_area and not located and (is_of_the_trade or has_landline(site.phones)))
    if any(word in site_label(site.home.url) for word in own if len(word) >= _SHORTEST_WORD):
        return is_near or (is_local and not located)  # whoever buys a lapsed domain gets the name in it
    # A legal name may be unlike the brand, but a shop's sign is in its own site's titles or small print.
    has_premises = any(place.nearness and not _is_bare_town(place.fact) for place in located)
    return not (families and own) and (has_premises or (is_local and is_in_the_area and not located))


def is_identified(site: SiteFacts, company: Company) -> bool:
    """It gives the row's SIREN, street or phone."""
    has_its_siren = any(fact.value == siren_of(company) for fact in site.sirens)
    return has_its_siren or any(place.is_at_its_door for place in locations(company, site))


def _is_bare_town(fact: AddressFact | PhoneFact) -> bool:
    return isinstance(fact, AddressFact) and fact.zone is Zone.BODY and not fact.street


def shows_town(page: Page, company: Company) -> bool:
    if not (longest := max(town_key(company.ville or "").split(), key=len, default=company.code_postal)):
        return False
    # As a word, or "légales" would show Alès. The look-behind comes last, so that the search can skip ahead.
    word = re.compile(rf"{re.escape(longest)}\b(?<!\w{re.escape(longest)})")
    return bool(word.search(fold(page.title)) or word.search(page_text(page).folded))


def _has_a_name(site: SiteFacts) -> bool:
    """Its titles say more than "Accueil"."""
    known = vocabulary()
    return any(word.isalpha() for word in words_of_its_names(site) - known.small - known.boundaries - known.fillers)

"""What ties a given site to the row, short of proof. A site that goes by another name, and has no tie, is not read."""

from ...schemas.records import Company
from ..extract.page_text import Zone, page_text
from ..matching.places import town_key
from ..matching.trade_names import NON_PROFIT, names_of
from ..matching.trade_names.rarity import is_distinctive
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold, words
from ..web.page import Page
from .agreement import goes_by_its_name, locations, siren_of
from .objections import far_address
from .phone_zones import has_landline, has_national_phone, phone_elsewhere
from .quoting import without_domain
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
    said = {word for fact in site.names for word in words(without_domain(fact.quote, site.home.url))}
    label = site_label(site.home.url)
    has_a_word = any(word in said or (len(word) >= _SHORTEST_WORD and word in label) for word in own)
    families = {family for name in names for family in name.families} - {NON_PROFIT}
    if is_near:  # a legal name may be unlike the brand, but a shop's sign is in its own site's titles or small print
        return has_a_word or not (families and own)
    is_in_the_area = not (calls_elsewhere or far_address(company, located))
    is_of_the_trade = not families.isdisjoint(site.trades) and has_national_phone(company, site.phones)
    if not has_a_word:
        return is_local and is_in_the_area and not located
    return is_local or (is_in_the_area and (is_of_the_trade or bool(located) or has_landline(site.phones)))


def is_identified(site: SiteFacts, company: Company) -> bool:
    """It gives the row's SIREN, street or phone."""
    has_its_siren = any(fact.value == siren_of(company) for fact in site.sirens)
    return has_its_siren or any(place.is_at_its_door for place in locations(company, site))


def _is_bare_town(fact: AddressFact | PhoneFact) -> bool:
    return isinstance(fact, AddressFact) and fact.zone is Zone.BODY and not fact.street


def shows_town(page: Page, company: Company) -> bool:
    longest = max(town_key(company.ville or "").split(), key=len, default=company.code_postal)
    return bool(longest) and any(str(longest) in text for text in (page_text(page).folded, fold(page.title)))


def _has_a_name(site: SiteFacts) -> bool:
    """Its titles say more than "Accueil"."""
    known = vocabulary()
    said = {word for fact in site.names for word in words(without_domain(fact.quote, site.home.url))}
    return any(word.isalpha() for word in said - known.small - known.boundaries - known.fillers)

"""Whether a site's facts say that it is someone else's. A site that a list gives needs no proof, only no objection."""

import re

from ...schemas.records import Company, Evidence
from ..extract.identifiers import UNLABELLED
from ..matching.names import legal_forms
from ..matching.places import department_of, postcodes_of, town_key
from ..matching.trade_names import NON_PROFIT, names_of
from ..matching.trade_names.matching import match_in_text, names_another_trade
from ..matching.trade_names.rarity import is_distinctive, is_rare, may_be_anywhere
from ..matching.trade_names.vocabulary import vocabulary
from ..values.country import COUNTRIES, country_of
from ..values.hosts import site_key
from ..values.text import fold, words
from . import reasons
from .agreement import Location, gives_its_siren, locations, namings, signs_with_its_siren, siren_of, words_of_its_names
from .judge import Decision, lost
from .phone_zones import has_national_phone, phone_elsewhere
from .quoting import without_domain
from .records import AddressFact, Fact, SiteFacts, Spot

_GAMBLING = "92"  # the division of the activity code
_SPEAKS_OF_OTHERS = re.compile(
    r"\b(?:annuaire|comparateur|comparez|centre commercial|(?:pepiniere|hotel) d'entreprises"
    r"|mandataires? judiciaires?)\b"
)
# Themes come with an American number, and some French territories have codes of their own.
_NOT_ABROAD = ("+1", "+508", "+68")
NO_OBJECTION = Decision("", is_final=True)


def objection(company: Company, site: SiteFacts) -> Decision | None:
    """`NO_OBJECTION` when they tie the site to the company, and None when they tell neither way.

    The domain counts for nothing: whoever buys a lapsed one gets its former owner's name with it.
    """
    siren, located = siren_of(company), locations(company, site)
    other = next((number for number in site.sirens if siren and number.form != UNLABELLED), None)
    if site.disclaimer and names_of(company) and not signs_with_its_siren(site, company):
        return _against(reasons.SEEMS_ANOTHERS, site, site.disclaimer)  # a directory gives the street and phone too
    # A list that has a namesake's site has often taken its phone from there too.
    if other and far_address(company, addresses := [p for p in located if isinstance(p.fact, AddressFact)]):
        located = addresses
    if any(place.is_at_its_door for place in located) or gives_its_siren(site, company):
        return NO_OBJECTION
    is_near = any(place.nearness for place in located)
    if site.spam and not is_near and not _may_advertise_that(company):
        return _against(reasons.TAKEN_OVER, site, site.spam)
    far = far_address(company, located)
    if _is_named(company, site):
        is_namesake = other and not any(map(is_distinctive, names_of(company)))
        if other and is_namesake and not far:
            return _against(reasons.SAME_NAME_ELSEWHERE, site, other)
        if is_near or _names_the_town(company, site) or not company.has_place:
            return NO_OBJECTION
        if not far:
            return NO_OBJECTION if located else _with_no_address(company, site, is_named=True)
        if not other and any(may_be_anywhere(naming.name) for naming in namings(company, site)):
            return None
        # A rare name under another SIREN may be its group's or its franchisor's.
        return _against(reasons.OTHER_COMPANY if is_namesake else reasons.SAME_NAME_ELSEWHERE, site, other or far)
    if telling := other or far or (None if is_near else _other_publisher(company, site) or _foreign(company, site)):
        return _against(reasons.OTHER_COMPANY, site, telling)
    if title := _other_business(company, site):
        return _against(reasons.SEEMS_ANOTHERS, site, title)
    return None if located else _with_no_address(company, site, is_named=False)


def far_address(company: Company, located: list[Location]) -> Fact | None:
    """One of the site's addresses, if they are all in other departments than the row."""
    addresses = [place.fact for place in located if isinstance(place.fact, AddressFact)]
    if not addresses or any(place.nearness for place in located) or not company.has_place:
        return None
    if not country_of(company.pays).has_gazetteer:
        is_apart = company.code_postal and all(str(a.postcode)[:2] != company.code_postal[:2] for a in addresses)
        return addresses[0] if is_apart else None
    ours = set(map(department_of, [company.code_postal] if company.code_postal else postcodes_of(company.ville or "")))
    return addresses[0] if ours and ours.isdisjoint(department_of(address.postcode) for address in addresses) else None


def _with_no_address(company: Company, site: SiteFacts, *, is_named: bool) -> Decision | None:
    """A site with no address, which never names the row's town, is told by its phones, its country and its trade."""
    own = town_key(company.ville or "")
    if company.pays not in COUNTRIES or not (own or company.code_postal):
        return None
    if any(town_key(fact.town) == own for fact in site.towns):
        return None
    if site.sirens or has_national_phone(company, site.phones):
        may_have_moved = is_named and any(map(may_be_anywhere, names_of(company)))
        # A landline can be kept through a move, so it takes another town too.
        sign: Fact | None = phone_elsewhere(company, site.phones) if site.towns and not may_have_moved else None
    else:
        sign = next((phone for phone in site.phones if not phone.value.startswith(_NOT_ABROAD)), site.abroad)
    reason = reasons.SAME_NAME_ELSEWHERE if is_named else reasons.SEEMS_ANOTHERS
    if sign:
        return _against(reason, site, sign)
    return _against(reasons.SEEMS_ANOTHERS, site, site.names[0]) if _is_on_another_subject(company, site) else None


def _is_on_another_subject(company: Company, site: SiteFacts) -> bool:
    """As a family's blog is: its title says something else, and its home page has no word of the name's trade."""
    families = {family for name in names_of(company) for family in name.families} - {NON_PROFIT}
    if not (families and site.names and site.phones) or site.sirens or not families.isdisjoint(site.trades):
        return False
    own = {word for name in names_of(company) for word in name.words} | vocabulary().small | vocabulary().boundaries
    return len(set(words(site.names[0].quote)) - own) > 1


def _against(reason: str, site: SiteFacts, telling: Fact) -> Decision:
    """With whose site it is, as evidence of the kind `owner`."""
    whose = site.publisher or next(iter(site.names), None) or Fact(site.home, site_key(site.home.url))
    return Decision(reason, (owner_evidence(whose, reason), *lost(reason, telling).evidence))


def owner_evidence(whose: Fact, reason: str) -> Evidence:
    owner = whose.evidence(whose.quote, reason, accepted=False)
    owner.kind = "owner"
    return owner


def _may_advertise_that(company: Company) -> bool:
    is_in_its_name = any(set(phrase) <= set(name.words) for name in names_of(company) for phrase in vocabulary().spam)
    return is_in_its_name or (company.naf or "").startswith(_GAMBLING)


def _own_words(company: Company, site: SiteFacts) -> set[str]:
    """The words of the company's names that the site uses for itself."""
    return {word for name in names_of(company) for word in name.core} & words_of_its_names(site)


def _is_named(company: Company, site: SiteFacts) -> bool:
    spelt = (naming for naming in namings(company, site) if naming.fact.spot is not Spot.DOMAIN)
    url = site.home.url
    return any(match_in_text(without_domain(n.fact.quote, url), n.name, company) for n in spelt) or any(
        map(is_rare, _own_words(company, site))
    )


def _names_the_town(company: Company, site: SiteFacts) -> bool:
    town = town_key(company.ville or "")
    return bool(town) and any(f" {town} " in f" {town_key(f.quote)} " for f in site.names if f.spot is Spot.HEADLINE)


def _other_publisher(company: Company, site: SiteFacts) -> Fact | None:
    """A company of another name, where the row's cannot be its brand. A person may be the row's manager."""
    if not (site.publisher and legal_forms(site.publisher.quote)) or _own_words(company, site):
        return None
    is_elsewhere = company.has_place and any(address.postcode for address in site.addresses)
    is_other = company.nom_legal or legal_forms(company.nom or "") or (is_elsewhere and names_of(company))
    return site.publisher if is_other else None


def _other_business(company: Company, site: SiteFacts) -> Fact | None:
    """A title of another trade or of a directory, as on a neighbour's or a town hall's site that lists the company."""
    title = next((fact for fact in site.names if fact.spot is Spot.HEADLINE), None)
    if not title or not names_of(company) or _own_words(company, site):
        return None
    return title if _SPEAKS_OF_OTHERS.search(fold(title.quote)) or names_another_trade(title.quote, company) else None


def _foreign(company: Company, site: SiteFacts) -> Fact | None:
    """Themes leave English, or their author's language, on French sites: a foreign title must go with it."""
    country = country_of(company.pays)
    if site.language in ("", "en", country.language) or not site.names or not names_of(company):
        return None
    title = site.names[0].quote
    is_foreign = 2 * len(fold(title)) < len(title) or bool(site.phones)
    has_ties = site.addresses or has_national_phone(company, site.phones)
    return site.names[0] if is_foreign and not has_ties and not _own_words(company, site) else None

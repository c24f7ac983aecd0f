"""The decision: is this site this business's own, and is it this business? From its facts alone."""

from typing import NamedTuple

from ...schemas.records import Company, Evidence
from ..extract.identifiers import UNLABELLED
from ..extract.page_text import Zone
from ..matching.places import postcodes_of, town_key
from ..matching.trade_names import TradeName, names_of
from ..matching.trade_names.matching import NameMatch, is_exact_label
from ..matching.trade_names.nearness import CITIES, Nearness
from ..matching.trade_names.rarity import is_distinctive
from ..values.country import country_of
from ..values.hosts import is_subdomain, site_label
from ..values.urls import host_of
from . import reasons
from .agreement import Location, Naming, goes_by_its_name, is_in_another_street, locations, namings, siren_of
from .phone_zones import has_national_phone, phone_elsewhere
from .records import SMALL_PRINT, Fact, SirenFact, SiteFacts, Spot

_SHORTEST_TOWN = 4  # in letters; shorter ones are found in a domain by chance


class Decision(NamedTuple):
    reason: str  # one of `reasons.PROOFS`, or why the site lost
    evidence: tuple[Evidence, ...] = ()
    is_final: bool = False  # no further page of the site would change it

    @property
    def proves(self) -> bool:
        return self.reason in reasons.PROOFS


def lost(reason: str, fact: Fact, value: str | None = None) -> Decision:
    return Decision(reason, (fact.evidence(value, reason, accepted=False),))


def judge(company: Company, site: SiteFacts) -> Decision:
    siren = siren_of(company)
    numbers = site.sirens if siren else ()
    if numbers and numbers[0].value == siren and numbers[0].zone in SMALL_PRINT:
        if company.unconfirmed_names and not namings(company.as_listed(), site):
            return lost(reasons.SIREN_WITHOUT_NAME, numbers[0], siren)
        return _by_siren(numbers[0])
    if not (named := namings(company, site)) and not numbers:
        return Decision(reasons.NOT_NAMED)
    located = locations(company, site)
    is_own = bool(named) and not _is_a_listing(site, named, located)
    if not is_own:
        return Decision(reasons.SOMEONE_ELSES_SITE if named else reasons.NOT_NAMED)
    if own := next((number for number in numbers if number.value == siren), None):
        return _by_siren(own)
    here = [location for location in located if _is_near_enough(location, named, company)]
    if is_in_another_street(company, located) and not _is_alone_in_town(company, named):
        here = []
    other = next((number for number in numbers if number.form != UNLABELLED), None)
    # A business that changed hands, or is run by a sister company, keeps its name and its door.
    if other and not any(location.is_same_street for location in here):
        return lost(reasons.OTHER_SIREN, other, other.value)
    if here:
        best = min(here, key=lambda location: location.fact.zone is Zone.BODY)
        is_signed = best.fact.zone is not Zone.BODY or any(n.fact.spot is not Spot.HEADLINE for n in named)
        return Decision(reasons.BY_NAME_AND_ADDRESS, (named[0].evidence, best.evidence), is_signed and not siren)
    if located and company.has_place:
        nearest = max(located, key=lambda location: location.nearness)
        return lost(reasons.MAYBE_NAMESAKE if nearest.nearness else reasons.NAMESAKE, nearest.fact)
    return _by_name_alone(company, site, named)


def _by_siren(number: SirenFact) -> Decision:
    return Decision(reasons.BY_SIREN, (number.evidence(number.value, f"{number.form}, {number.zone}"),), is_final=True)


def _is_a_listing(site: SiteFacts, named: list[Naming], located: list[Location]) -> bool:
    """A directory puts the company in its title and body, and keeps the domain and the small print for itself."""
    if site.disclaimer:
        return True
    in_small_print = [location.nearness for location in located if location.fact.zone in SMALL_PRINT]
    if any(in_small_print) or any(naming.fact.spot is not Spot.HEADLINE for naming in named):
        return False
    return bool(in_small_print) or is_subdomain(site.home.url)


def _is_alone_in_town(company: Company, named: list[Naming]) -> bool:
    """So that another street is its former one or its workshop's, and not a namesake's."""
    is_rare = any(naming.match is NameMatch.FULL and is_distinctive(naming.name) for naming in named)
    return is_rare and town_key(company.ville or "") not in CITIES


def _is_near_enough(location: Location, named: list[Naming], company: Company) -> bool:
    if location.is_same_street:
        return True
    if named[0].match is NameMatch.PARTIAL:  # in a city, a rare word is often the name of a street or a district
        return location.nearness is Nearness.SAME and town_key(company.ville or "") not in CITIES
    if location.nearness is Nearness.NEARBY:
        if company.code_postal and town_key(company.ville or "") in CITIES:  # even a rare name repeats across a city
            return False
        return any(naming.fact.spot is Spot.DOMAIN and is_distinctive(naming.name) for naming in named)
    return location.nearness is Nearness.SAME


def _by_name_alone(company: Company, site: SiteFacts, named: list[Naming]) -> Decision:
    """Only when the domain bears a distinctive name, the page spells it out, and nothing points elsewhere."""
    url = site.home.url
    in_domain = {naming.name for naming in named if naming.fact.spot is Spot.DOMAIN}
    shown = (n for n in named if n.match is NameMatch.FULL and n.fact.spot is not Spot.DOMAIN)
    unique = (
        n for n in shown if n.fact.quote != host_of(url) and n.name in in_domain and _is_unique(n.name, url, company)
    )
    if (exact := next(unique, None)) is None:
        return Decision(reasons.NAME_TOO_COMMON)
    if elsewhere := _other_town(company, site) or _abroad(company, site) or phone_elsewhere(company, site.phones):
        return lost(reasons.NAMESAKE, elsewhere)
    if not (goes_by_its_name(site, company) and _is_a_business(site)):
        return Decision(reasons.MAYBE_PRIVATE)
    return Decision(reasons.BY_NAME, (exact.evidence,))


def _is_a_business(site: SiteFacts) -> bool:
    """A private person of that name gives no trade, town, phone or legal notice."""
    return bool(site.trades or site.towns or site.phones or site.sirens or site.publisher or site.addresses)


def _is_unique(name: TradeName, url: str, company: Company) -> bool:
    """A common name is made distinctive by its town, as in hotel-du-port-binic.fr. A city is too large for that."""
    town = town_key(company.ville or "")
    has_town = len(town) >= _SHORTEST_TOWN and town.replace(" ", "") in site_label(url).replace("-", "")
    return (has_town and town not in CITIES and bool(name.core) and bool(name.trades)) or is_distinctive(name)


def _other_town(company: Company, site: SiteFacts) -> Fact | None:
    """A town that the owner gives with its postcode; or any that it mentions, on a site that never names the row's."""
    own = town_key(company.ville or "")
    if not (country_of(company.pays).has_gazetteer and (own or company.code_postal)):
        return None
    others = [f for f in site.towns if town_key(f.town) != own and company.code_postal not in postcodes_of(f.town)]
    names_own = len(others) < len(site.towns) or any(own and own in town_key(fact.quote) for fact in site.names)
    return next((fact for fact in others if fact.has_postcode or not names_own), None)


def _abroad(company: Company, site: SiteFacts) -> Fact | None:
    """Its phone number, if it gives only foreign ones; else its domain, if nothing ties that to the country."""
    country = country_of(company.pays)
    if site.phones:
        return None if has_national_phone(company, site.phones) else site.phones[0]
    if site.abroad:
        return site.abroad
    host = host_of(site.home.url)
    # English is written everywhere.
    is_national = host.endswith(country.domain_suffix) or site.language == country.language != "en"
    return None if is_national else Fact(site.home, host)


def is_exact_and_distinctive(url: str, company: Company) -> bool:
    return any(is_exact_label(site_label(url), name) and is_distinctive(name) for name in names_of(company))

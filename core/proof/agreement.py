"""Holding each of a site's facts against a company: which bear its name, and which put it where the row does."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ...schemas.records import Company, Evidence
from ..matching.place_agreement import Fit, street_of
from ..matching.places import town_key, towns_of
from ..matching.trade_names import TradeName, names_of
from ..matching.trade_names.matching import NameMatch, is_the_name, match_in_label, match_in_text
from ..matching.trade_names.nearness import CITIES, Nearness, is_same_street, nearness
from ..values.hosts import site_label
from ..values.phones import e164
from ..values.text import words
from .quoting import without_domain
from .records import SMALL_PRINT, AddressFact, NameFact, PhoneFact, SiteFacts, Spot

SHORTEST_IN_DOMAIN = 4  # in letters; shorter words are found in a domain by chance
_CEDEX = re.compile(r"cedex ?(\d\d?)\b", re.IGNORECASE)
_match = lru_cache(maxsize=2048)(match_in_text)  # a site is judged again after each page


class Naming(NamedTuple):
    """A place where the site gives one of the company's names as its own."""

    match: NameMatch
    name: TradeName
    fact: NameFact

    @property
    def evidence(self) -> Evidence:
        return self.fact.evidence(" ".join(self.name.words), f"nom, {self.fact.spot}")


class Location(NamedTuple):
    """One of the site's addresses, or the row's own phone number on it."""

    nearness: Nearness
    fact: AddressFact | PhoneFact
    is_same_street: bool = False

    @property
    def is_at_its_door(self) -> bool:
        return self.is_same_street or isinstance(self.fact, PhoneFact)

    @property
    def evidence(self) -> Evidence:
        return self.fact.evidence(None, f"coordonnées, {self.fact.zone}")


def siren_of(company: Company) -> str | None:
    return company.siren or (company.siret or "")[:9] or None


def gives_its_siren(site: SiteFacts, company: Company) -> bool:
    return any(number.value == siren_of(company) for number in site.sirens)


def signs_with_its_siren(site: SiteFacts, company: Company) -> bool:
    return any(number.value == siren_of(company) and number.zone in SMALL_PRINT for number in site.sirens)


def namings(company: Company, site: SiteFacts) -> list[Naming]:
    """Best first."""
    label, found = site_label(site.home.url), []
    domain, texts = NameFact(site.home, label, Spot.DOMAIN), (*site.names, *filter(None, [site.publisher]))
    for name in names_of(company):
        seen = [Naming(match_in_label(label, name, company), name, domain)]
        seen += [Naming(_match(fact.quote, name, company), name, fact) for fact in texts]
        found += [n for n in seen if n.match and (n.match is not NameMatch.WITHOUT_TRADE or _is_of_the_trade(n, site))]
    return sorted(found, key=lambda naming: (-naming.match, naming.fact.spot is Spot.DOMAIN))


def goes_by_its_name(site: SiteFacts, company: Company) -> bool:
    """As a whole: "Les Lablaude autour du monde" only has the name in it."""
    spelt = (naming for naming in namings(company, site) if naming.fact.spot is not Spot.DOMAIN)
    return any(is_the_name(without_domain(n.fact.quote, site.home.url), n.name, company) for n in spelt)


def words_of_its_names(site: SiteFacts) -> set[str]:
    return {word for fact in site.names for word in words(without_domain(fact.quote, site.home.url))}


def _is_of_the_trade(naming: Naming, site: SiteFacts) -> bool:
    """A site called "Beaugrenelle" is the hotel of that name only if it is about a hotel.

    A title may hold the word as a mere place, so the domain has to hold it too.
    """
    if naming.fact.spot is Spot.HEADLINE and not any(word in site_label(site.home.url) for word in naming.name.core):
        return False
    return not naming.name.families.isdisjoint(site.trades)


def locations(company: Company, site: SiteFacts) -> list[Location]:
    phone = company.telephone and e164(company.telephone, company.pays)
    return locate(company, site.addresses) + [Location(Nearness.SAME, f) for f in site.phones if f.value == phone]


def locate(company: Company, addresses: Iterable[AddressFact]) -> list[Location]:
    """An address with no postcode is kept only if it agrees: its town may be any words that follow a street."""
    return [
        Location(near, fact, bool(near) and is_same_street(fact.street or "", company))
        for fact in addresses
        if (near := _nearness(fact, company)) or fact.postcode
    ]


def gives_its_street(site: SiteFacts, company: Company) -> bool:
    return any(place.is_same_street for place in locations(company, site))


def has_premises(site: SiteFacts, company: Company) -> bool:
    """It gives a street in the row's town, or the row's phone."""
    places = (place.fact for place in locations(company, site) if place.nearness)
    return any(not isinstance(fact, AddressFact) or fact.street for fact in places)


def is_in_another_street(company: Company, located: list[Location]) -> bool:
    """Each street that the site gives in the row's town is plainly not the row's. A hamlet may be on any road."""
    if not company.adresse or any(place.is_at_its_door for place in located):
        return False
    streets = [p.fact.street for p in located if p.nearness and isinstance(p.fact, AddressFact) and p.fact.street]
    return bool(streets) and all(street_of(company.adresse).fit(street_of(s)) is Fit.OTHER_ADDRESS for s in streets)


def _nearness(fact: AddressFact, company: Company) -> Nearness:
    near = nearness(fact.postcode, fact.town, company)
    if near is Nearness.SAME and fact.postcode != company.code_postal and town_key(company.ville or "") in CITIES:
        ours, theirs = _district(company.code_postal, company.ville or ""), _district(fact.postcode, fact.quote)
        return Nearness.NEARBY if ours and theirs and ours != theirs else near
    return near


def _district(postcode: str | None, text: str) -> int | None:
    """In a city of districts, "CEDEX 16" is in the 16th, which its postcode does not say."""
    if cedex := _CEDEX.search(text):
        return int(cedex[1])
    return int(postcode[3:]) if postcode and towns_of(postcode) else None

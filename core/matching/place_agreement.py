"""How well an establishment's address agrees with the place that a row gives."""

import re
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.distance import OSA

from ...schemas.records import Company
from ..register.records import Establishment
from ..values.text import fold
from .places import SAINT, city_of, communes_for, department_of, towns_of

_TOKEN = re.compile(r"[a-z]+|\d+")
_LONGEST_ADDRESS = 300
_WAYS = {
    "rue": "rue", "r": "rue", "avenue": "av", "av": "av", "ave": "av", "boulevard": "bd", "bd": "bd", "bld": "bd",
    "bvd": "bd", "place": "pl", "pl": "pl", "route": "rte", "rte": "rte", "chemin": "che", "che": "che", "chem": "che",
    "ch": "che", "allee": "all", "allees": "all", "all": "all", "impasse": "imp", "imp": "imp", "quai": "quai",
    "cours": "crs", "crs": "crs", "square": "sq", "sq": "sq", "passage": "pas", "pas": "pas",
}  # fmt: skip
_FILLERS = frozenset({
    "de", "du", "des", "d", "la", "le", "les", "l", "et", "a", "au", "aux", "bis", "ter", "b", "saint", "sainte",
    *SAINT, "general", "gal", "gen", "gl", "marechal", "mal", "docteur", "dr", "president", "pdt", "faubourg", "fg",
    "fbg", "lieu", "dit", "lieudit", "ld", "za", "zi", "zac", "zone", "bp", "cs",
})  # fmt: skip


class Fit(IntEnum):
    OTHER_TOWN = -2
    OTHER_ADDRESS = -1  # the right town, but another street, arrondissement or postcode
    TOWN = 0  # nothing more can be compared
    STREET = 1
    NUMBER = 2


class Street(NamedTuple):
    number: str
    way: str  # empty for a hamlet or an estate
    words: frozenset[str]
    last_word: str  # what tells rue Jean Jaurès from rue Jean Moulin

    def is_named_like(self, other: "Street") -> bool:
        """Lists shorten names ("rue Hugo"), and add to them ("rue Victor Hugo, bâtiment C")."""
        fewer, more = sorted((self.words, other.words), key=len)
        return bool(fewer) and all(
            word in more or (len(word) > 4 and any(OSA.distance(word, near) == 1 for near in more)) for word in fewer
        )


def street_of(address: str) -> Street:
    tokens = _TOKEN.findall(fold(address[:_LONGEST_ADDRESS]))
    # From the postcode on it is the town, which would make every address agree with "route de <town>".
    end = max((at for at, token in enumerate(tokens) if token.isdecimal() and len(token) == 5), default=None)
    tokens = tokens[:end] if end else tokens
    ways = [at for at, token in enumerate(tokens) if token in _WAYS]
    numbered = [at for at in ways if any(token.isdecimal() for token in tokens[max(at - 2, 0) : at])]
    at = (numbered or ways or [-1])[0]
    numbers = [token.lstrip("0") for token in tokens[max(at - 2, 0) : max(at, 1)] if token.isdecimal()]
    name = tokens[at + 1 :] if ways else filter(str.isalpha, tokens)
    words = [word for word in name if word not in _FILLERS and word not in _WAYS]
    way = _WAYS[tokens[at]] if ways else ""
    return Street(numbers[-1] if numbers else "", way, frozenset(words), words[-1] if words else "")


class Place:
    def __init__(self, company: Company) -> None:
        self.given = bool(company.code_postal or company.ville)
        self.communes = communes_for(company.code_postal, company.ville)
        self.department = department_of(company.code_postal)
        self.cities = tuple(dict.fromkeys(map(city_of, self.communes)))
        self.has_districts = self.cities != self.communes
        # No establishment has a CEDEX code for its postcode.
        self.postcode = company.code_postal if company.code_postal and towns_of(company.code_postal) else None
        self.street = street_of(company.adresse) if company.adresse else None

    def area_fit(self, commune: str, postcode: str) -> Fit:
        if not self.given:
            return Fit.TOWN
        if commune not in self.communes and city_of(commune) not in self.cities:
            return Fit.OTHER_TOWN
        if self.has_districts and commune not in self.cities:  # 75016 and 75116 are one arrondissement
            return Fit.TOWN if commune in self.communes else Fit.OTHER_ADDRESS
        return Fit.OTHER_ADDRESS if self.postcode and postcode and self.postcode != postcode else Fit.TOWN

    def fit(self, establishment: Establishment) -> Fit:
        area = self.area_fit(establishment.commune, establishment.postcode)
        if area is Fit.OTHER_TOWN or not (self.street and establishment.street):
            return area
        given, registered = self.street, street_of(establishment.street)
        both_are_ways = given.way and registered.way
        if not given.is_named_like(registered):
            overlap = given.last_word in registered.words or registered.last_word in given.words
            return Fit.OTHER_ADDRESS if both_are_ways and given.words and registered.words and not overlap else area
        if both_are_ways and given.way != registered.way:
            return area
        if given.number and given.number == registered.number:
            return Fit.NUMBER
        return area if area is Fit.OTHER_ADDRESS else Fit.STREET

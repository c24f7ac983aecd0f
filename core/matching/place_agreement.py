"""How well an address agrees with the place that a row gives: the one comparison of communes and streets."""

import re
from enum import IntEnum
from functools import lru_cache
from itertools import dropwhile
from typing import NamedTuple

from rapidfuzz.distance import OSA

from ...schemas.records import Company
from ..values.streets import ADJECTIVE, WAY, WAY_CODES
from ..values.text import fold
from .places import CITIES_OF_DISTRICTS, SAINT, city_of, communes_for, department_of
from .places.table import by_code, by_postcode

_TOKEN = re.compile(r"[a-z]+|\d+")
_LONGEST_ADDRESS = 300
_MAIN_STREET = re.compile(r"\b(?:(?:grande?|gde|gr)\W{1,2}rue\b|rue grande\b(?! [a-z]))")
_NAME_BEFORE_WAY = re.compile(rf"\b({ADJECTIVE})({WAY})\b")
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

    def fit(self, other: "Street") -> Fit:
        both_are_ways = self.way and other.way
        if not self.is_named_like(other):
            overlap = self.last_word in other.words or other.last_word in self.words
            return Fit.OTHER_ADDRESS if both_are_ways and self.words and other.words and not overlap else Fit.TOWN
        if both_are_ways and self.way != other.way:
            return Fit.TOWN
        return Fit.NUMBER if self.number and self.number == other.number else Fit.STREET


@lru_cache(maxsize=256)
def street_of(address: str) -> Street:
    spelt_out = _MAIN_STREET.sub("grande rue", fold(address[:_LONGEST_ADDRESS]))
    tokens = _TOKEN.findall(_NAME_BEFORE_WAY.sub(_way_then_name, spelt_out))
    # From the postcode on it is the town, which would make every address agree with "route de <town>".
    end = max((at for at, token in enumerate(tokens) if token.isdecimal() and len(token) == 5), default=None)
    tokens = tokens[:end] if end else tokens
    ways = [at for at, token in enumerate(tokens) if token in WAY_CODES]
    numbered = [at for at in ways if any(token.isdecimal() for token in tokens[max(at - 2, 0) : at])]
    at = (numbered or ways or [-1])[0]
    numbers = [token.lstrip("0") for token in tokens[max(at - 2, 0) : max(at, 1)] if token.isdecimal()]
    # A kind of way may be given twice ("RUE ROUTE NATIONALE"), or be part of the name ("rue du Chemin Vert").
    name = dropwhile(WAY_CODES.__contains__, tokens[at:]) if ways else filter(str.isalpha, tokens)
    words = [WAY_CODES.get(word, word) for word in name if word not in _FILLERS]
    way = WAY_CODES[tokens[at]] if ways else ""
    return Street(numbers[-1] if numbers else "", way, frozenset(words), words[-1] if words else "")


def _way_then_name(found: re.Match[str]) -> str:
    """The name as one word, or "Grande Rue" would be short for "rue du Grand Pré"."""
    adjective, way = found[1].rstrip("e '-"), WAY_CODES[found[2]]
    return f"{way} {adjective}{way}"


@lru_cache(maxsize=256)
def same_street(one: str | None, other: str | None) -> bool | None:
    """None when either address names no street, or when only their numbers differ."""
    if not (one and other and (first := street_of(one)).words and (second := street_of(other)).words):
        return None
    fit = first.fit(second)
    return None if fit is Fit.STREET and first.number and second.number else fit >= Fit.STREET


class Place:
    __slots__ = ("address", "cities", "communes", "department", "given", "has_districts", "postcode")

    def __init__(
        self, postcode: str | None, town: str | None, address: str | None = None, communes: tuple[str, ...] = ()
    ) -> None:
        """`communes` are INSEE codes, when they are known already."""
        self.given = bool(postcode or town or communes)
        self.communes = communes or communes_for(postcode, town)
        self.department = department_of(postcode)
        self.cities = tuple(dict.fromkeys(map(city_of, self.communes)))
        self.has_districts = self.cities != self.communes
        self.postcode = postcode if postcode in by_postcode() else None  # a CEDEX code says nothing of the district
        self.address = address

    @classmethod
    def of(cls, company: Company) -> "Place":
        known = (company.code_commune,) if company.code_commune else ()
        return cls(company.code_postal, company.ville, company.adresse, known)

    @property
    def is_city(self) -> bool:
        """Large enough to have several postcodes, and so several businesses of one name."""
        return any(
            code in CITIES_OF_DISTRICTS or (code in by_code() and len(by_code()[code].postcodes) > 1)
            for code in self.cities
        )

    @property
    def is_vague(self) -> bool:
        """A town alone, which may mean several communes or any part of a city."""
        return not self.postcode and (len(self.communes) > 1 or (self.is_city and not self.has_districts))

    def area_fit(self, commune: str, postcode: str | None = None) -> Fit:
        if not self.given:
            return Fit.TOWN
        if commune not in self.communes and city_of(commune) not in self.cities:
            return Fit.OTHER_TOWN
        if self.has_districts and commune not in self.cities:  # 75016 and 75116 are one arrondissement
            return Fit.TOWN if commune in self.communes else Fit.OTHER_ADDRESS
        differs = self.postcode and self.postcode != postcode and postcode in by_postcode()
        return Fit.OTHER_ADDRESS if differs else Fit.TOWN

    def nearest_fit(self, communes: tuple[str, ...], postcode: str | None = None) -> Fit:
        """For an address that may itself mean several communes."""
        return max([Fit.OTHER_TOWN, *[self.area_fit(commune, postcode) for commune in communes]])

    def fit(self, commune: str, postcode: str | None, address: str | None) -> Fit:
        area = self.area_fit(commune, postcode)
        if area is Fit.OTHER_TOWN or not (self.address and address):
            return area
        street = street_of(self.address).fit(street_of(address))
        return area if street is Fit.TOWN or (street is Fit.STREET and area is Fit.OTHER_ADDRESS) else street

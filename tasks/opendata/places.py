"""Whether two descriptions of a place agree."""

import re
from functools import lru_cache

from siteproof.tasks.places import city_of
from siteproof.tasks.text import words

_FROM_POSTCODE = re.compile(r"(?<=\D)\b\d{5}\b.*")
_SAYS_NOTHING = frozenset({
    "rue", "avenue", "ave", "boulevard", "bld", "blvd", "route", "rte", "chemin", "che", "chem", "place", "impasse",
    "imp", "allee", "allees", "all", "quai", "cours", "square", "passage", "voie", "lieu", "dit", "zone", "zac", "bis",
    "ter", "des", "les", "aux", "sur", "saint", "sainte", "ste", "general", "marechal", "docteur", "president", "jean",
})  # fmt: skip


@lru_cache(maxsize=65536)
def may_be_same_commune(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Each is the INSEE codes that a place may mean. A city covers its arrondissements, which are distinct."""
    return any(code in other or city_of(code) in other for code in one) or any(city_of(code) in one for code in other)


def surely_same_commune(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return may_be_same_commune(one, other) and len({city_of(code) for code in (*one, *other)}) == 1


def _street_words(address: str) -> set[str]:
    return {word for word in words(_FROM_POSTCODE.sub("", address)) if len(word) > 2 and word.isalpha()} - _SAYS_NOTHING


def same_street(one: str | None, other: str | None) -> bool | None:
    """None when either address names no street."""
    if one and other and (first := _street_words(one)) and (second := _street_words(other)):
        return not first.isdisjoint(second)
    return None

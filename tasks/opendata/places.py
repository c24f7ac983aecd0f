"""Whether two descriptions of a place agree."""

from functools import lru_cache

from ...core.matching.place_agreement import street_of
from ...core.matching.places import city_of

_street_of = lru_cache(maxsize=256)(street_of)


@lru_cache(maxsize=65536)
def may_be_same_commune(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Each is the INSEE codes that a place may mean. A city covers its arrondissements, which are distinct."""
    return any(code in other or city_of(code) in other for code in one) or any(city_of(code) in one for code in other)


def surely_same_commune(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return may_be_same_commune(one, other) and len({city_of(code) for code in (*one, *other)}) == 1


def same_street(one: str | None, other: str | None) -> bool | None:
    """None when either address names no street, or when only their numbers differ."""
    if not (one and other and (first := _street_of(one)).words and (second := _street_of(other)).words):
        return None
    if not first.is_named_like(second):
        return False
    return None if first.number and second.number and first.number != second.number else True

"""The spellings under which names are stored in a set of contacts, and looked up in it."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..matching.names import keys_of, strip_qualifier
from ..matching.places import city_of
from ..matching.trade_names import from_words

_MOST_COMMUNES = 50  # a rural postcode serves up to 46


class NameKeys(NamedTuple):
    exact: str  # "Le Garage St-Jean & Fils SARL" is "garagesaintjeanfils"
    core: str  # its distinctive words, sorted: "jean saint". Empty for a mere trade, such as "Boulangerie"


@lru_cache(maxsize=65536)
def name_keys(name: str, town: str | None) -> NameKeys:
    keys = keys_of(strip_qualifier(name, town))
    return NameKeys(keys.compact, " ".join(sorted(from_words(keys.words).core)))


def place_keys(communes: Iterable[str], names: Iterable[NameKeys]) -> list[str]:
    spellings = {spelling for name in names for spelling in name if spelling}
    cities = set(map(city_of, communes))
    return [f"{city} {spelling}" for city in cities for spelling in spellings] if len(cities) <= _MOST_COMMUNES else []

"""French towns, postcodes and INSEE commune codes."""

from functools import lru_cache

from .spelling import SAINT, loose_key, town_and_district, town_key
from .table import Commune, by_postcode, by_town, communes, current_codes, towns_starting

__all__ = [
    "CITIES_OF_DISTRICTS", "SAINT", "city_of", "communes_for", "communes_in", "department_of", "department_of_commune",
    "postcodes_of", "town_key", "towns_of",
]  # fmt: skip

_CITY_OF_DISTRICTS = {"751": "75056", "132": "13055", "6938": "69123"}
CITIES_OF_DISTRICTS = frozenset(_CITY_OF_DISTRICTS.values())
_SHORTEST_FIELD = 24
_ISLANDS = {"97133": "977", "97150": "978"}  # they kept their Guadeloupe postcodes


@lru_cache(maxsize=8192)
def department_of(postcode: str | None) -> str | None:
    """None unless it has the form of a French postcode."""
    if not (postcode and len(postcode) == 5 and postcode.isascii() and postcode.isdecimal()):
        return None
    if postcode[:2] in ("00", "96", "99"):
        return None
    if postcode[:2] == "20":
        return "2A" if postcode < "20200" else "2B"
    if postcode[:3] in ("977", "978"):  # Réunion's CEDEX codes
        return "974"
    return _ISLANDS.get(postcode) or department_of_commune(postcode)


def department_of_commune(code: str) -> str:
    return code[:3] if code[:2] in ("97", "98") else code[:2]


@lru_cache(maxsize=65536)
def city_of(code: str) -> str:
    """The commune that an arrondissement or a merged commune is part of today; else the code itself."""
    return _CITY_OF_DISTRICTS.get(code[:3]) or _CITY_OF_DISTRICTS.get(code[:4]) or current_codes().get(code, code)


def _named(town: str) -> list[Commune]:
    key, district = town_and_district(town)
    alike = by_town().get(loose_key(key), [])
    named = [commune for commune in alike if commune.town == key] or alike
    return [commune for commune in named if district and f"{district:02}" == commune.postcodes[0][3:]] or named


def _within(department: str | None, found: list[Commune]) -> list[Commune]:
    return [commune for commune in found if department in (None, department_of_commune(commune.code))]


def _cut_short(town: str, department: str | None) -> list[Commune]:
    """The one town that starts so: "Herblay" for Herblay-sur-Seine, or a name that a fixed-width field cut."""
    key = town_key(town)
    towns = towns_starting(key if len(key) >= _SHORTEST_FIELD else f"{key} ")
    found = _within(department, [commune for longer in towns for commune in _named(longer)])
    return found if len({commune.code for commune in found}) == 1 else []


@lru_cache(maxsize=65536)
def communes_for(postcode: str | None, town: str | None) -> tuple[str, ...]:
    """The INSEE codes that the place may mean. Paris, Lyon and Marseille come as their arrondissements.

    A town that is not in the postcode's department is taken for a hamlet or a resort, and the postcode decides.
    """
    department = department_of(postcode)
    served = by_postcode().get(postcode, []) if postcode else []
    named = _named(town) if town else []
    named = (
        [commune for commune in named if postcode in commune.postcodes]
        or _within(department, named)
        or served
        or (_cut_short(town, department) if town else [])
    )
    return tuple(dict.fromkeys(commune.code for commune in named))


def communes_in(department: str | None) -> list[str]:
    """The INSEE codes of a department, or of all France."""
    return list(dict.fromkeys(commune.code for commune in _within(department, communes())))


def towns_of(postcode: str | None) -> tuple[str, ...]:
    """Town keys, former communes included. Empty for an unknown or CEDEX code."""
    return tuple(dict.fromkeys(commune.town for commune in by_postcode().get(postcode or "", [])))


def postcodes_of(town: str) -> tuple[str, ...]:
    """Of every commune that bears this name."""
    return tuple(dict.fromkeys(postcode for commune in _named(town) for postcode in commune.postcodes))

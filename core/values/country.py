"""What differs from one country to another."""

from collections.abc import Mapping
from typing import NamedTuple


class Country(NamedTuple):
    code: str
    language: str
    has_gazetteer: bool  # its towns and postcodes can be looked up, so that one tells the other
    calling_codes: tuple[str, ...]
    phone_regions: tuple[str, ...]  # in which a national number is tried, in order
    domain_suffix: str
    search_region: str
    same_language: tuple[str, ...]  # the countries whose businesses bear the same names


FRANCE = Country(
    "FR", "fr", True, ("+33", "+262", "+59"), ("RE", "GP", "MQ", "GF", "YT", "FR", "GB"), ".fr", "fr-fr",
    ("BE", "CH", "LU", "CA", "MA", "TN", "DZ"),
)  # fmt: skip
BRITAIN = Country("GB", "en", False, ("+44",), ("GB",), ".uk", "uk-en", ("IE", "CA", "AU", "NZ", "ZA"))
COUNTRIES: Mapping[str, Country] = {country.code: country for country in (FRANCE, BRITAIN)}


def country_of(code: str) -> Country:
    """Sites of a country that has no record are read by the French rules."""
    return COUNTRIES.get(code, FRANCE)

"""Countries, postcodes and towns, from whichever cell holds them."""

import tomllib
from pathlib import Path

import polars as pl

from ..values.country import BRITAIN, FRANCE
from ..values.text import words
from .cells import repaired

UNKNOWN_COUNTRY = "ZZ"  # as in Unicode's locale data
_COUNTRY_NAMES = tomllib.loads(Path(__file__).with_name("countries.toml").read_text(encoding="utf-8"))
_COUNTRY_CODES = {"".join(words(name)): code for code, names in _COUNTRY_NAMES.items() for name in names}

_UK_POSTCODE = r"[A-Za-z]{1,2}[0-9][A-Za-z0-9]? ?[0-9][A-Za-z]{2}"
_FRENCH_POSTCODE = r"(?:0[1-9]|[1-9][0-9]) ?[0-9]{3}"
_POST_BOX = r"(?i)\b(?:B\.? ?P|C\.? ?S|TSA|CIDEX|bo[iî]te postale)\.? ?(?:n° ?)?[0-9]+\b|\bCP ?[0-9]+$"
_PLOT = r"(?i)(?:^|, ?|[0-9] )(?:lot|parcelle|local|porte|box|app(?:artemen)?t)\.? ?(?:n° ?)?[0-9]+$"
_COUNTRY_AT_END = r"(?i)(?:, ?| - )(?:france|fr|uk|united kingdom|england|scotland|wales)\.?$"
_STREET = r"(?i)^(?:rue|route|rte|avenue|av|chemin|boulevard|bd|all[ée]e|impasse|place|voie)\b."
_TOWN = r"\p{L}[^,;()]*"


def countries(cells: pl.Series) -> pl.Series:
    return repaired(cells, country_code).fill_null(FRANCE.code)


def country_code(text: str) -> str:
    key = "".join(words(text))
    if code := _COUNTRY_CODES.get(key) or _COUNTRY_CODES.get("".join(words(text.partition("(")[0]))):
        return code
    return key.upper() if len(key) == 2 and key.isalpha() else UNKNOWN_COUNTRY


def postcodes(cells: pl.Expr, country: pl.Expr) -> pl.Expr:
    digits = cells.str.replace(r"""^(?i:FR?[- ]?|['="]+)""", "").str.replace(
        r"^([0-9]{1,2})[ .,]([0-9]{3})", "${1}${2}"
    )
    french = (
        digits.str.extract(r"""^[0-9]{4,5}(?:$|[.,]00?$|"$|[ ,-]+\p{L})""", 0).str.extract("[0-9]+", 0).str.zfill(5)
    )
    return (
        pl.when(country == FRANCE.code).then(french).when(country == BRITAIN.code).then(_spaced(cells)).otherwise(cells)
    )


def _spaced(uk_postcode: pl.Expr) -> pl.Expr:
    return uk_postcode.str.to_uppercase().str.replace(r" ?([0-9][A-Z]{2})$", " $1")


def is_same_town(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    """Loosely: `St-Étienne` is `SAINT ETIENNE`, and `Paris` is `Paris 11e`."""
    one, other = (
        town.str.to_lowercase().str.normalize("NFD").str.replace_all(r"saint", "st").str.replace_all("[^a-z]", "")
        for town in (one, other)
    )
    return one.str.starts_with(other) | other.str.starts_with(one)


def place_in(addresses: pl.Series, country: pl.Series) -> pl.DataFrame:
    """The `code_postal` and `ville` that each address ends with."""
    text, postcode, town = pl.col("text"), pl.col("code_postal"), pl.col("ville")
    frame = pl.DataFrame({"text": addresses, "pays": country})
    frame = frame.with_columns(
        text.str.replace_all(r" ?[#|] ?| / ", ", ")
        .str.replace_all(f"{_POST_BOX}|{_PLOT}", ",")
        .str.replace(_COUNTRY_AT_END, "")
    )
    french, british = (frame.select(pl.when(pays=known.code).then(text)) for known in (FRANCE, BRITAIN))
    # The last postcode, since a rural house number also has five digits.
    last = french.select(
        text.str.extract_groups(
            rf"^(?:.*[^0-9])?(?<code_postal>{_FRENCH_POSTCODE})(?:[ ,-]+(?<ville>{_TOWN})|[ ,.)]*$)"
        )
    ).unnest("text")
    town_first = french.select(
        text.str.extract(rf"(?:^|, ?)(\p{{L}}[^,;()0-9]*?)[ ,(]+{_FRENCH_POSTCODE}\)?$")
    ).to_series()
    uk = british.select(
        text.str.extract_groups(rf"(?:(?:^|, ?)(?<ville>\p{{L}}[^,0-9]*?),? )?\b(?<code_postal>{_UK_POSTCODE})$")
    ).unnest("text")
    is_place = ~town.str.contains(_STREET).fill_null(False)
    return last.with_columns(ville=pl.coalesce(town, town_first), uk_postcode=uk["code_postal"]).select(
        code_postal=pl.coalesce(pl.when(is_place).then(postcode.str.replace(" ", "")), _spaced(pl.col("uk_postcode"))),
        ville=pl.coalesce(pl.when(is_place).then(town), uk["ville"])
        .str.replace(r"(?i) (?:cedex\b.*|- .*|t[ée]l\b.*)$", "")
        .str.replace(r"(?i)^(.* (?:en|de) france)$| france$", "${1}")
        .str.strip_chars(" .-"),
    )

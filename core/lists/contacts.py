"""E-mail addresses and phone numbers, as people type them."""

import re

import polars as pl

from ..values.country import FRANCE
from ..values.emails import normal_email
from ..values.phones import e164
from .cells import repaired

# These shapes are read a column at a time. The rest goes through the parsers, which take far longer.
_TIDY_EMAIL = (
    r"^[a-z0-9_+-]{1,30}(?:\.[a-z0-9_+-]{1,30}){0,3}@(?:[a-z0-9][a-z0-9-]{0,62}\.){1,2}(?:fr|com|net|org|eu|uk)$"
)
_FRENCH_PHONE = r"^(?:\+330?|00330?|0)?([1-79][0-9]{8})$"
_OVERSEAS = r"^(?:26|59|69|639)"
_BETWEEN_EMAILS = re.compile(r"""[;,|/<>()\[\]":?]|\s(?:ou|or|et|-)\s|(?<=\.\w\w)\s|(?<=\.\w{3})\s""")
_PHONE = re.compile(r"\+?\(?\+?\d(?:[ .()‑–-]{0,3}\d){6,}")
_FIRST_OF_TWO = re.compile(r"(0\d(?:[ .]?\d\d){4})[ -]+(?=0[1-9](?:[ .]?\d\d){4})")
_FAX = re.compile(r"(?i)(?:fax|t[ée]l[ée]copie)\W*[\d .+()-]+")


def email_addresses(cells: pl.Series) -> pl.Series:
    lower = cells.str.to_lowercase()
    is_tidy = lower.str.contains(_TIDY_EMAIL).fill_null(False)
    return lower.zip_with(is_tidy, repaired(lower.set(is_tidy, None), _first_email))


def _first_email(cell: str) -> str | None:
    """Nothing is guessed: `jean martin@free.fr` is not `martin@free.fr`."""
    pieces = (piece.strip(" '.") for piece in _BETWEEN_EMAILS.split(cell) if "@" in piece)
    return next(filter(None, map(normal_email, pieces)), None)


def phone_numbers(cells: pl.Series, countries: pl.Series) -> pl.Series:
    cell, country = pl.col("cell"), pl.col("country")
    national = cell.str.replace(r"\.0$", "").str.replace_all(r"[ .()'-]", "").str.extract(_FRENCH_PHONE)
    frame = pl.DataFrame({"cell": cells, "country": countries}).with_columns(national=national)
    is_mainland = (country == FRANCE.code) & ~pl.col("national").str.contains(_OVERSEAS)
    frame = frame.with_columns(tidy=pl.when(is_mainland).then(FRANCE.calling_codes[0] + pl.col("national")))
    others = frame.select(pl.when(pl.col("tidy").is_null()).then(country + cell)).to_series()
    return frame["tidy"].fill_null(repaired(others, lambda text: _first_phone(text[2:], text[:2])))


def _first_phone(cell: str, country: str) -> str | None:
    for run in _PHONE.findall(_FIRST_OF_TWO.sub(r"\1;", _FAX.sub(";", cell))):
        # A spreadsheet takes a number's leading zero, or its plus sign.
        spellings = [f"0{run}", run, f"+{run}"] if run.isdecimal() and run[0] != "0" else [run]
        if number := next(filter(None, (e164(spelling, country) for spelling in spellings)), None):
            return number
        if country != FRANCE.code:
            return str(run)  # a phone all the same, of a country that may be unknown
    return None

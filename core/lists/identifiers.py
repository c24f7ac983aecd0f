"""SIRENs and SIRETs, after a spreadsheet has had its way with them."""

import re

import polars as pl
from stdnum import luhn

from .cells import repaired

_SCIENTIFIC = re.compile(r"([0-9])[.,]?([0-9]*)E\+?([0-9]{1,2})", re.IGNORECASE)
# No establishment is numbered 00000: this is scientific notation turned back into a number.
_ROUNDED = r"^[1-9][0-9]{8}00000$"
_WITH_LABEL = re.compile(
    r"(?:\D{0,20}(?:SIRE[NT]|RCS|N°)\D{0,40})?:?([0-9]{9}|[0-9]{14})(?:\(\D*\)|RCS\D*)?|FR[0-9]{2}([0-9]{9})",
    re.IGNORECASE,
)
_FULL_LENGTH = {7: 9, 8: 9, 12: 14, 13: 14}


def identifiers(cells: pl.Series) -> pl.DataFrame:
    """`digits` (9 or 14 of them, or null) and whether the cell was `ruined` by scientific notation."""
    cell, digits = pl.col("cell"), pl.col("digits")
    is_scientific = cell.str.contains(r"(?i)^[0-9][.,]?[0-9]*E\+?[0-9]+$")
    bare = cell.str.replace(r"[.,]00?$", "").str.replace_all(r"""[.,'"=-]""", "")
    frame = cells.str.replace_all(" ", "", literal=True).to_frame("cell")
    frame = frame.with_columns(digits=pl.when(is_scientific).then(cell).otherwise(bare))
    is_tidy = digits.str.contains(r"^(?:[0-9]{9}|[0-9]{14})$")
    repairs = repaired(frame.select(pl.when(~is_tidy).then(digits)).to_series(), _repair)
    frame = frame.with_columns(digits=pl.when(is_tidy).then(digits).otherwise(repairs))
    is_rounded = digits.str.contains(_ROUNDED)
    return frame.select(
        digits=pl.when(~is_rounded & digits.str.contains("[1-9]")).then(digits),
        ruined=((is_scientific & digits.is_null()) | is_rounded).fill_null(False),
    )


def _repair(text: str) -> str | None:
    if number := _SCIENTIFIC.fullmatch(text):
        if len(number[2]) != int(number[3]):
            return None
        text = number[1] + number[2]
    if labelled := _WITH_LABEL.fullmatch(text):
        return labelled[1] or labelled[2]
    if len(text) in _FULL_LENGTH and text.isascii() and text.isdigit():
        # The check digit tells zeros that were dropped from a digit that was forgotten.
        padded = text.zfill(_FULL_LENGTH[len(text)])
        return padded if luhn.is_valid(padded[:9]) and luhn.is_valid(padded) else None
    return None

"""Applying the opposition list to frames: before rows are looked up, and as they are exported."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from ...schemas import reasons
from ...schemas.stages import REGISTER
from ..cells.batch import version_1_ids
from ..cells.frames import passing, with_rows
from ..values.opposition import Opposition
from .redaction import SIREN_COLUMNS, bars_cell, redacted_cells

# The columns that can hold each kind of value in its own right.
_HOLDING = {
    "siren": SIREN_COLUMNS,
    "phone": ("telephone", "telephone_new"),
    "email": ("email", "emails", "email_new"),
    "domain": ("site_web", "email", "emails", "email_source", "site_web_new", "email_new"),
}


def holding_opposed(opposition: Opposition, rows: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """True for each row with an opposed value in one of these columns."""
    flags = pl.repeat(False, rows.height, eager=True)
    for name in {name for kind in opposition.kinds for name in _HOLDING.get(kind, ()) if name in columns}:
        flags |= passing(rows[name], partial(bars_cell, opposition, name))
    return flags


def opposed_rows(opposition: Opposition, rows: pl.DataFrame) -> pl.Series:
    """True for each company that must not be looked up."""
    flags = holding_opposed(opposition, rows, ("siren", "siret", "site_web"))
    if opposition:  # its name may have led to an opposed SIREN
        flags |= rows[REGISTER.match].eq_missing(reasons.OPPOSED)
    if "row" in opposition.kinds:  # a row with a SIREN of its own is judged by that
        for name in ("listed_id", "company_id"):
            flags |= passing(rows[name], partial(opposition.bars, "row")) & rows["siren"].is_null()
    if "company" in opposition.kinds:
        flags |= passing(version_1_ids(rows), partial(opposition.bars, "company"))
    return flags


def redacted_rows(opposition: Opposition, found: pl.DataFrame) -> pl.DataFrame:
    """`found` holds only what stages found, as text."""
    positions = holding_opposed(opposition, found, found.columns).arg_true()
    return with_rows(found, positions, [redacted_cells(opposition, row) for row in found[positions].to_dicts()])

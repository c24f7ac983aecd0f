"""pandera contracts for the frames that cross stage boundaries."""

from functools import cache

import pandera.polars as pa
import polars as pl

from .columns import COMPANY_COLUMNS, STAGE_COLUMNS, match_column

# What a stage may write. Users' own cells are never held to these.
FORMATS = {
    "siren": r"^\d{9}$",
    "siret": r"^\d{14}$",
    "siren_site": r"^\d{9}$",
    "site_web": r"^https?://\S+$",
    "email": r"^[^@\s]+@[^@\s]+\.[^@\s]+$",
    "telephone": r"^\+\d{7,15}$",
    "presence": r"^(has_site|weak_site|broken|unknown|no_website)$",
}


@cache
def batch_contract(stages: tuple[str, ...]) -> pa.DataFrameSchema:
    """A batch as it leaves these stages: each row once, everything text, and a reason on every row."""
    text = {
        name: pa.Column(pl.String, nullable=True)
        for name in (*COMPANY_COLUMNS, *(name for stage in stages for name in STAGE_COLUMNS[stage]))
    }
    own = {"row": pa.Column(pl.UInt32, unique=True), "company_id": pa.Column(pl.String)}
    reasons = {match_column(stage): pa.Column(pl.String) for stage in stages}
    return pa.DataFrameSchema(text | own | reasons, name=f"after {', '.join(stages)}")


@cache
def findings_contract(columns: tuple[str, ...]) -> pa.DataFrameSchema:
    """What stages found. A row that breaks it is dropped, so that no malformed value reaches a user."""
    checked = {
        name: pa.Column(pl.String, pa.Check.str_matches(FORMATS[name]), nullable=True)
        for name in columns
        if name in FORMATS
    }
    return pa.DataFrameSchema(checked, drop_invalid_rows=True, name="findings")

"""Applying the opposition list to verdicts before they are stored, and to rows as they are exported."""

from __future__ import annotations

from typing import TYPE_CHECKING

from siteproof.schemas import reasons
from siteproof.schemas.records import Verdict
from siteproof.tasks.store.opposition import Opposition
from siteproof.tasks.web.urls import host_of, site_url

if TYPE_CHECKING:
    import polars as pl


def bars_value(opposition: Opposition, value: str) -> bool:
    if "@" in value and "/" not in value:
        return any(opposition.bars("email", email) for email in value.split(";"))
    if value.lstrip("+").isdecimal():
        return opposition.bars("phone", value) or opposition.bars("siren", value[:9])
    url = site_url(value)
    return url is not None and opposition.bars_host(host_of(url))


def redacted_verdict(opposition: Opposition, verdict: Verdict) -> Verdict:
    if opposition and any(bars_value(opposition, value) for value in verdict.values.values()):
        return Verdict(reasons.OPPOSED)
    return verdict


def opposed_rows(opposition: Opposition, rows: pl.DataFrame) -> pl.Series:
    """True for each company that must not be looked up."""
    cells = rows.select("siren", "site_web").iter_rows()
    barred = [any(cell and bars_value(opposition, cell) for cell in row) for row in cells]
    return rows["siren"].is_null().scatter(range(rows.height), barred)


def redacted_rows(opposition: Opposition, found: pl.DataFrame) -> pl.DataFrame:
    """`found` holds only what stages found."""
    if not opposition:
        return found
    barred = {c.name: [v for v in c.drop_nulls().unique() if bars_value(opposition, v)] for c in found}
    return found.with_columns(found[name].replace(values, None) for name, values in barred.items() if values)

"""Applying the opposition list to verdicts before they are stored, and to rows as they are exported."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...schemas import reasons
from ...schemas.columns import STAGE_COLUMNS, match_column
from ...schemas.records import Evidence, Verdict
from ..values.opposition import Kind, Opposition
from .mentions import mentions, scrubbed, scrubbed_quote

if TYPE_CHECKING:
    import polars as pl

_SIRENS = ("siren", "siret", "siren_site", "siren_new", "siret_new")
_JOINED_BY = {"emails": ";", "site_hints": " ", "other_names": "|"}
# The columns that can hold each kind of value in its own right.
_HOLDING = {
    "siren": _SIRENS,
    "phone": ("telephone", "telephone_new"),
    "email": ("email", "emails", "email_new"),
    "domain": ("site_web", "email", "emails", "email_source", "site_web_new", "email_new"),
}


def bars_cell(opposition: Opposition, column: str, value: str | None) -> bool:
    if value and column in _SIRENS:
        return opposition.bars("siren", value[:9])
    return mentions(opposition, value)


def redacted_cells(
    opposition: Opposition, cells: Mapping[str, str | None], evidence: Sequence[Evidence] = ()
) -> dict[str, str | None]:
    """Opposed values become None, and a stage left with nothing says why. The next best address moves up."""
    kept = dict(cells)
    for name, value in cells.items():
        if value and bars_cell(opposition, name, value):
            parts = value.split(_JOINED_BY[name]) if name in _JOINED_BY else []
            kept[name] = _JOINED_BY.get(name, "").join(part for part in parts if not mentions(opposition, part)) or None
    if kept == cells:
        return kept
    if cells.get("email") and not kept["email"]:
        next_best = kept["email"] = (kept.get("emails") or "").partition(";")[0] or None
        source = next((fact.url for fact in evidence if next_best and fact.value == next_best), None)
        kept |= {name: new for name, new in (("email_type", None), ("email_source", source)) if name in cells}
    for stage, columns in STAGE_COLUMNS.items():
        is_emptied = any(cells.get(name) for name in columns) and not any(kept.get(name) for name in columns)
        if is_emptied and cells.get(match_column(stage)):
            kept[match_column(stage)] = reasons.OPPOSED
    return kept


def redacted_evidence(opposition: Opposition, evidence: Sequence[Evidence]) -> list[Evidence]:
    """A fact about an opposed value, or read at an opposed address, goes. Others lose only the mention."""
    kept = [fact for fact in evidence if not (mentions(opposition, fact.value) or mentions(opposition, fact.url))]
    return [
        replace(
            fact,
            matched_text=fact.matched_text and scrubbed_quote(opposition, fact.matched_text),
            note=fact.note and scrubbed(opposition, fact.note),
        )
        for fact in kept
    ]


def redacted_verdict(opposition: Opposition, verdict: Verdict) -> Verdict:
    if not opposition:
        return verdict
    if any(bars_cell(opposition, name, verdict.values.get(name)) for name in _SIRENS):
        return Verdict(reasons.OPPOSED)
    evidence = redacted_evidence(opposition, verdict.evidence)
    values = {name: value for name, value in redacted_cells(opposition, verdict.values, evidence).items() if value}
    reason = reasons.OPPOSED if any(verdict.values.values()) and not values else verdict.reason
    return replace(verdict, reason=reason, values=values, evidence=evidence)


def _holding(opposition: Opposition, rows: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """True for each row with an opposed value in one of these columns."""
    flags = rows.to_series().is_null() & False
    for name in {name for kind in opposition.kinds for name in _HOLDING.get(kind, ()) if name in columns}:
        barred = [value for value in rows[name].drop_nulls().unique() if bars_cell(opposition, name, value)]
        flags |= rows[name].is_in(barred).fill_null(False)
    return flags


def opposed_rows(opposition: Opposition, rows: pl.DataFrame) -> pl.Series:
    """True for each company that must not be looked up."""
    flags = _holding(opposition, rows, ("siren", "siret", "site_web"))
    if match_column("sirene") in rows:  # its name led to an opposed SIREN
        flags |= rows[match_column("sirene")].eq_missing(reasons.OPPOSED)
    if "row" in opposition.kinds:  # a row with a SIREN of its own is judged by that
        by_id = _barred(opposition, "row", rows["listed_id"]) | _barred(opposition, "row", rows["company_id"])
        flags |= by_id & rows["siren"].is_null()
    if "company" in opposition.kinds:
        from ..cells.batch import version_1_ids  # loads Polars, which workers do without

        flags |= _barred(opposition, "company", version_1_ids(rows))
    return flags


def _barred(opposition: Opposition, kind: Kind, ids: pl.Series) -> pl.Series:
    return ids.is_in([id_ for id_ in ids.drop_nulls().unique() if opposition.bars(kind, id_)]).fill_null(False)


def redacted_rows(opposition: Opposition, found: pl.DataFrame) -> pl.DataFrame:
    """`found` holds only what stages found, as text."""
    if not opposition or found.is_empty():
        return found
    positions = _holding(opposition, found, found.columns).arg_true()
    return with_rows(found, positions, [redacted_cells(opposition, row) for row in found[positions].to_dicts()])


def with_rows(frame: pl.DataFrame, positions: pl.Series, rows: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """The frame with these cells in place of those at `positions`."""
    if not rows:
        return frame
    return frame.with_columns(frame[name].scatter(positions, [row[name] for row in rows]) for name in rows[0])

"""Applying the opposition list to cells, evidence and verdicts. Workers use it, so it loads no Polars."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from ...schemas import reasons
from ...schemas.columns import STAGE_COLUMNS, match_column
from ...schemas.records import Evidence, Verdict
from ..values.opposition import Opposition
from .mentions import mentions, scrubbed, scrubbed_quote

SIREN_COLUMNS = ("siren", "siret", "siren_site", "siren_new", "siret_new")
_JOINED_BY = {"emails": ";", "site_hints": " ", "other_names": "|", "unconfirmed_names": "|"}


def bars_cell(opposition: Opposition, column: str, value: str | None) -> bool:
    if value and column in SIREN_COLUMNS:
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
    if any(bars_cell(opposition, name, verdict.values.get(name)) for name in SIREN_COLUMNS):
        return Verdict(reasons.OPPOSED)
    evidence = redacted_evidence(opposition, verdict.evidence)
    values = {name: value for name, value in redacted_cells(opposition, verdict.values, evidence).items() if value}
    reason = reasons.OPPOSED if any(verdict.values.values()) and not values else verdict.reason
    return replace(verdict, reason=reason, values=values, evidence=evidence)

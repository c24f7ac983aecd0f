"""Drawing a sample of the values that a run found, evenly across its reasons."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from ...schemas.columns import origin_column
from ...schemas.errors import InputError
from ...schemas.records import Evidence, Origin
from ...schemas.settings import Settings
from ...schemas.stages import STAGES, StageSpec
from ..cells.corrections import COMPANY_NAME
from ..lists.company_list import scan_companies
from ..store.corrections import corrections_in
from ..store.journal import Journal
from ..store.redaction import bars_cell, redacted_evidence
from ..store.rows import RunRows
from ..values.opposition import Opposition
from .scores import review_of

FIELDS = ("siren", "site_web", "email", "telephone")
LARGEST_SAMPLE = 5000
_FOUND = (Origin.OBSERVED.value, Origin.JOINED.value)
_QUOTES_SHOWN = 2


class Item(NamedTuple):
    """One value to check, as the run gave it, whatever has been corrected since."""

    row: int  # from 0
    field: str
    value: str
    reason: str
    company: str
    place: str
    siren: str | None
    link: str | None
    quote: str | None
    is_right: bool | None  # None until it is marked
    right_value: str | None


def finished_run(journal: Journal, run_id: str) -> RunRows:
    run = RunRows(journal, journal.manifest(run_id))
    if run.manifest.status == "running":
        raise InputError(f"Run {run.manifest.run_id} is going. Review it when it has ended.")
    run.check_exist()
    return run


def found_values(run: RunRows) -> pl.DataFrame:
    """Each value that a stage found: `row`, `field`, `value`, `reason`, and the company. A repeat counts once."""
    specs = [STAGES[stage] for stage in run.manifest.stages]
    about = ("row", "company_id", "siren", *dict.fromkeys(spec.finding for spec in specs))
    place = pl.concat_str("adresse", "code_postal", "ville", separator=" ", ignore_nulls=True)
    given = scan_companies(run.files.input).select(FIELDS).collect()
    parts = []
    for number in run.batch_numbers:
        rows = run.batch(number)
        for field in FIELDS:
            if not (sources := _sources(field, specs)):
                continue
            # Rows of format 1 have no origins.
            is_found = pl.col(origin_column(field)).is_in(_FOUND).fill_null(given[field].gather(rows["row"]).is_null())
            cells = {"field": pl.lit(field), "value": pl.col(field), "reason": pl.col(sources[0].match)}
            found = rows.filter(is_found, pl.col(field).is_not_null())
            parts.append(found.select(*about, company=COMPANY_NAME, place=place, **cells))
    if not any(part.height for part in parts):
        raise InputError(
            f"Run {run.manifest.run_id} found no SIREN, site, e-mail or phone: there is nothing to review."
        )
    return pl.concat(parts).unique(("company_id", "field", "value"), keep="first", maintain_order=True)


def _sources(field: str, specs: Sequence[StageSpec]) -> list[StageSpec]:
    """The stages that can fill it, starting with the one that has the last word."""
    return [spec for spec in reversed(specs) if field in spec.columns]


def draw(settings: Settings, run_id: str, size: int = 100, seed: int = 0) -> list[Item]:
    """In the list's order. The same seed gives the same sample, and a larger sample holds the smaller."""
    if not 1 <= size <= LARGEST_SAMPLE:
        raise InputError(f"A sample has 1 to {LARGEST_SAMPLE:,} values.")
    opposition = Opposition(settings.home)
    with Journal(settings.home) as journal:
        run = finished_run(journal, run_id)
        # One value of each reason in turn, so that a rare reason is measured too.
        shuffled = found_values(run).sort(pl.format("{} {} {}", pl.lit(str(seed)), "row", "field").hash())
        turn = pl.int_range(pl.len()).over("field", "reason")
        drawn = shuffled.sort(turn, -pl.len().over("field", "reason").cast(pl.Int64), "field", "reason").head(size)
        marks = {(mark.row, mark.field): mark for mark in review_of(settings.home, run.manifest).marks}
        right_values = {one.made_at: one.value for one in corrections_in(journal) if not one.rejects}
        items = []
        for cells in drawn.iter_rows(named=True):
            if bars_cell(opposition, cells["field"], cells["value"]) or bars_cell(opposition, "siren", cells["siren"]):
                continue
            link, quote = _source_of(cells, redacted_evidence(opposition, _facts(run, cells)))
            mark = marks.get((cells["row"], cells["field"]))
            right_value = next(filter(None, map(right_values.get, mark.corrected_at)), None) if mark else None
            shown = (cells[name] for name in ("row", "field", "value", "reason", "company", "place", "siren"))
            items.append(Item._make((*shown, link, quote, mark and mark.is_right, right_value)))
    return sorted(items, key=lambda item: (item.row, FIELDS.index(item.field)))


def _facts(run: RunRows, cells: dict[str, Any]) -> list[Evidence]:
    """Those in favour of the value. A stage that joins data sets speaks of several fields."""
    by_stage, field = run.evidence(cells), cells["field"]
    return [
        fact
        for spec in _sources(field, [STAGES[stage] for stage in run.manifest.stages])
        for fact in by_stage.get(spec.name, ())
        if fact.accepted and (fact.kind == field or not spec.joins)
    ]


def _source_of(cells: Mapping[str, Any], facts: list[Evidence]) -> tuple[str | None, str | None]:
    """The page to open, and what was read there. A site's proof is a name or a number, and not the site itself."""
    value = cells["value"]
    if cells["field"] != "site_web":
        facts = [fact for fact in facts if (fact.value or "").startswith(value)]
    facts = [fact for fact in facts if fact.matched_text]
    quotes = list(dict.fromkeys(f"« {fact.matched_text} »" for fact in facts))[:_QUOTES_SHOWN]
    link = next((fact.url for fact in facts if fact.url), value if cells["field"] == "site_web" else None)
    return link, " ".join(quotes) or None

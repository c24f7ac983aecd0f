"""Counting a run's rows into its manifest."""

from datetime import UTC, datetime

import polars as pl

from ...schemas import reasons
from ...schemas.columns import check_column
from ...schemas.settings import Settings
from ...schemas.stages import REGISTER, STAGES, StageSpec
from ..cells.merge import has_word, unless_outdated, with_fallbacks
from ..sources import source_dates
from ..store.rows import RunRows


def tally(run: RunRows, settings: Settings) -> None:
    manifest = run.manifest
    specs = [STAGES[stage] for stage in manifest.stages]
    rows = run.scan().with_columns(with_fallbacks(specs))
    counted = {spec.name: rows.group_by(spec.match).len().sort("len", spec.match, descending=True) for spec in specs}
    manifest.reasons = {
        stage: dict(counts.collect(engine="streaming").iter_rows()) for stage, counts in counted.items()
    }
    columns = list(dict.fromkeys(name for spec in specs for name in spec.columns))
    usable = (unless_outdated(name) if check_column(name) in run.schema else pl.col(name) for name in columns)
    manifest.filled = rows.select(cells.count() for cells in usable).collect(engine="streaming").row(0, named=True)
    unseen = rows.select(could_not_look(spec).sum().alias(spec.name) for spec in specs).collect(engine="streaming")
    manifest.could_not_look = {stage: count for stage, count in unseen.row(0, named=True).items() if count}
    manifest.source_dates = _dates_used(specs, settings)


def could_not_look(spec: StageSpec) -> pl.Expr:
    return has_word("inconclusive", spec.name) | pl.col(spec.match).eq_missing(reasons.STATUS_UNKNOWN)


def _dates_used(specs: list[StageSpec], settings: Settings) -> dict[str, str]:
    dates = source_dates(settings)
    if REGISTER in specs:  # its API is always up to date
        dates = dict.fromkeys(REGISTER.data_sets, datetime.now(UTC).date().isoformat()) | dates
    readers = {name: spec for spec in STAGES.values() for name in spec.data_sets}
    joins = any(spec.joins for spec in specs)
    return {name: date for name, date in dates.items() if (readers[name] in specs if name in readers else joins)}

"""What a run's page needs of all its rows: their counts, and just enough of each to filter them."""

from dataclasses import dataclass

import polars as pl

from ..core.cells.batch import IS_COMPANY
from ..core.cells.duplicates import duplicate_lines
from ..core.engine.tally import could_not_look
from ..core.store.rows import RunRows
from ..schemas.stages import STAGES

FUNNEL_COLUMNS = ("siren", "site_web", "email", "telephone")
_SEARCHED = (
    "nom", "enseigne", "nom_legal", "ville", "code_postal", "siret", "siren", "site_web", "email", "telephone",
)  # fmt: skip


@dataclass(frozen=True)
class Overview:
    rows: pl.DataFrame  # what `Selection` filters on: each reason and check, and whether each other cell is filled
    companies: int  # blank rows and totals are not
    filled: dict[str, int]
    reasons: dict[str, dict[str, int]]
    headers: list[str]  # the list's own


def overview_of(run: RunRows) -> Overview:
    specs, everything = [STAGES[stage] for stage in run.manifest.stages], run.scan()
    texts = [name for name, kind in everything.collect_schema().items() if kind == pl.String]
    coded = [name for name in texts if name.endswith(("_match", "_check"))]
    rows = everything.select(
        "row",
        pl.col(coded).cast(pl.Categorical),
        *(pl.when(pl.col(name).is_not_null()).then(True).alias(name) for name in texts if name not in coded),
        searched=pl.concat_str(_SEARCHED, separator=" | ", ignore_nulls=True),
        could_not_look=pl.any_horizontal(map(could_not_look, specs)).fill_null(False),
        is_company=IS_COMPANY,
    ).collect()
    rows = rows.with_columns(duplicate_lines(everything, run.listing.lines))
    companies = rows.filter("is_company")
    by_reason = {spec.name: rows[spec.match].drop_nulls().value_counts(sort=True) for spec in specs}
    return Overview(
        rows,
        companies.height,
        {name: companies[name].count() for name in FUNNEL_COLUMNS if name in run.columns},
        {stage: dict(counts.iter_rows()) for stage, counts in by_reason.items()},
        run.listing.table.columns,
    )

"""An output that comes back as a list. A reason, and the columns beside it, hold only for the value they were for."""

from contextlib import suppress
from dataclasses import replace

import polars as pl

from ...schemas import reasons
from ...schemas.columns import INPUT_COLUMNS
from ...schemas.errors import SiteproofError
from ...schemas.stages import READERS, STAGES, StageSpec
from ..cells.batch import joined
from ..lists import CompanyList
from ..store.journal import Journal
from ..store.rows import RunRows

_RUNS_SEARCHED = 200
_NAME = pl.coalesce("nom", "enseigne", "siret", "siren", "site_web").alias("name")


def without_outdated_output(
    listing: CompanyList, journal: Journal, stages: tuple[str, ...], fresh: bool
) -> CompanyList:
    """Blanks each of our cells that the runs on record do not bear out. What the user typed stays."""
    given = listing.companies
    if not (specs := [spec for spec in STAGES.values() if spec.match in given]):
        return listing
    written = _written(journal, given)
    outdated: dict[str, pl.Series] = {}
    for spec in specs:
        for name, rows in _outdated(spec, given, written, again=fresh and spec.name in stages).items():
            outdated[name] = outdated.get(name, False) | rows
    return replace(
        listing,
        companies=given.with_columns(pl.when(~rows).then(name) for name, rows in outdated.items()),
        table=listing.table.with_columns(
            pl.when(~rows).then(listing.table[listing.headers[name]]) for name, rows in outdated.items()
        ),
    )


def _written(journal: Journal, given: pl.DataFrame) -> pl.DataFrame:
    """These companies' rows in earlier runs. `<column> found` is the cell, where that run's list had not given it."""
    names, parts = given.select(_NAME).unique(), [given.clear().with_columns(_NAME)]
    for manifest in journal.manifests(_RUNS_SEARCHED):
        if not (run := RunRows(journal, manifest)).exist():
            continue
        with suppress(SiteproofError):  # a damaged run vouches for nothing
            stored = run.scan().select("row", _NAME, *(name for name in given.columns if name in run.schema))
            rows = stored.join(names.lazy(), "name", "semi").collect(engine="streaming")
            if rows.height:
                listed = run.listing.companies[rows["row"]]
                found = {
                    f"{c.name} found": pl.when(listed[c.name].is_null()).then(c) if c.name in listed else c
                    for c in rows
                }
                parts.append(rows.with_columns(**found))
    return pl.concat(parts, how="diagonal_relaxed")


def _outdated(spec: StageSpec, given: pl.DataFrame, written: pl.DataFrame, *, again: bool) -> dict[str, pl.Series]:
    """The rows to blank in each of the stage's columns."""

    def on_record(*columns: str, suffix: str = "") -> pl.Series:
        if any(name + suffix not in written for name in columns):
            return pl.repeat(False, given.height, eager=True)
        recorded = written.select(joined("name", *(name + suffix for name in columns))).to_series()
        return given.select(joined(_NAME, *columns).is_in(recorded.implode())).to_series()

    own = [name for name in spec.columns if name in given]
    subject = [
        *filter(None, [spec.checks]),
        *(["siren"] if spec.identifies else ["site_web"] if spec.group == READERS else []),
    ]
    has_reason = given[spec.match].is_not_null()
    # Under `--fresh`, a reader whose columns only describe the site looks again.
    is_moot = has_reason & (~on_record(*subject) | (again and spec.group == READERS and not spec.checks))
    is_vouched = on_record(*subject, *own, spec.match) | (spec.identifies & given[spec.match].is_in(reasons.NO_CONTACT))
    outdated = {spec.match: (is_moot & ~given[spec.match].is_in(reasons.NO_CONTACT)) | (has_reason & ~is_vouched)}
    for name in (name for name in own if name not in INPUT_COLUMNS):
        outdated[name] = is_moot & (name in spec.describes or on_record(name, suffix=" found"))
    return outdated

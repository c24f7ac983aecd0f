"""Erasing from the runs' folders, and from the lists kept for runs and jobs."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl

from ....schemas.columns import output_columns, verification_columns
from ....schemas.manifest import Manifest
from ....schemas.stages import STAGES
from ...cells.frames import with_rows, write_parquet
from ...lists import CompanyList, load_list, save_list
from ...lists.cells import as_text
from .. import version_1
from ..journal import Journal
from ..mentions import ERASED, scrubbed, scrubbed_json
from ..redaction import redacted_cells
from ..rows import RunRows
from ..run_files import RunFiles
from .plan import Plan
from .selection import (
    SITE_STAGES,
    Batch,
    batch_of_list,
    batches_of,
    goes_whole,
    is_unidentified,
    loses_site,
    matching_rows,
)

_SITE_NAMES = tuple(spec.name for spec in SITE_STAGES)
_SITE_COLUMNS = {
    *output_columns(_SITE_NAMES), *verification_columns(_SITE_NAMES), *(spec.finding for spec in SITE_STAGES)
}  # fmt: skip
_REASONS = {spec.match for spec in STAGES.values()}


def erase_from_run(plan: Plan, journal: Journal, manifest: Manifest) -> int:
    """Returns how many rows changed. They keep their place, so that the run can still be exported."""
    rows, changed, blanked = RunRows(journal, manifest), 0, []
    files = rows.files
    if manifest.started_at < plan.before:
        changed = manifest.rows if rows.exist() else 0
        remove_run_folder(files)
        return changed
    for number, batch in enumerate(batches_of(rows) if plan.takes_rows else ()):
        blanked += batch.who.filter(goes_whole(plan, batch))["row"].to_list()
        erased = _erased_batch(plan, batch)
        changed += (differing := int(erased.hash_rows().ne(batch.cells.hash_rows()).sum()))
        # A waiting batch may hold values that the stage it waited for went on to drop.
        if differing or files.waiting_batch(number).exists():
            lacking = () if manifest.columns else version_1.STOOD_FOR  # in the format of the run's other batches
            write_parquet(erased.drop(lacking, strict=False), files.batch(number))
            files.waiting_batch(number).unlink(missing_ok=True)
    if rows.exist() and plan.takes_rows:
        changed = max(changed, erase_from_list(plan, files.input, blanked))
    return changed


def remove_run_folder(files: RunFiles) -> None:
    if files.input.exists():
        files.input.rename(files.input_draft)
    _remove(files.folder)


def remove_drafts(home: Path) -> None:
    """Those that killed runs left."""
    for leftover in list((home / "runs").rglob("*.draft")):
        _remove(leftover)


def _erased_batch(plan: Plan, batch: Batch) -> pl.DataFrame:
    about = [name for name in batch.cells.columns if name not in ("row", "company_id", "listed_id")]
    whole, id_ = goes_whole(plan, batch), pl.col("company_id")
    # Any other ID will do, so that the views do not say of the namesake that it was erased.
    own_id = pl.when(pl.lit(whole) & id_.is_in(plan.going & plan.staying)).then(id_.str.reverse()).otherwise(id_)
    rows = _blanked(plan, batch.cells.with_columns(own_id), whole, about)
    rows = _blanked(plan, rows, loses_site(plan, batch), [name for name in about if name in _SITE_COLUMNS])
    cells = rows.select(name for name in about if rows[name].dtype == pl.String)
    positions = matching_rows(plan, cells).arg_true()
    strict = plan.strict or plan.opposition
    lists = (strict if is_so else plan.opposition for is_so in is_unidentified(batch.who[positions]))
    return with_rows(rows, positions, list(map(redacted_cells, lists, cells[positions].to_dicts())))


def _blanked(plan: Plan, rows: pl.DataFrame, goes: pl.Series, columns: list[str]) -> pl.DataFrame:
    stays = ~pl.lit(goes)
    return rows.with_columns(
        pl.when(stays | pl.col(name).is_null()).then(name).otherwise(pl.lit(plan.reason if name in _REASONS else None))
        for name in columns
    )


def erase_from_list(plan: Plan, folder: Path, blanked: list[int]) -> int:
    """Rows at the positions `blanked` are emptied, and the others lose the value. Returns how many changed."""
    listing = load_list(folder)
    stays = ~pl.int_range(pl.len()).is_in(blanked)
    table = listing.table.select(pl.when(stays).then(pl.all()).name.keep())
    companies = listing.companies.with_columns(pl.when(stays).then(pl.exclude("pays")).name.keep())
    erased = replace(
        listing,
        table=_scrubbed_table(plan, table),
        companies=_scrubbed_table(plan, companies),
        headers=scrubbed_json(plan.opposition, listing.headers),
        notices=scrubbed_json(plan.opposition, listing.notices),
    )
    if _is_same(erased, listing):
        return 0
    save_list(erased, folder)
    return int(_row_hashes(erased.table).ne(_row_hashes(listing.table)).sum())


def _is_same(one: CompanyList, other: CompanyList) -> bool:
    return one.table.equals(other.table) and one.companies.equals(other.companies) and one.notices == other.notices


def _row_hashes(table: pl.DataFrame) -> pl.Series:
    return pl.DataFrame([as_text(column) for column in table]).hash_rows()


def _scrubbed_table(plan: Plan, table: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([_scrubbed_column(plan, column) for column in table])


def _scrubbed_column(plan: Plan, column: pl.Series) -> pl.Series:
    """A cell that is the value is emptied, and a remark that quotes it keeps its other words."""
    column = column.alias(scrubbed(plan.opposition, column.name))
    texts = as_text(column)
    candidates = texts.filter(matching_rows(plan, texts.to_frame())).unique()
    new = {text: rest for text in candidates if (rest := scrubbed(plan.opposition, text)) != text}
    if not new:
        return column
    return texts.replace({text: rest if _says_more(rest) else None for text, rest in new.items()})


def _says_more(rest: str) -> bool:
    return "://" + ERASED not in rest and any(map(str.isalpha, rest.replace(ERASED, "").removeprefix("mailto:")))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def erase_from_jobs(plan: Plan, home: Path) -> int:
    """The lists that were posted to the jobs API."""
    changed = 0
    for folder in [details.parent for details in home.glob("jobs/*/list.json")]:
        if (posted_at := folder.stat().st_mtime) < plan.before:
            _remove(folder)
        elif plan.takes_rows:
            batch = batch_of_list(load_list(folder).companies)
            changed += erase_from_list(plan, folder, batch.who.filter(goes_whole(plan, batch))["row"].to_list())
            os.utime(folder, (posted_at, posted_at))  # retention counts from then
    return changed

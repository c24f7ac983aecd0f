"""Erasing from the runs' folders, and from the lists kept for runs and jobs."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl

from ....schemas.columns import STAGE_COLUMNS, match_column, output_columns
from ....schemas.manifest import Manifest
from ...disk.files import replacing
from ...engine import frames
from ...lists import CompanyList, load_list, save_list
from ...lists.cells import as_text
from .. import rows
from ..journal import Journal
from ..layout.terms import LEG_OF
from ..mentions import ERASED, scrubbed, scrubbed_json
from ..redaction import redacted_cells, with_rows
from ..run_files import RunFiles
from .plan import Plan

_SITE_COLUMNS = output_columns(tuple(stage for stage, leg in LEG_OF.items() if leg == "sites"))
_REASONS = {match_column(stage) for stage in STAGE_COLUMNS}


def batches_of(journal: Journal, manifest: Manifest) -> Iterator[pl.DataFrame]:
    """Finished or not. An audit has none."""
    if RunFiles(journal.home, manifest.number).input.exists():
        listing = rows.run_input(journal, manifest)
        yield from (rows.run_batch(journal, manifest, listing, number) for number in range(rows.batch_count(manifest)))


def matching_rows(plan: Plan, frame: pl.DataFrame) -> pl.Series:
    flags = pl.repeat(False, frame.height, eager=True)
    if plan.pattern:
        for column in frame:
            flags |= as_text(column).str.to_lowercase().str.contains(plan.pattern.pattern).fill_null(False)
    return flags


def erase_from_run(plan: Plan, journal: Journal, manifest: Manifest) -> int:
    """Returns how many rows changed. They keep their place, so that the run can still be exported."""
    files, changed, blanked = RunFiles(journal.home, manifest.number), 0, []
    if manifest.started_at < plan.before:
        if files.input.exists():
            changed = manifest.rows
            files.input.rename(files.input.with_suffix(".draft"))  # a half-deleted input would not load
        _remove(files.folder)
        return changed
    for number, batch in enumerate(batches_of(journal, manifest)):
        blanked += _positions_to_blank(plan, batch)
        erased = _erased_batch(plan, batch)
        if differing := erased.hash_rows().ne(batch.hash_rows()).sum():
            changed += int(differing)
            with replacing(files.batch(number)) as draft:
                erased.write_parquet(draft)
        if files.batch(number).exists():
            files.waiting_batch(number).unlink(missing_ok=True)
    if files.input.exists():
        changed = max(changed, erase_from_list(plan, files.input, blanked))
    for leftover in list(files.folder.rglob("*.draft")):
        _remove(leftover)
    return changed


def _erased_batch(plan: Plan, batch: pl.DataFrame) -> pl.DataFrame:
    about = [name for name in batch.columns if name not in ("row", "company_id")]
    batch = _blanked(plan, batch, plan.companies, about)
    if "finding_sites" in batch:
        batch = _blanked(
            plan, batch, plan.companies_losing_site, [n for n in about if n in (*_SITE_COLUMNS, "finding_sites")]
        )
    cells = batch.select(name for name in about if batch[name].dtype == pl.String)
    positions = matching_rows(plan, cells).arg_true()
    return with_rows(batch, positions, [redacted_cells(plan.opposition, row) for row in cells[positions].to_dicts()])


def _blanked(plan: Plan, batch: pl.DataFrame, companies: set[str], columns: list[str]) -> pl.DataFrame:
    stays = ~pl.col("company_id").is_in(companies)
    return batch.with_columns(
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
            continue
        companies = frames.first_frame(load_list(folder).companies, [], 0)
        changed += erase_from_list(plan, folder, _positions_to_blank(plan, companies))
        os.utime(folder, (posted_at, posted_at))  # retention counts from then
    return changed


def _positions_to_blank(plan: Plan, batch: pl.DataFrame) -> list[int]:
    return batch.filter(pl.col("company_id").is_in(plan.companies))["row"].to_list()

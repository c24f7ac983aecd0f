"""Writing the rows of a run that is on record, whether it finished or not."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ..lists import check_output_path, choose_columns, with_chosen_columns, write_list
from ..lists.keys import key_header
from ..sources import credits_for, source_dates
from ..store.journal import Journal
from ..store.rows import RunRows
from ..store.run_files import RunFiles
from .changes import Changes, columns_to_import

RowFilter = Sequence[int] | pl.Expr | None


class Export(NamedTuple):
    manifest: Manifest
    rows: int  # how many were written
    changes_path: Path | None = None  # the old value, the new one, its proof and its date, for each cell
    key: str | None = None  # the header by which a CRM finds each row


def export_run(
    settings: Settings,
    run_id: str,
    path: Path,
    *,
    columns: str | Sequence[str] | None = None,
    changed_only: bool = False,
    key: str | None = None,
    rows: RowFilter = None,
) -> Export:
    """`run_id` may be the start of one. The format follows the extension of `path`.

    `rows` are positions in the list, from 0, or a condition on each row of the whole output.
    """
    if key and not changed_only:
        raise InputError("A key column only serves an export of the changes: add --changed-only.")
    with Journal(settings.home) as journal:
        manifest = journal.manifest(run_id)
        run = RunRows(journal, manifest)
        chosen, separator = choose_columns(columns, run.columns), run.listing.separator
        count = manifest.rows if rows is None else sum(int(mask.sum()) for mask in _masks(run, rows))
        _check_path(settings, manifest, path, 0 if changed_only else count)
        credits = credits_of(manifest, settings)
        if not changed_only:
            kept = map(pl.DataFrame.filter, run.output_batches(), _masks(run, rows))
            write_list(with_chosen_columns(kept, run.listing, chosen), path, separator=separator, credits=credits)
            return Export(manifest, count)
        _check_path(settings, manifest, changes_path := path.with_stem(f"{path.stem}.changes"), 0)
        key = key_header(run.listing, key)
        changes = Changes(journal, run, columns_to_import(run, None if columns is None else chosen), _masks(run, rows))
    to_import = changes.to_import(key)
    write_list(to_import, path, separator=separator, credits=credits)
    write_list(changes.log(key), changes_path, separator=separator)
    return Export(manifest, to_import.height, changes_path, key)


def credits_of(manifest: Manifest, settings: Settings) -> list[str]:
    """A run notes the data sets that it used only as it ends."""
    return credits_for(manifest.source_dates if manifest.finished_at else source_dates(settings))


def _check_path(settings: Settings, manifest: Manifest, path: Path, rows: int) -> None:
    check_output_path(path, Path(manifest.input_path) if manifest.input_path else None, rows)
    if path.resolve().is_relative_to(RunFiles(settings.home, manifest.number).folder.parent.resolve()):
        raise InputError(f"Cannot write {path}: that folder is siteproof's record of its runs.")


def _masks(run: RunRows, rows: RowFilter) -> Iterator[pl.Series]:
    """For each batch, which of its rows are wanted."""
    if isinstance(rows, pl.Expr):
        try:
            yield from (
                output.with_columns(rows.alias("wanted"))["wanted"].fill_null(False) for output in run.output_batches()
            )
        except pl.exceptions.ColumnNotFoundError:
            raise InputError(
                f"The condition on rows needs columns that the output lacks: {rows.meta.root_names()}."
            ) from None
        return
    positions, size = pl.int_range(run.manifest.rows, eager=True), run.manifest.batch_rows
    wanted = positions >= 0 if rows is None else positions.is_in(list(rows))
    yield from (wanted.slice(number * size, size) for number in run.batch_numbers)

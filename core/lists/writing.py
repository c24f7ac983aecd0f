"""Writing a list, whole or not at all."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import polars as pl

from ...schemas.errors import InputError, SiteproofError
from ..disk.files import check_writable, replacing
from .delimited import write_delimited
from .typed_formats import write_json, write_json_lines, write_parquet
from .xlsx_writer import check_sheet_rows, write_workbook

# Each takes the slices, the file, the separator and the credits.
_WRITERS: dict[str, Callable[[Iterable[pl.DataFrame], Path, str, Sequence[str]], None]] = {
    ".csv": lambda slices, path, separator, _: write_delimited(slices, path, separator),
    ".tsv": lambda slices, path, *_: write_delimited(slices, path, "\t"),
    ".txt": lambda slices, path, separator, _: write_delimited(slices, path, separator),
    ".xlsx": lambda slices, path, _, credits: write_workbook(slices, path, credits),
    ".parquet": lambda slices, path, _, credits: write_parquet(slices, path, credits),
    ".jsonl": lambda slices, path, *_: write_json_lines(slices, path),
    ".ndjson": lambda slices, path, *_: write_json_lines(slices, path),
    ".json": lambda slices, path, *_: write_json(slices, path),
}
_HOLD_THEIR_CREDITS = (".xlsx", ".parquet")


def check_output_path(path: Path, source: Path | None, rows: int) -> None:
    """Refuse before the work what would fail, or do harm, after it."""
    _check_format(path, rows)
    try:
        if source and source.exists() and path.exists() and path.samefile(source):
            raise InputError(f"Cannot write {path}: it is the input list. Choose another name.")
        check_writable(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _check_format(path: Path, rows: int) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"Cannot write {path}: the name must end in one of {', '.join(_WRITERS)}.")
    if path.suffix.lower() == ".xlsx":
        check_sheet_rows(rows)


def write_list(
    rows: pl.DataFrame | Iterable[pl.DataFrame], path: Path, *, separator: str = ",", credits: Sequence[str] = ()
) -> None:
    """`rows` is a frame, or one or more slices of it. `credits` are the lines that the data's licences ask for."""
    _check_format(path, 0)
    suffix = path.suffix.lower()
    try:
        with replacing(path) as draft:
            _WRITERS[suffix]([rows] if isinstance(rows, pl.DataFrame) else rows, draft, separator, credits)
        if credits and suffix not in _HOLD_THEIR_CREDITS:
            with replacing(path.with_name(f"{path.name}.sources.txt")) as draft:
                draft.write_text("".join(f"{line}\n" for line in credits), encoding="utf-8")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise SiteproofError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error

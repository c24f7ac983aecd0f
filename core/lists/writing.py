"""Writing a list, whole or not at all."""

from collections.abc import Callable, Sequence
from pathlib import Path

import polars as pl

from ...schemas.errors import InputError, SiteproofError
from ..disk.files import check_writable, replacing
from .delimited import write_delimited
from .typed_formats import ready_for_json
from .xlsx_writer import MAX_SHEET_ROWS, write_workbook

# Each takes the frame, the file, the separator and the credits.
_WRITERS: dict[str, Callable[[pl.DataFrame, Path, str, Sequence[str]], object]] = {
    ".csv": lambda frame, path, separator, _: write_delimited(frame, path, separator),
    ".tsv": lambda frame, path, *_: write_delimited(frame, path, "\t"),
    ".txt": lambda frame, path, separator, _: write_delimited(frame, path, separator),
    ".xlsx": lambda frame, path, _, credits: write_workbook(frame, path, credits),
    ".parquet": lambda frame, path, _, credits: frame.write_parquet(
        path, metadata={"sources": "\n".join(credits)} if credits else None
    ),
    ".jsonl": lambda frame, path, *_: ready_for_json(frame).write_ndjson(path, check_extension=False),
    ".ndjson": lambda frame, path, *_: ready_for_json(frame).write_ndjson(path, check_extension=False),
    ".json": lambda frame, path, *_: ready_for_json(frame).write_json(path),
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
    if path.suffix.lower() == ".xlsx" and rows > MAX_SHEET_ROWS:
        raise InputError(f"Cannot write {path}: {rows:,} rows, and XLSX holds {MAX_SHEET_ROWS:,}. Use CSV or Parquet.")


def write_list(frame: pl.DataFrame, path: Path, *, separator: str = ",", credits: Sequence[str] = ()) -> None:
    """`credits` are the attribution lines that the data's licences ask for."""
    _check_format(path, frame.height)
    suffix = path.suffix.lower()
    try:
        with replacing(path) as draft:
            _WRITERS[suffix](frame, draft, separator, credits)
        if credits and suffix not in _HOLD_THEIR_CREDITS:
            with replacing(path.with_name(f"{path.name}.sources.txt")) as draft:
                draft.write_text("".join(f"{line}\n" for line in credits), encoding="utf-8")
    except (OSError, pl.exceptions.PolarsError) as error:
        raise SiteproofError(f"Cannot write {path}: {getattr(error, 'strerror', None) or error}.") from error

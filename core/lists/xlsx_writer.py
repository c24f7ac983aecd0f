"""Writing XLSX workbooks, a row at a time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain
from pathlib import Path

import polars as pl
from rustpy_xlsxwriter import Format, write_worksheets

from ...schemas.errors import InputError
from .cells import as_text
from .header_words import named_columns
from .headers import saved_headers
from .limits import MAX_CELL_CHARS

MAX_SHEET_ROWS = 1_048_575  # under the header
_IDENTIFIERS = ("siren", "siret", "code_postal", "telephone")
_LARGEST_PLAIN_INTEGER = 10**11 - 1  # a spreadsheet shows larger ones in scientific notation
_NUMBER_FORMATS = {"String": "@", "Date": "yyyy-mm-dd", "Datetime": "yyyy-mm-dd hh:mm:ss", "Time": "hh:mm:ss"}
_EXACT_DATES = (date(1900, 3, 1), date(9999, 12, 31))  # spreadsheets count a 29 February 1900
_NANOSECONDS_A_DAY = 86_400 * 10**9
_NARROWEST, _WIDEST = 10, 50
_SHEET = "Entreprises"


class _Header(str):
    """The library takes each row as a dict, and headers may repeat."""

    __hash__ = object.__hash__


def check_sheet_rows(rows: int) -> None:
    if rows > MAX_SHEET_ROWS:
        raise InputError(f"The list has {rows:,} rows, and XLSX holds {MAX_SHEET_ROWS:,}. Use CSV or Parquet.")


def write_workbook(slices: Iterable[pl.DataFrame], path: Path, credits: Sequence[str]) -> None:
    frames = _typed_as_cells(slices)
    first = next(frames)
    sheets = [(_SHEET, _records(saved_headers(first.columns), _rows(chain([first], frames))))]
    if credits:
        sheets.append(("Sources", _records(credits[:1], ((credit,) for credit in credits[1:]))))
    formats = [_NUMBER_FORMATS.get(dtype.base_type().__name__, "General") for dtype in first.dtypes]
    try:
        write_worksheets(
            list(sheets),
            path,
            freeze_panes={_SHEET: {"row": 1}},
            header_format={_SHEET: Format().set_bold()},
            column_widths={_SHEET: list(map(_width, first))},
            column_formats={_SHEET: [Format().set_num_format(spelling) for spelling in formats]},
        )
    except BaseException as error:
        if type(error).__name__ == "PanicException":  # how it reports a full disk; the class cannot be imported
            raise OSError(str(error)) from None
        if "Large file option" in str(error):  # it writes no ZIP64
            raise InputError("The workbook would unpack to more than 4 GB. Use CSV or Parquet.") from None
        raise


def _typed_as_cells(slices: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """A column that was text in one slice stays so, since it has one format."""
    texts = set[str]()
    for frame in slices:
        texts |= {cells.name for cells in frame if _is_identifier(cells.name) or not _fits_a_cell(cells)}
        yield pl.DataFrame(
            [as_text(cells).str.head(MAX_CELL_CHARS) if cells.name in texts else cells for cells in frame]
        )


def _rows(frames: Iterable[pl.DataFrame]) -> Iterator[tuple[object, ...]]:
    count = 0
    for frame in frames:
        check_sheet_rows(count := count + frame.height)
        yield from frame.with_columns(pl.col(pl.Time).cast(pl.Int64) / _NANOSECONDS_A_DAY).iter_rows()


def _records(headers: Sequence[str], rows: Iterator[tuple[object, ...]]) -> Iterator[dict[str, object]]:
    """Headers are written with the first row, so a sheet with none gets an empty one."""
    keys: list[str] = list(map(_Header, headers))
    for row in chain([next(rows, [None] * len(keys))], rows):
        yield dict(zip(keys, row, strict=True))


def _width(column: pl.Series) -> float:
    longest = max(len(text or "") for text in (column.name, *as_text(column.head(100))))
    return min(max(longest + 2, _NARROWEST), _WIDEST)


def _is_identifier(header: str) -> bool:
    return not named_columns(header).isdisjoint(_IDENTIFIERS)


def _fits_a_cell(column: pl.Series) -> bool:
    """Whether a spreadsheet holds every value exactly as a number, a date or a truth value."""
    if column.dtype.is_integer() or column.dtype.is_decimal():
        return bool((column.cast(pl.Float64).abs() <= _LARGEST_PLAIN_INTEGER).all())
    if column.dtype.is_float():
        return bool(column.is_finite().all())
    if column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone):
        return bool(column.cast(pl.Date).is_between(*_EXACT_DATES).all())
    return column.dtype in (pl.Boolean, pl.Time)

"""Writing XLSX workbooks, a row at a time."""

from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from ...schemas.errors import InputError
from .cells import as_text
from .header_words import named_columns
from .headers import saved_headers

MAX_SHEET_ROWS = 1_048_575  # under the header
_IDENTIFIERS = ("siren", "siret", "code_postal", "telephone")
_LARGEST_PLAIN_INTEGER = 10**11 - 1  # a spreadsheet shows larger ones in scientific notation
_NUMBER_FORMATS = {"String": "@", "Date": "yyyy-mm-dd", "Datetime": "yyyy-mm-dd hh:mm:ss", "Time": "hh:mm:ss"}
_EXACT_DATES = (date(1900, 3, 1), date(9999, 12, 31))  # spreadsheets count a 29 February 1900
_NARROWEST, _WIDEST = 10, 50


def check_sheet_rows(rows: int) -> None:
    if rows > MAX_SHEET_ROWS:
        raise InputError(f"The list has {rows:,} rows, and XLSX holds {MAX_SHEET_ROWS:,}. Use CSV or Parquet.")


def write_workbook(slices: Iterable[pl.DataFrame], path: Path, credits: Sequence[str]) -> None:
    try:
        with Workbook(path, {"constant_memory": True, "use_zip64": True}) as book:
            _write_rows(book, slices)
            if credits:
                book.add_worksheet("Sources").write_column(0, 0, credits)
    except FileCreateError as error:
        raise error.args[0] from None  # the OSError, such as a full disk


def _write_rows(book: Workbook, slices: Iterable[pl.DataFrame]) -> None:
    sheet, line = book.add_worksheet("Entreprises"), 0
    sheet.add_write_handler(str, write_text)
    formats = {kind: book.add_format({"num_format": spelling}) for kind, spelling in _NUMBER_FORMATS.items()}
    for frame in slices:
        check_sheet_rows(line + frame.height)
        identifiers = {name for name in frame.columns if named_columns(name).intersection(_IDENTIFIERS)}
        columns = [
            cells if cells.name not in identifiers and _fits_a_cell(cells) else as_text(cells) for cells in frame
        ]
        styles = [formats.get(column.dtype.base_type().__name__) for column in columns]
        if not line:
            for place, (column, style) in enumerate(zip(columns, styles, strict=True)):
                longest = max(len(text or "") for text in (column.name, *as_text(column.head(100))))
                sheet.set_column(place, place, min(max(longest + 2, _NARROWEST), _WIDEST), style)
            sheet.write_row(0, 0, saved_headers(frame.columns), book.add_format({"bold": True}))
            sheet.freeze_panes(1, 0)
        for row in pl.DataFrame(columns).iter_rows():
            line += 1
            for place, value in enumerate(row):
                if value is not None:
                    (write_text if type(value) is str else Worksheet.write)(sheet, line, place, value, styles[place])


def write_text(sheet: Worksheet, line: int, place: int, text: str, style: Format | None = None) -> object:
    """Text stays text: never a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        return sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
    return sheet.write_string(line, place, text, style) if text else 0


def _fits_a_cell(column: pl.Series) -> bool:
    """Whether a spreadsheet holds every value exactly as a number, a date or a truth value."""
    if column.dtype.is_integer() or column.dtype.is_decimal():
        return bool((column.cast(pl.Float64).abs() <= _LARGEST_PLAIN_INTEGER).all())
    if column.dtype.is_float():
        return bool(column.is_finite().all())
    if column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone):
        return bool(column.cast(pl.Date).is_between(*_EXACT_DATES).all())
    return column.dtype in (pl.Boolean, pl.Time)

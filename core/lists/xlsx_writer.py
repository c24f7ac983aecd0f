"""Writing XLSX workbooks.

XlsxWriter makes the workbook around an empty sheet. Polars spells out the rows, which takes
seconds where writing them cell by cell takes minutes.
"""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name

from .cells import as_text, null_if_blank
from .headers import match_headers, saved_headers
from .limits import MAX_CELL_CHARS

MAX_SHEET_ROWS = 1_048_575  # under the header
_SHEET = "xl/worksheets/sheet1.xml"
_DIMENSION = re.compile(rb"<dimension [^>]*>")
_ROWS_AT_A_TIME = 20_000
_IDENTIFIERS = ("siren", "siret", "siren_site", "code_postal", "telephone")
_LARGEST_PLAIN_INTEGER = 10**11 - 1  # a spreadsheet shows larger ones in scientific notation
_NUMBER_FORMATS = {"String": "@", "Date": "yyyy-mm-dd", "Datetime": "yyyy-mm-dd hh:mm:ss", "Time": "hh:mm:ss"}
_SERIAL_OF_1970 = 25_569
_EXACT_SERIALS = (61, 2_958_465)  # from 1 March 1900, after the leap day that never was, to the year 9999
_MILLISECONDS_A_DAY = 86_400_000
_NARROWEST, _WIDEST = 10, 50
_NOT_IN_XML = (*range(0x09), 0x0B, 0x0C, *range(0x0E, 0x20), 0xFFFE, 0xFFFF)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"} | {chr(c): f"_x{c:04X}_" for c in _NOT_IN_XML}


def write_workbook(frame: pl.DataFrame, path: Path, credits: Sequence[str]) -> None:
    matched = match_headers(frame.columns)
    identifiers = {matched.get(column) for column in _IDENTIFIERS}
    cells = pl.DataFrame(
        {
            column.name: column if column.name not in identifiers and _fits_a_cell(column) else as_text(column)
            for column in frame
        }
    )
    empty_book, header_style, styles = _empty_workbook(cells, credits)
    header = null_if_blank(
        pl.DataFrame([saved_headers(cells.columns)], dict.fromkeys(cells.columns, pl.String), orient="row")
    )
    may_be_huge = 100 * cells.height * cells.width + 7 * cells.estimated_size() > zipfile.ZIP64_LIMIT
    with (
        zipfile.ZipFile(empty_book) as parts,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
    ):
        for name in parts.namelist():
            if name != _SHEET:
                book.writestr(name, parts.read(name))
        before, after = parts.read(_SHEET).split(b"<sheetData/>")
        last_cell = f"{xl_col_to_name(max(cells.width - 1, 0))}{cells.height + 1}"
        with book.open(_SHEET, "w", force_zip64=may_be_huge) as sheet:
            sheet.write(_DIMENSION.sub(f'<dimension ref="A1:{last_cell}"/>'.encode(), before) + b"<sheetData>")
            sheet.writelines(_rows(header, 1, [header_style] * cells.width))
            sheet.writelines(_rows(cells, 2, styles))
            sheet.write(b"</sheetData>" + after)


def _fits_a_cell(column: pl.Series) -> bool:
    """Whether a spreadsheet holds every value exactly as a number, a date or a truth value."""
    if column.dtype.is_integer() or column.dtype.is_decimal():
        return bool((column.cast(pl.Float64).abs() <= _LARGEST_PLAIN_INTEGER).all())
    if column.dtype.is_float():
        return bool(column.is_finite().all())
    if column.dtype == pl.Date or (isinstance(column.dtype, pl.Datetime) and not column.dtype.time_zone):
        return bool(pl.select(_serial(pl.lit(column), column.dtype).is_between(*_EXACT_SERIALS).all()).item())
    return column.dtype in (pl.Boolean, pl.Time)


def _serial(moments: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """As spreadsheets count time: in days."""
    if dtype == pl.Time:
        return moments.cast(pl.Int64) / 1e6 / _MILLISECONDS_A_DAY
    return moments.dt.epoch("ms") / _MILLISECONDS_A_DAY + _SERIAL_OF_1970


def _empty_workbook(cells: pl.DataFrame, credits: Sequence[str]) -> tuple[io.BytesIO, int, list[int]]:
    """The workbook, and the numbers that it gives to the header's style and to each column's."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Entreprises")
        sheet.freeze_panes(1, 0)
        spellings = (_NUMBER_FORMATS.get(dtype.base_type().__name__, "General") for dtype in cells.dtypes)
        styles = [book.add_format({"num_format": spelling}) for spelling in spellings]
        for place, (column, style) in enumerate(zip(cells.head(100), styles, strict=True)):
            longest = max(len(text or "") for text in (column.name, *as_text(column)))
            sheet.set_column(place, place, min(max(longest + 2, _NARROWEST), _WIDEST), style)
        bold = book.add_format({"bold": True})
        if credits:
            sources = book.add_worksheet("Sources")
            for line, credit in enumerate(credits):
                sources.write_string(line, 0, credit)
        return file, bold._get_xf_index(), [style._get_xf_index() for style in styles]


def _rows(cells: pl.DataFrame, first_line: int, styles: list[int]) -> Iterator[bytes]:
    row = [
        pl.concat_str(
            pl.lit(f'<c r="{xl_col_to_name(place)}'), "line", pl.lit(f'" s="{style}"'), *_content(place, dtype)
        )
        for place, (dtype, style) in enumerate(zip(cells.dtypes, styles, strict=True))
    ]
    markup = pl.concat_str(pl.lit('<row r="'), "line", pl.lit('">'), *row, pl.lit("</row>"), ignore_nulls=True)
    numbered = cells.select(pl.nth(place).alias(str(place)) for place in range(cells.width))
    numbered = numbered.with_columns(line=(pl.int_range(pl.len()) + first_line).cast(pl.String))
    for batch in numbered.iter_slices(_ROWS_AT_A_TIME):
        yield batch.select(markup.str.join("").cast(pl.Binary)).item()


def _content(place: int, dtype: pl.DataType) -> tuple[pl.Expr, pl.Expr, pl.Expr]:
    """The rest of a cell's markup. Text stays text: never a formula, a link or a number."""
    value = pl.col(str(place))
    if dtype == pl.String:
        text = (
            value.str.head(MAX_CELL_CHARS)
            .str.replace_all(r"_(x[0-9A-Fa-f]{4}_)", "_x005F_${1}")
            .str.replace_many(_ESCAPES)
        )
        return pl.lit(' t="inlineStr"><is><t xml:space="preserve">'), text, pl.lit("</t></is></c>")
    if dtype == pl.Boolean:
        return pl.lit(' t="b"><v>'), value.cast(pl.Int8), pl.lit("</v></c>")
    return pl.lit("><v>"), _serial(value, dtype) if dtype.is_temporal() else value, pl.lit("</v></c>")

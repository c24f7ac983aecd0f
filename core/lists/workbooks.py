"""Reading XLSX, XLS and ODS workbooks."""

import zipfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import fastexcel
import polars as pl

from ...schemas.errors import InputError
from .cells import null_if_blank
from .headers import LINK_SUFFIX, unique_headers, unmarked
from .limits import check_shape, check_unpacked_size
from .sheet import Sheet, find_header, sheet_from_grid
from .xlsx_display import Display, read_display

_YEAR_OF_A_TIME = 1899  # a time alone is read as a moment of the day before the first date
_MAYBE_ROUNDED = r"^-?[0-9]+\.[0-9]{7,9}$"


def read_workbook(path: Path, mapped: Collection[str] = ()) -> Sheet:
    if is_zip := zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
    book = fastexcel.read_excel(path.read_bytes())
    loaded = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names)
    grids = {page.name: null_if_blank(page.to_polars()) for page in loaded if page.visible == "visible" and page.width}
    if not grids:
        raise InputError("The list is empty: no visible sheet holds anything.")
    name = max(grids, key=lambda name: _score(grids[name], mapped))
    grid = grids[name]
    check_shape(*grid.shape)
    sheet = sheet_from_grid(_unrounded(grid, book, name), pl.int_range(1, grid.height + 1, eager=True), mapped)
    if sheet.table.is_empty():
        return sheet
    # The library gives each column one type, so the rows under the header are loaded again by themselves.
    typed = book.load_sheet(name, header_row=None, skip_rows=sheet.lines[0] - 1, schema_sample_rows=None)
    columns = list(map(_typed_if_lossless, sheet.table, typed.to_polars().head(sheet.table.height)))
    display = None
    if is_zip:
        with zipfile.ZipFile(path) as archive:
            display = read_display(archive, name)
    table = (
        _as_shown(columns, sheet, display, typed.selected_columns[0].absolute_index)
        if display
        else pl.DataFrame(columns)
    )
    notices = [f"Only the sheet {name!r} was read, out of {len(grids)}."] if len(grids) > 1 else []
    return replace(sheet, table=table, notices=notices + sheet.notices, hides_zeros=display is None)


def _score(grid: pl.DataFrame, mapped: Collection[str]) -> tuple[bool, int, int]:
    """The list is the sheet that has rows under most of our headers; with no header anywhere, the longest."""
    header = find_header(grid, mapped)
    return (header.row + 1 < grid.height, header.recognised, 0) if header else (False, 0, grid.height)


def _unrounded(grid: pl.DataFrame, book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    """The library rounds a number to nine decimals when it gives it as text."""
    if not any(column.str.contains(_MAYBE_ROUNDED).any() for column in grid):
        return grid
    numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    return grid.select(
        pl.when(text.str.contains(_MAYBE_ROUNDED) & (text.cast(pl.Float64, strict=False) != exact))
        .then(exact.cast(pl.String)).otherwise(text).alias(text.name)
        for text, exact in zip(grid, numbers, strict=True)
    )  # fmt: skip


def _as_shown(columns: list[pl.Series], sheet: Sheet, display: Display, first_column: int) -> pl.DataFrame:
    """Links that their cells do not spell out get a column of their own, after the others."""

    def by_row(cells: dict[int, str]) -> pl.Series:
        return pl.Series([cells.get(line - 1) for line in sheet.lines], dtype=pl.String)

    links = []
    for place, text in enumerate(sheet.table):
        if (on_sheet := first_column + place) in display.texts:
            shown = by_row(display.texts[on_sheet]).alias(text.name)
            if (shown.is_not_null() & shown.ne_missing(text)).any():
                columns[place] = shown.fill_null(_as_date_or_time(text))
        if on_sheet in display.links:
            targets = by_row(display.links[on_sheet])
            if (targets.is_not_null() & _bare_address(targets).ne_missing(_bare_address(text))).any():
                links.append(targets.alias(unmarked(text.name) + LINK_SUFFIX))
    names = unique_headers([column.name for column in (*columns, *links)])
    return pl.DataFrame(dict(zip(names, (*columns, *links), strict=True)))


def _bare_address(texts: pl.Series) -> pl.Series:
    return texts.str.to_lowercase().str.replace_all(r"^\s*(?:https?://|mailto:|tel:)?(?:www\.)?|[/\s]+$", "")


def _as_date_or_time(text: pl.Series) -> pl.Series:
    """As text, the library gives a time to every date, and a date to every time."""
    text = text.str.replace(rf"^{_YEAR_OF_A_TIME}-12-31 ([0-9:.]+)$", "$1")
    return text.str.replace(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "$1")


def _typed_if_lossless(text: pl.Series, typed: pl.Series) -> pl.Series:
    """The column with its own type, unless that would change a cell."""
    typed = typed.alias(text.name)
    if typed.dtype in (pl.String, pl.Null) or typed.count() != text.count():
        return _as_date_or_time(text)
    if typed.dtype.is_float():
        if text.is_in(["true", "false"]).any():
            return text
        is_whole = ((typed == typed.round()) & (typed.abs() < 2**53)).all()
        return typed.cast(pl.Int64) if is_whole else typed
    if typed.dtype == pl.Datetime and (is_time := typed.dt.year() == _YEAR_OF_A_TIME).any():
        return typed.dt.time() if is_time.all() else _as_date_or_time(text)
    if typed.dtype == pl.Datetime and (typed == typed.dt.truncate("1d")).all():
        return typed.dt.date()
    return typed

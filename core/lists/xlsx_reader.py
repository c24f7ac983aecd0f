"""Reading XLSX workbooks."""

import zipfile
from dataclasses import replace
from pathlib import Path

import fastexcel
import polars as pl

from ...schemas.errors import InputError
from .cells import null_if_blank
from .limits import check_shape, check_unpacked_size
from .sheet import Sheet, find_header, sheet_from_grid

_YEAR_OF_A_TIME = 1899  # a time alone is read as a moment of the day before the first date


def read_workbook(path: Path) -> Sheet:
    with zipfile.ZipFile(path) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()), path.stat().st_size)
    book = fastexcel.read_excel(path.read_bytes())
    loaded = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names)
    grids = {page.name: null_if_blank(page.to_polars()) for page in loaded if page.visible == "visible" and page.width}
    if not grids:
        raise InputError("The list is empty: no visible sheet holds anything.")
    name = max(grids, key=lambda name: _score(grids[name]))
    grid = grids[name]
    check_shape(*grid.shape)
    sheet = sheet_from_grid(grid, pl.int_range(1, grid.height + 1, eager=True))
    if sheet.table.is_empty():
        return sheet
    # The library gives each column one type, so the rows under the header are loaded again by themselves.
    typed = book.load_sheet(name, header_row=None, skip_rows=sheet.lines[0] - 1, schema_sample_rows=None).to_polars()
    table = pl.DataFrame(list(map(_typed_if_lossless, sheet.table, typed.head(sheet.table.height))))
    notices = [f"Only the sheet {name!r} was read, out of {len(grids)}."] if len(grids) > 1 else []
    return replace(sheet, table=table, notices=notices + sheet.notices)


def _score(grid: pl.DataFrame) -> tuple[bool, int, int]:
    """The list is the sheet that has rows under most of our headers; with no header anywhere, the longest."""
    header = find_header(grid)
    return (header.row + 1 < grid.height, header.recognised, 0) if header else (False, 0, grid.height)


def _typed_if_lossless(text: pl.Series, typed: pl.Series) -> pl.Series:
    """The column with its own type, unless that would change a cell."""
    typed = typed.alias(text.name)
    if typed.dtype in (pl.String, pl.Null) or typed.count() != text.count():
        return text.str.replace(r"^([0-9]{4}-[0-9]{2}-[0-9]{2}) 00:00:00$", "$1")
    if typed.dtype.is_float():
        if text.is_in(["true", "false"]).any():
            return text
        is_whole = ((typed == typed.round()) & (typed.abs() < 2**53)).all()
        return typed.cast(pl.Int64) if is_whole else typed
    if typed.dtype == pl.Datetime and (typed.dt.year() == _YEAR_OF_A_TIME).all():
        return typed.dt.time()
    if typed.dtype == pl.Datetime and (typed == typed.dt.truncate("1d")).all():
        return typed.dt.date()
    return typed

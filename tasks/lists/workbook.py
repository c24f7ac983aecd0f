"""XLSX workbooks."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import fastexcel
import polars as pl
import xlsxwriter

from siteproof.tasks.lists.cells import as_text
from siteproof.tasks.lists.headers import match_headers, saved_headers
from siteproof.tasks.lists.limits import check_shape
from siteproof.tasks.lists.sheet import Sheet, sheet_in

MAX_SHEET_ROWS = 1_048_575  # under the header
_IDENTIFIERS = ("siren", "siret", "code_postal", "telephone")
_LARGEST_PLAIN_NUMBER = 10**11 - 1  # a spreadsheet shows larger ones in scientific notation


def read_workbook(path: Path) -> Sheet:
    """The visible sheet that has most of our headers; the first one among equals."""
    book = fastexcel.read_excel(path.read_bytes())
    sheets: dict[str, Sheet] = {}
    for name in book.sheet_names:
        loaded = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if loaded.visible == "visible" and loaded.width:
            check_shape(loaded.height, loaded.width)
            grid = loaded.to_polars().select(pl.when(pl.all() != "").then(pl.all()))
            sheets[name] = sheet_in(grid, pl.int_range(1, grid.height + 1, eager=True))
    sheets = {name: sheet for name, sheet in sheets.items() if sheet.table.height}
    if not sheets:
        return Sheet.of_frame(pl.DataFrame())
    name = max(sheets, key=lambda name: len(match_headers(sheets[name].table.columns)))
    return sheets[name]


def write_workbook(frame: pl.DataFrame, path: Path, credits: Sequence[str]) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Entreprises")
        sheet.write_row(0, 0, saved_headers(frame.columns))
        for line, row in enumerate(pl.DataFrame([as_text(column) for column in frame]).iter_rows(), 1):
            for place, value in enumerate(row):
                if value is not None:
                    sheet.write_string(line, place, value)

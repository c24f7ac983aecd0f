import zipfile

import polars as pl
import pytest
import xlsxwriter

from siteproof.core.lists import limits, read_list
from siteproof.core.lists.typed_formats import read_json_lines
from siteproof.schemas.errors import InputError


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (lambda: "a\n" * (limits.MAX_ROWS + 1), "limit of 5,000,000 lines"),
        (lambda: "A\n" + "x" * (limits.MAX_CELL_CHARS + 1), "Line 3, column 'nom'"),
        (lambda: "x" * 2 * limits.MAX_LINE_BYTES, "Line 2 is longer"),
        (lambda: "a," * limits.MAX_COLUMNS + "a", "1,001 columns"),
        (lambda: "a\n" * 250_000 + "a," * 999, "cells; the limit"),
    ],
)
def test_a_csv_past_a_limit_is_refused(tmp_path, rows, message):
    (path := tmp_path / "list.csv").write_text("nom,ville\n" + rows())
    with pytest.raises(InputError, match=message):
        read_list(path)


def test_a_cell_at_the_limit_is_read(tmp_path):
    (path := tmp_path / "list.csv").write_text(f'nom,note\nA,"{"," * limits.MAX_CELL_CHARS}"')
    assert len(read_list(path).table["note"][0]) == limits.MAX_CELL_CHARS


def test_a_huge_file_is_refused_unread(tmp_path):
    with (path := tmp_path / "list.csv").open("wb") as file:
        file.truncate(2 * limits.MAX_BYTES)
    with pytest.raises(InputError, match="2,000 MB; the limit is 1,000 MB"):
        read_list(path)


def test_one_long_value_repeated_is_counted_each_time():
    with pytest.raises(InputError, match="The text in the list"):
        read_list(pl.select(nom=pl.repeat("x" * 30_000, 50_000)))


def test_a_zip_bomb_is_refused(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "list.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 51_000_000)
    with pytest.raises(InputError, match="200 times its size"):
        read_list(path)


def test_a_tiny_workbook_that_spans_billions_of_cells_is_refused(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "list.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "nom")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match=r"far more memory|cells"):
        read_list(path)


def test_json_lines_with_a_new_key_on_each_line_are_refused(tmp_path):
    (path := tmp_path / "list.jsonl").write_text("".join(f'{{"key {n}": 1}}\n' for n in range(50_000)))
    with pytest.raises(InputError, match="50,000 columns"):
        read_json_lines(path)


def test_cells_of_several_lines_stay_whole_all_through_a_large_file(tmp_path):
    note = "é, et\r\nencore\r\n" * 1000
    (path := tmp_path / "list.csv").write_text("nom,note\r\n" + f'A,"{note}"\r\n' * 1000, newline="")
    listing = read_list(path)
    assert listing.table.unique().rows() == [("A", note)]
    assert listing.lines.to_list() == list(range(2, 1002))

import csv
import json
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime, time
from xml.etree import ElementTree

import fastexcel
import polars as pl
import pytest
import xlsxwriter

from siteproof.core.lists import check_output_path, read_list, write_list
from siteproof.core.lists.typed_formats import read_json
from siteproof.core.lists.workbooks import read_workbook
from siteproof.schemas.errors import InputError, SiteproofError

FRAME = pl.DataFrame({"nom": ["É", "B"], "n": [1, None], "tags": [["a"], []]})


def test_csv_guards_formulas_and_leaves_numbers_alone(tmp_path):
    risky = ["=1+1", "@SUM(A1)", "-2+3+cmd|' /C calc'!A0", "+A1", "\t=1", " =1", "'=1"]
    safe = ["+33 (0)1 45 00 00 02", "-12,5", "-1e-3", "-", "'t Hof", "'+33145000002", "a=b"]
    frame = pl.DataFrame({"nom": "A", "=note": risky + safe})
    write_list(frame, path := tmp_path / "out.csv", separator=";")
    assert path.read_bytes().startswith("\ufeffnom;'=note\n".encode())
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert [row[1] for row in csv.reader(file, delimiter=";")][1:] == [f"'{cell}" for cell in risky] + safe
    assert read_list(path).table.equals(frame)


def test_blank_and_repeated_headers_come_out_as_they_went_in(tmp_path):
    (source := tmp_path / "in.csv").write_text(",^nom$,x,x,,^a$,*\n1,A,b,c,d,e,f\n")
    table = read_list(source).table
    write_list(table, tmp_path / "out.tsv")
    write_list(table, tmp_path / "out.xlsx")
    assert (tmp_path / "out.tsv").read_text("utf-8-sig") == source.read_text().replace(",", "\t")
    assert read_workbook(tmp_path / "out.xlsx").table.equals(table)


def test_parquet_keeps_types_and_credits(tmp_path):
    write_list(FRAME, path := tmp_path / "out[1].parquet", credits=["© A", "B"])
    assert read_list(path).table.equals(FRAME)
    assert pl.read_parquet_metadata(path.read_bytes())["sources"] == "© A\nB"
    assert list(tmp_path.iterdir()) == [path]


def test_text_formats_have_their_credits_beside_them(tmp_path):
    write_list(FRAME, tmp_path / "a.json")
    write_list(FRAME, tmp_path / "b.jsonl", credits=["© A"])
    write_list(FRAME, tmp_path / "c.csv")
    assert json.loads((tmp_path / "a.json").read_bytes()) == FRAME.to_dicts()
    assert read_json(tmp_path / "a.json").table.equals(FRAME)
    assert [json.loads(line) for line in (tmp_path / "b.jsonl").read_bytes().splitlines()] == FRAME.to_dicts()
    assert read_list(tmp_path / "c.csv").table["tags"].to_list() == ['["a"]', "[]"]
    assert {path.name: path.read_text("utf-8") for path in tmp_path.glob("*.txt")} == {"b.jsonl.sources.txt": "© A\n"}


def test_xlsx_keeps_text_as_text_and_numbers_and_dates_as_such(tmp_path):
    frame = pl.DataFrame(
        {
            "nom": ["=1+1", " <r>&amp;</r> \r\n\x01_x0041_"],
            "markup": ["<r><t>a</t></r><f>1+1</f><r></r>", "{=1+1}"],
            "cp": [75001, None],
            "id": [2**60, 1],
            "n": [3, -4],
            "x": [1.123456789012345, None],
            "ok": [True, False],
            "day": [date(2020, 3, 14), None],
            "at": [datetime.fromisoformat("2020-03-14 09:30:15"), None],
            "opens": [time(9, 30), None],
            "founded": [date(1850, 1, 1), None],
        }
    )
    write_list(frame, path := tmp_path / "out.xlsx", credits=["© A"])
    assert read_list(path).table.to_dicts() == frame.cast(dict.fromkeys(["cp", "id", "founded"], pl.String)).to_dicts()
    assert fastexcel.read_excel(path).load_sheet("Sources", header_row=None).to_polars().rows() == [("© A",)]
    with zipfile.ZipFile(path) as book:
        assert ElementTree.fromstring(book.read("xl/worksheets/sheet1.xml")).find(".//{*}f") is None


def test_a_workbook_as_people_lay_it_out(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        book.add_worksheet("Lisez-moi").write_column(0, 0, ["Prospects", "Ne pas diffuser"])
        book.add_worksheet("Vide")
        hidden, sheet = book.add_worksheet("Ancien"), book.add_worksheet("Liste")
        hidden.write_row(0, 0, ["nom", "ville", "cp", "siret", "email"])
        hidden.write_row(1, 0, ["Old"])
        hidden.hide()
        sheet.write(1, 1, "Clients 2026")
        sheet.write_row(3, 1, ["Société", "CP", "SIRET", "Relance", "Actif"])
        sheet.write_row(4, 1, ["A", 1100, 44306184100047, date(2020, 3, 14), True])
        sheet.write_row(6, 1, [1664, "N/A", 44306200000000, "jamais", 2])
    listing = read_list(path)
    assert listing.table.rows() == [
        ("A", "1100", 44306184100047, "2020-03-14", "true"),
        (None,) * 5,
        ("1664", "N/A", 44306200000000, "jamais", "2"),
    ]
    assert listing.companies.select("code_postal", "siret").row(0) == ("01100", "44306184100047")
    assert "'Liste'" in listing.notices[0]
    assert listing.notices[-2].endswith("looked up by name (line 7).")


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (path := tmp_path / "out.parquet").write_text("old")
    with pytest.raises(SiteproofError, match="Cannot write"):
        write_list(pl.DataFrame([pl.Series("x", [object()], pl.Object)]), path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("out.parquet", "old")]


def test_a_bad_output_is_refused_before_the_work(tmp_path):
    (source := tmp_path / "in.csv").write_text("nom\nA")
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    (tmp_path / "folder.csv").mkdir()
    refusals = dict.fromkeys(["in.csv", "soft.csv", "hard.csv", "folder.csv/../in.csv"], "it is the input") | {
        "out.pdf": "must end in",
        "folder.csv": "not a regular file",
        "missing/out.csv": "No such file",
        "x" * 300 + ".csv": "too long",
        "out.XLSX": "XLSX holds",
    }
    for name, message in refusals.items():
        with pytest.raises(InputError, match=message):
            check_output_path(tmp_path / name, source, 1_048_576)
    check_output_path(tmp_path / "out.xlsx", source, 1_048_575)
    assert not (tmp_path / "out.xlsx").exists()


def test_bytes_are_written_to_json_as_hexadecimal(tmp_path):
    write_list(pl.DataFrame({"geometry": [b"\x01\xff"]}), tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == {"geometry": "01ff"}


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet", "jsonl", "json"])
def test_slices_make_one_file(tmp_path, extension):
    frame = pl.DataFrame({"nom": ["A", "B", "C"], "note": [None, "=1", "x"]})
    write_list(iter([frame[:1], frame[:0], frame[1:]]), path := tmp_path / f"out.{extension}")
    assert read_list(path).table.equals(frame)
    assert list(tmp_path.iterdir()) == [path]


def test_xlsx_keeps_each_cell_when_a_column_starts_empty_or_changes_type_between_slices(tmp_path):
    day, old, moment = date(2020, 3, 14), date(1850, 1, 1), datetime.fromisoformat("2020-03-14 09:30:15")
    frame = pl.DataFrame({"nom": ["A", "B"], "n": [1, 2**60], "a": [old, day], "b": [day, old], "at": [None, moment]})
    write_list(iter([frame[:1], frame[1:]]), path := tmp_path / "out.xlsx")
    assert read_list(path).table.rows() == [
        ("A", "1", "1850-01-01", "2020-03-14", None),
        ("B", str(2**60), "2020-03-14", "1850-01-01", moment),
    ]


def test_xlsx_of_no_rows_has_its_header_and_every_credit(tmp_path):
    write_list(FRAME.clear(), path := tmp_path / "out.xlsx", credits=["© A", "https://b.fr/", "=C"])
    sheets = (fastexcel.read_excel(path).load_sheet(name, header_row=None) for name in ("Entreprises", "Sources"))
    assert [sheet.to_polars().rows() for sheet in sheets] == [
        [("nom", "n", "tags")],
        [("© A",), ("https://b.fr/",), ("=C",)],
    ]


@pytest.mark.parametrize("rows", [1, 10_000])  # while it is packed, and while its rows are written
def test_a_full_disk_under_xlsx_is_a_plain_error(tmp_path, rows):
    code = (
        "import resource, polars, pathlib; from siteproof.core.lists import write_list;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000));"
        f"write_list(polars.DataFrame({{'nom': ['A'] * {rows}}}), pathlib.Path('out.xlsx'))"
    )
    (folder := tmp_path / "full").mkdir()
    failed = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert re.search("SiteproofError: Cannot write out.xlsx: .*File too large", failed.stderr)
    assert list(folder.iterdir()) == []

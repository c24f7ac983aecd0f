"""Quick and seeded by default. FUZZ_EXAMPLES=20000 makes it a long random search."""

import csv
import io
import os

import polars as pl
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from siteproof.core.lists import read_list, write_list
from siteproof.core.lists.column_matching import match_columns
from siteproof.core.lists.headers import saved_headers, unique_headers
from siteproof.core.lists.sites import first_site, site_urls
from siteproof.core.lists.workbooks import read_workbook
from siteproof.core.values.urls import web_url
from siteproof.schemas.errors import InputError

EXAMPLES = os.environ.get("FUZZ_EXAMPLES")
fuzz = settings(
    max_examples=int(EXAMPLES or 15),
    derandomize=not EXAMPLES,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def made_of(pieces, longest=12):
    piece = st.sampled_from(pieces)
    return st.lists(
        st.one_of(piece, piece, piece, st.characters(codec="utf-8", min_codepoint=1)), max_size=longest
    ).map("".join)


PUNCTUATION = [*"\",;\t|\r\n '=-@*^$", "\r\n", '""']
HEADERS = [
    "nom",
    "Société",
    "siret",
    "site",
    "adresse",
    "cp",
    "pays",
    "siren_site",
    "raison_sociale",
    "(",
    "[column 2]",
]
URL = [
    "http://",
    "HTTPS://",
    "http",
    "www.",
    "a",
    "B",
    "é",
    "xn--",
    ".fr",
    ".com",
    "..",
    "1",
    "0x7f",
    *"./:?#@%-_~[]=& ",
]
PLACE = ["75001", "01 100", "443061841", "00047", "E+13", "BP ", "Paris", "rue ", "LS1 4AP", "GB", "٣", *"0149., \n()-"]


@fuzz
@given(
    made_of(PUNCTUATION + HEADERS + ["sep=;\n"], 30),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    st.binary(max_size=2),
)
def test_any_file_is_read_or_refused(tmp_path, text, encoding, tail):
    (path := tmp_path / "list.csv").write_bytes(text.encode(encoding, "ignore") + tail)
    try:
        listing = read_list(path)
    except InputError:
        return
    assert listing.companies.height == listing.table.height > 0
    assert set(listing.headers.values()) <= set(listing.table.columns)


@fuzz
@given(st.lists(made_of([*PUNCTUATION, "é", "_x000D_", "&"]), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_any_cell_survives_writing_and_reading(tmp_path, cells, separator):
    frame = pl.DataFrame({"nom": "A", "note": [cell or None for cell in cells], "ville": "B"}).cast(pl.String)
    write_list(frame, tmp_path / "list.csv", separator=separator)
    write_list(frame, tmp_path / "list.xlsx")
    assert read_list(tmp_path / "list.csv").table.rows() == frame.rows()
    assert read_workbook(tmp_path / "list.xlsx").table.rows() == frame.rows()


@fuzz
@given(
    st.lists(made_of(PUNCTUATION).filter(lambda cell: cell[:1] != "'"), min_size=1, max_size=6), st.sampled_from(",;\t")
)
def test_what_the_standard_library_writes_is_read_back(tmp_path, cells, separator):
    rows = [("A", cell or None, "B") for cell in cells]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("nom", "note", "ville"), *rows])
    (path := tmp_path / "list.csv").write_bytes(text.getvalue().encode())
    assert read_list(path).table.rows() == rows


@fuzz
@given(st.lists(made_of(HEADERS + PUNCTUATION, 2), max_size=6))
def test_any_headers_are_made_unique_and_matched(headers):
    names = unique_headers(headers)
    assert len(set(names)) == len(headers)
    assert set(match_columns(pl.DataFrame({name: ["a.fr"] for name in names}), {}).headers.values()) <= set(names)
    assert saved_headers(names) == headers or "[column 2]" in "".join(headers)


@fuzz
@given(st.lists(st.tuples(st.sampled_from(["", "a.fr", "http://a.b"]), made_of(URL, 8)).map("".join), max_size=30))
def test_the_quick_way_with_sites_agrees_with_the_url_parser(cells):
    urls = site_urls(pl.Series(cells, dtype=pl.String)).to_list()
    assert urls == [first_site(cell) for cell in cells]
    assert all(web_url(url) == url for url in urls if url)


@fuzz
@given(
    st.lists(made_of(PLACE, 6), min_size=1, max_size=30), st.sampled_from(["adresse", "cp", "ville", "siret", "pays"])
)
def test_any_cell_gives_a_well_formed_value_or_none(cells, column):
    companies = read_list(pl.DataFrame({"nom": "A", column: cells})).companies
    shapes = {"code_postal": "[0-9]{5}", "siren": "[0-9]{9}", "siret": "[0-9]{14}", "pays": "[A-Z]{2}", "ville": ".+"}
    for name, shape in shapes.items():
        assert companies[name].str.contains(f"^{shape}$").all()

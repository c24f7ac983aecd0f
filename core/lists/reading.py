"""Reading a list from a file or a frame."""

from collections.abc import Collection, Mapping
from functools import partial
from pathlib import Path

import polars as pl

from ...schemas.errors import InputError
from .cells import as_text
from .cleaning import IS_USABLE, clean
from .column_matching import PLACE, ColumnMatch, match_columns
from .company_list import CompanyList
from .delimited import read_delimited
from .headers import marked, saved_headers
from .limits import check_bytes, check_cells
from .mapping import OUR_COLUMNS, NoUsableColumnError, listed, mapping_notice, resolved_mapping
from .prose import is_prose
from .sandbox import read_sandboxed
from .sheet import HEAD_ROWS, IDENTIFYING_COLUMNS, Sheet
from .typed_formats import PandasFrame, read_frame, read_json, read_json_lines, read_parquet
from .workbooks import read_workbook

_DELIMITED = (".csv", ".tsv", ".txt")
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_TYPED = {".parquet": read_parquet, ".jsonl": read_json_lines, ".ndjson": read_json_lines, ".json": read_json}
READ_EXTENSIONS = (*_DELIMITED, *_WORKBOOKS, *_TYPED)


def read_list(source: Path | pl.DataFrame | PandasFrame, mapping: Mapping[str, str] | None = None) -> CompanyList:
    """`mapping` gives the user's header for some of our columns; an empty one means that none is taken."""
    mapping = mapping or {}
    sheet = read_sheet(source, list(filter(None, mapping.values()))) if isinstance(source, Path) else read_frame(source)
    check_cells(sheet.table, sheet.lines)
    _check_has_rows(sheet.table)
    if not mapping and _is_prose(sheet.table):
        raise InputError("This is running text, not a list. Give one company a row, under a header such as nom.")
    match = match_columns(sheet.table, resolved_mapping(mapping, sheet.table.columns))
    sources = match.sources()
    if sources.keys().isdisjoint(IDENTIFYING_COLUMNS):
        raise _no_usable_row(sheet.table.columns, _about_people(match))
    companies, notices = clean(sheet, sources)
    if not companies.select(IS_USABLE.any()).item():
        raise _no_usable_row(sheet.table.columns, _about_people(match) + notices)
    taken = {"code_postal + ville" if column == PLACE else column: headers for column, headers in sources.items()}
    notices = [*sheet.notices, *notices, *_about_people(match), mapping_notice(sheet.table.columns, taken)]
    table = _with_leading_zeros(sheet.table, companies, match.headers) if sheet.hides_zeros else sheet.table
    table, headers = _apart_from_ours(table, match.headers)
    return CompanyList(table, companies, headers, sheet.lines.cast(pl.Int64).alias("line"), sheet.separator, notices)


def read_sheet(path: Path, mapped: Collection[str]) -> Sheet:
    try:
        size, extension = path.stat().st_size, path.suffix.lower()
        if not path.is_file():
            raise InputError(f"Cannot read {path}: it is not a regular file.")
        if extension not in READ_EXTENSIONS:
            raise InputError(f"Cannot read {path}: save it as one of {', '.join(READ_EXTENSIONS)}.")
        check_bytes(size, path.name)
        path.open("rb").close()  # so that a lack of permission is not reported as damage
        if not size:
            return Sheet.of_frame(pl.DataFrame())
        if extension in _DELIMITED:
            return read_delimited(path, mapped)
        return read_sandboxed(_TYPED.get(extension) or partial(read_workbook, mapped=mapped), path)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _is_prose(table: pl.DataFrame) -> bool:
    return table.width == 1 and is_prose(as_text(table.to_series().head(HEAD_ROWS)).drop_nulls().to_list())


def _about_people(match: ColumnMatch) -> list[str]:
    if not match.person_header or "nom" in match.headers:
        return []
    header = match.person_header
    return [f'The names in {header!r} are taken for people\'s. To look them up as companies, add --map "nom={header}".']


def _with_leading_zeros(table: pl.DataFrame, companies: pl.DataFrame, headers: dict[str, str]) -> pl.DataFrame:
    """A cell gets back the zeros that it was read with."""
    for column in headers.keys() & {"code_postal", "siren", "siret", "telephone"}:
        typed, read = as_text(table[headers[column]]), companies[column]
        if column == "telephone":
            read = "0" + read.str.tail(9)
        lost_zeros = ((read != typed) & (read.str.strip_chars_start("0") == typed)).fill_null(False)
        if lost_zeros.any():
            table = table.with_columns(read.zip_with(lost_zeros, typed).alias(typed.name))
    return table


def _apart_from_ours(table: pl.DataFrame, headers: dict[str, str]) -> tuple[pl.DataFrame, dict[str, str]]:
    """A column that only bears the name of one of ours is marked, so that ours does not take its place."""
    names = {
        name: marked(name, place)
        for place, name in enumerate(table.columns, 1)
        if name in OUR_COLUMNS and name not in headers and name not in ("nom", "pays")
    }
    return table.rename(names), {column: names.get(header, header) for column, header in headers.items()}


def _check_has_rows(table: pl.DataFrame) -> None:
    if not table.width:
        raise InputError("The list is empty.")
    if not table.height:
        raise InputError(f"The list has a header and no rows. Columns read: {listed(saved_headers(table.columns))}.")


def _no_usable_row(headers: list[str], notices: list[str]) -> NoUsableColumnError:
    cause = f"No row has a usable name, identifier or site. Columns read: {listed(saved_headers(headers))}."
    advice = f"One of these columns must be filled: {', '.join(IDENTIFYING_COLUMNS)}. Name yours with --map nom=HEADER."
    return NoUsableColumnError(" ".join([cause, advice, *notices[:1]]), headers, notices[:1])

"""Reading a list from a file or a frame."""

from functools import partial
from pathlib import Path

import polars as pl

from ...schemas.errors import InputError
from .cleaning import IS_USABLE, clean
from .company_list import CompanyList
from .delimited import read_delimited
from .frames import read_json, read_json_lines, read_parquet
from .headers import IDENTIFYING_COLUMNS, match_headers, rival_name_headers, saved_headers
from .limits import check_bytes, check_cells
from .sandbox import Reader, read_sandboxed
from .sheet import Sheet
from .xlsx_reader import read_workbook

_READERS: dict[str, Reader] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".xlsx": partial(read_sandboxed, read_workbook),
    ".parquet": partial(read_sandboxed, read_parquet),
    ".jsonl": partial(read_sandboxed, read_json_lines),
    ".ndjson": partial(read_sandboxed, read_json_lines),
    ".json": partial(read_sandboxed, read_json),
}
_COLUMNS_SHOWN = 30


def read_list(source: Path | pl.DataFrame) -> CompanyList:
    sheet = Sheet.of_frame(source) if isinstance(source, pl.DataFrame) else _read_file(source)
    check_cells(sheet.table, sheet.lines)
    headers = match_headers(sheet.table.columns)
    if headers.keys().isdisjoint(IDENTIFYING_COLUMNS) or sheet.table.is_empty():
        raise _no_usable_row(sheet, [])
    companies, notices = clean(sheet, headers)
    if not companies.select(IS_USABLE.any()).item():
        raise _no_usable_row(sheet, notices)
    if rivals := rival_name_headers(sheet.table.columns, headers):
        notices.insert(
            0, f"Company names are read from {headers['nom']!r}, not {rivals[0]!r}. Rename one to change that."
        )
    return CompanyList(sheet.table, companies, headers, sheet.separator, sheet.notices + notices)


def _read_file(path: Path) -> Sheet:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"Cannot read {path}: it is not a regular file.")
        if (reader := _READERS.get(path.suffix.lower())) is None:
            raise InputError(f"Cannot read {path}: save it as one of {', '.join(_READERS)}.")
        check_bytes(size, path.name)
        path.open("rb").close()  # so that a lack of permission is not reported as damage
        return reader(path) if size else Sheet.of_frame(pl.DataFrame())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _no_usable_row(sheet: Sheet, notices: list[str]) -> InputError:
    headers = saved_headers(sheet.table.columns)
    if not headers:
        return InputError("The list is empty.")
    shown = ", ".join(repr(header[:60]) for header in headers[:_COLUMNS_SHOWN])
    cause = (
        "No row has a usable name, identifier or site" if sheet.table.height else "The list has a header and no rows"
    )
    advice = f"One of these columns must be filled: {', '.join(IDENTIFYING_COLUMNS)}."
    more = "..." if len(headers) > _COLUMNS_SHOWN else "."
    return InputError(" ".join([f"{cause}. Columns read: {shown}{more}", advice, *notices[:1]]))

"""Reading a list from a file or a frame."""

from collections.abc import Callable
from pathlib import Path

import polars as pl

from siteproof.schemas.errors import InputError
from siteproof.tasks.lists.cleaning import IS_USABLE, clean
from siteproof.tasks.lists.company_list import CompanyList
from siteproof.tasks.lists.delimited import read_delimited
from siteproof.tasks.lists.headers import IDENTIFYING_COLUMNS, match_headers, saved_headers
from siteproof.tasks.lists.limits import check_bytes, check_cells
from siteproof.tasks.lists.sheet import Sheet
from siteproof.tasks.lists.workbook import read_workbook

_READERS: dict[str, Callable[[Path], Sheet]] = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".txt": read_delimited,
    ".xlsx": read_workbook,
    ".parquet": lambda path: Sheet.of_frame(pl.read_parquet(path)),
    ".jsonl": lambda path: Sheet.of_frame(pl.read_ndjson(path, infer_schema_length=None)),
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
    return CompanyList(sheet.table, companies, headers, sheet.separator, sheet.notices + notices)


def _read_file(path: Path) -> Sheet:
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"Cannot read {path}: it is not a regular file.")
        if (reader := _READERS.get(path.suffix.lower())) is None:
            raise InputError(f"Cannot read {path}: a list's name must end in one of {', '.join(_READERS)}.")
        check_bytes(size, path.name)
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

"""Reading a list from a file or a frame."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from ...schemas.errors import InputError
from .cleaning import IS_USABLE, clean
from .company_list import CompanyList
from .delimited import read_delimited
from .headers import IDENTIFYING_COLUMNS, match_headers, saved_headers
from .limits import check_bytes, check_cells
from .mapping import NoUsableColumnError, mapping_notice, resolved_mapping
from .sandbox import Reader, read_sandboxed
from .sheet import Sheet
from .typed_formats import read_frame, read_json, read_json_lines, read_parquet
from .xlsx_reader import read_workbook

if TYPE_CHECKING:
    from .typed_formats import PandasFrame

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


def read_list(source: "Path | pl.DataFrame | PandasFrame", mapping: Mapping[str, str] | None = None) -> CompanyList:
    """`mapping` gives the user's header for some of our columns; an empty one means that none is taken."""
    sheet = _read_file(source) if isinstance(source, Path) else read_frame(source)
    check_cells(sheet.table, sheet.lines)
    chosen = resolved_mapping(mapping or {}, sheet.table.columns)
    guessed = match_headers([header for header in sheet.table.columns if header not in chosen.values()])
    headers = {column: header for column, header in (guessed | chosen).items() if header}
    if headers.keys().isdisjoint(IDENTIFYING_COLUMNS) or sheet.table.is_empty():
        raise _no_usable_row(sheet, [])
    companies, notices = clean(sheet, headers)
    if not companies.select(IS_USABLE.any()).item():
        raise _no_usable_row(sheet, notices)
    notices.append(mapping_notice(sheet.table.columns, {column: [header] for column, header in headers.items()}))
    lines = sheet.lines.cast(pl.Int64).alias("line")
    return CompanyList(sheet.table, companies, headers, lines, sheet.separator, sheet.notices + notices)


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
    return NoUsableColumnError(
        " ".join([f"{cause}. Columns read: {shown}{more}", advice, *notices[:1]]), sheet.table.columns
    )

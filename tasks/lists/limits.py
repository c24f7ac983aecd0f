"""How large a list may be."""

import polars as pl

from siteproof.schemas.errors import InputError

MEGABYTE = 1_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000
MAX_CELL_CHARS = 32_767  # what a spreadsheet cell holds
MAX_BYTES = 1_000 * MEGABYTE  # of a file, of a workbook once unpacked, and of all the text in a list


def check_bytes(size: int, what: str) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{what} is {size // MEGABYTE:,} MB; the limit is {MAX_BYTES // MEGABYTE:,} MB. Split the list."
        )


def check_shape(rows: int, columns: int) -> None:
    sizes = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for unit, count, limit in sizes:
        if count > limit:
            raise InputError(f"The list has {count:,} {unit}; the limit is {limit:,}. Split the list.")


def check_cells(table: pl.DataFrame, lines: pl.Series) -> None:
    check_shape(*table.shape)
    if any(len(header) > MAX_CELL_CHARS for header in table.columns):
        raise InputError(f"A header is longer than the limit of {MAX_CELL_CHARS:,} characters for a cell.")
    texts = [column for column in table if column.dtype == pl.String]
    check_bytes(sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts), "The text in the list")
    for column in texts:
        if len(too_long := lines.filter(column.str.len_chars() > MAX_CELL_CHARS)):
            raise InputError(
                f"Line {too_long[0]}, column {column.name!r}: the cell is longer than the limit of "
                f"{MAX_CELL_CHARS:,} characters."
            )

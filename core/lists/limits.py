"""How large a list may be."""

from pathlib import Path

import polars as pl

from ...schemas.errors import InputError

MEGABYTE = 1_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 200_000_000
MAX_CELL_CHARS = 32_767  # what a spreadsheet cell holds
MAX_BYTES = 1_000 * MEGABYTE  # of a file, and of all the text in a list
MAX_LINE_BYTES = 4 * MEGABYTE
MAX_UNPACKED_BYTES = 4_000 * MEGABYTE
MAX_UNPACKING_RATIO = 200  # real workbooks unpack to 5 to 30 times their size


def reading_budget(file_bytes: int) -> tuple[int, int]:
    """The bytes of memory and the CPU seconds that reading a packed or nested file may take."""
    return min(1_000 * MEGABYTE + 200 * file_bytes, 16_000 * MEGABYTE), 20 + 10 * file_bytes // MEGABYTE


def check_unpacked_size(unpacked_bytes: int, file_bytes: int) -> None:
    check_bytes(unpacked_bytes, "Once unpacked, the workbook", MAX_UNPACKED_BYTES)
    if unpacked_bytes > max(50 * MEGABYTE, MAX_UNPACKING_RATIO * file_bytes):
        raise InputError(f"The workbook unpacks to more than {MAX_UNPACKING_RATIO} times its size. Save it as CSV.")


def check_lines(path: Path) -> None:
    """Refuse too many lines, or an endless one, without holding the file in memory."""
    lines = 0
    with path.open("rb") as file:
        while chunk := file.read(MAX_LINE_BYTES):
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            lines += ends
            if lines > MAX_ROWS + 1:
                raise InputError(f"The list has more than the limit of {MAX_ROWS:,} lines. Split the list.")
            if not ends and len(chunk) == MAX_LINE_BYTES:
                raise InputError(f"Line {lines + 1} is longer than the limit of {MAX_LINE_BYTES // MEGABYTE} MB.")


def check_bytes(size: int, what: str, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(f"{what} is {size // MEGABYTE:,} MB; the limit is {limit // MEGABYTE:,} MB. Split the list.")


def check_shape(rows: int, columns: int) -> None:
    sizes = (("rows", rows, MAX_ROWS), ("columns", columns, MAX_COLUMNS), ("cells", rows * columns, MAX_CELLS))
    for unit, count, limit in sizes:
        if count > limit:
            raise InputError(f"The list has {count:,} {unit}; the limit is {limit:,}. Split the list.")


def check_cells(table: pl.DataFrame, lines: pl.Series) -> None:
    check_shape(*table.shape)
    if any(len(header) > MAX_CELL_CHARS for header in table.columns):
        raise InputError(f"A header is longer than the limit of {MAX_CELL_CHARS:,} characters for a cell.")
    texts = [column.cast(pl.String) for column in table if column.dtype in (pl.String, pl.Categorical, pl.Enum)]
    check_bytes(sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in texts), "The text in the list")
    for column in texts:
        if len(too_long := lines.filter(column.str.len_chars() > MAX_CELL_CHARS)):
            raise InputError(
                f"Line {too_long[0]}, column {column.name!r}: the cell is longer than the limit of "
                f"{MAX_CELL_CHARS:,} characters."
            )

"""Finding the list in a grid of cells: under a title, among empty rows, or with no header at all."""

import re
from dataclasses import dataclass, field

import polars as pl

from siteproof.tasks.lists.headers import IDENTIFYING_COLUMNS, match_headers, unique_headers
from siteproof.tasks.lists.notices import about_lines

HEAD_ROWS = 100  # how far down the header may be
_BARE_COLUMNS = {
    "siret": re.compile(r"[\d\s.]{9,20}"),
    "site_web": re.compile(r"(?i)https?://\S+|www\.\S+|[\w.-]{1,250}\.(?:fr|com|net|org|eu|uk)/?"),
    "email": re.compile(r"[^\s@]+@\S+"),
    "nom": re.compile(r"(?s).*"),
}


@dataclass(frozen=True)
class Sheet:
    """The user's table, whatever the format it came in."""

    table: pl.DataFrame
    lines: pl.Series  # each row's number, as the user's spreadsheet or editor shows it
    separator: str = ","
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of_frame(cls, table: pl.DataFrame) -> "Sheet":
        return cls(table, pl.int_range(1, table.height + 1, eager=True))


@dataclass(frozen=True)
class Header:
    row: int
    recognised: int  # cells that name one of our columns
    filled: int


def find_header(grid: pl.DataFrame) -> Header | None:
    """The first row that names a company column, unless a later one shows that it was only a title."""
    best = None
    for index, row in enumerate(grid.head(HEAD_ROWS).iter_rows()):
        cells = [cell for cell in row if cell and not cell.isspace()]
        matched = match_headers(cells)
        if matched.keys().isdisjoint(IDENTIFYING_COLUMNS):
            continue
        header = Header(index, len(set(matched.values())), len(cells))
        if not best or (header.filled > best.filled and (header.recognised > best.recognised or best.filled == 1)):
            best = header
    return best


def sheet_in(grid: pl.DataFrame, lines: pl.Series, separator: str = ",") -> Sheet:
    """`grid` is all text, with null for an empty cell."""
    filled_rows = grid.select(pl.any_horizontal(pl.all().is_not_null(), False)).to_series().arg_true()
    if filled_rows.is_empty():
        return Sheet.of_frame(pl.DataFrame())
    extent = slice(filled_rows[0], filled_rows[-1] + 1)
    grid, lines = grid[extent], lines[extent]
    header = find_header(grid)
    if not header and (bare := _bare_column(grid)) is not None:
        notice = (
            f"The list has no header that siteproof knows: its only column is read as {bare.name}, from its first line."
        )
        return Sheet(bare.to_frame(), lines, separator, [notice])
    row = header.row if header else 0
    headers, body = grid.row(row), grid[row + 1 :]
    kept = [place for place, column in enumerate(body) if headers[place] or column.count()]
    width = kept[-1] + 1
    table = body[:, :width]
    table.columns = unique_headers(headers[:width])
    notices = about_lines("Rows above the header were left out", lines[:row])
    return Sheet(table, lines[row + 1 :], separator, notices)


def _bare_column(grid: pl.DataFrame) -> pl.Series | None:
    """The only filled column, named after what most of its cells hold."""
    columns = [column for column in grid if column.count()]
    if len(columns) > 1:
        return None
    cells = [cell.strip() for cell in columns[0].drop_nulls().head(HEAD_ROWS)]
    if match_headers(cells[:1]):
        return None
    for name, pattern in _BARE_COLUMNS.items():
        if 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells):
            return columns[0].alias(name)
    return None

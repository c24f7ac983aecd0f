"""Finding the list in a grid of cells: under a title, among empty rows, or with no header at all."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field

import polars as pl

from .cells import as_text
from .header_words import Certainty, named_columns
from .headers import is_pattern, unique_headers
from .mapping import OUR_COLUMNS, header_named
from .notices import about_lines

IDENTIFYING_COLUMNS = ("nom", "enseigne", "siren", "siret", "site_web")
HEAD_ROWS = 100  # how far down the header may be
_TITLE_ROWS = 3
_NO_FIELDS = str(pl.Struct({}))
_BARE_COLUMNS = {
    "siret": re.compile(r"[\d\s.]{8,24}|[\d.,]{1,20}E\+\d\d"),
    "site_web": re.compile(r"(?i)https?://\S+|www\.\S+|[\w.-]{1,250}\.(?:fr|com|net|org|eu|uk)/?"),
    "email": re.compile(r"[^\s@]+@\S+"),
    "nom": re.compile(r"(?s)[\W\d]*+\w.*"),
}


@dataclass(frozen=True)
class Sheet:
    """The user's table, whatever the format it came in."""

    table: pl.DataFrame
    lines: pl.Series  # each row's number, as the user's spreadsheet or editor shows it
    separator: str = ","
    notices: list[str] = field(default_factory=list)
    hides_zeros: bool = False  # a number may have been shown with leading zeros, and the format does not say

    @classmethod
    def of_frame(cls, table: pl.DataFrame) -> "Sheet":
        if any(map(is_pattern, table.columns)):
            table = pl.DataFrame(dict(zip(unique_headers(table.columns), table, strict=True)))
        # A run keeps its list as Parquet, which holds neither Python objects nor a column of `{}`.
        unstorable = (cells for cells in table if cells.dtype == pl.Object or _NO_FIELDS in str(cells.dtype))
        return cls(table.with_columns(list(map(as_text, unstorable))), pl.int_range(1, table.height + 1, eager=True))


@dataclass(frozen=True)
class Header:
    row: int
    recognised: int  # cells that name one of our columns
    filled: int


def find_header(grid: pl.DataFrame, mapped: Collection[str]) -> Header | None:
    """The first row that names a company column, unless a later one shows that it was only a title.

    `mapped` are the headers that the user has named.
    """
    best = None
    filled_above: list[int] = []
    for index, row in enumerate(grid.head(HEAD_ROWS).iter_rows()):
        cells = [cell for cell in row if cell and not cell.isspace()]
        given = [name for name in mapped if header_named(name, cells)]
        named = {min(named_columns(cell) or {cell} & set(OUR_COLUMNS), default="") for cell in cells} - {""}
        header = Header(index, len(named) + 2 * len(given), len(cells))
        # One known word under rows that are just as full is a value, such as "Client" in a column of types.
        as_full = sum(filled >= header.filled for filled in filled_above)
        is_a_value = header.recognised <= 1 and as_full > (_TITLE_ROWS * header.recognised if header.filled == 1 else 0)
        filled_above.append(header.filled)
        if is_a_value or not (given or header.recognised > 2 or any(map(_may_identify, cells))):
            continue
        is_fuller = best and header.filled > best.filled and (best.filled <= 2 or not best.recognised)
        if not best or header.recognised > best.recognised or (is_fuller and header.recognised == best.recognised):
            best = header
    return best


def _may_identify(header: str) -> bool:
    return not named_columns(header, Certainty.POSSIBLE).isdisjoint(IDENTIFYING_COLUMNS)


def sheet_from_grid(grid: pl.DataFrame, lines: pl.Series, mapped: Collection[str]) -> Sheet:
    """`grid` is all text, with null for an empty cell."""
    filled_rows = _has_a_cell(grid).arg_true()
    if filled_rows.is_empty():
        return Sheet.of_frame(pl.DataFrame())
    extent = slice(filled_rows[0], filled_rows[-1] + 1)
    grid, lines = grid[extent], lines[extent]
    header = find_header(grid, mapped)
    if not header and (bare := _bare_column(grid)):
        headers, body, notices = bare, grid, [f"No header was recognised: the only column is read as {bare[-1]}."]
    else:
        row = header.row if header else 0
        headers, body = list(grid.row(row)), grid[row + 1 :]
        notices = about_lines("Rows above the header were left out", lines[:row].filter(_has_a_cell(grid[:row])))
        lines = lines[row + 1 :]
    last_header = max(place for place, name in enumerate(headers) if name)
    if last_header + 1 < body.width:
        remark = "Some rows have cells past the last header: check them for a separator inside a value"
        notices += about_lines(remark, lines.filter(_has_a_cell(body[:, last_header + 1 :])))
    width = 1 + max([last_header, *(place for place, column in enumerate(body) if column.count())])
    table = body[:, :width]
    table.columns = unique_headers(headers[:width])
    return Sheet(table, lines, notices=notices)


def _has_a_cell(grid: pl.DataFrame) -> pl.Series:
    return grid.select(pl.any_horizontal(pl.all().is_not_null())).to_series()


def _bare_column(grid: pl.DataFrame) -> list[str | None] | None:
    """Headers for a grid whose only filled column has none, after what most of its cells hold."""
    places = [place for place, column in enumerate(grid) if column.count()]
    cells = [cell.strip() for cell in grid.to_series(places[0]).drop_nulls().head(HEAD_ROWS)]
    if len(places) > 1 or named_columns(cells[0]):
        return None
    cells = cells[1:] or cells  # the first may be a header after all
    for name, pattern in _BARE_COLUMNS.items():
        if 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells) >= len(cells):
            return [*[None] * places[0], name]
    return None

"""CSV and TSV, as people save them.

Cells are cut with Polars' linear-time regexes rather than with a CSV reader: those refuse ragged
rows, or let one stray quote swallow the rows that follow it. Here a quote that does not wrap a
whole cell is only a character.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import polars as pl
from charset_normalizer import from_bytes

from ...schemas.errors import InputError
from .cells import as_text, guard_formulas, null_if_blank, unguard_formulas
from .headers import saved_headers
from .limits import MAX_COLUMNS, MAX_LINE_BYTES, MEGABYTE, check_lines, check_shape
from .sheet import HEAD_ROWS, Sheet, find_header, sheet_from_grid

# In order of preference. Given another 8-bit encoding, even Mac Roman, the library mistakes some Windows-1252 lists.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MISREAD_ACCENT = re.compile("[a-z](?:\u017d|\u201a[a-z])")  # the "é" of Mac Roman and of MS-DOS, read as Windows-1252
_LEGACY_ENCODING = "The file was read as Windows-1252. If its accents look wrong, save it as CSV UTF-8."
_SEPARATORS = (",", ";", "\t", "|")
_ONE_COLUMN = "\0"  # a separator that no text holds
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|:~^])"?[,;\t]*(?:\r*\n|\r)', re.IGNORECASE)
_MARKUP = re.compile(r"\s*<(?:!doctype|!--|\?xml|(?:html|head|body|meta|table|div|style|script)\b)", re.IGNORECASE)
_HEAD_CHARS = 200_000
_CHUNK_CHARS, _LOOK_AHEAD = 6_000_000, 1_000_000  # far more than a line, and than a quoted cell, may hold
_QUOTED = r' *"(?:[^"]|"")*" *'


def read_delimited(path: Path, mapped: Collection[str]) -> Sheet:
    check_lines(path)
    text, notices = _decoded(path)
    if _MARKUP.match(text):
        raise InputError(f"Cannot read {path}: it is a web page, not a list. Export the list again, as CSV or XLSX.")
    if declared := _SEPARATOR_LINE.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator_of(text[:_HEAD_CHARS], mapped)
    rows = _rows(text, separator)
    del text
    grid = unguard_formulas(_grid(rows["record"], separator))
    sheet = sheet_from_grid(grid, rows["line"] + bool(declared), mapped)
    return replace(sheet, separator="," if separator == _ONE_COLUMN else separator, notices=notices + sheet.notices)


def _decoded(path: Path) -> tuple[str, list[str]]:
    matches = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    match = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if match is None or "\0" in (text := str(match)) or (match.encoding == "cp1252" and _MISREAD_ACCENT.search(text)):
        raise InputError(
            f"Cannot read {path}: it is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order mark. "
            "Save it as CSV UTF-8, or as XLSX with a name that ends in .xlsx."
        )
    return text.lstrip("\ufeff").removesuffix("\x1a"), [_LEGACY_ENCODING] if match.encoding == "cp1252" else []


def _separator_of(head: str, mapped: Collection[str]) -> str:
    """The one that shows most of our headers. With no header, the one that cuts nearly every row, if any."""

    def score(separator: str) -> tuple[int, float]:
        rows, record = _rows(head, separator).head(HEAD_ROWS), pl.col("record")
        # A row that is too wide still votes for its separator, so that the file is refused and not misread.
        records = pl.when(_width(separator) > MAX_COLUMNS).then(record.str.head(MAX_COLUMNS - 1)).otherwise(record)
        header = find_header(_grid(rows.select(records).to_series(), separator), mapped)
        if header and header.recognised:
            return header.recognised, rows["separators"][header.row]
        return 0, 0.7 * rows.height if separator == _ONE_COLUMN else len(rows.filter(pl.col("separators") > 0))

    return max((_ONE_COLUMN, *(separator for separator in _SEPARATORS if separator in head)), key=score)


def _patterns(separator: str) -> tuple[str, str]:
    """For a cell, and for the separator."""
    cut = rf"\x{ord(separator):02x}"
    return rf"(?:{_QUOTED}|[^{cut}\r\n]*)", cut


def _rows(text: str, separator: str) -> pl.DataFrame:
    """Each row's `line`, its count of `separators`, and its `record` without the empty cells that end it."""
    record = pl.col("record")
    parts = (
        records.to_frame("record").select(
            record.str.strip_chars_end(f"\r\n{separator}"),
            separators=record.str.count_matches(separator, literal=True),
            is_filled=record.str.contains(r"[^ \r\n]"),
        )
        for records in _records(text, separator)
    )
    return pl.concat(parts, rechunk=False).with_row_index("line", 1).filter("is_filled")


def _records(text: str, separator: str) -> Iterator[pl.Series]:
    """A chunk at a time, since each step copies its text. A chunk may end in a quote, so its end is cut again."""
    cell, cut = _patterns(separator)
    start = 0
    while True:
        chunk = text[start : start + _CHUNK_CHARS]
        records = pl.Series([chunk + "\n"]).str.extract_all(rf"{cell}(?:{cut}{cell})*(?:\r*\n|\r)").explode()
        if start + _CHUNK_CHARS >= len(text):
            yield records
            return
        ends = records.str.len_chars().cum_sum()
        if not (whole := int((ends <= _CHUNK_CHARS - _LOOK_AHEAD).sum())):
            raise InputError(f"A row is longer than the limit of {MAX_LINE_BYTES // MEGABYTE} MB.")
        yield records.head(whole)
        start += ends[whole - 1]


def _width(separator: str) -> pl.Expr:
    """The number of cells in a `record`, without the memory that cutting it would take."""
    return (pl.col("record") + separator).str.count_matches("".join(_patterns(separator)))


def _grid(records: pl.Series, separator: str) -> pl.DataFrame:
    record, part = pl.col("record"), pl.element().str.strip_suffix(separator)
    rows = records.to_frame("record")
    widest = rows.filter(record.str.count_matches(separator, literal=True) >= MAX_COLUMNS)
    check_shape(0, widest.select(_width(separator).max()).item() or 0)
    inside = part.str.strip_chars(" ").str.strip_prefix('"').str.strip_suffix('"')
    unquoted = pl.when(part.str.contains(f"^{_QUOTED}$")).then(inside.str.replace_all('""', '"', literal=True))
    has_quote = record.str.contains('"', literal=True)
    quoted_cells = (pl.when(has_quote).then(record) + separator).str.extract_all("".join(_patterns(separator)))
    rows = rows.select(
        cells=pl.coalesce(
            pl.when(~has_quote).then(record).str.split(separator), quoted_cells.list.eval(unquoted.otherwise(part))
        )
    )
    width = rows.select(pl.col("cells").list.len().max()).item() or 1
    check_shape(rows.height - 1, width)
    return null_if_blank(
        rows.select(pl.col("cells").list.get(place, null_on_oob=True).alias(str(place)) for place in range(width))
    )


def write_delimited(slices: Iterable[pl.DataFrame], path: Path, separator: str) -> None:
    with path.open("wb") as file:
        for number, frame in enumerate(slices):
            rows = pl.DataFrame({str(place): as_text(column) for place, column in enumerate(frame)})
            if not number:
                rows = pl.concat([pl.DataFrame([saved_headers(frame.columns)], rows.schema, orient="row"), rows])
            rows = guard_formulas(null_if_blank(rows))
            rows.write_csv(file, include_bom=not number, include_header=False, separator=separator)

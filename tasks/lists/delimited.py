"""CSV and TSV, as people save them.

Cells are cut with Polars' linear-time regexes rather than with a CSV reader: those refuse ragged
rows, or let one stray quote swallow the rows that follow it. Here a quote that does not wrap a
whole cell is only a character.
"""

import re
from dataclasses import replace
from pathlib import Path

import polars as pl
from charset_normalizer import from_bytes

from siteproof.schemas.errors import InputError
from siteproof.tasks.lists.cells import as_text, guard_formulas, unguard_formulas
from siteproof.tasks.lists.headers import saved_headers
from siteproof.tasks.lists.limits import MAX_COLUMNS, MAX_ROWS, check_shape
from siteproof.tasks.lists.notices import about_lines
from siteproof.tasks.lists.sheet import HEAD_ROWS, Sheet, find_header, sheet_in

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SEPARATORS = (",", ";", "\t", "|")
_ONE_COLUMN = "\0"  # a separator that no text holds
_SEPARATOR_LINE = re.compile(r'"?sep=([,;\t|:~^])"?[,;\t]*(?:\r\n?|\n)', re.IGNORECASE)
_HEAD_CHARS = 200_000
_QUOTED = r' *"(?:[^"]|"")*" *'


def read_delimited(path: Path) -> Sheet:
    text = _decoded(path)
    if declared := _SEPARATOR_LINE.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator_of(text[:_HEAD_CHARS])
    if (line_count := max(text.count("\n"), text.count("\r")) - 1) > MAX_ROWS:
        check_shape(line_count, 1)
    rows = _rows(text, separator)
    del text
    lines = rows["line"] + bool(declared)
    widths = rows["cells"].list.len()
    sheet = sheet_in(unguard_formulas(_grid(rows)), lines, "," if separator == _ONE_COLUMN else separator)
    if sheet.table.is_empty():
        return sheet
    header_width = widths.filter(lines < sheet.lines[0]).last() or sheet.table.width
    overflows = rows["cells"].list.slice(int(str(header_width))).list.join("") != ""
    remark = "Some rows have more cells than the header: check them for a separator inside a value"
    return replace(
        sheet, notices=sheet.notices + about_lines(remark, lines.filter(overflows & (lines >= sheet.lines[0])))
    )


def _decoded(path: Path) -> str:
    match = from_bytes(path.read_bytes(), cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV UTF-8 or XLSX.")
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _separator_of(head: str) -> str:
    """The one that shows most of our headers, and failing that, the one that cuts most rows."""

    def merit(separator: str) -> tuple[int, int, float]:
        rows = _rows(head, separator).head(HEAD_ROWS).with_columns(pl.col("cells").list.head(MAX_COLUMNS))
        widths = rows["cells"].list.len()
        header = find_header(_grid(rows))
        if header:
            return header.recognised, widths[header.row], 0
        return 0, 0, 0.6 * len(widths) if separator == _ONE_COLUMN else (widths > 1).sum()

    return max((_ONE_COLUMN, *_SEPARATORS), key=merit)


def _rows(text: str, separator: str) -> pl.DataFrame:
    """The `line` and the `cells` of each row. A blank line is not a row."""
    cut = rf"\x{ord(separator):02x}"
    cell = rf"(?:{_QUOTED}|[^{cut}\r\n]*)"
    records = pl.Series([text + "\n"]).str.extract_all(rf"{cell}(?:{cut}{cell})*(?:\r*\n|\r)").explode()
    rows = records.str.strip_chars_end("\r\n").to_frame("record").with_row_index("line", 1)
    record, part = pl.col("record"), pl.element().str.strip_suffix(separator)
    unquoted = (
        pl.when(part.str.contains(f"^{_QUOTED}$"))
        .then(
            part.str.strip_chars(" ")
            .str.strip_prefix('"')
            .str.strip_suffix('"')
            .str.replace_all('""', '"', literal=True)
        )
        .otherwise(part)
    )
    has_quote = record.str.contains('"', literal=True)
    cells = pl.coalesce(
        pl.when(~has_quote).then(record).str.split(separator),
        (pl.when(has_quote).then(record) + separator).str.extract_all(cell + cut).list.eval(unquoted),
    )
    return rows.filter(record.str.strip_chars(" ") != "").select("line", cells=cells)


def _grid(rows: pl.DataFrame) -> pl.DataFrame:
    width = rows.select(pl.col("cells").list.len().max()).item() or 1
    check_shape(rows.height - 1, width)
    columns = (pl.col("cells").list.get(place, null_on_oob=True).alias(str(place)) for place in range(width))
    return rows.select(columns).select(pl.when(pl.all() != "").then(pl.all()))


def write_delimited(frame: pl.DataFrame, path: Path, separator: str) -> None:
    headers = pl.DataFrame({str(place): [name or None] for place, name in enumerate(saved_headers(frame.columns))})
    cells = pl.DataFrame({str(place): as_text(column) for place, column in enumerate(frame)})
    rows = guard_formulas(pl.concat([headers.cast(pl.String), cells]))
    rows.write_csv(path, include_bom=True, include_header=False, separator=separator, check_extension=False)

"""Reading the columns that a set needs from a CSV or Parquet file."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from .formats import is_parquet, require_columns, unpacked
from .source import BadDataError

_END_BYTES = 65536


def read_table(path: Path, scratch: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> pl.DataFrame:
    return scan_table(path, scratch, needed, optional).collect(engine="streaming")


def scan_table(path: Path, scratch: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> pl.LazyFrame:
    """Trimmed text, null when empty. Columns are found whatever their case, and named as asked."""
    table = _scan(unpacked(path, scratch))
    found = {name.strip().lower(): name for name in table.collect_schema()}
    require_columns(path, found, needed)
    absent = pl.repeat(None, pl.len(), dtype=pl.String)
    cells = {name: pl.col(found[name.lower()]) if name.lower() in found else absent for name in (*needed, *optional)}
    trimmed = (cell.cast(pl.String).str.strip_chars().replace("", None).alias(name) for name, cell in cells.items())
    return table.select(trimmed)


def columns_of(plain: Path) -> list[str]:
    """Of a file that is already unpacked."""
    return _scan(plain).collect_schema().names()


def _scan(plain: Path) -> pl.LazyFrame:
    return pl.scan_parquet(plain, glob=False, hive_partitioning=False) if is_parquet(plain) else _scan_csv(plain)


def _scan_csv(path: Path) -> pl.LazyFrame:
    with path.open("rb") as file:
        header = file.readline(_END_BYTES)
        file.seek(max(path.stat().st_size - _END_BYTES, 0))
        last_line = file.read().rpartition(b"\n")[2]
    separator = max(b";,\t", key=header.count)
    # Polars would fill a short last row with nulls, and so keep half of a value.
    if last_line and last_line.count(separator) < header.count(separator):
        raise BadDataError(f"{path.name} is truncated: its last row stops short")
    return pl.scan_csv(path, separator=chr(separator), infer_schema=False, encoding="utf8-lossy", glob=False)

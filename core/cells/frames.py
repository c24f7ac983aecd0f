"""Steps on Polars frames that Polars lacks."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from ..disk.files import replacing


def passing(values: pl.Series, test: Callable[[Any], object]) -> pl.Series:
    """True for each value that passes. The test sees each distinct value once, and no null."""
    return values.is_in(list(filter(test, values.drop_nulls().unique()))).fill_null(False)


def with_rows(frame: pl.DataFrame, positions: pl.Series, rows: Sequence[Mapping[str, object]]) -> pl.DataFrame:
    """The frame with these cells in place of those at `positions`."""
    names = [name for name in frame.columns if rows and name in rows[0]]
    return frame.with_columns(frame[name].scatter(positions, [row[name] for row in rows]) for name in names)


def write_parquet(frame: pl.DataFrame, path: Path) -> None:
    """Whole or not at all."""
    with replacing(path) as draft:
        frame.write_parquet(draft)

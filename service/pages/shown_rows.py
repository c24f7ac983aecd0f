"""A few of a run's rows, as its download has them."""

from typing import Any

import polars as pl

from ...core.lists.company_list import scan_companies
from ...core.store.rows import RunRows
from ...schemas.columns import DUPLICATE_OF, TRACKED_COLUMNS
from ..overview import Overview

Row = dict[str, Any]


def shown_rows(run: RunRows, numbers: list[int], overview: Overview | None) -> list[Row]:
    """Each has its `line` in the user's spreadsheet, and `<column>_replaced` for a given value that went."""
    rows = run.read(numbers)
    given = scan_companies(run.files.input).select(pl.col("line", *TRACKED_COLUMNS).gather(rows["row"])).collect()
    return rows.with_columns(
        given["line"],
        pl.lit(overview and overview.rows[DUPLICATE_OF].gather(rows["row"])).alias(DUPLICATE_OF),
        **{
            f"{name}_replaced": pl.when(pl.col(name).ne_missing(given[name])).then(given[name])
            for name in TRACKED_COLUMNS
        },
    ).to_dicts()

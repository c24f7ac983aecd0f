"""Putting what the stages found into the user's table."""

import polars as pl

from ...schemas.columns import match_column, output_columns
from .cells import as_text, is_empty
from .cleaning import IS_USABLE
from .company_list import CompanyList


def merge(listing: CompanyList, found: pl.DataFrame, stages: tuple[str, ...]) -> pl.DataFrame:
    """The user's table with its empty cells filled, then the new columns. `found` is null where nothing was."""
    columns = {column.name: column for column in listing.table}
    reasons = {match_column(stage) for stage in stages}
    derived = listing.companies.select(pl.when(IS_USABLE).then(pl.all()).name.keep())
    for name in output_columns(stages):
        values = found[name].cast(pl.String)
        if name in derived and name not in reasons:
            values = values.fill_null(derived[name])
        header = listing.headers.get(name)
        if header is None:
            columns[name] = values
            continue
        typed = as_text(columns[header])
        fills = values.is_not_null()
        if name not in reasons:
            fills &= pl.select(is_empty(pl.lit(typed), name)).to_series()
        if fills.any():  # a column of numbers or dates becomes text only when text is put in it
            columns[header] = values.zip_with(fills, typed)
    return pl.DataFrame(columns)

"""The column by which the user's CRM knows each row."""

import polars as pl

from ...schemas.errors import InputError
from .cleaning import IS_USABLE
from .company_list import CompanyList
from .header_words import may_be_key
from .headers import saved_headers
from .mapping import header_named, listed


def key_header(listing: CompanyList, named: str | None = None) -> str | None:
    """The one named, or else the first that is called like an identifier and differs on every company's row."""
    table = listing.table
    if named:
        if (header := header_named(named, table.columns)) is None:
            raise InputError(f"The list has no key {named!r}. Columns read: {listed(saved_headers(table.columns))}.")
        return header
    is_company = listing.companies.select(IS_USABLE).to_series()
    candidates = (column for column in table if may_be_key(column.name) and not column.dtype.is_nested())
    return next((column.name for column in candidates if _tells_apart(column.filter(is_company))), None)


def _tells_apart(cells: pl.Series) -> bool:
    return not cells.has_nulls() and cells.n_unique() == len(cells)

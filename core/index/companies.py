"""Listing companies from the register, with or without a site in the index."""

import polars as pl

from ...schemas.errors import InputError
from ...schemas.records import Company
from ...schemas.settings import Settings
from ..register import CompanyFilter, listing
from . import index_path
from .lookup import look_up
from .storage import SiteIndex

_CELLS = Company.__struct_fields__


def list_companies(wanted: CompanyFilter, settings: Settings) -> pl.DataFrame:
    """As the register's own, which knows nothing of `indexed_site`."""
    if wanted.indexed_site is None:
        return listing.list_companies(wanted, settings)
    if not index_path(settings.home).exists():
        raise InputError("There is no site index yet: run `siteproof index` first.")
    try:
        return _kept(listing.list_companies(wanted.model_copy(update={"limit": None}), settings), wanted, settings)
    except listing.IncompleteListingError as error:
        error.found = _kept(error.found, wanted, settings)
        raise


def _kept(companies: pl.DataFrame, wanted: CompanyFilter, settings: Settings) -> pl.DataFrame:
    positions: list[int] = []
    with SiteIndex(settings.home) as index:
        for position, cells in enumerate(
            companies.select(name for name in _CELLS if name in companies).iter_rows(named=True)
        ):
            if bool(look_up(index, Company(**cells))) == wanted.indexed_site:
                positions.append(position)
            if len(positions) == wanted.limit:
                break
    return companies[positions]

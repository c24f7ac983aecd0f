"""The company register: one scorer, over the public API or a local copy of INSEE's stock files."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...schemas.settings import Settings, load_settings
from .filters import CompanyFilter

if TYPE_CHECKING:
    import polars as pl

__all__ = ["CompanyFilter", "list_companies"]


def list_companies(wanted: CompanyFilter, settings: Settings | None = None) -> pl.DataFrame:
    """Open, diffusible establishments, from the local register if it is synced and else from the API. All text.

    If the API gives only part of them, the `found` of the `listing.IncompleteListingError` raised holds that part.
    """
    from . import listing  # it loads Polars, which looking up one company does without

    return listing.list_companies(wanted, settings or load_settings())

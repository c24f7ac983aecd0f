"""Find and prove the register entry, website and contacts of French companies."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from .schemas.errors import InputError, SiteproofError

if TYPE_CHECKING:
    import polars as pl

__all__ = ["InputError", "SiteproofError", "enrich"]


def enrich(
    companies: pl.DataFrame | str | Path,
    *,
    output: str | Path | None = None,
    stages: str | Sequence[str] | None = None,
    fresh: bool = False,
    offline: bool = False,
) -> pl.DataFrame:
    """Every row and column of `companies`, with empty cells filled and the stages' columns added.

    Runs the same flow as `siteproof enrich`, with the same settings, and records it in the same database. Raises
    InputError for a list that cannot be used. Warns if nothing outside could be reached.
    """
    from .flows.runtime.launch import launch
    from .schemas.settings import load_settings

    settings = load_settings(offline=True) if offline else load_settings()
    source = Path(companies) if isinstance(companies, str) else companies
    run, nothing_reached = launch(settings, source, Path(output) if output else None, stages, fresh=fresh)
    if nothing_reached:
        warnings.warn(str(nothing_reached), RuntimeWarning, stacklevel=2)
    assert run.output is not None
    return run.output

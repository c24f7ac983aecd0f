"""Find and prove the register entry, website and contacts of French companies."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .schemas.errors import InputError, SiteproofError

if TYPE_CHECKING:
    import polars as pl

    from .core.register import CompanyFilter
    from .core.store.erasure import Erased

__all__ = ["CompanyFilter", "InputError", "SiteproofError", "enrich", "forget", "purge"]


def __getattr__(name: str) -> Any:
    if name == "CompanyFilter":  # it loads Pydantic, which `siteproof --help` does without
        from .core.register import CompanyFilter

        return CompanyFilter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
    from .flows import calls
    from .flows.runtime.isolation import run_isolated
    from .schemas.settings import load_settings

    settings = load_settings(offline=True) if offline else load_settings()
    source = Path(companies) if isinstance(companies, str) else companies
    work = partial(calls.enrich, settings, source, Path(output) if output else None, stages, fresh=fresh)
    rows, warning = run_isolated(settings, work)
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return rows


def forget(value: str) -> Erased:
    """Erase an e-mail address, a phone number, a domain or a SIREN, and never collect it again. There is no undoing."""
    from .core.store import erasure
    from .schemas.settings import load_settings

    return erasure.forget(load_settings(), value)


def purge(*, dry_run: bool = False) -> Erased:
    """Erase every company first collected more than SITEPROOF_RETENTION_DAYS ago. `dry_run` only counts them."""
    from .core.store import erasure
    from .schemas.settings import load_settings

    return erasure.purge(load_settings(), dry_run=dry_run)

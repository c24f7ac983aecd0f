"""The Python API's calls that run a flow. Each returns its result and warnings, which cross to another process."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from ..schemas.errors import InputError
from ..schemas.settings import Settings
from .runtime.launch import launch
from .runtime.server import prefect_runtime
from .runtime.startup import quick_imports

if TYPE_CHECKING:
    import polars as pl


def enrich(settings: Settings, *arguments: Any, **options: Any) -> "tuple[pl.DataFrame, list[str]]":
    run, nothing_reached = launch(settings, *arguments, **options)
    assert run.output is not None
    return run.output, [str(nothing_reached)] if nothing_reached else []


def prospects(settings: Settings, *arguments: Any, **options: Any) -> "tuple[pl.DataFrame, list[str]]":
    with quick_imports():
        from .prospects import find_prospects

    return find_prospects(settings, *arguments, **options).rows, []


def audit(
    settings: Settings, url: str, lang: Literal["en", "fr"], write_to: Path | None, *, offline: bool
) -> tuple[str, list[str]]:
    if lang not in ("en", "fr"):
        raise InputError(f"lang is en or fr, not {lang!r}.")
    with prefect_runtime(settings):
        from .audit import audit_site

        manifest = audit_site(url, lang, write_to, None, offline)
    return Path(str(manifest.output_path)).read_text(encoding="utf-8"), manifest.notices

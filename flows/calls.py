"""The Python API's calls that run a flow. Their arguments and results cross to another process."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..schemas.settings import Settings
from .runtime.launch import launch

if TYPE_CHECKING:
    import polars as pl


def enrich(
    settings: Settings,
    source: "Path | pl.DataFrame",
    output: Path | None,
    stages: str | Sequence[str] | None,
    *,
    fresh: bool,
) -> "tuple[pl.DataFrame, str | None]":
    """The enriched rows, and a warning for the caller."""
    run, nothing_reached = launch(settings, source, output, stages, fresh=fresh)
    assert run.output is not None
    return run.output, str(nothing_reached) if nothing_reached else None

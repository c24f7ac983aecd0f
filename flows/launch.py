"""Running the enrich flow in this process, for the command line and the Python API."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from siteproof.flows.runtime import prefect_runtime, start_prefect
from siteproof.schemas.errors import NothingReachedError
from siteproof.schemas.settings import Settings

if TYPE_CHECKING:
    import polars as pl

    from siteproof.tasks.run.enrichment import Enrichment


def launch(
    settings: Settings,
    source: "Path | pl.DataFrame",
    output: Path | None = None,
    stages: str | Sequence[str] | None = None,
    *,
    fresh: bool = False,
    display: Callable[["Enrichment"], AbstractContextManager[object]] = nullcontext,
) -> tuple["Enrichment", NothingReachedError | None]:
    """The finished run, and the error to report if it wrote its output without reaching anything."""
    start_prefect(settings)
    from siteproof.tasks.run.opening import open_enrichment  # loaded while the server starts

    try:
        with open_enrichment(settings, source, output, stages, fresh=fresh) as run, display(run):
            if not settings.dask_address:
                run.head_start()
            with prefect_runtime(settings):
                _run_flow(run, fresh)
    except NothingReachedError as error:
        return run, error
    return run, None


def _run_flow(run: "Enrichment", fresh: bool) -> None:
    import httpx

    from siteproof.flows.enrich import enrich_list, opened_run

    manifest, token = run.manifest, opened_run.set(run)
    list_path, output_path = (Path(path) if path else None for path in (manifest.input_path, manifest.output_path))
    try:
        enrich_list(list_path, None, output_path, list(manifest.stages), fresh, manifest.name)
    except httpx.HTTPError:
        if run.output is None:  # otherwise only the last word to Prefect was lost
            raise
    finally:
        opened_run.reset(token)

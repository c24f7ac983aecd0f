"""Running the enrich flow in this process, for the command line and the Python API."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from ...schemas.errors import CancelledRunError, NothingReachedError, SiteproofError
from ...schemas.settings import Settings
from .server import prefect_runtime, start_prefect
from .startup import quick_imports

if TYPE_CHECKING:
    from ...core.engine.enrichment import Enrichment
    from ...core.engine.opening import Source

_opened_run: "ContextVar[Enrichment | None]" = ContextVar("opened_run", default=None)


def opened_run() -> "Enrichment | None":
    """`launch` opens its run before the flow, so that a bad list is refused at once and no frame or setting
    becomes a flow parameter. A deployment has none, and the flow opens its own."""
    return _opened_run.get()


def launch(
    settings: Settings,
    source: "Source",
    output: Path | None = None,
    stages: str | Sequence[str] | None = None,
    *,
    fresh: bool = False,
    verify: bool = False,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    name: str | None = None,
    display: Callable[["Enrichment"], AbstractContextManager[object]] = nullcontext,
) -> tuple["Enrichment", NothingReachedError | None]:
    """The finished run, and the error to report if it wrote its output without reaching anything."""
    start_prefect(settings)
    with quick_imports():  # while the server starts
        from ...core.engine.opening import open_enrichment

    try:
        with (
            open_enrichment(
                settings,
                source,
                output,
                stages,
                fresh=fresh,
                verify=verify,
                mapping=mapping,
                columns=columns,
                name=name,
            ) as run,
            display(run),
            prefect_runtime(settings, while_starting=partial(_get_ready, run)),
        ):
            _run_flow(run, fresh)
    except NothingReachedError as error:
        return run, error
    return run, None


def _get_ready(run: "Enrichment") -> None:
    """What would otherwise be done on one core, once the last row is in."""
    from ...core.store.database import database_path

    import_module("..enrich", __package__)
    if not database_path(run.settings.home).exists():
        run.record.publish()


def _run_flow(run: "Enrichment", fresh: bool) -> None:
    import httpx
    from prefect.exceptions import FailedRun

    from ..enrich import enrich_list
    from .monitoring import mark_cancelled

    manifest, token = run.manifest, _opened_run.set(run)
    list_path, output_path = (Path(path) if path else None for path in (manifest.input_path, manifest.output_path))
    try:
        enrich_list(list_path, None, output_path, list(manifest.stages), fresh, manifest.name, manifest.verify)
    except FailedRun:  # the state `Degraded`, which the manifest explains
        pass
    except (CancelledRunError, KeyboardInterrupt):
        mark_cancelled(manifest.run_id)
        raise
    except httpx.HTTPError as error:
        if not run.is_finished:  # otherwise only the last word to Prefect was lost
            raise SiteproofError("The Prefect server stopped answering. The same command carries on.") from error
    finally:
        _opened_run.reset(token)

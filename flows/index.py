"""The flows that build and renew the site index."""

from contextlib import ExitStack
from contextvars import ContextVar
from pathlib import Path

import httpx
from prefect import State, flow, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed

from ..core.index import index_path
from ..schemas.errors import CancelledRunError, SiteproofError
from ..schemas.settings import load_settings
from ..tasks.index.indexing import Indexing, open_indexing
from .runtime.monitoring import mark_cancelled, watched

_opened: ContextVar[Indexing | None] = ContextVar("opened_indexing", default=None)


def launch(run: Indexing, files: list[Path], limit: int | None) -> None:
    """The command opens its run before the flow, so that bad input is refused at once and its progress can be shown."""
    token = _opened.set(run)
    try:
        build_index(files, limit)
    except (CancelledRunError, KeyboardInterrupt):
        mark_cancelled(run.manifest.run_id)
        raise
    except httpx.HTTPError as error:
        raise SiteproofError("The Prefect server stopped answering. The same command carries on.") from error
    finally:
        _opened.reset(token)


def _opened_run() -> Indexing | None:
    """Outside the flow, which is pickled for Dask with the globals that it names."""
    return _opened.get()


@task(name="list the domains due", cache_policy=NO_CACHE, persist_result=False)
def list_domains(run: Indexing) -> int:
    return run.list_domains()


@task(name="read the domains", cache_policy=NO_CACHE, persist_result=False)
def read_domains(run: Indexing) -> None:
    run.read_domains()


@flow(name="index", flow_run_name="site index", persist_result=False)
def build_index(files: list[Path] | None = None, limit: int | None = None, scheduled: bool = False) -> str:
    """Read the domains of `files` and of the synced lists that are new or due, `limit` at most. Returns the run ID."""
    with ExitStack() as stack:
        run = _opened_run() or stack.enter_context(
            open_indexing(load_settings(), files or (), limit, is_scheduled=scheduled)
        )
        with watched(run):
            if list_domains(run):
                read_domains(run)
        return run.manifest.run_id


@flow(name="renew-index", flow_run_name="renew the site index", persist_result=False)
def renew_index() -> State[None]:
    """Renew the oldest part of the site index and add new names, if there is an index."""
    settings = load_settings()
    if not index_path(settings.home).exists():
        return Completed(name="Skipped", message="There is no site index. `siteproof index` starts one.")
    return Completed(message=f"See run {build_index(limit=settings.index_nightly_domains, scheduled=True)}.")

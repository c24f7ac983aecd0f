"""Refreshing the local copies of the register and of open data."""

from pathlib import Path

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.runtime import flow_run

from ..core.index import index_path
from ..core.sources.sync import refresh, sets_to_sync
from ..core.store.database import publish
from ..core.store.indexed_sites import screen_index
from ..schemas.errors import SiteproofError
from ..schemas.settings import load_settings


@task(task_run_name="sync {name}", cache_policy=NO_CACHE)
def sync_set(name: str, files: list[Path], force: bool) -> None:
    refresh(settings := load_settings(), name, files, force)
    if name == "sirene" and index_path(settings.home).exists():  # it decides what is kept and shown of each site
        screen_index(settings)
        publish(settings.home)


def _run_name() -> str:
    return f"sync {', '.join(flow_run.get_parameters().get('names') or ['the local data sets'])}"


@flow(name="sync-sources", flow_run_name=_run_name)
def sync_sources(names: list[str] | None = None, files: list[Path] | None = None, force: bool = False) -> list[str]:
    """Sync the named sets, or else those already here, and return their names. One failure does not stop the rest."""
    names = sets_to_sync(load_settings(), names or [], files or [])
    failures = []
    for name in names:
        try:
            sync_set(name, files or [], force)
        except SiteproofError as error:
            failures.append(error)
    if failures:
        raise failures[0] if len(failures) == 1 else SiteproofError("\n".join(map(str, failures)))
    return names

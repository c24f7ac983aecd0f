"""A run's overview and call list, as recent as a page can have them without waiting."""

from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from ...core.prospects import CallList
from ...core.store.corrections import corrections_version
from ...core.store.rows import RunRows
from ...core.values.opposition import opposition_path
from ..jobs import Jobs
from ..overview import Overview, overview_of
from ..prospects import calls_of
from .background import BackgroundCache

Value = TypeVar("Value")

_MOST_ROWS_AT_ONCE = 500  # past this, a page does not wait for all the rows to be read
_OVERVIEWS, _CALL_LISTS = BackgroundCache[Overview](), BackgroundCache[CallList]()


def recent_overview(jobs: Jobs, run: RunRows | None) -> tuple[Overview | None, bool]:
    return _recent(_OVERVIEWS, jobs, run, lambda: overview_of(run)) if run else (None, False)


def recent_calls(jobs: Jobs, job_id: UUID, run: RunRows | None) -> tuple[CallList | None, bool]:
    if run is None:
        return None, False
    return _recent(_CALL_LISTS, jobs, run, lambda: calls_of(jobs, job_id), jobs.clients_saved_at(job_id))


def _recent(
    cache: BackgroundCache[Value], jobs: Jobs, run: RunRows, compute: Callable[[], Value], variant: object = None
) -> tuple[Value | None, bool]:
    """The value if there is one yet, and whether a newer one is on its way."""
    if run.manifest.rows <= _MOST_ROWS_AT_ONCE:
        return compute(), False
    changed_at = [path.stat().st_mtime_ns for path in (run.files.folder, opposition_path(jobs.journal.home)) if path.exists()]
    version = None if run.manifest.status == "running" else (*changed_at, corrections_version(jobs.journal))
    return cache.get((run.manifest.run_id, variant), version, compute)

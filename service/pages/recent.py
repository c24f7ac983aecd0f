"""A run's overview, call list and sample, as recent as a page can have them without waiting."""

from collections.abc import Callable, Hashable
from typing import TypeVar
from uuid import UUID

from ...core.evaluation.sampling import Item, draw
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
_OVERVIEWS = BackgroundCache[Overview]()
_CALL_LISTS = BackgroundCache[CallList]()
_SAMPLES = BackgroundCache[list[Item]]()


def recent_overview(jobs: Jobs, run: RunRows | None) -> tuple[Overview | None, bool]:
    if run is None:
        return None, False
    return _recent(_OVERVIEWS, jobs, run, lambda: overview_of(run), corrections_version(jobs.journal))


def recent_calls(jobs: Jobs, job_id: UUID, run: RunRows | None) -> tuple[CallList | None, bool]:
    if run is None:
        return None, False
    variant = corrections_version(jobs.journal), jobs.clients_saved_at(job_id)
    return _recent(_CALL_LISTS, jobs, run, lambda: calls_of(jobs, job_id), variant)


def recent_sample(jobs: Jobs, run: RunRows, size: int) -> tuple[list[Item] | None, bool]:
    """Its marks may be out of date."""
    return _recent(_SAMPLES, jobs, run, lambda: draw(jobs.settings, run.manifest.run_id, size), size)


def _recent(
    cache: BackgroundCache[Value], jobs: Jobs, run: RunRows, compute: Callable[[], Value], variant: Hashable
) -> tuple[Value | None, bool]:
    """The value if there is one yet, and whether a newer one is on its way. `variant` is what else it depends on."""
    if run.manifest.rows <= _MOST_ROWS_AT_ONCE:
        return compute(), False
    read = (run.files.input, *run.files.batches(), opposition_path(jobs.journal.home))
    version = (
        None if run.manifest.status == "running" else tuple(path.exists() and path.stat().st_mtime_ns for path in read)
    )
    return cache.get((run.manifest.run_id, variant), version, compute)

"""`siteproof index`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from ..flows.runtime.server import prefect_runtime, start_prefect
from ..flows.runtime.startup import quick_imports
from ..schemas.manifest import Manifest
from ..schemas.settings import load_settings
from .options import FromFiles
from .progress import Bars, polling
from .terminal import print_lines, table_lines

if TYPE_CHECKING:
    from ..tasks.index.indexing import Indexing

_LOG_EVERY_S = 60


def index(*, files: FromFiles = None, limit: int | None = None) -> None:
    """Read every known domain once, and keep who publishes it. Stop it at any time: the same command carries on.

    Args:
        files: Domains to read before those of the synced lists: one domain or URL a line, or a list with a column of
            sites. Repeatable.
        limit: Stop after this many domains.
    """
    settings, files = load_settings(), [path.absolute() for path in files or ()]
    start_prefect(settings)
    with quick_imports():  # while the server starts
        from ..tasks.index.indexing import open_indexing

    with open_indexing(settings, files, limit) as run, _progress(run), prefect_runtime(settings):
        from ..flows.index import launch

        launch(run, files, limit)
    _print_summary(run.manifest)


@contextmanager
def _progress(run: "Indexing") -> Iterator[None]:
    """A bar on a terminal; elsewhere a line a minute, since such a run is often left to a log."""
    logged_at = time.monotonic()

    def poll() -> None:
        nonlocal logged_at
        bars.show("listing domains", run.total, run.total if run.is_listed else None)
        if not run.is_listed:
            return
        done, left = run.done, _time_left(run.seconds_left)
        bars.show("reading domains", done, run.total, left)
        bars.show_pause(run.dispatcher.paused)
        if not bars.console.is_terminal and time.monotonic() - logged_at >= _LOG_EVERY_S:
            bars.console.print(f"{done:,} of {run.total:,} domains read. {left}")
            logged_at = time.monotonic()

    with Bars() as bars, polling(poll):
        yield


def _time_left(seconds: float | None) -> str:
    if seconds is None:
        return ""
    hours, minutes = divmod(int(seconds // 60) + 1, 60)
    return f"About {hours} h {minutes:02} min left" if hours else f"About {minutes} min left"


def _print_summary(manifest: Manifest) -> None:
    seconds = (manifest.finished_at or manifest.started_at) - manifest.started_at
    states = [(f"{count:,}", state) for state, count in manifest.reasons["index"].items()]
    headline = f"{manifest.rows_finished:,} domains in {seconds:.0f} s" if states else "The index is up to date."
    table = table_lines(("domains", "state"), states, (True, False)) if states else []
    print_lines([headline, *table, *(f"Note: {notice}" for notice in manifest.notices), f"Run {manifest.run_id}"])

"""Bringing a large run's unfinished batches up to date in the background, since a page cannot wait for that."""

import threading
import time
from pathlib import Path

import polars as pl

from ..core.store.journal import Journal
from ..core.store.rows import up_to_date
from ..core.store.run_files import RunFiles
from ..schemas.manifest import Manifest

Batches = dict[int, pl.LazyFrame]

_REST_TO_WORK = 9  # so that watching a run takes a tenth of a core from it at most

_busy = threading.Lock()
_latest: dict[tuple[Path, int], Batches] = {}


def as_of_lately(home: Path, manifest: Manifest, waiting: Batches) -> Batches:
    """These batches as they were last brought up to date, if ever. A later call gets fresher ones."""
    known = _latest.get((home, manifest.number), {})
    if _busy.acquire(blocking=False):
        threading.Thread(target=_refresh, args=(home, manifest, waiting), daemon=True).start()
    return {number: known.get(number, batch) for number, batch in waiting.items()}


def _refresh(home: Path, manifest: Manifest, waiting: Batches) -> None:
    started = time.monotonic()
    try:
        for stopped in [run for run in _latest if not RunFiles(*run).is_held()]:
            del _latest[stopped]
        with Journal(home) as journal:  # its own, which pages do not queue for
            fresh = {number: up_to_date(journal, manifest, batch.collect()).lazy() for number, batch in waiting.items()}
        _latest[home, manifest.number] = fresh
        time.sleep(_REST_TO_WORK * (time.monotonic() - started))
    finally:
        _busy.release()

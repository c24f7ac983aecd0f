"""What the Prefect UI sees of a run, and how a cancellation asked for there reaches it."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import copy_context
from typing import Any, cast
from uuid import UUID

import httpx
import polars as pl
from prefect import State, get_client, get_run_logger
from prefect.artifacts import create_progress_artifact, create_table_artifact, update_progress_artifact
from prefect.client.schemas.objects import StateType
from prefect.events import emit_event
from prefect.exceptions import PrefectException
from prefect.runtime import flow_run
from prefect.states import Cancelled, Failed, Running

from ...core.engine.run import Run
from ...core.engine.summary import exit_health, funnel, reason_counts
from ...schemas.errors import CancelledRunError
from ...schemas.manifest import Manifest
from ...schemas.stages import StageSpec

_SAVE_EVERY_S, _PREFECT_EVERY_S, _PUBLISH_EVERY_S = 1, 3, 120
_SERVER_ERRORS = (httpx.HTTPError, PrefectException, RuntimeError)
DEGRADED_EVENT = "siteproof.run.degraded"
_NO_PAUSE = "This flow cannot be paused. Cancel it: finished rows are kept, and running it again carries on."
_SERVER_LOST = "The Prefect server stopped answering, so its page for this run is incomplete."


@contextmanager
def watched(run: Run) -> Iterator[None]:
    run.manifest.run_id = str(flow_run.get_id())
    run.record.save()
    if run.settings.dask_address:
        from .cluster import ClusterPool  # needs the `dask` extra

        run.dispatcher.site_pool = ClusterPool(run.dispatcher.pool_config, copy_context())
    over, view = threading.Event(), _PrefectView(run)
    actions = (
        (_SAVE_EVERY_S, run.save_progress),
        (_PREFECT_EVERY_S, view.update),
        (_PUBLISH_EVERY_S, run.record.publish),
    )
    threads = [
        threading.Thread(target=copy_context().run, args=(_repeat, run, over, *action), daemon=True)
        for action in actions
    ]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        over.set()
        run.close()  # frees the tasks still waiting, which the flow is about to wait for
        threads[0].join()
        view.close()


def log_counts(frame: pl.DataFrame, specs: Sequence[StageSpec]) -> None:
    for spec in specs:
        counts = frame[spec.match].value_counts(sort=True).iter_rows()
        get_run_logger().info("%s: %s", spec.name, "; ".join(f"{rows:,} × {reason}" for reason, rows in counts))


def final_state(manifest: Manifest) -> str | State[Any]:
    """The run's ID, unless it went wrong."""
    if not manifest.anomalies:
        return manifest.run_id
    resource = {"prefect.resource.id": f"prefect.flow-run.{manifest.run_id}", "prefect.resource.name": manifest.name}
    emit_event(DEGRADED_EVENT, resource, payload={"anomalies": manifest.anomalies})
    return Failed(name="Degraded", message=" ".join(manifest.anomalies))


def mark_cancelled(run_id: str) -> None:
    """For a run that no Prefect runner looks after, which would otherwise stay "cancelling" or read "crashed"."""
    with suppress(*_SERVER_ERRORS), get_client(sync_client=True) as client:
        client.set_flow_run_state(UUID(run_id), Cancelled(), force=True)


def _repeat(run: Run, over: threading.Event, every_s: float, action: Callable[[], object]) -> None:
    try:
        while not over.wait(every_s):
            action()
    except Exception as error:
        run.dispatcher.stop(error)


class _PrefectView:
    """A Prefect server that stops answering costs the run its display, and nothing else."""

    def __init__(self, run: Run) -> None:
        self._run, self._manifest = run, run.manifest
        self._paused: str | None = None
        self._progress: UUID | None = None
        self._lock = threading.Lock()

    def update(self) -> None:
        with self._tolerating_absence():
            self._show_progress()
            with get_client(sync_client=True) as client:
                state = client.read_flow_run(run_id := UUID(self._manifest.run_id)).state
                if state and state.is_paused():
                    client.set_flow_run_state(run_id, Running(message=_NO_PAUSE), force=True)
                    get_run_logger().warning(_NO_PAUSE)
            if (paused := self._manifest.paused) != self._paused:
                get_run_logger().warning(paused or "Carrying on.")
                self._paused = paused
            if state and state.type in (StateType.CANCELLING, StateType.CANCELLED):
                self._run.dispatcher.stop(CancelledRunError("The run was cancelled from Prefect."))

    def close(self) -> None:
        with self._tolerating_absence():
            self._show_progress()
            headline = ", ".join(f"{rows:,} {step}" for step, rows in funnel(self._manifest))
            for line in (*self._manifest.notices, headline):
                get_run_logger().info(line)
            for key, (description, table) in _tables(self._manifest, headline).items():
                if table:
                    create_table_artifact(table, key=key, description=description)

    def _show_progress(self) -> None:
        manifest = self._manifest
        percent = 100 * sum(manifest.rows_done.values()) / max(manifest.rows * len(manifest.rows_done), 1)
        description = f"{manifest.rows_finished:,} of {manifest.rows:,} rows. {manifest.paused or ''}".strip()
        if self._progress is None:
            self._progress = cast(UUID, create_progress_artifact(percent, key="progress", description=description))
        else:
            update_progress_artifact(self._progress, percent, description)

    @contextmanager
    def _tolerating_absence(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except _SERVER_ERRORS:
                if _SERVER_LOST not in self._manifest.notices:
                    self._manifest.notices.append(_SERVER_LOST)


def _tables(manifest: Manifest, headline: str) -> dict[str, tuple[str, list[dict[str, object]]]]:
    by_reason = [{"stage": stage, "reason": why, "rows": rows} for stage, why, rows in reason_counts(manifest)]
    return {
        "funnel": (headline, [{"step": step, "rows": rows} for step, rows in funnel(manifest)]),
        "reasons": ("Why each value was written, or each cell left empty", by_reason),
        "exit-health": ("Requests sent and answered through each exit", exit_health(manifest)),
    }

"""What the API says of a job: Prefect knows where it stands in the queue, the journal what it has done."""

import re
import time
from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any
from uuid import UUID

import polars as pl
from prefect.client.schemas.objects import FlowRun, StateType
from pydantic import BaseModel, Field

from ..core.lists.company_list import scan_companies
from ..core.sources import credits_for
from ..schemas.manifest import Manifest
from ..schemas.stages import DEFAULT_STAGES

JOURNAL_DECIDES = ("running", "completed")  # a job that stopped otherwise may be back in the queue
_PREFECT_PREAMBLE = re.compile(r"^Flow run encountered an exception: (InputError: |ServiceError: )?")


class Status(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def is_active(self) -> bool:
        return self in (Status.PENDING, Status.RUNNING)


_OF_PREFECT = {
    StateType.SCHEDULED: Status.PENDING,
    StateType.PENDING: Status.PENDING,
    StateType.PAUSED: Status.PENDING,
    StateType.RUNNING: Status.RUNNING,
    StateType.CANCELLING: Status.RUNNING,
    StateType.COMPLETED: Status.COMPLETED,
    StateType.CANCELLED: Status.CANCELLED,
    StateType.FAILED: Status.FAILED,
    StateType.CRASHED: Status.FAILED,
}


class Job(BaseModel):
    id: UUID = Field(description="Also the ID of the Prefect flow run, and `run_id` in the database.")
    name: str = Field(description="The file's name, unless another was given.")
    status: Status = Field(description="`pending`, `running`, then `completed`, `failed` or `cancelled`.")
    cancelling: bool = Field(False, description="It has been asked to stop, and has not yet.")
    paused: str | None = Field(None, description="Why a running job is waiting, such as a network that is down.")
    stages: list[str] = Field(description="In running order.")
    total: int = Field(description="Rows in the list.")
    processed: int = Field(0, description="Rows that have been through every stage.")
    could_not_look: dict[str, int] = Field({}, description="By stage, the rows that a failure left open. See `retry`.")
    progress: dict[str, int] = Field({}, description="Rows done by each task. The readers are one, `sites`.")
    found: dict[str, int] = Field({}, description="Rows with a value, by column, once the job has stopped.")
    created_at: datetime = Field(description="In UTC.")
    started_at: datetime | None = Field(None, description="Of its latest attempt.")
    finished_at: datetime | None = Field(None, description="Of its latest attempt.")
    duration_s: float = Field(0, description="The time spent at work, over all its attempts.")
    error: str | None = Field(None, description="Why it failed.")
    notices: list[str] = Field([], description="What was noticed about the list and the data sets.")
    anomalies: list[str] = Field([], description="How it departs sharply from the same list's earlier runs.")
    credits: list[str] = Field([], description="The attribution that the licences of the data used ask for.")

    @property
    def has_call_list(self) -> bool:
        """Runs of version 0.1 looked at each site's presence, but for no reason to call."""
        return "motif_rang" in self.found if self.found else "presence" in self.stages


def job_from(attempts: Sequence[Manifest], run: FlowRun | None, created_at: datetime | None) -> Job:
    """From either record, or both. The latest attempt comes first."""
    status = _status(attempts[0] if attempts else None, run)
    fields = _recorded_fields(attempts) if attempts else _queued_fields(run)
    if status is Status.FAILED and not fields.get("error"):
        message = (run and run.state and run.state.message) or "Its process ended without a word."
        fields["error"] = _PREFECT_PREAMBLE.sub("", message)
    if status.is_active:
        fields |= {"finished_at": None, "error": None, "could_not_look": {}}
    cancelling = status.is_active and run is not None and run.state_type is StateType.CANCELLING
    return Job(status=status, cancelling=cancelling, created_at=created_at or attempts[-1].started_at, **fields)


def _queued_fields(run: FlowRun | None) -> dict[str, Any]:
    assert run
    path = Path(run.parameters.get("list_path") or "companies")
    return {
        "id": run.id,
        "name": run.parameters.get("name") or path.name,
        "stages": run.parameters.get("stages") or DEFAULT_STAGES,
        "total": _rows_in(path),
        "finished_at": run.state.timestamp if run.state else None,
    }


def _rows_in(kept_list: Path) -> int:
    """0 for a user's own file, which is not read until its run begins."""
    if not (kept_list / "list.json").exists():
        return 0
    return int(scan_companies(kept_list).select(pl.len()).collect().item())


def _recorded_fields(attempts: Sequence[Manifest]) -> dict[str, Any]:
    manifest = attempts[0]
    return {
        "id": manifest.run_id,
        "name": manifest.name,
        "stages": manifest.stages,
        "total": manifest.rows,
        "processed": max(attempt.rows_finished for attempt in attempts),
        "could_not_look": manifest.could_not_look,
        "paused": manifest.paused if manifest.status == "running" else None,
        "anomalies": manifest.anomalies,
        "progress": manifest.rows_done,
        "found": manifest.filled,
        "started_at": manifest.started_at,
        "finished_at": manifest.finished_at,
        "duration_s": round(sum(map(_duration_s, attempts)), 1),
        "error": manifest.error,
        "notices": manifest.notices,
        "credits": credits_for(manifest.source_dates),
    }


def _duration_s(attempt: Manifest) -> float:
    """Nothing says when one whose process died came to its end."""
    end = time.time() if attempt.status == "running" else attempt.finished_at or attempt.started_at
    return end - attempt.started_at


def _status(manifest: Manifest | None, run: FlowRun | None) -> Status:
    """Prefect has the last word on a stopped job of a deployment, which may be queued again or not yet quite over."""
    if run and run.state_type and not (manifest and (manifest.status in JOURNAL_DECIDES or not run.deployment_id)):
        return _OF_PREFECT[run.state_type]
    assert manifest
    return Status.FAILED if manifest.status == "interrupted" else Status(manifest.status)

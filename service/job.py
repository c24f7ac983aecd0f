"""What the API says of a job: Prefect knows where it stands in the queue, the journal what it has done."""

from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect.client.schemas.objects import FlowRun, StateType
from pydantic import BaseModel, Field

from ..core.sources import credits_for
from ..schemas.manifest import Manifest
from ..schemas.stages import DEFAULT_STAGES
from .run_rows import rows_in

JOURNAL_DECIDES = ("running", "completed")  # a job that stopped otherwise may be back in the queue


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
    name: str
    status: Status
    stages: list[str]
    total: int = Field(description="Rows in the list.")
    processed: int = Field(0, description="Rows that have been through every stage.")
    progress: dict[str, int] = Field({}, description="Rows done by `sirene`, `opendata` and the site stages (`sites`).")
    found: dict[str, int] = Field({}, description="Rows with a value, by column, once the job has stopped.")
    created_at: datetime
    started_at: datetime | None = None
    finished_at: datetime | None = None
    error: str | None = None
    notices: list[str] = []
    credits: list[str] = Field([], description="The attribution that the licences of the data used ask for.")


def job_from(manifest: Manifest | None, run: FlowRun | None, created_at: datetime | None) -> Job:
    """From either record, or both."""
    status = _status(manifest, run)
    fields = _recorded_fields(manifest) if manifest else _queued_fields(run)
    if status is Status.FAILED and not fields.get("error"):
        fields["error"] = (run and run.state and run.state.message) or "Its process ended without a word."
    if status.is_active:
        fields |= {"finished_at": None, "error": None}
    return Job(status=status, created_at=created_at or fields["started_at"], **fields)


def _queued_fields(run: FlowRun | None) -> dict[str, Any]:
    assert run
    path = Path(run.parameters.get("list_path") or "companies")
    return {
        "id": run.id,
        "name": run.parameters.get("name") or path.name,
        "stages": run.parameters.get("stages") or DEFAULT_STAGES,
        "total": rows_in(path),
        "finished_at": run.state.timestamp if run.state else None,
    }


def _recorded_fields(manifest: Manifest) -> dict[str, Any]:
    return {
        "id": manifest.run_id,
        "name": manifest.name,
        "stages": manifest.stages,
        "total": manifest.rows,
        "processed": manifest.rows_finished,
        "progress": manifest.rows_done,
        "found": manifest.filled,
        "started_at": manifest.started_at,
        "finished_at": manifest.finished_at,
        "error": manifest.error,
        "notices": manifest.notices,
        "credits": credits_for(manifest.source_dates),
    }


def _status(manifest: Manifest | None, run: FlowRun | None) -> Status:
    """Prefect has the last word on a stopped job of a deployment, which may be queued again or not yet quite over."""
    if run and run.state_type and not (manifest and (manifest.status in JOURNAL_DECIDES or not run.deployment_id)):
        return _OF_PREFECT[run.state_type]
    assert manifest
    return Status.FAILED if manifest.status == "interrupted" else Status(manifest.status)

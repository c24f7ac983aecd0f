"""The jobs API."""

import tempfile
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi import Path as PathParameter
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from ..core.engine.exporting import export_run
from ..schemas.columns import STAGE_COLUMNS
from .job import Job
from .jobs import Jobs
from .submissions import submit_request

router = APIRouter(prefix="/api/jobs", tags=["jobs"])

_KINDS = ["enrich", *(stage.replace("_", "-") for stage in STAGE_COLUMNS)]
_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
}
_OPTIONS = {
    "source_job_id": {"type": "string", "format": "uuid", "description": "Start from the rows of this stopped job."},
    "stages": {"type": "array", "items": {"enum": list(STAGE_COLUMNS)}, "description": "With `enrich`: only these."},
    "fresh": {"type": "boolean", "description": "Look again, even where a result or a page is remembered."},
    "name": {"type": "string", "description": "Shown in the pages and in Prefect. The file's name by default."},
}
_ITEMS = {"items": {"type": "array", "items": {"type": "object"}, "description": "The rows. Only `nom` is needed."}}
_FILE = {"file": {"type": "string", "format": "binary", "description": "CSV, TSV, XLSX, Parquet or JSON Lines."}}
# One address takes JSON or a form, which FastAPI cannot derive from a signature.
_BODY: dict[str, Any] = {
    "required": True,
    "content": {
        "application/json": {"schema": {"type": "object", "properties": _ITEMS | _OPTIONS}},
        "multipart/form-data": {"schema": {"type": "object", "properties": _FILE | _OPTIONS}},
    },
}


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


def _job_id(job_id: Annotated[str, PathParameter(description="The job's `id`.")]) -> UUID:
    try:
        return UUID(job_id)
    except ValueError:
        raise HTTPException(404, "No job has this ID.") from None


JobsDependency = Annotated[Jobs, Depends(_jobs)]
JobId = Annotated[UUID, Depends(_job_id)]
_Kind = Annotated[str, PathParameter(description=f"One of {', '.join(_KINDS)}.", json_schema_extra={"enum": [*_KINDS]})]


@router.post("/{kind}", openapi_extra={"requestBody": _BODY})
async def start_a_job(kind: _Kind, request: Request, jobs: JobsDependency) -> Job:
    """Run one stage, or with `enrich` the whole pipeline, on `items`, an uploaded `file` or another job's rows."""
    if kind.replace("_", "-") not in _KINDS:
        raise HTTPException(404, f"No such kind of job. The kinds are {', '.join(_KINDS)}.")
    return await submit_request(jobs, kind, request)


@router.get("")
def list_jobs(
    jobs: JobsDependency,
    limit: Annotated[int, Query(ge=1, le=1000, description="At most this many; 100 by default.")] = 100,
    offset: Annotated[int, Query(ge=0, description="Skip this many.")] = 0,
) -> list[Job]:
    """Newest first, with the runs that schedules and commands started."""
    return jobs.latest(limit, offset)


@router.get("/{job_id}")
def get_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """Its status and progress."""
    return jobs.get(job_id)


@router.get("/{job_id}/download", response_class=FileResponse)
def download_its_rows(
    job_id: JobId,
    jobs: JobsDependency,
    format: Annotated[Literal["csv", "xlsx", "json"], Query(description="csv (the default), xlsx or json.")] = "csv",
) -> FileResponse:
    """Every row, finished or not. JSON is an array of objects."""
    manifest = jobs.started(job_id)
    folder = tempfile.TemporaryDirectory(prefix="siteproof-")  # also removed if the reply is never sent
    path = Path(folder.name) / f"rows.{format}"
    export_run(jobs.settings, manifest.run_id, path)
    filename = f"{PurePosixPath(manifest.name).stem}.enriched.{format}"
    return FileResponse(
        path, media_type=_MEDIA_TYPES[format], filename=filename, background=BackgroundTask(folder.cleanup)
    )


@router.post("/{job_id}/cancel")
def cancel_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """It stops within seconds and keeps its finished rows. Until then its status is still `running`."""
    return jobs.cancel(job_id)


@router.post("/{job_id}/resume")
def resume_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """Queue a cancelled or failed job again, under the same ID. Its finished rows cost no request."""
    return jobs.resume(job_id)

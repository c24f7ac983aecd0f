"""The jobs API: starting jobs, following them, and stopping them."""

from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Request

from ..schemas.errors import InputError
from ..schemas.stages import STAGES, stage_names
from .job import Job
from .jobs import Jobs
from .openapi import SUBMISSION_BODY, documented
from .plan import Plan, plan_of
from .selection import SelectionQuery
from .submissions import Submitted, submitted_list

router = APIRouter(prefix="/api", tags=["jobs"])

_KINDS = ["enrich", *(stage.replace("_", "-") for stage in STAGES)]


async def _jobs(request: Request) -> Jobs:
    jobs: Jobs = request.app.state.jobs
    return jobs


async def _job_id(job_id: Annotated[str, Path(description="The job's `id`.")]) -> UUID:
    try:
        return UUID(job_id)
    except ValueError:
        raise HTTPException(404, "No job has this ID.") from None


async def _kind(
    kind: Annotated[str, Path(description=f"One of {', '.join(_KINDS)}.", json_schema_extra={"enum": [*_KINDS]})],
) -> str:
    if kind.replace("_", "-") not in _KINDS:
        raise HTTPException(404, f"No such kind of job. The kinds are {', '.join(_KINDS)}.")
    return kind


JobsDependency = Annotated[Jobs, Depends(_jobs)]
JobId = Annotated[UUID, Depends(_job_id)]


@router.post("/jobs/{kind}", **documented("/api/jobs/enrich -F file=@companies.csv", 404, 503, body=SUBMISSION_BODY))
def start_a_job(
    kind: Annotated[str, Depends(_kind)], body: Submitted, jobs: JobsDependency, selection: SelectionQuery
) -> Job:
    """Run one stage, or with `enrich` the whole pipeline, on `items`, an uploaded `file` or another job's rows.

    The filters in the address choose among the rows of `source_job_id`.
    """
    fields = body.fields
    if kind != "enrich" and fields.stages is not None:
        raise InputError("`stages` goes with /api/jobs/enrich only.")
    stages = fields.chosen_stages if kind == "enrich" else stage_names(kind)
    name, listing = submitted_list(body, jobs, selection)
    return jobs.submit(listing, name, stages, fresh=fields.fresh, verify=fields.verify)


@router.post("/plan", **documented("/api/plan -F file=@companies.csv -F map=nom=Société", body=SUBMISSION_BODY))
def preview_a_job(body: Submitted, jobs: JobsDependency, selection: SelectionQuery) -> Plan:
    """What would be understood of a list, and how long it would take. Nothing is started, sent or kept."""
    return plan_of(body, jobs, selection)


@router.get("/jobs", **documented("'/api/jobs?name=clients'", 400))
def list_jobs(
    jobs: JobsDependency,
    name: Annotated[str, Query(description="Only those whose name holds these words.")] = "",
    limit: Annotated[int, Query(ge=1, le=1000, description="At most this many; 100 by default.")] = 100,
    offset: Annotated[int, Query(ge=0, description="Skip this many.")] = 0,
) -> list[Job]:
    """Newest first, with the runs that schedules and commands started."""
    return jobs.latest(name)[offset : offset + limit]


@router.get("/jobs/{job_id}", **documented("/api/jobs/$ID", 404, 503))
def get_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """Its status and progress."""
    return jobs.get(job_id)


@router.post("/jobs/{job_id}/cancel", **documented("/api/jobs/$ID/cancel -X POST", 404, 503))
def cancel_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """It stops within seconds and keeps its finished rows. Until then it is `running`, and `cancelling` is true."""
    return jobs.cancel(job_id)


@router.post("/jobs/{job_id}/resume", **documented("/api/jobs/$ID/resume -X POST", 404, 409, 503))
def resume_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """Queue a cancelled or failed job again, under the same ID. Its finished rows cost no request."""
    return jobs.resume(job_id)


@router.post("/jobs/{job_id}/retry", **documented("/api/jobs/$ID/retry -X POST", 404, 409, 503))
def retry_a_job(job_id: JobId, jobs: JobsDependency) -> Job:
    """A new job on the same list. It looks again only at rows that could not be looked at, or were corrected."""
    return jobs.retry(job_id)


@router.delete("/jobs/{job_id}", status_code=204, **documented("/api/jobs/$ID -X DELETE", 404, 409, 503))
def delete_a_job(job_id: JobId, jobs: JobsDependency) -> None:
    """With its list and its rows. What was learnt of each company stays remembered, until `forget` or `purge`."""
    jobs.delete(job_id)

"""A company's page: its answers, and the evidence behind each."""

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from ...core.engine.correcting import corrections_of
from ...core.store.rows import RunRows
from ...schemas import reasons
from ...schemas.records import Evidence
from ...schemas.stages import STAGES
from ..api import JobId, JobsDependency
from ..rendering import render
from .answers import answers_for
from .photos import photo_reply
from .recent import recent_overview
from .shown_rows import Row, shown_rows

router = APIRouter(prefix="/jobs/{job_id}/rows/{number}")


@router.get("")
def company(request: Request, job_id: JobId, number: int, jobs: JobsDependency) -> Response:
    run, row = _run_and_row(jobs, job_id, number)
    evidence = _evidence(run, row)
    return render(
        request,
        "company.html",
        manifest=run.manifest,
        number=number,
        row=row,
        evidence=evidence,
        answers=answers_for(row, run.manifest.stages),
        corrections=corrections_of(jobs.settings, run.manifest.run_id, number - 1),
        photos=_photos(evidence),
    )


@router.get("/photos/{position}")
async def photo(job_id: JobId, number: int, position: int, jobs: JobsDependency) -> Response:
    """A photo is named by its place in a row's evidence, so no request can choose what is fetched."""
    run, row = await run_in_threadpool(_run_and_row, jobs, job_id, number)
    if not 0 <= position < len(photos := _photos(await run_in_threadpool(_evidence, run, row))):
        raise HTTPException(404, "This row has no such photo.")
    return await photo_reply(photos[position], jobs.settings)


def _run_and_row(jobs: JobsDependency, job_id: JobId, number: int) -> tuple[RunRows, Row]:
    run = jobs.having_row(job_id, number)
    return run, shown_rows(run, [number - 1], recent_overview(jobs, run)[0])[0]


def _evidence(run: RunRows, row: Row) -> dict[str, list[Evidence]]:
    """Without that of a verdict which a person has overruled."""
    return {
        stage: facts
        for stage, facts in run.evidence(row).items()
        if row[STAGES[stage].match] not in reasons.BY_A_PERSON
    }


def _photos(evidence: dict[str, list[Evidence]]) -> list[str]:
    return [fact.value for facts in evidence.values() for fact in facts if fact.kind == "photo" and fact.value]

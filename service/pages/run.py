"""A run's pages: its rows, its call list, its sheets and its sample to mark."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from ...core.engine.summary import exit_health
from ...core.evaluation.scores import review_of, score_of
from ...core.prospects import NO_SITE_FOUND
from ...core.store.rows import RunRows
from ..api import JobId, JobsDependency
from ..jobs import Jobs
from ..overview import FUNNEL_COLUMNS
from ..prospects import SheetRows, calls_of, sheets_reply
from ..rendering import render
from ..reviews import SampleSize
from ..selection import SelectionQuery
from .paging import Page
from .recent import recent_calls, recent_overview, recent_sample
from .shown_rows import shown_rows

router = APIRouter()


@router.get("/jobs/{job_id}")
def rows(request: Request, job_id: JobId, jobs: JobsDependency, selection: SelectionQuery, page: int = 1) -> Response:
    job, run = jobs.get(job_id), _run(jobs, job_id)
    overview, is_preparing = recent_overview(jobs, run)
    values: dict[str, Any] = {"job": job, "overview": overview, "is_preparing": is_preparing}
    if not (run and overview):
        return render(request, "run.html", is_ready=False, **values)
    chosen = selection.positions(overview)
    shown = Page(len(chosen), page)
    values |= {"selection": selection, "page": shown, "rows": shown_rows(run, chosen[shown.span].to_list(), overview)}
    filters = [name for name in (*FUNNEL_COLUMNS, "doublon_de") if name in run.columns or overview.rows[name].count()]
    values |= {"columns": run.columns, "filter_columns": filters, "exits": exit_health(run.manifest)}
    return render(request, "run.html", is_ready=True, **values)


@router.get("/jobs/{job_id}/calls")
def call_list(request: Request, job_id: JobId, jobs: JobsDependency, page: int = 1) -> Response:
    job, run = jobs.get(job_id), _run(jobs, job_id)
    calls, is_preparing = recent_calls(jobs, job_id, run)
    overview = recent_overview(jobs, run)[0] if job.could_not_look else None
    values: dict[str, Any] = {"job": job, "overview": overview, "is_preparing": is_preparing}
    if not calls:
        return render(request, "calls.html", is_ready=False, **values)
    shown = Page(calls.rows.height, page)
    listed = [row | {"is_apart": row["groupe"] == NO_SITE_FOUND} for row in calls.rows[shown.span].to_dicts()]
    values |= {"calls": calls, "rows": listed, "page": shown, "has_clients": bool(jobs.clients_saved_at(job_id))}
    return render(request, "calls.html", is_ready=True, **values)


@router.get("/jobs/{job_id}/sheets")
def sheets(job_id: JobId, jobs: JobsDependency, row: SheetRows = None) -> Response:
    calls = recent_calls(jobs, job_id, _run(jobs, job_id))[0] or calls_of(jobs, job_id)
    return sheets_reply(calls, row, ['<script src="/static/print.js"></script>'])


@router.get("/jobs/{job_id}/review")
def review(request: Request, job_id: JobId, jobs: JobsDependency, size: SampleSize = 20) -> Response:
    run = RunRows(jobs.journal, manifest := jobs.stopped(job_id))
    sample, is_preparing = recent_sample(jobs, run, size)
    return render(
        request,
        "review.html",
        job=jobs.get(job_id),
        overview=recent_overview(jobs, run)[0],
        is_ready=sample is not None,
        is_preparing=is_preparing,
        sample=sample,
        size=size,
        marks={(one.row, one.field): one.is_right for one in review_of(jobs.journal.home, manifest).marks},
        score=score_of(jobs.journal.home, manifest),
    )


def _run(jobs: Jobs, job_id: UUID) -> RunRows | None:
    run = RunRows(jobs.journal, jobs.started(job_id)) if jobs.attempts(job_id) else None
    return run if run and run.exist() else None

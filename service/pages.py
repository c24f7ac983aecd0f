"""The evidence pages."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated, Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from fastapi import APIRouter, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from ..core.engine.summary import exit_health
from ..core.values.urls import site_url
from ..schemas.columns import STAGE_COLUMNS
from ..schemas.records import Evidence
from ..schemas.stages import DEFAULT_STAGES
from .api import JobId, JobsDependency
from .highlight import highlighted
from .photos import photo_reply
from .run_rows import PAGE_ROWS, Row, RunRows, Selection

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)

_FUNNEL = {"siren": "In the register", "site_web": "Website", "email": "E-mail", "telephone": "Phone"}
_STAGE_TITLES = {
    "sirene": "Register",
    "opendata": "Open data",
    "site_finder": "Website",
    "emails": "E-mail",
    "phones": "Phone",
    "presence": "Presence",
    "socials": "Socials",
    "legal_mentions": "Legal notice",
    "techstack": "Tools",
    "pricing": "Prices",
}
_JOBS_A_PAGE = 30
_PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


@pass_context
def _moment(context: Context, time: datetime | float) -> str:
    moment = time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
    return f"{moment.astimezone(ZoneInfo(context['settings'].timezone)):%-d %b %Y, %H:%M}"


def _query(selection: Selection, **changes: object) -> str:
    """The link to the same rows with these changes, from their first page unless told otherwise."""
    values = asdict(selection) | {"page": None} | changes
    return "?" + urlencode({name: value for name, value in values.items() if value})


_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
_TEMPLATES.filters |= {
    "highlighted": highlighted,
    "href": site_url,  # None for anything but http(s)
    "moment": _moment,
    "count": "{:,}".format,
    "bare": lambda url: url.removeprefix("https://").removeprefix("http://").removesuffix("/"),
    "query": _query,
}
_TEMPLATES.globals |= {"titles": _STAGE_TITLES, "stage_columns": STAGE_COLUMNS, "funnel_steps": _FUNNEL}


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    state = request.app.state
    page = _TEMPLATES.get_template(template).render(settings=state.jobs.settings, prefect_ui=state.prefect_ui, **values)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


@router.get("/")
def home(request: Request, jobs: JobsDependency, page: _PageNumber = 1) -> Response:
    listed = jobs.latest(_JOBS_A_PAGE + 1, (page - 1) * _JOBS_A_PAGE)
    more = len(listed) > _JOBS_A_PAGE
    return render(request, "home.html", jobs=listed[:_JOBS_A_PAGE], page=page, more=more, defaults=DEFAULT_STAGES)


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "api.html", schema=request.app.openapi())


@router.get("/jobs/{job_id}")
def run(
    request: Request,
    job_id: JobId,
    jobs: JobsDependency,
    words: Annotated[str, Query(max_length=200)] = "",
    stage: str = "",
    reason: str = "",
    having: str = "",
    lacking: str = "",
    page: _PageNumber = 1,
) -> Response:
    job, manifest = jobs.get(job_id), jobs.manifest(job_id)
    if not (manifest and (rows := RunRows(jobs.journal, manifest)).exist()):
        return render(request, "run.html", job=job, manifest=None)
    selection = Selection(words, stage, reason, having, lacking, page)
    shown, matching = rows.page(selection)
    return render(
        request,
        "run.html",
        job=job,
        manifest=rows.counted(list(_FUNNEL)),
        exits=exit_health(manifest),
        selection=selection,
        rows=shown,
        matching=matching,
        last_page=-(-matching // PAGE_ROWS),
    )


def _row_and_evidence(jobs: JobsDependency, job_id: JobId, number: int) -> tuple[Row, dict[str, list[Evidence]]]:
    rows = RunRows(jobs.journal, jobs.started(job_id))
    if (row := rows.one(number - 1)) is None:
        raise HTTPException(404, f"This job has no row {number}.")
    return row, rows.evidence(row)


def _photos(evidence: dict[str, list[Evidence]]) -> list[str]:
    return [fact.value for facts in evidence.values() for fact in facts if fact.kind == "photo" and fact.value]


@router.get("/jobs/{job_id}/rows/{number}")
def company(request: Request, job_id: JobId, number: int, jobs: JobsDependency) -> Response:
    row, evidence = _row_and_evidence(jobs, job_id, number)
    values: dict[str, Any] = {"number": number, "row": row, "evidence": evidence, "photos": _photos(evidence)}
    return render(request, "company.html", manifest=jobs.started(job_id), **values)


@router.get("/jobs/{job_id}/rows/{number}/photos/{position}")
async def photo(job_id: JobId, number: int, position: int, jobs: JobsDependency) -> Response:
    """A photo is named by its place in a row's evidence, so no request can choose what is fetched."""
    _, evidence = await run_in_threadpool(_row_and_evidence, jobs, job_id, number)
    if not 0 <= position < len(photos := _photos(evidence)):
        raise HTTPException(404, "This row has no such photo.")
    return await photo_reply(photos[position], jobs.settings)

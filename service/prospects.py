"""The jobs API: from a trade and a place to a call list, its file and its sheets."""

import shutil
from collections.abc import Iterable
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, UploadFile
from fastapi.responses import FileResponse, HTMLResponse, StreamingResponse

from ..core.lists import CompanyList, load_list, save_list
from ..core.prospects import (
    PROSPECT_STAGES,
    SHEETS_STYLE_HASH,
    CallList,
    call_list,
    sheets_html,
    without_presence,
    write_call_list,
)
from ..core.register import CompanyFilter
from ..schemas.errors import InputError
from ..schemas.stages import stage_names
from .access import content_policy
from .api import JobId, JobsDependency
from .downloads import Format, file_reply
from .job import Job
from .jobs import Jobs
from .openapi import documented, json_or_form
from .selection import SelectionQuery
from .submissions import ProspectFields, ProspectsSubmitted, read_upload, shown_name, source_count, submitted_list

router = APIRouter(prefix="/api/jobs", tags=["prospects"])

_CRITERIA = ("naf", "departement", "ville", "rayon_km", "code_postal", "headcount", "limit")
_BODY = json_or_form(
    ProspectFields,
    {"naf": ["plombier"], "departement": ["53"]},
    file="A list, in place of a trade and a place.",
    exclude="A list of existing clients, who are left out.",
)
SheetRows = Annotated[list[int] | None, Query(description="Only these rows of the job, from 1. Repeatable.")]


@router.post("/prospects", **documented("/api/jobs/prospects -F naf=plombier -F departement=53", 503, body=_BODY))
def find_prospects(body: ProspectsSubmitted, jobs: JobsDependency, selection: SelectionQuery) -> Job:
    """Start a job on the companies of a trade and a place, or on a list. Its call list is then at `calls`."""
    fields = body.fields
    criteria = {name: value for name in _CRITERIA if (value := getattr(fields, name)) not in (None, "", [])}
    stages = stage_names([*PROSPECT_STAGES, *(fields.chosen_stages if fields.stages else ())])
    if criteria and source_count(body):
        raise InputError("Give a trade and a place, or a list, but not both.")
    source: CompanyFilter | CompanyList
    if source_count(body):
        name, listing = submitted_list(body, jobs, selection)
        source = without_presence(listing)
    else:
        source = CompanyFilter.parse(**criteria)
        if not (source.departement or source.ville or source.code_postal or source.limit):
            raise InputError("Give a department or a town.")
        named_by = (fields.naf, fields.departement, fields.ville, fields.code_postal)
        name = shown_name(fields.name or " · ".join(", ".join(_as_list(given)) for given in named_by if given))
    clients = read_upload(upload) if (upload := body.files.get("exclude")) else None
    job = jobs.submit(source, name, stages, fresh=fields.fresh, verify=True)
    if clients:
        save_list(clients, jobs.clients_folder(job.id))
    return job


def _as_list(given: list[str] | str) -> list[str]:
    return [given] if isinstance(given, str) else given


@router.get("/{job_id}/calls", response_class=FileResponse, **documented("/api/jobs/$ID/calls -OJ", 400, 404, 409))
def download_its_call_list(job_id: JobId, jobs: JobsDependency, format: Format = "csv") -> FileResponse:
    """In calling order, each with its reason. Any job that ran the `presence` stage has one."""
    calls = calls_of(jobs, job_id)
    return file_reply(calls.manifest.name, "calls", format, lambda path: write_call_list(calls, path))


@router.get("/{job_id}/sheets", response_class=HTMLResponse, **documented("/api/jobs/$ID/sheets", 400, 404, 409))
def get_its_sheets(job_id: JobId, jobs: JobsDependency, row: SheetRows = None) -> StreamingResponse:
    """One printable page for each company of its call list."""
    return sheets_reply(calls_of(jobs, job_id), row)


@router.put(
    "/{job_id}/exclude",
    status_code=204,
    **documented("/api/jobs/$ID/exclude -X PUT -F exclude=@clients.csv", 400, 404, 413),
)
def leave_out_clients(job_id: JobId, jobs: JobsDependency, exclude: UploadFile) -> None:
    """The companies of the file `exclude` leave its call list. This replaces any earlier file."""
    save_list(read_upload(exclude), jobs.clients_folder(jobs.get(job_id).id))


@router.delete("/{job_id}/exclude", status_code=204, **documented("/api/jobs/$ID/exclude -X DELETE", 404))
def bring_back_clients(job_id: JobId, jobs: JobsDependency) -> None:
    """Its call list is whole again."""
    shutil.rmtree(jobs.clients_folder(jobs.get(job_id).id), ignore_errors=True)


def calls_of(jobs: Jobs, job_id: UUID) -> CallList:
    clients = load_list(jobs.clients_folder(job_id)) if jobs.clients_saved_at(job_id) else None
    return call_list(jobs.settings, jobs.started(job_id).run_id, clients)


def sheets_reply(calls: CallList, numbers: list[int] | None, ending: Iterable[str] = ()) -> StreamingResponse:
    pieces = sheets_html(calls, numbers and [number - 1 for number in numbers])
    headers = content_policy(f"'{SHEETS_STYLE_HASH}'") | {"Cache-Control": "no-store"}
    return StreamingResponse((piece for part in (pieces, ending) for piece in part), 200, headers, "text/html")

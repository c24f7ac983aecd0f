"""The first page, the preview of a dropped file, and the API's reference."""

from typing import Any

from fastapi import APIRouter, Request, Response

from ...core.lists import NoUsableColumnError
from ...core.lists.reading import READ_EXTENSIONS
from ...core.register.trades import trade_names
from ...schemas.columns import INPUT_COLUMNS
from ...schemas.errors import InputError
from ..api import JobsDependency
from ..plan import plan_of
from ..rendering import render
from ..selection import Selection
from ..submissions import Submitted, file_name, list_file
from .paging import Page

router = APIRouter()

_JOBS_A_PAGE = 30


@router.get("/")
def home(request: Request, jobs: JobsDependency, name: str = "", page: int = 1) -> Response:
    listed = jobs.latest(name)
    shown = Page(len(listed), page, _JOBS_A_PAGE)
    return render(
        request,
        "home.html",
        jobs=listed[shown.span],
        page=shown,
        name=name,
        trades=trade_names(),
        extensions=READ_EXTENSIONS,
    )


@router.post("/preview")
def preview(request: Request, body: Submitted, jobs: JobsDependency) -> Response:
    values: dict[str, Any] = {"plan": None, "problem": None, "headers": [], "notices": []}
    try:
        plan = plan_of(body, jobs, Selection())
        values |= {"plan": plan, "headers": plan.headers, "notices": plan.notices}
    except NoUsableColumnError as error:
        values |= {"headers": error.headers, "notices": error.notices}
    except InputError as error:
        values["problem"] = str(error)
    name = file_name(upload) if (upload := list_file(body)) else ""
    return render(request, "preview.html", name=name, columns=INPUT_COLUMNS, mapping=body.fields.mapping, **values)


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "api.html", schema=request.app.openapi())

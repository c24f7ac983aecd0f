"""The web application: the jobs API and the pages, behind access control."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from prefect import get_client
from prefect.settings import PREFECT_UI_URL
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from ..core.lists.limits import MEGABYTE
from ..core.store.journal import Journal
from ..schemas.errors import InputError, SiteproofError
from ..schemas.settings import VERSION, Settings, without_credentials
from . import api, corrections, downloads, pages, prospects, reviews
from .access import AccessControl
from .jobs import Jobs
from .language import translated_message
from .openapi import complete_description
from .rendering import language_of, render
from .sign_in import TokenRequired

_PREFECT_TIMEOUT_S = 20


def create_app(jobs: Jobs, prefect_ui: str, token: str) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="siteproof", version=VERSION, docs_url=None, redoc_url=None)
    app.state.jobs, app.state.prefect_ui = jobs, prefect_ui
    # /api/jobs/prospects comes before /api/jobs/{kind}.
    for routes in (prospects, api, downloads, corrections, reviews, pages):
        app.include_router(routes.router)
    complete_description(app)
    app.mount("/static", StaticFiles(packages=[(__package__, "static")]))
    for error in (HTTPException, RequestValidationError, SiteproofError):
        app.add_exception_handler(error, _error_reply)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=jobs.settings.max_upload_mb * MEGABYTE)
    app.add_middleware(TokenRequired, token=token)
    app.add_middleware(AccessControl, settings=jobs.settings)
    return app


def _error_reply(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, detail = error.status_code, error.detail
    elif isinstance(error, RequestValidationError):
        status, detail = 400, "; ".join(f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
    else:
        status, detail = 400 if isinstance(error, InputError) else 500, str(error)
    detail = translated_message(detail, language_of(request))
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"detail": detail}, status)
    return render(request, "error.html", status, detail=detail)


def prefect_ui_url() -> str:
    return str(without_credentials(PREFECT_UI_URL.value()))


@contextmanager
def serving(settings: Settings, token: str, listener: socket.socket) -> Iterator[Callable[[], None]]:
    """Serves from a thread, which leaves signals to the caller. Yields a check that raises if it has stopped."""

    def check() -> None:
        if not thread.is_alive():
            raise SiteproofError("The web server stopped.")

    with Journal(settings.home) as journal, get_client({"timeout": _PREFECT_TIMEOUT_S}, sync_client=True) as prefect:
        app = create_app(Jobs(settings, journal, prefect), prefect_ui_url(), token)
        server = uvicorn.Server(
            uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=2, server_header=False)
        )
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield check
        finally:
            server.should_exit = True
            thread.join()

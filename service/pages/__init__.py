"""The pages. They only show: every change is a call to the jobs API."""

from fastapi import APIRouter
from fastapi.responses import HTMLResponse

from . import company, home, run

router = APIRouter(include_in_schema=False, default_response_class=HTMLResponse)
for _pages in (home, run, company):
    router.include_router(_pages.router)

"""Filling in a template, in the browser's language."""

import json
from datetime import UTC, datetime
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode
from zoneinfo import ZoneInfo

from babel.dates import format_datetime, format_timedelta
from babel.numbers import format_decimal, format_percent
from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..core.lists.headers import unmarked
from ..core.prospects import as_dialled
from ..core.values.urls import site_url
from ..schemas.stages import STAGES
from .highlight import highlighted
from .language import preferred_language, translated_message, translations
from .selection import Selection


def language_of(request: Request) -> str:
    return preferred_language(request.headers.get("accept-language", ""))


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    state, settings = request.app.state, request.app.state.jobs.settings
    templates = environment(language_of(request), settings.timezone)
    page = templates.get_template(template).render(settings=settings, prefect_ui=state.prefect_ui, **values)
    return HTMLResponse(page, status, {"Cache-Control": "no-store"})


@cache
def environment(language: str, timezone: str) -> Environment:
    def moment(time: datetime | float) -> str:
        when = time if isinstance(time, datetime) else datetime.fromtimestamp(time, UTC)
        return format_datetime(when, "d MMM y, HH:mm", ZoneInfo(timezone), language)

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        extensions=["jinja2.ext.i18n"],
        auto_reload=False,
    )
    templates.install_gettext_translations(translations(language), newstyle=True)  # type: ignore[attr-defined]
    templates.globals |= {"language": language, "stages": STAGES, "remarks": _remarks}
    templates.filters |= {
        "bare": lambda url: url.removeprefix("https://").removeprefix("http://").removesuffix("/"),
        "count": partial(format_decimal, locale=language),
        "duration": partial(format_timedelta, threshold=2, format="short", locale=language),
        "highlighted": highlighted,
        "href": site_url,  # None for anything but http(s)
        "json": partial(json.dumps, indent=2, ensure_ascii=False),
        "message": partial(translated_message, language=language),
        "moment": moment,
        "percent": partial(format_percent, locale=language),
        "phone": as_dialled,
        "query": _query,
        "unmarked": unmarked,
    }
    return templates


def _query(selection: Selection, **changes: object) -> str:
    """The link to the same rows with these changes."""
    return "?" + urlencode({name: value for name, value in (selection.given | changes).items() if value})


def _remarks(notices: list[str]) -> list[str]:
    """Those that call for attention. Every list has one that says which columns were taken."""
    return [notice for notice in notices if not notice.startswith("Columns taken: ")]

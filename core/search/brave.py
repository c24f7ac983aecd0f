"""The Brave Search API."""

from typing import Literal

from msgspec import Struct

from ..web.exits import Exit
from ..web.gateway import Web
from .provider import Provider, Query, RefusedError
from .replies import decoded

_BAD_KEY = "Brave refused the key: check SITEPROOF_BRAVE_KEY, and that it belongs to a Search plan"
_SPENT = "Brave's allowance is spent: add credit, or wait for next month"
# By status or by error code. A wrong key gets 422, like any bad parameter.
_REFUSALS = {401: _BAD_KEY, 402: _SPENT, 403: _BAD_KEY}
_REFUSAL_CODES = {
    "SUBSCRIPTION_TOKEN_INVALID": _BAD_KEY,
    "OPTION_NOT_IN_PLAN": _BAD_KEY,
    "QUOTA_LIMITED": _SPENT,
    "USAGE_LIMIT_EXCEEDED": _SPENT,
}


class _Result(Struct):
    url: str


class _Results(Struct):
    results: list[_Result]


class _Reply(Struct):
    type: Literal["search"]
    web: _Results | None = None


async def _ask(query: Query, web: Web, _: Exit | None) -> list[str]:
    key = web.settings.brave_key
    reply = await web.services.request(
        "Brave",
        "GET",
        web.settings.brave_url,
        headers={"X-Subscription-Token": key.get_secret_value() if key else "", "Accept": "application/json"},
        params={
            "q": query.text,
            "country": query.country,
            "search_lang": query.language,
            "ui_lang": f"{query.language}-{query.country}",
            "count": 10,
            "result_filter": "web",
            "spellcheck": "false",  # it would rewrite company names
            "text_decorations": "false",
        },
    )
    if reply.is_error:
        by_code = next((advice for code, advice in _REFUSAL_CODES.items() if code in reply.text), None)
        if advice := by_code or _REFUSALS.get(reply.status_code):
            raise RefusedError(advice)
    found = decoded("Brave", reply, _Reply).web
    return [result.url for result in found.results] if found else []


PROVIDER = Provider(ask=_ask, per_second=1, needs="brave_key", keyed=True)  # the slowest plan's rate

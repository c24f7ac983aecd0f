"""SearXNG's JSON API."""

from msgspec import Struct

from ...schemas.errors import ServiceError
from ..web.exits import Exit
from ..web.gateway import Web
from .provider import BusyError, Provider, Query, RefusedError
from .replies import decoded

_NO_JSON = "SearXNG refused the request: add `json` to `search.formats` in its settings.yml"
_LIMITED = "SearXNG is limiting requests: set `server.limiter: false` in its settings.yml"


class _Result(Struct):
    url: str | None = None


class _Reply(Struct):
    results: list[_Result]
    unresponsive_engines: list[object] = []


async def _ask(query: Query, web: Web, exit_: Exit | None) -> list[str]:
    url = f"{str(web.settings.searxng_url).rstrip('/').removesuffix('/search')}/search"
    parameters = {"q": query.text, "format": "json", "language": f"{query.language}-{query.country}"}
    # A rotating gateway changes its address only between connections.
    headers = {"Connection": "close"} if exit_ and exit_.proxy_url else {}
    reply = await web.services.request("SearXNG", "GET", url, params=parameters, headers=headers, exit_=exit_, tries=1)
    if reply.status_code in (403, 429):
        raise RefusedError(_NO_JSON) if reply.status_code == 403 else BusyError(_LIMITED)
    found = decoded("SearXNG", reply, _Reply)
    urls = [result.url for result in found.results if result.url]
    if found.results and not urls:
        raise ServiceError("SearXNG sent a reply whose shape has changed (results have no `url`)")
    if not urls and found.unresponsive_engines:
        raise ServiceError("SearXNG found nothing while some of its engines were blocked or down")
    return urls


PROVIDER = Provider(ask=_ask, per_second=1, needs="searxng_url")

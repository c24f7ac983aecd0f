"""Public search pages, read by the `ddgs` library. It makes its own requests, so it is handed the exit."""

import asyncio

from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from ..values.country import country_of
from ..web.exits import Exit
from ..web.gateway import Web
from .provider import Provider, Query

# Named, because "auto" returns encyclopedia pages while every real engine is blocked.
# ddgs asks the first two together and stops at ten results, so they must be different indexes: Bing's and Google's.
# Yahoo serves Bing's too, and is asked only if DuckDuckGo gave nothing.
BACKENDS = ("duckduckgo", "startpage", "yahoo")
_NOTHING = "No results found."


def _search(query: Query, settings: Settings, exit_: Exit) -> list[str]:
    from ddgs import DDGS  # slow to load
    from ddgs.exceptions import DDGSException

    client = DDGS(exit_.proxy_url, timeout=round(settings.timeout_s) or 1, verify=str(settings.ca_file or "") or True)
    try:
        results = client.text(query.text, region=country_of(query.country).search_region, backend=",".join(BACKENDS))
    except DDGSException as error:
        if str(error) == _NOTHING:
            return []
        # Its message may quote the proxy's password.
        raise ServiceError(f"ddgs could not reach the search engines ({type(error).__name__})") from None
    return [result["href"] for result in results if result.get("href")]


async def _ask(query: Query, web: Web, exit_: Exit | None) -> list[str]:
    if web.settings.offline or exit_ is None:
        raise ServiceError("ddgs was not asked: this run is offline or has no exit")
    exit_.counts["requests"] += 1
    urls = await asyncio.to_thread(_search, query, web.settings, exit_)
    if urls:  # "no results" is also what it says when every engine ran out of time
        exit_.counts["answers"] += 1
    return urls


PROVIDER = Provider(ask=_ask, per_second=0.4, hides_blocks=True)

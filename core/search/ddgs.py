"""Public search pages, read by the `ddgs` library. It makes its own requests, so it is handed the exit."""

import asyncio

from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from ..web.exits import Exit
from ..web.gateway import Web
from .provider import Provider, Query

# Named, because "auto" returns encyclopedia pages while every real engine is blocked.
BACKENDS = ("duckduckgo", "yahoo", "startpage")
_REGIONS = {"FR": "fr-fr", "GB": "uk-en"}
_NOTHING = "No results found."


def _search(query: Query, settings: Settings, exit_: Exit) -> list[str]:
    from ddgs import DDGS  # slow to load
    from ddgs.exceptions import DDGSException

    # With plain socks5:// the engine's name would be looked up on this machine.
    proxy = exit_.proxy_url and exit_.proxy_url.replace("socks5://", "socks5h://", 1)
    client = DDGS(proxy, timeout=round(settings.timeout_s) or 1, verify=str(settings.ca_file or "") or True)
    try:
        results = client.text(query.text, region=_REGIONS.get(query.country, "wt-wt"), backend=",".join(BACKENDS))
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
        exit_.answered()
    return urls


PROVIDER = Provider(ask=_ask, per_second=0.4, hides_blocks=True)

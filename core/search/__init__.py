"""Web search, falling through the configured providers and the exits until one answers."""

import re

from ...schemas.errors import InputError, ServiceError
from ...schemas.settings import Settings
from ..values.urls import web_url
from ..web.exits import Exit
from ..web.faults import Fault, note_fault
from ..web.gateway import Web
from ..web.guard import is_operators_own
from ..web.page import Page
from ..web.services import FIRST_CONTACT_PATIENCE_S
from . import brave, ddgs, searxng, serper
from .provider import Provider, Query
from .routes import NEED, Route

__all__ = ["PROVIDERS", "Query", "provider_names", "routes_of", "search"]

PROVIDERS: dict[str, Provider] = {
    "ddgs": ddgs.PROVIDER,
    "searxng": searxng.PROVIDER,
    "brave": brave.PROVIDER,
    "serper": serper.PROVIDER,
}
# Words only: engines read quotes, a leading "-" or "!" and "site:" as commands.
_TERM = re.compile(r"\w+(?:['’.&-]\w+)*")
_MOST_TERMS, _MOST_CHARACTERS = 24, 300
_MOST_OUTAGES = 4  # that one query sits through


def provider_names(settings: Settings) -> tuple[str, ...]:
    """The providers to use, in order. InputError if one is unknown or lacks its setting."""
    names = tuple(dict.fromkeys(map(str.lower, settings.search))) or ("searxng" if settings.searxng_url else "ddgs",)
    if names == ("none",):
        return ()
    for name in names:
        if name not in PROVIDERS:
            raise InputError(f"SITEPROOF_SEARCH: unknown provider {name!r}. Use {', '.join(PROVIDERS)}; or none alone.")
        if (setting := PROVIDERS[name].needs) and not getattr(settings, setting):
            raise InputError(f"SITEPROOF_SEARCH names {name}, but SITEPROOF_{setting.upper()} is not set.")
    return names


def routes_of(name: str, web: Web) -> list[Route]:
    """One for each exit that is not known to be down, the caller's own first. Only one where the exit is no matter."""
    provider, known = PROVIDERS[name], web.derived.setdefault(Route, {})
    is_private = name == "searxng" and is_operators_own(str(web.settings.searxng_url))
    exits: list[Exit | None] = [None] if provider.keyed or is_private else [*web.exits.usable()]
    return [known.get((name, e)) or known.setdefault((name, e), Route(name, provider, e, web)) for e in exits]


async def search(query: Query, web: Web) -> list[str]:
    """Result URLs in normal form, best first. Empty means that nothing was found; ServiceError, that nobody looked.

    If search has worked and stops on every route, this waits for it to come back.
    """
    query = query._replace(text=" ".join(_TERM.findall(query.text)[:_MOST_TERMS])[:_MOST_CHARACTERS])
    keys = {name: f"search:{name}:{query.country}:{query.text}" for name in provider_names(web.settings)}
    for name, key in keys.items():
        if kept := web.cache.get(key):
            web.counts[f"search {name}"]["cached"] += 1
            return kept.body.decode().split()
    if web.settings.offline:
        raise ServiceError("this run is offline")
    failures = []
    for _ in range(_MOST_OUTAGES):
        await web.exits.wait_for_any()
        routes = [route for name in keys for route in routes_of(name, web)]
        for route in routes:
            route.health.is_usable()
            try:
                urls = list(filter(None, map(web_url, await route.search(query))))
            except ServiceError as error:
                failures.append(str(error))
                continue
            if not route.provider.keyed:
                web.cache.put(Page(keys[route.name], "\n".join(urls).encode()))
            return urls
        if not await _come_back(routes, web):
            break
    note_fault(Fault.SERVICE)
    raise ServiceError("; ".join(dict.fromkeys(failures)) or "the network or every exit is down")


async def _come_back(routes: list[Route], web: Web) -> bool:
    """False too if one of them works, since the trouble is then the query's own."""
    if not routes or not all(route.health.is_down for route in routes):
        return False
    anyway_s = FIRST_CONTACT_PATIENCE_S * any(route.is_busy for route in routes)
    return await web.outages.wait_for_any(NEED, [route.health for route in routes], anyway_s=anyway_s)

"""Web search, falling through the configured providers and the exits until one answers."""

import re
from weakref import WeakKeyDictionary

from ...schemas.errors import InputError, ServiceError
from ...schemas.settings import Settings
from ..values.urls import web_url
from ..web.exits import Exit
from ..web.gateway import Web
from ..web.page import Page
from ..web.services import is_operators_own
from . import brave, ddgs, searxng, serper
from .provider import Provider, Query
from .routes import Route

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

_routes: WeakKeyDictionary[Web, dict[tuple[str, Exit | None], Route]] = WeakKeyDictionary()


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
    """One for each working exit, the caller's own first. Only one where the exit makes no difference."""
    provider, known = PROVIDERS[name], _routes.setdefault(web, {})
    is_private = name == "searxng" and is_operators_own(str(web.settings.searxng_url))
    exits: list[Exit | None] = [None] if provider.keyed or is_private else [*web.exits.usable()]
    return [known.get((name, e)) or known.setdefault((name, e), Route(name, provider, e)) for e in exits]


async def search(query: Query, web: Web) -> list[str]:
    """Result URLs in normal form, best first. Empty means that nothing was found; ServiceError, that nobody looked."""
    query = query._replace(text=" ".join(_TERM.findall(query.text)[:_MOST_TERMS])[:_MOST_CHARACTERS])
    failures = []
    for name in provider_names(web.settings):
        key = f"search:{name}:{query.country}:{query.text}"
        if kept := web.cache.get(key):
            return kept.body.decode().split()
        for route in () if web.settings.offline else routes_of(name, web):
            try:
                urls = list(filter(None, map(web_url, await route.search(query, web))))
            except ServiceError as error:
                failures.append(str(error))
                continue
            if not route.provider.keyed:
                web.cache.put(Page(key, "\n".join(urls).encode()))
            return urls
    raise ServiceError("; ".join(dict.fromkeys(failures)) or "this run is offline or has no working exit")

"""Opening a site under each of its URL variants, and keeping the pages read from it."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any

from ..values.urls import domain_of, host_of, path_of, site_url
from .gateway import Web
from .guard import literal_address
from .outcomes import Fetch, Outcome
from .page import Page
from .tls import TlsFacts, tls_facts

_PATIENCE_S = 2
_REFUSALS = (Outcome.BARRED_BY_ROBOTS, Outcome.OPPOSED)


@dataclass(eq=False)
class Site:
    web: Web
    url: str  # as given
    attempts: list[Fetch]  # the variants tried, in order; the last is the one that counts
    fetches: dict[str, Fetch] = field(default_factory=dict)  # inner pages, in the order asked
    derived: dict[object, Any] = field(default_factory=dict, repr=False)  # what readers have worked out about it

    @property
    def home(self) -> Page | None:
        """The first 2xx reply. It may yet be a parked page, a challenge, or someone else's site after a redirect."""
        return self.attempts[-1].page if self.attempts[-1].ok else None

    @property
    def tls(self) -> TlsFacts | None:
        return tls_facts(self.home) if self.home else None

    def accept(self, fetch: Fetch) -> None:
        """Makes this the home page: a stub's target, or a whole page sent with a status that denies it."""
        self.attempts.append(fetch if fetch.ok else replace(fetch, is_accepted=True))

    async def fetch(self, url: str) -> Fetch:
        if url not in self.fetches:
            fetch, home = await self.web.fetch(url), self.attempts[-1]
            is_as_home = home.is_accepted and fetch.status == home.status and fetch.page and fetch.page.body
            self.fetches[url] = replace(fetch, is_accepted=True) if is_as_home else fetch
        return self.fetches[url]


def variants(url: str) -> list[str]:
    """HTTPS before HTTP, and the host as given before its twin with or without `www.`."""
    authority, host, path = url.split("/", 3)[2], host_of(url), path_of(url)
    if ":" in authority.rpartition("]")[2]:
        return [url]  # a port speaks one scheme
    hosts = [authority]
    if host.startswith("www."):
        hosts.append(authority.removeprefix("www."))
    elif literal_address(host) is None and domain_of(host) == host:
        hosts.append(f"www.{authority}")
    return [f"{scheme}://{name}{path}" for scheme in ("https", "http") for name in hosts]


def _is_challenge(fetch: Fetch) -> bool:
    return fetch.page is not None and not {"challenge", "cf-mitigated"}.isdisjoint(fetch.page.headers)


class _Opening:
    """Tries the variants in turn. If one hangs the others start too, so that it costs one deadline and not four."""

    def __init__(self, web: Web, urls: list[str]) -> None:
        self._web, self._urls = web, urls
        self._attempts: list[Fetch] = []
        self._early: dict[str, asyncio.Task[Fetch]] = {}

    async def attempts(self) -> list[Fetch]:
        self._timer = asyncio.get_running_loop().call_later(_PATIENCE_S, self._watch)
        try:
            for url in self._urls:
                self._attempts.append(fetch := await (self._early.get(url) or self._web.fetch(url)))
                # A site that refused us is not asked again under another spelling.
                if fetch.ok or fetch.outcome in _REFUSALS or fetch.status == 429 or _is_challenge(fetch):
                    break
                if fetch.outcome in (Outcome.TIMEOUT, Outcome.DNS_FAILURE):
                    self._start_from(len(self._attempts))
        finally:
            self._timer.cancel()
            for task in self._early.values():
                task.cancel()
        return self._attempts

    def _watch(self) -> None:
        """A server that has answered is only slow, and a request that waits for its turn has not been ignored."""
        url = self._urls[len(self._attempts)]
        if self._web.client.silence_s(url) >= _PATIENCE_S / 2 and not self._web.has_answered(url):
            self._start_from(len(self._attempts) + 1)
        else:
            self._timer = asyncio.get_running_loop().call_later(_PATIENCE_S / 2, self._watch)

    def _start_from(self, position: int) -> None:
        for url in self._urls[position:]:
            if url not in self._early:
                self._early[url] = asyncio.create_task(self._web.fetch(url))


async def open_site(web: Web, typed_url: str) -> Site:
    if (url := site_url(typed_url)) is None:
        return Site(web, typed_url, [Fetch(typed_url, typed_url, Outcome.BAD_URL)])
    return Site(web, typed_url, await _Opening(web, variants(url)).attempts())

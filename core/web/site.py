"""Opening a site under each of its URL variants, and keeping the pages read from it."""

import asyncio
from collections.abc import Awaitable
from dataclasses import dataclass, field, replace
from typing import Any

from ..values.urls import domain_of, host_of, path_of, site_url
from .gateway import Web
from .guard import literal_address
from .outcomes import Fetch, Outcome
from .page import Page
from .tls import TlsFacts, tls_facts

_PATIENCE_S = 2  # past this, the other variants start too, so that a host that hangs costs one deadline and not four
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


async def open_site(web: Web, typed_url: str) -> Site:
    if (url := site_url(typed_url)) is None:
        return Site(web, typed_url, [Fetch(typed_url, typed_url, Outcome.BAD_URL)])
    urls, attempts = variants(url), list[Fetch]()
    early: dict[str, asyncio.Task[Fetch]] = {}

    def start_the_rest(unless_it_answered: bool) -> None:
        """A server that has answered is only slow, or being spared, so it is given its whole time."""
        if not (early or (unless_it_answered and web.has_answered(urls[len(attempts)]))):
            early.update({rest: asyncio.create_task(web.fetch(rest)) for rest in urls[len(attempts) + 1 :]})

    later = asyncio.get_running_loop().call_later
    timers = later(_PATIENCE_S, start_the_rest, True), later(web.settings.timeout_s, start_the_rest, False)
    try:
        for variant in urls:
            pending: Awaitable[Fetch] = early.get(variant) or web.fetch(variant)
            attempts.append(fetch := await pending)
            # A site that refused us is not asked again under another spelling.
            if fetch.ok or fetch.outcome in _REFUSALS or fetch.status == 429 or _is_challenge(fetch):
                break
    finally:
        for timer in timers:
            timer.cancel()
        for task in early.values():
            task.cancel()
    return Site(web, typed_url, attempts)

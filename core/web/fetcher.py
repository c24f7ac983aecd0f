"""Fetching from sites: guard, robots.txt, politeness, cache and redirects."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakSet

from ...schemas.settings import Settings
from ..values.urls import host_of, origin_of, port_of, web_url
from . import transport
from .cache import PageCache
from .congestion import Congestion
from .exits import Exits, tls_context
from .guard import literal_address, may_connect
from .limits import RateLimiter, Slots
from .memo import Memo
from .outcomes import Fetch, Outcome, UnansweredError, is_passing_status
from .page import Page
from .resolver import Resolver
from .robots import MAX_ROBOTS_BYTES, Robots, read_robots
from .services import retry_after_s

IN_FLIGHT_PER_HOST = 2
IN_FLIGHT_PER_ADDRESS = 8  # shared hosting puts thousands of small sites on one address
MAX_REDIRECTS = 8
_REDIRECTS = (301, 302, 303, 307, 308)
_SHORT_RETRY_AFTER_S = 3  # a longer one leaves the site for the next run
_DEFAULT_BACK_OFF_S = 60


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        exits: Exits,
        resolver: Resolver,
        cache: PageCache,
        pace: RateLimiter,
        is_opposed: Callable[[str], bool],
    ) -> None:
        self._settings, self._exits, self._resolver, self._cache = settings, exits, resolver, cache
        self._pace, self._is_opposed = pace, is_opposed
        self._hosts = Slots(settings.home, "host", IN_FLIGHT_PER_HOST)
        self._addresses = Slots(settings.home, "address", IN_FLIGHT_PER_ADDRESS)
        self._robots = Memo(self._read_robots, keep_s=lambda robots: 30 if robots.failure else 3600, size=2048)
        self._replies = Memo(self._reply, keep_s=lambda _: 0)
        self._backing_off: dict[str, Page] = {}
        self._in_use: WeakSet[Page] = WeakSet()
        self.congestion = Congestion()

    async def fetch(self, url: str, *, obey_robots: bool = True) -> Fetch:
        """Never raises. Every hop of a redirect is guarded, and checked against its own robots.txt."""
        hop, seen = web_url(url), set[str]()
        while hop and hop not in seen and len(seen) <= MAX_REDIRECTS:
            seen.add(hop)
            if self._is_opposed(host_of(hop)):
                return Fetch(url, hop, Outcome.OPPOSED)
            crawl_delay_s = 0.0
            if obey_robots:
                robots = await self.robots(hop)
                if robots.failure:
                    return replace(robots.failure, url=url, final_url=hop)
                if not robots.allows(hop):
                    return Fetch(url, hop, Outcome.BARRED_BY_ROBOTS)
                crawl_delay_s = robots.crawl_delay_s
            page = await self._replies.get((hop, crawl_delay_s))
            if isinstance(page, Outcome):
                return Fetch(url, hop, page)
            if page.status not in _REDIRECTS or "location" not in page.headers:
                self._in_use.add(page)
                return Fetch(url, hop, Outcome.ANSWERED, page)
            hop = web_url(page.headers["location"], hop)
        return Fetch(url, hop or url, Outcome.REDIRECT_LOOP if hop else Outcome.BAD_URL)

    def bytes_in_use(self) -> int:
        """The size of the pages that callers still hold. Parsed, they take about ten times as much."""
        return sum(len(page.body) for page in self._in_use)

    async def robots(self, url: str) -> Robots:
        return await self._robots.get(origin_of(url))

    async def _read_robots(self, origin: str) -> Robots:
        return read_robots(await self.fetch(f"{origin}/robots.txt", obey_robots=False))

    async def _reply(self, request: tuple[str, float]) -> Page | Outcome:
        url, crawl_delay_s = request
        if page := self._cache.get(url) or self._refusal_in_force(url):
            return page
        try:
            if crawl_delay_s:
                await self._pace.turn(host_of(url), 1 / crawl_delay_s)
            page = await self.ask(url)
            wait_s = retry_after_s(page.headers.get("retry-after")) if page.status in (429, 503) else None
            if wait_s is not None and wait_s <= _SHORT_RETRY_AFTER_S:
                await asyncio.sleep(wait_s)
                page = await self.ask(url)
        except UnansweredError as error:
            return error.outcome
        if page.status == 429:
            self._backing_off[page.host.removeprefix("www.")] = replace(page, body=page.body[:20_000])
        elif not is_passing_status(page.status):
            self._cache.put(page)
        return page

    def _refusal_in_force(self, url: str) -> Page | None:
        """A site that said "too many requests" is left alone for as long as it asked."""
        if not self._backing_off or not (refusal := self._backing_off.get(site := host_of(url).removeprefix("www."))):
            return None
        page = Page(url, refusal.body, refusal.status, refusal.headers)
        wait_s = retry_after_s(refusal.headers.get("retry-after")) or _DEFAULT_BACK_OFF_S
        if page.fetched_at < refusal.fetched_at + wait_s:
            return page
        del self._backing_off[site]
        return None

    async def ask(self, url: str) -> Page:
        """One guarded request, past the cache. A failed connection gets a second try: any curve, another address."""
        addresses = await self._checked_addresses(url)
        try:
            return await self._get(url, addresses[0], p256_only=True)
        except UnansweredError as error:
            if error.outcome not in (Outcome.CONNECTION_FAILED, Outcome.TLS_ERROR):
                raise
        return await self._get(url, addresses[-1], p256_only=False)

    async def _checked_addresses(self, url: str) -> list[str]:
        if self._settings.offline:
            raise UnansweredError(Outcome.OFFLINE)
        addresses: tuple[str, ...] = (host := host_of(url),)
        if literal_address(host) is None:
            if "." not in host or host.endswith(".localhost"):
                raise UnansweredError(Outcome.REFUSED_ADDRESS)
            outcome, addresses, _ = await self._resolver.addresses(host)
            if not addresses:
                raise UnansweredError(outcome)
        if allowed := [a for a in addresses if may_connect(a, port_of(url), self._settings.allow_networks)]:
            return allowed
        raise UnansweredError(Outcome.REFUSED_ADDRESS)

    async def _get(self, url: str, address: str, *, p256_only: bool) -> Page:
        tls = tls_context(self._settings.ca_file, p256_only=p256_only)
        max_bytes = MAX_ROBOTS_BYTES if url.endswith("/robots.txt") else self._settings.max_page_bytes
        async with self._hosts.hold(host_of(url)), self._addresses.hold(address):
            asked_at = time.monotonic()
            page = await self._exits.through(
                lambda exit_: transport.get(
                    exit_, url, address, tls=tls, timeout_s=self._settings.timeout_s, max_bytes=max_bytes
                )
            )
        self.congestion.answered_in(time.monotonic() - asked_at)
        return page

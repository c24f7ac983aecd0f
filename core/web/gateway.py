"""`Web`: everything that leaves this machine goes through one of these."""

import asyncio
import time
from collections import Counter, defaultdict
from typing import Any, Protocol, Self
from weakref import WeakSet

from ...schemas.settings import Settings
from ..values.opposition import Opposition
from ..values.urls import host_of, web_url
from .cache import PageCache, ShowsOpposed
from .control import control_urls, greet
from .exits import Exit, Exits
from .faults import Fault, note_fault
from .fetcher import Fetcher
from .limits import RateLimiter
from .outages import Outages
from .outcomes import OUR_FAULTS, Fetch, Outcome
from .page import Page
from .resolver import Resolver
from .robots import Robots
from .services import Services
from .site_client import SiteClient

# By exit: requests, answers and rests. Also "dns", "service NAME" (calls) and "search NAME" (searches, cached).
Traffic = dict[str, dict[str, int]]


class PageSource(Protocol):
    async def fetch(self, url: str, *, obey_robots: bool = True) -> Fetch: ...

    async def robots(self, url: str) -> Robots: ...


class Web:
    """Use as `async with Web(settings) as web`, in one event loop. Pages cached before `fresh_since` are ignored.

    With `pages`, they come from there and nothing leaves the machine. Without `keep_pages`, none is cached.
    """

    def __init__(
        self,
        settings: Settings,
        fresh_since: float = 0,
        shows_opposed: ShowsOpposed | None = None,
        *,
        pages: PageSource | None = None,
        keep_pages: bool = True,
    ) -> None:
        self.settings = settings = settings.model_copy(update={"offline": True}) if pages else settings
        self.is_live, self.fresh_since = pages is None, fresh_since
        self.opposition = Opposition(settings.home)
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.outages = Outages(settings)
        self.exits = Exits(settings, self.outages, self._reaches_control)
        self.rate_limiter = RateLimiter(settings.home, settings.rate_share)
        self.cache = PageCache(settings, fresh_since, self.opposition, shows_opposed, is_read_only=not keep_pages)
        self.dns = Resolver(settings, self.exits, self.rate_limiter, self.outages)
        self.services = Services(settings, self.exits, self.rate_limiter, self.outages, self.counts)
        self.client = SiteClient(settings, self.exits, self.dns, self.rate_limiter)
        live = Fetcher(settings, self.client, self.cache, self.rate_limiter, self.opposition.bars_host)
        self._pages: PageSource = pages or live
        self.robots, self.has_answered, self.congestion = self._pages.robots, live.has_answered, self.client.congestion
        self.derived: dict[object, Any] = {}  # what the layers above keep for as long as this Web
        self._in_use: WeakSet[Page] = WeakSet()

    async def fetch(self, url: str, *, obey_robots: bool = True) -> Fetch:
        """Never raises. Waits while a network that worked is down."""
        if self.opposition and (asked := web_url(url)) and self.opposition.bars_host(host_of(asked)):
            return Fetch(url, asked, Outcome.OPPOSED)
        fetch = await self._pages.fetch(url, obey_robots=obey_robots)
        if fetch.page:
            self._in_use.add(fetch.page)
        elif fault := OUR_FAULTS.get(fetch.outcome):
            note_fault(fault)
        elif fetch.outcome is Outcome.TIMEOUT and self.congestion.is_felt():
            note_fault(Fault.NETWORK)
        return fetch

    async def address_of(self, host: str) -> str | None:
        """The address that a request to this host would go to, and whose limits it would count against."""
        return next(iter((await self.dns.addresses(host)).records), None)

    def bytes_in_use(self) -> int:
        """The size of the pages that callers still hold. Parsed, they take about ten times as much."""
        return sum(len(page.body) for page in self._in_use)

    @property
    def paused(self) -> str | None:
        """What requests are waiting for, for the progress display."""
        return self.outages.paused

    async def is_online(self) -> bool:
        """Whether the resolver and an exit work now. Ask before believing that a name or a site is gone."""
        if self.settings.offline:
            return False
        await self.dns.health.works()
        if all(await asyncio.gather(self.dns.health.held_since(time.monotonic()), self.exits.any_works_now())):
            return True
        note_fault(Fault.NETWORK)
        return False

    async def _reaches_control(self, exit_: Exit) -> bool:
        urls = control_urls(self.settings)
        for url in (urls[0], urls[-1]):  # two tries, at two hosts if there are two
            address = None if exit_.proxy_url else await self.dns.address_once(host_of(url))
            if exit_.proxy_url or address:
                reply = await greet(exit_, url, address)
                if not (reply.error or reply.proxy_status):
                    return True
        return False

    def take_traffic(self) -> Traffic:
        """The counts since the last call."""
        self.counts["dns"]["requests"], self.dns.lookups = self.dns.lookups, 0
        counters = {exit_.label: exit_.counts for exit_ in (self.exits.direct, *self.exits.all)} | self.counts
        traffic = {name: dict(counted) for name, counts in counters.items() if (counted := +counts)}
        for counts in counters.values():
            counts.clear()
        return traffic

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for part in (self.outages, self.dns, self.exits, self.cache):
            await part.close()

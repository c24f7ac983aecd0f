"""`Web`: everything that leaves this machine goes through one of these."""

from typing import Self

from ...schemas.settings import Settings
from ..values.opposition import Opposition
from .cache import PageCache
from .exits import Exits
from .fetcher import Fetcher
from .limits import RateLimiter
from .memo import Memo
from .outcomes import UnansweredError
from .resolver import Resolver
from .services import Services

Traffic = dict[str, dict[str, int]]  # for each exit: its requests, answers and rests


class Web:
    """Use as `async with Web(settings) as web`, in one event loop. Pages cached before `fresh_since` are ignored."""

    def __init__(self, settings: Settings, fresh_since: float = 0) -> None:
        self.settings = settings
        self.opposition = Opposition(settings.home)
        self.exits = Exits(settings)
        self.rate_limiter = RateLimiter(settings.home, settings.rate_share)
        self.cache = PageCache(settings, fresh_since)
        self.dns = Resolver(settings, self.exits)
        self.services = Services(settings, self.exits, self.rate_limiter)
        self._fetcher = Fetcher(
            settings, self.exits, self.dns, self.cache, self.rate_limiter, self.opposition.bars_host
        )
        self.fetch, self.robots = self._fetcher.fetch, self._fetcher.robots
        self.bytes_in_use, self.congestion = self._fetcher.bytes_in_use, self._fetcher.congestion
        self.paused: str | None = None  # why nothing is being sent, for the progress display
        self._control = Memo(self._answers, keep_s=lambda online: 30 if online else 5)

    async def is_online(self) -> bool:
        """Whether the resolver and the exit work now. Ask before believing that a name or a site is gone."""
        return await self._control.get(self.settings.control_url)

    async def _answers(self, url: str) -> bool:
        try:
            await self._fetcher.ask(url)
        except UnansweredError:
            return False
        return True

    def take_traffic(self) -> Traffic:
        """The counts since the last call."""
        traffic = {exit_.label: dict(exit_.counts) for exit_ in self.exits.all if exit_.counts}
        if self.dns.lookups:
            traffic["dns"] = {"requests": self.dns.lookups}
        self.dns.lookups = 0
        for exit_ in self.exits.all:
            exit_.counts.clear()
        return traffic

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for part in (self.services, self.dns, self.exits, self.cache):
            await part.close()

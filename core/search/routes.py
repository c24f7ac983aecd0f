"""A provider as reached through one exit: its pace, and its rest after a block."""

import asyncio
import time
from dataclasses import dataclass, field

from ...schemas.errors import ServiceError
from ..web.exits import Exit
from ..web.gateway import Web
from .provider import ALWAYS_FOUND, Provider, Query, RefusedError

_FAILURES_BEFORE_REST = 3  # in a row: one failure may be the query's
_FIRST_REST_S, _LONGEST_REST_S = 30, 900


@dataclass(eq=False)
class Route:
    name: str
    provider: Provider
    exit_: Exit | None  # None leaves the choice to `Services`
    _queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    _failures: int = 0
    _last_failure: str = ""
    _rest_s: float = 0
    _resting_until: float = 0

    @property
    def label(self) -> str:
        return f"{self.name} through {self.exit_.label}" if self.exit_ and self.exit_.proxy_url else self.name

    async def search(self, query: Query, web: Web) -> list[str]:
        await self._wait_for_turn(web)
        try:
            urls = await self.provider.ask(query, web, self.exit_)
            if not urls and self.provider.hides_blocks:
                await self._check_not_blocked(web)
        except ServiceError as error:
            self._failed(error)
            raise
        self._failures = self._rest_s = 0
        return urls

    async def _check_not_blocked(self, web: Web) -> None:
        await self._wait_for_turn(web)
        if not await self.provider.ask(ALWAYS_FOUND, web, self.exit_):
            raise RefusedError(f"{self.name} is blocked: even a query that always has results gets none")

    async def _wait_for_turn(self, web: Web) -> None:
        """Rows queue here rather than at the pace, so that they all leave at once when the route is rested."""
        async with self._queue:
            if not self._resting:
                await web.rate_limiter.turn(
                    f"search {self.label}", web.settings.search_rate or self.provider.per_second
                )
            if self._resting:
                raise ServiceError(self._last_failure)

    @property
    def _resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def _failed(self, error: ServiceError) -> None:
        if self._resting:
            return
        self._failures, self._last_failure = self._failures + 1, str(error)
        if isinstance(error, RefusedError) or self._failures >= _FAILURES_BEFORE_REST:
            self._rest_s = min(max(2 * self._rest_s, _FIRST_REST_S), _LONGEST_REST_S)
            self._resting_until = time.monotonic() + self._rest_s

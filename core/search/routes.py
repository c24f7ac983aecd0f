"""A provider as reached through one exit: its pace, and whether its silence can be believed."""

import time

from ...schemas.errors import ServiceError
from ..web.exits import Exit
from ..web.gateway import Web
from .provider import ALWAYS_FOUND, BusyError, Provider, Query, RefusedError

NEED = "search"
_REST_S = (2, 60)
_TRIES, _TRIES_AT_A_PROXY = 2, 3  # at a rotating gateway, each goes out another way


class Route:
    def __init__(self, name: str, provider: Provider, exit_: Exit | None, web: Web) -> None:
        """With no `exit_`, the choice is left to `Services`."""
        self.name, self.provider, self.exit_, self._web = name, provider, exit_, web
        self._is_proxied = bool(exit_ and exit_.proxy_url)
        self._tries = _TRIES_AT_A_PROXY if self._is_proxied else _TRIES
        self.label = f"{name} through {exit_.label}" if exit_ and self._is_proxied else name
        self.health = web.outages.watch(NEED, self._probe, _REST_S)
        self.failure = ServiceError(f"{name} is not answering")  # why it is down

    @property
    def is_busy(self) -> bool:
        """Down, but saying that it will be back. `Services` has already waited for a keyed provider."""
        return isinstance(self.failure, BusyError) and not self.provider.keyed

    async def search(self, query: Query) -> list[str]:
        """An empty reply is believed only if a later query, another row's or a control, gets results."""
        failure, doubts = self.failure, int(self._is_proxied and self.provider.hides_blocks)
        for _ in range(self._tries):
            await self._wait_for_turn(is_probe=False)
            if self.health.is_down:
                raise ServiceError(str(self.failure))
            started_at = time.monotonic()
            try:
                if urls := await self.ask(query):
                    self.health.worked(started_at)
                    return urls
            except ServiceError as error:
                failure = error
                if isinstance(error, RefusedError) and self.provider.keyed:
                    self.failure = error
                    self.health.failed()
                await self.health.held_since(started_at)
                continue
            if await self.health.held_since(started_at) and (doubts := doubts - 1) < 0:
                return []
        raise ServiceError(str(self.failure if self.health.is_down else failure))

    async def ask(self, query: Query) -> list[str]:
        self._web.counts[f"search {self.name}"]["searches"] += 1
        return await self.provider.ask(query, self._web, self.exit_)

    async def _wait_for_turn(self, *, is_probe: bool) -> None:
        """A probe does not queue behind the rows, which all leave at once if it fails."""
        rate, key = self._web.settings.search_rate or self.provider.per_second, f"search {self.label}"
        if is_probe:
            await self._web.rate_limiter.turn(f"probe of {key}", rate)
            self._web.rate_limiter.pause(key, 1 / rate)
        else:
            await self._web.rate_limiter.turn(key, rate, unless=lambda: self.health.is_down)

    async def _probe(self) -> bool:
        for _ in range(1 if self.health.is_down and not self._is_proxied else self._tries):
            await self._wait_for_turn(is_probe=True)
            try:
                if await self.ask(ALWAYS_FOUND):
                    return True
                self.failure = RefusedError(f"{self.name} is blocked: even a query that always has results gets none")
            except ServiceError as error:
                self.failure = error
        if self.exit_:
            self.exit_.new_session()
        return False

"""Whether an exit, the resolver or a search engine works: asked before a failure or a doubtful reply is believed."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from math import inf

_PROBE_SPACING_S, _PROBES_IN_A_BURST = 0.5, 8
_GRACE_S = 0.25


class Health:
    """Other requests' successes are proof enough. `probe`, a request that should always succeed, is the last resort.

    After a failed probe it is down, and is probed again after a rest that doubles within `rest_s`.
    """

    def __init__(self, probe: Callable[[], Awaitable[bool]], rest_s: tuple[float, float], up: Callable[[], None]):
        self._probe, self._rest_limits_s, self._tell_up = probe, rest_s, up
        self.down_since: float | None = None
        self._proved_at = self._recovered_at = self._traffic_at = self._wanted_at = self._turn_at = self._due_at = -inf
        self._rest_s = 0.0
        self._news = asyncio.Event()
        self._probing: asyncio.Task[None] | None = None

    @property
    def is_down(self) -> bool:
        return self.down_since is not None

    def worked(self, started_at: float) -> None:
        """A request that began then has succeeded."""
        self._traffic_at = time.monotonic()
        self._proved(started_at)

    def failed(self) -> None:
        shortest_s, longest_s = self._rest_limits_s
        if self.down_since is None or time.monotonic() >= self._due_at:
            self._rest_s = min(max(2 * self._rest_s, shortest_s), longest_s)
            self._due_at = time.monotonic() + self._rest_s
        self.down_since = self.down_since or time.monotonic()
        self._announce()

    async def held_since(self, started_at: float) -> bool:
        """Whether it has worked from then until now. The proof must be a request that begins after this call."""
        self._wanted_at = now = time.monotonic()
        while not self.is_down and self._proved_at < now:
            self._start_probe()
            await self._news.wait()
        return not self.is_down and self._recovered_at <= started_at

    def is_usable(self) -> bool:
        """Also has it probed, if it is down and has rested."""
        if self.is_down and time.monotonic() >= self._due_at:
            self._start_probe()
        return not self.is_down

    async def works(self) -> bool:
        """As `is_usable`, but waits for the result of a probe that is due or under way."""
        if not self.is_usable() and self._probing:
            await asyncio.wait([self._probing])
        return not self.is_down

    def _proved(self, started_at: float) -> None:
        self._proved_at = max(self._proved_at, started_at)
        if self.down_since is not None and started_at >= self.down_since:
            self.down_since, self._rest_s, self._recovered_at = None, 0, time.monotonic()
        self._tell_up()
        self._announce()

    def _announce(self) -> None:
        self._news.set()
        self._news.clear()

    def _start_probe(self) -> None:
        self._probing = self._probing or asyncio.create_task(self._run_probe())

    async def _run_probe(self) -> None:
        try:
            now = time.monotonic()
            turn_in_s = self._turn_at - now - _PROBES_IN_A_BURST * _PROBE_SPACING_S
            await asyncio.sleep(max(turn_in_s, _GRACE_S if now - self._traffic_at < _GRACE_S else 0))
            if self.is_down or self._proved_at < self._wanted_at:
                started_at = time.monotonic()
                self._turn_at = max(self._turn_at, started_at) + _PROBE_SPACING_S
                if await self._probe():
                    self._proved(started_at)
                elif self._proved_at < time.monotonic() - min(_GRACE_S * 4, time.monotonic() - started_at):
                    self.failed()  # unless other requests show that only the probe's own target failed
        except Exception:
            self.failed()
            raise
        finally:
            self._probing = None
            self._announce()

    async def close(self) -> None:
        if self._probing:
            self._probing.cancel()
            await asyncio.wait([self._probing])

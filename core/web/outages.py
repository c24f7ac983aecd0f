"""Pausing while something that worked has stopped working. What never worked is not waited for."""

import asyncio
import os
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from filelock import lock_descriptor

from ...schemas.settings import Settings
from ..disk.locks import lock_shared
from .health import Health

_POLL_S = 0.2


class Outages:
    """`what` names a need in words for the user, such as "the network". Any of several things may meet it."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._wait_s = settings.home / "working", settings.outage_wait_s
        # A shared lock for each need seen met. It tells a process that starts in mid-outage that this is mid-run.
        self._seen_working: dict[str, int] = {}
        self._waiting: Counter[str] = Counter()
        self._watched: list[Health] = []

    @property
    def paused(self) -> str | None:
        return f"Paused: waiting for {', '.join(sorted(+self._waiting))}." if self._waiting.total() else None

    def watch(self, what: str, probe: Callable[[], Awaitable[bool]], rest_s: tuple[float, float]) -> Health:
        self._watched.append(health := Health(probe, rest_s, partial(self._is_up, what)))
        return health

    @contextmanager
    def waiting_for(self, what: str) -> Iterator[None]:
        self._waiting[what] += 1
        try:
            yield
        finally:
            self._waiting[what] -= 1

    async def wait_for_any(self, what: str, healths: Sequence[Health], *, anyway_s: float = 0) -> bool:
        """False if it is time to give up. `anyway_s` is the wait for what has never worked."""
        while not any([health.is_usable() for health in healths]):  # noqa: C419 - each is probed when it is due
            down_s = time.monotonic() - max(health.down_since or 0 for health in healths)
            if down_s >= self._wait_s or (down_s >= anyway_s and not self._has_worked(what)):
                if not (is_back := any(await asyncio.gather(*(health.works() for health in healths)))):
                    self._forget(what)
                return is_back
            with self.waiting_for(what):
                await asyncio.sleep(_POLL_S)
        return True

    def _is_up(self, what: str) -> None:
        if what not in self._seen_working:
            self._folder.mkdir(parents=True, exist_ok=True)
            (path := self._folder / what.replace(" ", "-")).touch()
            self._seen_working[what] = lock_shared(path)

    def _has_worked(self, what: str) -> bool:
        if what in self._seen_working:
            return True
        try:
            with (self._folder / what.replace(" ", "-")).open() as file:
                return not lock_descriptor(file.fileno(), blocking=False)
        except FileNotFoundError:
            return False

    def _forget(self, what: str) -> None:
        if what in self._seen_working:
            os.close(self._seen_working.pop(what))

    async def close(self) -> None:
        for health in self._watched:
            await health.close()
        for what in list(self._seen_working):
            self._forget(what)

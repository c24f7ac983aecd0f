"""Asking once for what many rows want at the same time."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Memo(Generic[K, V]):
    """Callers of one key share one call, and its result for `keep_s(result)` seconds."""

    def __init__(self, compute: Callable[[K], Awaitable[V]], keep_s: Callable[[V], float], size: int = 4096) -> None:
        self._compute, self._keep_s, self._size = compute, keep_s, size
        self._results: dict[K, tuple[V, float]] = {}
        self._running: dict[K, asyncio.Future[tuple[V] | None]] = {}

    def kept(self, key: K) -> V | None:
        return kept[0] if (kept := self._results.get(key)) and kept[1] > time.monotonic() else None

    def clear(self) -> None:
        self._results.clear()

    async def get(self, key: K) -> V:
        if (kept := self._results.get(key)) and kept[1] > time.monotonic():
            return kept[0]
        while running := self._running.get(key):
            # None means that the first caller was cancelled or failed: the next one takes over.
            if shared := await asyncio.shield(running):
                return shared[0]
        running = self._running[key] = asyncio.get_running_loop().create_future()
        shared = None
        try:
            shared = (await self._compute(key),)
        finally:
            del self._running[key]
            running.set_result(shared)
        if (keep_s := self._keep_s(shared[0])) > 0:
            if len(self._results) >= self._size:
                del self._results[next(iter(self._results))]
            self._results[key] = (shared[0], time.monotonic() + keep_s)
        return shared[0]

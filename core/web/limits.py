"""Politeness limits that hold across every process sharing a home folder.

They rest on byte-range locks in one file, which the system releases when a process dies.
"""

import asyncio
import fcntl
import os
import struct
import threading
import time
import zlib
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from pathlib import Path
from weakref import WeakValueDictionary

_POLL_S = 0.02
_CLOCK = struct.Struct("d")
_CLOCK_COUNT = 1 << 16
_FIRST_SLOT = _CLOCK_COUNT * _CLOCK.size  # slots are locks past the end of the clocks: they take no disk
_MAX_CAPACITY = 64
_LONGEST_WAIT_S = 3600  # a later time in the file means that the system clock was set back

# Byte locks belong to the process, so its own threads and event loops are kept apart here.
_held: dict[tuple[int, int], object] = {}
_clock_guard = threading.Lock()


@cache
def _lock_file(home: Path) -> int:
    """Never closed: closing any descriptor of the file would drop all of this process's locks."""
    home.mkdir(parents=True, exist_ok=True)
    return os.open(home / "limits.lock", os.O_RDWR | os.O_CREAT, 0o600)


class Slots:
    """At most `capacity` holders for each key."""

    def __init__(self, home: Path, name: str, capacity: int) -> None:
        self._file, self._name, self._capacity = _lock_file(home), name, capacity
        self._queues: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    @asynccontextmanager
    async def hold(self, key: str) -> AsyncIterator[None]:
        queue = self._queues.setdefault(key, asyncio.Semaphore(self._capacity))
        first = _FIRST_SLOT + zlib.crc32(f"{self._name} {key}".encode()) * _MAX_CAPACITY
        async with queue:
            while (slot := self._take(first)) is None:
                await asyncio.sleep(_POLL_S)
            try:
                yield
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN, 1, slot)
                del _held[self._file, slot]

    def _take(self, first: int) -> int | None:
        claim = object()
        for slot in range(first, first + self._capacity):
            if _held.setdefault((self._file, slot), claim) is claim:
                try:
                    fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
                except (BlockingIOError, PermissionError):
                    del _held[self._file, slot]
                else:
                    return slot
        return None


class RateLimiter:
    """Evenly spaced turns for each key."""

    def __init__(self, home: Path, share: float = 1) -> None:
        self._file, self._share = _lock_file(home), share
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def turn(self, key: str, per_second: float, burst: float = 1, unless: Callable[[], bool] = bool) -> None:
        """Turns are taken one at a time, never booked ahead, so a `pause` holds back those already waiting.

        After a lull, `burst` of them come at once. Those waiting leave without one as soon as `unless()` holds.
        """
        spacing_s = 1 / (per_second * self._share)
        if key in self._queues or self._take_turn(key, spacing_s, burst):
            async with self._queues.setdefault(key, asyncio.Lock()):
                while not unless() and (wait_s := self._take_turn(key, spacing_s, burst)):
                    await asyncio.sleep(min(wait_s, 1))

    def _take_turn(self, key: str, spacing_s: float, burst: float) -> float:
        """0 if it was taken, else the time until the next."""
        with self._clock(key) as (offset, booked_s):
            if (wait_s := booked_s - (burst - 1) * spacing_s) > 0:
                return wait_s
            self._set(offset, max(booked_s, 0) + spacing_s)
        return 0

    def pause(self, key: str, seconds: float) -> None:
        with self._clock(key) as (offset, wait_s):
            self._set(offset, max(wait_s, seconds))

    @contextmanager
    def _clock(self, key: str) -> Iterator[tuple[int, float]]:
        offset = zlib.crc32(key.encode()) % _CLOCK_COUNT * _CLOCK.size
        with _clock_guard:
            fcntl.lockf(self._file, fcntl.LOCK_EX, _CLOCK.size, offset)
            try:
                (next_turn,) = _CLOCK.unpack(os.pread(self._file, _CLOCK.size, offset).ljust(_CLOCK.size, b"\0"))
                wait_s = next_turn - time.time()
                yield offset, wait_s if wait_s <= _LONGEST_WAIT_S else 0
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN, _CLOCK.size, offset)

    def _set(self, offset: int, wait_s: float) -> None:
        os.pwrite(self._file, _CLOCK.pack(time.time() + wait_s), offset)

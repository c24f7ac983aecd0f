"""Politeness limits that hold across every process sharing a home folder.

They rest on byte-range locks in one file, which the system releases when a process dies. `filelock` would
need a file for each host and slot.
"""

import asyncio
import fcntl
import os
import struct
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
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
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._heads: dict[int, asyncio.Event] = {}  # wakes the first in each queue

    async def take(self, key: str) -> int:
        """A slot, to hand to `release`. Those who must wait are served in order."""
        first = _FIRST_SLOT + zlib.crc32(f"{self._name} {key}".encode()) * _MAX_CAPACITY
        if key not in self._queues and (slot := self._try(first)):
            return slot
        async with self._queues.setdefault(key, asyncio.Lock()):
            self._heads[first] = released = asyncio.Event()
            try:
                while not (slot := self._try(first)):
                    released.clear()
                    with suppress(TimeoutError):  # another process tells nobody when it lets one go
                        async with asyncio.timeout(_POLL_S):
                            await released.wait()
            finally:
                del self._heads[first]
            return slot

    def release(self, slot: int) -> None:
        fcntl.lockf(self._file, fcntl.LOCK_UN, 1, slot)
        del _held[self._file, slot]
        if released := self._heads.get(slot - (slot - _FIRST_SLOT) % _MAX_CAPACITY):
            released.set()

    def _try(self, first: int) -> int | None:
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
        slack_s = (burst - 1) * spacing_s
        return max(self._book(key, lambda booked_s: booked_s + spacing_s * (booked_s <= slack_s)) - slack_s, 0)

    def pause(self, key: str, seconds: float) -> None:
        self._book(key, partial(max, seconds))

    def _book(self, key: str, change: Callable[[float], float]) -> float:
        """Changes for how many seconds from now the key is booked, and returns what that was."""
        offset = zlib.crc32(key.encode()) % _CLOCK_COUNT * _CLOCK.size
        with _clock_guard:
            fcntl.lockf(self._file, fcntl.LOCK_EX, _CLOCK.size, offset)
            try:
                (until,) = _CLOCK.unpack(os.pread(self._file, _CLOCK.size, offset).ljust(_CLOCK.size, b"\0"))
                now = time.time()
                booked_s: float = until - now if now < until <= now + _LONGEST_WAIT_S else 0
                os.pwrite(self._file, _CLOCK.pack(now + change(booked_s)), offset)
                return booked_s
            finally:
                fcntl.lockf(self._file, fcntl.LOCK_UN, _CLOCK.size, offset)

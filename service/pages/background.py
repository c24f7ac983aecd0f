"""What a page cannot wait for when a run is large is worked out aside, and kept."""

import math
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Value = TypeVar("Value")

_KEPT = 3
_WAIT_S, _ERROR_KEPT_S = 0.1, 10
_REST_TO_WORK = 9  # so that watching a run takes a tenth of a core from it at most


@dataclass
class _Entry(Generic[Value]):
    version: Hashable
    older: Value | None
    newest: Future[Value] = field(default_factory=Future)
    due_at: float = math.inf

    @property
    def last_known(self) -> Value | None:
        return self.newest.result() if self.newest.done() and not self.newest.exception() else self.older


class BackgroundCache(Generic[Value]):
    def __init__(self) -> None:
        self._entries: dict[Hashable, _Entry[Value]] = {}
        self._lock, self._worker = threading.Lock(), ThreadPoolExecutor(1)

    def get(self, key: Hashable, version: Hashable, compute: Callable[[], Value]) -> tuple[Value | None, bool]:
        """The value, or None, and whether to ask again.

        Without a version it changes all the time, and the last one known stands in while the next is worked out.
        """
        with self._lock:
            entry = self._entries.pop(key, None)
            if entry is None:
                entry = self._start(version, compute, None)
            elif entry.version != version or time.monotonic() > entry.due_at:
                entry = self._start(version, compute, entry.last_known if entry.version is None else None)
            self._entries = dict([*self._entries.items(), (key, entry)][-_KEPT:])
        if wait([entry.newest], _WAIT_S if entry.older is None else 0).done:
            return entry.newest.result(), version is None
        return entry.older, True

    def _start(self, version: Hashable, compute: Callable[[], Value], older: Value | None) -> _Entry[Value]:
        def timed() -> Value:
            started = time.monotonic()
            try:
                value = compute()
            except Exception:
                entry.due_at = time.monotonic() + _ERROR_KEPT_S
                raise
            if version is None:
                entry.due_at = time.monotonic() + _REST_TO_WORK * (time.monotonic() - started)
            return value

        entry = _Entry(version, older)
        entry.newest = self._worker.submit(timed)
        return entry

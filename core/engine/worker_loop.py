"""Visiting many companies at once on one event loop, and reporting each as it finishes."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from ...schemas.settings import Settings
from ..store.journal import Finding
from ..web.gateway import Traffic, Web
from .deciding import Job, finding_of, visit_sites

MAX_IN_FLIGHT = 500
_ALWAYS_IN_FLIGHT = 32
_TICK_S = 0.05
_GROWTH, _DECAY = 4, 0.98  # of the rows allowed in flight, at each tick
_BUSY_CPU_SHARE = 0.85
_MOST_PAGE_BYTES = 10_000_000


class Report(Struct, array_like=True):
    findings: list[Finding]
    traffic: Traffic


class WorkerLoop:
    """More rows are started only while there is time, memory and bandwidth to spare.

    So rows waiting on slow hosts leave the processor to others, and a saturated loop or line neither piles up pages
    in memory nor lets deadlines pass on healthy sites.
    """

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report  # called at every tick, so it also shows that the loop is alive
        self._waiting: deque[Job] = deque()
        self._in_flight: set[asyncio.Task[Finding]] = set()
        self._finished: list[asyncio.Task[Finding]] = []
        self._allowed: float = _ALWAYS_IN_FLIGHT
        self._stopped = False

    def add(self, jobs: Iterable[Job]) -> None:
        """May be called from another thread, as may `stop`."""
        self._waiting.extend(jobs)

    def stop(self) -> None:
        self._stopped = True

    async def work(self, settings: Settings, fresh_since: float, *, until_idle: bool = False) -> None:
        async with Web(settings, fresh_since) as self._web:
            try:
                while not self._stopped and (self._waiting or self._in_flight or self._finished or not until_idle):
                    await self._tick()
            finally:
                self._stopped = True
                for task in self._in_flight:
                    task.cancel()
                await asyncio.gather(*self._in_flight, return_exceptions=True)

    async def _tick(self) -> None:
        started_at, cpu_s = time.monotonic(), time.thread_time()
        await asyncio.sleep(_TICK_S)
        elapsed_s = time.monotonic() - started_at
        has_time = elapsed_s < 1.2 * _TICK_S and time.thread_time() - cpu_s < _BUSY_CPU_SHARE * elapsed_s
        finished, self._finished = self._finished, []
        self._report(Report([task.result() for task in finished], self._web.take_traffic()))
        if has_time and self._web.bytes_in_use() < _MOST_PAGE_BYTES and not self._web.congestion.is_felt():
            wanted: float = len(self._in_flight) + _GROWTH
        else:
            wanted = self._allowed * _DECAY
        self._allowed = min(max(wanted, _ALWAYS_IN_FLIGHT), MAX_IN_FLIGHT)
        self._start()

    def _start(self) -> None:
        for _ in range(min(len(self._waiting), int(self._allowed) - len(self._in_flight))):
            task = asyncio.create_task(self._visit(self._waiting.popleft()))
            task.add_done_callback(self._done)
            self._in_flight.add(task)

    async def _visit(self, job: Job) -> Finding:
        return finding_of(job, await visit_sites(job.company, job.stages, self._web))

    def _done(self, task: asyncio.Task[Finding]) -> None:
        self._in_flight.discard(task)
        if not self._stopped:
            self._finished.append(task)
            self._start()

"""Visiting many companies at once on one event loop, and reporting each as it finishes."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from ...schemas.settings import Settings
from ..register.statuses import Statuses
from ..store.journal import Finding
from ..store.screening import shows_opposed
from ..web.gateway import Traffic, Web
from .deciding import Job, decide_site, decide_table

MAX_IN_FLIGHT = 500
_ALWAYS_IN_FLIGHT = 32
# A busy loop that finds many replies at each turn runs the same code on them in a row, which is faster. Only light
# rows gain by it: one reader, on a known site. Others would just hold more pages.
_IN_FLIGHT_WHEN_BUSY = 128
_TABLE_ROWS_AT_ONCE = 200
_TICK_S = 0.05
_GROWTH, _DECAY = 4, 0.98  # of the rows allowed in flight, at each tick
_BUSY_CPU_SHARE = 0.85
_MOST_PAGE_BYTES, _MOST_PAGE_BYTES_WHEN_BUSY = 10_000_000, 6_000_000


class Report(Struct, array_like=True):
    findings: list[Finding]
    traffic: Traffic
    paused: str | None = None  # what the sender is waiting for
    sender: int = 0


def open_web(settings: Settings, fresh_since: float = 0) -> Web:
    return Web(settings, fresh_since, shows_opposed=shows_opposed, keep_pages=settings.page_cache_mb > 0)


class WorkerLoop:
    """More rows are started only while there is time, memory and bandwidth to spare.

    So rows waiting on slow hosts leave the processor to others, and a saturated loop or line neither piles up pages
    in memory nor lets deadlines pass on healthy sites.
    """

    def __init__(self, report: Callable[[Report], None]) -> None:
        self._report = report  # called at every tick, so it also shows that the loop is alive
        self._waiting: deque[Job] = deque()
        self._in_flight: set[asyncio.Task[list[Finding]]] = set()
        self._finished: list[asyncio.Task[list[Finding]]] = []
        self._allowed: float = _ALWAYS_IN_FLIGHT
        self._allowed_if_light: float = _ALWAYS_IN_FLIGHT
        self._stopped = False
        self._table_lock = asyncio.Lock()

    def add(self, jobs: Iterable[Job]) -> None:
        """May be called from another thread, as may `stop`."""
        self._waiting.extend(jobs)

    def stop(self) -> None:
        self._stopped = True

    async def work(
        self, settings: Settings, fresh_since: float, *, until_idle: bool = False, statuses: Statuses | None = None
    ) -> None:
        """`statuses` stands for a local register that is on another machine."""
        async with open_web(settings, fresh_since) as self._web:
            if statuses:
                self._web.derived[Statuses] = statuses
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
        findings = [finding for task in finished for finding in task.result()]
        self._report(Report(findings, self._web.take_traffic(), self._web.paused, os.getpid()))
        held, is_calm = self._web.bytes_in_use(), not self._web.congestion.is_felt()
        self._allowed = self._adjusted(self._allowed, is_calm and has_time and held < _MOST_PAGE_BYTES, MAX_IN_FLIGHT)
        self._allowed_if_light = self._adjusted(
            self._allowed_if_light, is_calm and held < _MOST_PAGE_BYTES_WHEN_BUSY, _IN_FLIGHT_WHEN_BUSY
        )
        self._start()

    def _adjusted(self, allowed: float, may_grow: bool, most: int) -> float:
        return min(max(len(self._in_flight) + _GROWTH if may_grow else allowed * _DECAY, _ALWAYS_IN_FLIGHT), most)

    def _has_room_for(self, job: Job) -> bool:
        is_light = len(job.actions) == 1 and job.company.site_web is not None
        return len(self._in_flight) < int(max(self._allowed, self._allowed_if_light * is_light))

    def _start(self) -> None:
        while self._waiting and self._has_room_for(self._waiting[0]):
            task = asyncio.create_task(self._decide(self._next_jobs()))
            task.add_done_callback(self._done)
            self._in_flight.add(task)

    def _next_jobs(self) -> list[Job]:
        """One site to visit, or a run of rows for one table stage."""
        jobs = [self._waiting.popleft()]
        limit = _TABLE_ROWS_AT_ONCE if jobs[0].table_stage else 1
        while len(jobs) < limit and self._waiting and self._waiting[0].actions == jobs[0].actions:
            jobs.append(self._waiting.popleft())
        return jobs

    async def _decide(self, jobs: list[Job]) -> list[Finding]:
        if (stage := jobs[0].table_stage) is None:
            return [await decide_site(jobs[0], self._web)]
        findings: list[Finding] = []
        async with self._table_lock:  # processor work, which would otherwise hold every visit up at once
            await decide_table(stage, jobs, self._web, findings)
        return findings

    def _done(self, task: asyncio.Task[list[Finding]]) -> None:
        self._in_flight.discard(task)
        if not self._stopped:
            self._finished.append(task)
            self._start()

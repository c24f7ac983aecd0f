"""The questions that a run has put to its stages and is waiting on."""

import asyncio
import threading
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from ...schemas.errors import CancelledRunError
from ...schemas.settings import Settings
from ..store.journal import Finding
from ..web.gateway import Web
from .deciding import Job, decide_table, finding_of
from .frames import StageGroup
from .record import Record
from .stage import TableStage
from .worker_loop import Report
from .worker_pool import LocalPool, PoolConfig, WorkerPool

T = TypeVar("T")

_JOURNAL_EVERY_S = 0.5


class Dispatcher:
    """Shared by every batch, so that a company listed twice is looked up once. Answers go straight to the journal."""

    def __init__(self, settings: Settings, record: Record) -> None:
        self.hire: Callable[[PoolConfig], WorkerPool] = LocalPool
        self.traffic: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.unanswered = 0  # findings that say "could not look"
        self.changed = threading.Condition()
        self._settings, self._record = settings, record
        self._open: set[int] = set()
        self._error: Exception | None = None
        self._crew: WorkerPool | None = None
        self._table_turns: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def open_count(self, among: set[int] | None = None) -> int:
        with self.changed:
            return len(self._open if among is None else self._open & among)

    def ask(self, leg: StageGroup, jobs: list[Job]) -> None:
        """Site stages go to the crew and this returns at once; a table stage runs here, one batch at a time."""
        with self.changed:
            self.check()
            jobs = [job for job in jobs if job.key not in self._open]
            self._open.update(job.key for job in jobs)
            if not isinstance(stage := leg.stages[0], TableStage):
                self._crew = self._crew or self.hire(self._assignment(leg))
                self._crew.submit(jobs)
                return
            turn = self._table_turns[leg.name]
        if jobs:
            with turn:
                try:
                    self.on_the_web(partial(_decide, stage, jobs))
                except Exception as error:
                    self.stop(error)

    def wait_for(self, keys: set[int]) -> None:
        with self.changed:
            self.changed.wait_for(lambda: self._error or keys.isdisjoint(self._open))
            self.check()

    def check(self) -> None:
        if self._error:
            raise self._error

    def stop(self, error: Exception) -> None:
        with self.changed:
            self._error = self._error or error
            self.changed.notify_all()

    def close(self) -> None:
        self.stop(CancelledRunError("The run was cancelled."))
        if self._crew:
            self._crew.close()
        for turn in list(self._table_turns.values()):
            with turn:
                pass  # its last findings are now in the journal

    def deliver(self, report: Report) -> None:
        if report.findings:
            self._record.journal.add_findings(self._record.manifest.number, report.findings)
        with self.changed:
            for exit_, counts in report.traffic.items():
                self.traffic[exit_].update(counts)
            self.unanswered += sum(not finding.conclusive for finding in report.findings)
            self._open.difference_update(finding.key for finding in report.findings)
            self.changed.notify_all()

    def _assignment(self, leg: StageGroup) -> PoolConfig:
        stages, record = tuple(stage.name for stage in leg.stages), self._record
        return PoolConfig(
            self._settings, record.manifest.fresh_since, stages, record.files.worker_log, self.deliver, self.stop
        )

    def on_the_web(self, work: Callable[[Web, list[Finding]], Awaitable[T]]) -> T:
        """Runs `work` in this thread until it ends or the run stops, journalling the findings that it appends."""
        findings: list[Finding] = []

        async def supervised() -> T:
            async with Web(self._settings, self._record.manifest.fresh_since) as web:
                working = asyncio.ensure_future(work(web, findings))
                try:
                    while not working.done():
                        self.check()
                        await asyncio.wait([working], timeout=_JOURNAL_EVERY_S)
                        self.deliver(Report(findings.copy(), web.take_traffic()))
                        findings.clear()
                finally:
                    working.cancel()
                    await asyncio.wait([working])
                return working.result()

        return asyncio.run(supervised())


async def _decide(stage: TableStage, jobs: list[Job], web: Web, findings: list[Finding]) -> None:
    async for position, verdict in decide_table(stage, [job.company for job in jobs], web):
        findings.append(finding_of(jobs[position], {stage.name: verdict}))

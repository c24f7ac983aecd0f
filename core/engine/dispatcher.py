"""Sending jobs to where they run, and journalling their findings as they come back."""

import asyncio
import threading
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TypeVar

from ...schemas.errors import CancelledRunError
from ...schemas.settings import Settings
from ..store.indexed_sites import IndexWriter
from ..store.journal import Finding
from ..web.gateway import Web
from .deciding import Job, decide_table
from .record import Record
from .stage import TableStage
from .worker_loop import Report, open_web
from .worker_pool import LocalPool, PoolConfig, WorkerPool

T = TypeVar("T")

_JOURNAL_EVERY_S = 0.5
_ROWS_WORTH_THE_POOL = 2000  # for a table stage; fewer would not repay starting the workers


class Dispatcher:
    """Shared by every batch, so that a company listed twice is looked up once."""

    def __init__(self, settings: Settings, record: Record) -> None:
        self.traffic: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.changed = threading.Condition()
        self._settings, self._record = settings, record
        self._open: set[int] = set()
        self._resources = ExitStack()
        self._paused: dict[int, str | None] = {}  # by sender
        self._error: Exception | None = None
        manifest = record.manifest
        self.pool_config = PoolConfig(
            settings, manifest.fresh_since, manifest.stages, record.files.worker_log, self.deliver, self.stop
        )
        self.local_pool = LocalPool(self.pool_config)
        self.site_pool: WorkerPool = self.local_pool
        self._table_locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    @property
    def paused(self) -> str | None:
        return next(filter(None, list(self._paused.values())), None)

    def open_count(self, among: set[int] | None = None) -> int:
        with self.changed:
            return len(self._open if among is None else self._open & among)

    def run(self, jobs: list[Job], *, first: bool = False) -> None:
        """Returns once each has a finding. `first` puts them ahead of those waiting."""
        keys, stage = {job.key for job in jobs}, jobs[0].table_stage
        with self.changed:
            jobs = [job for job in jobs if job.key not in self._open]
            self._open |= keys
            self.check()  # only now, or the rows of a run that has just stopped would count as done
        if stage is None:
            self.site_pool.submit(jobs, first=first)
        elif len(jobs) >= _ROWS_WORTH_THE_POOL and stage.is_processor_bound(self._settings):
            self.local_pool.submit(jobs, first=first)
        elif jobs:
            self._run_here(stage, jobs)
        with self.changed:
            self.changed.wait_for(lambda: self._error or keys.isdisjoint(self._open))
            self.check()

    def _run_here(self, stage: TableStage, jobs: list[Job]) -> None:
        with self._table_locks[stage.name]:  # one batch at a time
            try:
                self.run_with_web(partial(decide_table, stage, jobs))
            except Exception as error:
                self.stop(error)

    def check(self) -> None:
        if self._error:
            raise self._error

    def stop(self, error: Exception) -> None:
        with self.changed:
            self._error = self._error or error
            self.changed.notify_all()

    def close(self) -> None:
        self.stop(CancelledRunError("The run was cancelled."))
        for pool in {self.site_pool, self.local_pool}:
            pool.close()
        for lock in list(self._table_locks.values()):
            with lock:
                pass  # its last findings are now in the journal
        self._paused.clear()
        self._resources.close()

    def deliver(self, report: Report) -> None:
        if report.findings:
            self.keep(report.findings)
        with self.changed:
            for exit_, counts in report.traffic.items():
                self.traffic[exit_].update(counts)
            self._paused[report.sender] = report.paused
            self._open.difference_update(finding.key for finding in report.findings)
            self.changed.notify_all()

    def keep(self, findings: list[Finding]) -> None:
        self._record.journal.add_findings(self._record.manifest.number, findings)
        if sites := [packed for finding in findings for packed in finding.sites]:
            self.index_writer.add(sites, in_passing=True)

    @cached_property
    def index_writer(self) -> IndexWriter:
        return self._resources.enter_context(IndexWriter(self._settings))

    def run_with_web(self, work: Callable[[Web, list[Finding]], Awaitable[T]]) -> T:
        """Runs `work` in this thread until it ends or the run stops, journalling the findings that it appends."""
        findings: list[Finding] = []

        async def supervised() -> T:
            async with open_web(self._settings, self._record.manifest.fresh_since) as web:
                working = asyncio.ensure_future(work(web, findings))
                try:
                    while not working.done():
                        self.check()
                        await asyncio.wait([working], timeout=_JOURNAL_EVERY_S)
                        paused = None if working.done() else web.paused
                        self.deliver(Report(findings.copy(), web.take_traffic(), paused, id(web)))
                        findings.clear()
                finally:
                    working.cancel()
                    await asyncio.wait([working])
                return working.result()

        return asyncio.run(supervised())

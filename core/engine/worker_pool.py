"""The worker processes of this machine. Parsing pages is processor work, so there is one for each core."""

import socket
import subprocess
import sys
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Protocol

import msgspec
from msgspec.structs import replace

from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from .deciding import Job, failed, finding_of
from .worker_loop import MAX_IN_FLIGHT, Report

_ROWS_FOR_ANOTHER_WORKER = 50
_REPORT_TIMEOUT_S = 60  # a worker reports many times a second: this one is stuck in a parser
# How many rows may share a worker with a row that has seen 0, 1 or 2 workers die. A page that kills its worker ends
# up alone, so that it is the only row to fail.
_ROWS_AFTER_CRASHES = (MAX_IN_FLIGHT + 100, 16, 1)


@dataclass(frozen=True)
class PoolConfig:
    settings: Settings
    fresh_since: float
    stages: tuple[str, ...]
    log: Path
    deliver: Callable[[Report], None]
    fail: Callable[[Exception], None]


class WorkerPool(Protocol):
    def submit(self, jobs: list[Job], *, first: bool = False) -> None: ...

    def close(self) -> None: ...


def given_up(jobs: list[Job]) -> Report:
    return Report([finding_of(job, {name: failed(name) for name in job.actions}) for job in jobs], {})


class _Worker:
    def __init__(self, config: PoolConfig) -> None:
        ours, theirs = socket.socketpair()
        # -P keeps the current folder, and any `json.py` in it, off the import path.
        command = [sys.executable, "-P", "-m", "siteproof.core.engine.worker", str(theirs.fileno())]
        with theirs, config.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.link = Connection(ours.detach())
        self.link.send((config.settings, config.fresh_since, config.stages))
        self.jobs: dict[int, Job] = {}
        self.most_crashes = 0
        self.ready = False
        self.paused: str | None = None
        self.reported_at = time.monotonic()


class LocalPool:
    def __init__(self, config: PoolConfig) -> None:
        self._config = config
        self._waiting: deque[Job] = deque()
        self._crashes: Counter[int] = Counter()
        self._workers: list[_Worker] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._starting = threading.Lock()
        self._expected = 0

    def expect(self, rows: int) -> None:
        """Starts the workers that so many rows would need."""
        with self._starting:
            self._expected = rows
            if self._thread.ident is None and not self._closing.is_set():
                self._thread.start()

    def submit(self, jobs: list[Job], *, first: bool = False) -> None:
        if first:
            self._waiting.extendleft(reversed(jobs))
        else:
            self._waiting.extend(jobs)
        self.expect(0)

    def close(self) -> None:
        with self._starting:
            self._closing.set()
        if self._thread.ident is not None:
            self._thread.join()

    def _supervise(self) -> None:
        try:
            while not self._closing.is_set():
                self._spawn()
                self._dispatch()
                self._poll()
        except Exception as error:
            self._config.fail(error)
        finally:
            self._shutdown()

    def _spawn(self) -> None:
        rows = max(len(self._waiting) + sum(len(worker.jobs) for worker in self._workers), self._expected)
        while len(self._workers) < min(self._config.settings.workers, -(-rows // _ROWS_FOR_ANOTHER_WORKER)):
            self._workers.append(_Worker(self._config))

    def _dispatch(self) -> None:
        assigned: dict[_Worker, list[Job]] = {worker: [] for worker in self._workers if worker.ready}
        while self._waiting and assigned and all(worker.ready for worker in self._workers):
            worker, job = min(assigned, key=lambda worker: len(worker.jobs)), self._waiting.popleft()
            crashes = max(self._crashes[job.key], worker.most_crashes if worker.jobs else 0)
            if len(worker.jobs) >= _ROWS_AFTER_CRASHES[crashes]:
                self._waiting.appendleft(job)
                break
            worker.most_crashes, worker.jobs[job.key] = crashes, job
            assigned[worker].append(job)
        for worker, jobs in assigned.items():
            if jobs:
                with suppress(OSError):  # it died, which `_poll` will find
                    worker.link.send_bytes(msgspec.msgpack.encode(jobs))

    def _poll(self) -> None:
        readable = wait([worker.link for worker in self._workers], timeout=0.05)
        for worker in list(self._workers):
            if worker.link in readable:
                self._receive(worker)
            elif time.monotonic() - worker.reported_at > _REPORT_TIMEOUT_S:
                self._reap(worker)

    def _receive(self, worker: _Worker) -> None:
        try:
            report = msgspec.msgpack.decode(worker.link.recv_bytes(), type=Report)
        except (EOFError, OSError):
            self._reap(worker)
            return
        worker.ready, worker.reported_at = True, time.monotonic()
        if report.findings or report.traffic or report.paused != worker.paused:
            self._config.deliver(report)
        worker.paused = report.paused
        for finding in report.findings:
            del worker.jobs[finding.key]
        if worker.most_crashes:
            worker.most_crashes = max((self._crashes[key] for key in worker.jobs), default=0)

    def _reap(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.link.close()
        worker.process.kill()
        worker.process.wait()
        if not worker.ready:
            cause = self._config.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise SiteproofError(f"A worker process could not start: {cause or 'no message'}")
        self._crashes.update(list(worker.jobs))
        given_up_on = [job for job in worker.jobs.values() if self._crashes[job.key] >= len(_ROWS_AFTER_CRASHES)]
        self._config.deliver(replace(given_up(given_up_on), sender=worker.process.pid))
        self._waiting.extendleft(job for job in worker.jobs.values() if job not in given_up_on)

    def _shutdown(self) -> None:
        for worker in self._workers:
            worker.link.close()
            if not worker.ready:
                worker.process.kill()
        for worker in self._workers:
            try:
                worker.process.wait(5)  # it is writing its last pages to the cache
            except subprocess.TimeoutExpired:
                worker.process.kill()
                worker.process.wait()

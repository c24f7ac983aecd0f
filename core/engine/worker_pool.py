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

from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from .deciding import Job, failed, finding_of
from .stage import load_stage
from .worker_loop import MAX_IN_FLIGHT, Report

_ROWS_FOR_ANOTHER_WORKER = 50
_SILENCE_S = 60  # a worker reports many times a second: this one is stuck in a parser
# How many rows may share a worker with a row that has seen 0, 1 or 2 workers die. A page that kills its worker ends
# up alone, so that it is the only row to fail.
_COMPANY_AFTER_DEATHS = (MAX_IN_FLIGHT + 100, 16, 1)


@dataclass(frozen=True)
class PoolConfig:
    settings: Settings
    fresh_since: float
    stages: tuple[str, ...]
    log: Path
    deliver: Callable[[Report], None]
    fail: Callable[[Exception], None]


class WorkerPool(Protocol):
    def submit(self, jobs: list[Job]) -> None: ...

    def close(self) -> None: ...


def given_up(jobs: list[Job]) -> Report:
    return Report([finding_of(job, {name: failed(load_stage(name)) for name in job.stages}) for job in jobs], {})


class _Worker:
    def __init__(self, assignment: PoolConfig) -> None:
        ours, theirs = socket.socketpair()
        # -P keeps the current folder, and any `json.py` in it, off the import path.
        command = [sys.executable, "-P", "-m", "siteproof.core.engine.worker", str(theirs.fileno())]
        with theirs, assignment.log.open("ab") as log:
            self.process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.link = Connection(ours.detach())
        self.link.send((assignment.settings, assignment.fresh_since, assignment.stages))
        self.jobs: dict[int, Job] = {}
        self.most_deaths = 0
        self.ready = False
        self.heard_at = time.monotonic()


class LocalPool:
    def __init__(self, assignment: PoolConfig) -> None:
        self._assignment = assignment
        self._waiting: deque[Job] = deque()
        self._deaths: Counter[int] = Counter()
        self._workers: list[_Worker] = []
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)
        self._thread.start()

    def submit(self, jobs: list[Job]) -> None:
        self._waiting.extend(jobs)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _supervise(self) -> None:
        try:
            while not self._closing.is_set():
                self._hire()
                self._hand_out()
                self._listen()
        except Exception as error:
            self._assignment.fail(error)
        finally:
            self._dismiss()

    def _hire(self) -> None:
        rows = len(self._waiting) + sum(len(worker.jobs) for worker in self._workers)
        while len(self._workers) < min(self._assignment.settings.workers, -(-rows // _ROWS_FOR_ANOTHER_WORKER)):
            self._workers.append(_Worker(self._assignment))

    def _hand_out(self) -> None:
        handed: dict[_Worker, list[Job]] = {worker: [] for worker in self._workers if worker.ready}
        while self._waiting and handed and all(worker.ready for worker in self._workers):
            worker, job = min(handed, key=lambda worker: len(worker.jobs)), self._waiting[0]
            deaths = max(self._deaths[job.key], worker.most_deaths if worker.jobs else 0)
            if len(worker.jobs) >= _COMPANY_AFTER_DEATHS[deaths]:
                break
            worker.most_deaths, worker.jobs[job.key] = deaths, self._waiting.popleft()
            handed[worker].append(job)
        for worker, jobs in handed.items():
            if jobs:
                with suppress(OSError):  # it died, which `_listen` will find
                    worker.link.send_bytes(msgspec.msgpack.encode(jobs))

    def _listen(self) -> None:
        speaking = wait([worker.link for worker in self._workers], timeout=0.05)
        for worker in list(self._workers):
            if worker.link in speaking:
                self._hear(worker)
            elif time.monotonic() - worker.heard_at > _SILENCE_S:
                self._bury(worker)

    def _hear(self, worker: _Worker) -> None:
        try:
            report = msgspec.msgpack.decode(worker.link.recv_bytes(), type=Report)
        except (EOFError, OSError):
            self._bury(worker)
            return
        worker.ready, worker.heard_at = True, time.monotonic()
        if report.findings or report.traffic:
            self._assignment.deliver(report)
        for finding in report.findings:
            del worker.jobs[finding.key]
        if worker.most_deaths:
            worker.most_deaths = max((self._deaths[key] for key in worker.jobs), default=0)

    def _bury(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.link.close()
        worker.process.kill()
        worker.process.wait()
        if not worker.ready:
            cause = self._assignment.log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise SiteproofError(f"A worker process could not start: {cause or 'no message'}")
        self._deaths.update(list(worker.jobs))
        hopeless = [job for job in worker.jobs.values() if self._deaths[job.key] >= len(_COMPANY_AFTER_DEATHS)]
        self._assignment.deliver(given_up(hopeless))
        self._waiting.extendleft(job for job in worker.jobs.values() if job not in hopeless)

    def _dismiss(self) -> None:
        for worker in self._workers:
            worker.link.close()
        for worker in self._workers:
            try:
                worker.process.wait(5)  # it is writing its last pages to the cache
            except subprocess.TimeoutExpired:
                worker.process.kill()
                worker.process.wait()

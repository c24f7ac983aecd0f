"""Visiting sites on a Dask cluster. Workers send findings back as they come; only the flow writes the store."""

import shutil
import threading
import time
import uuid
import zlib
from collections import defaultdict, deque
from contextlib import suppress
from contextvars import Context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import uvloop
from prefect import task
from prefect.cache_policies import NO_CACHE

from ...core.engine import worker_files
from ...core.engine.deciding import Job
from ...core.engine.index_extract import extract_for, unpack_extract
from ...core.engine.worker import allow_many_sockets
from ...core.engine.worker_loop import Report, WorkerLoop
from ...core.engine.worker_pool import PoolConfig, given_up
from ...core.register.local import open_register
from ...core.values.urls import domain_of, host_of, site_url
from ...schemas.errors import InputError, SiteproofError
from ...schemas.settings import Settings
from .register_relay import RelayedStatuses, answer

try:
    import distributed
    from prefect_dask.client import PrefectDaskClient
except ImportError:
    raise InputError("SITEPROOF_DASK_ADDRESS needs the dask extra: pip install '.[dask]'") from None

dask: Any = distributed  # most of its methods have no annotations

_ROWS_A_TASK = 2_000  # a task ends with its slowest host, so few large ones wait less than many small ones
_GATHER_S = 1  # batches that come this close together are handed out together
_REPORT_EVERY_S = 0.5
_WAIT_FOR_WORKERS_S = 60


def _home_on(worker: Any, channel: str) -> Path:
    return Path(worker.local_directory) / channel


class _Home(distributed.WorkerPlugin):
    """A home folder for this run on every worker, present or future. It goes, pages and all, when the run ends."""

    def __init__(self, channel: str, files: bytes) -> None:
        self._channel, self._files = channel, files

    def setup(self, worker: Any) -> None:
        worker_files.unpack(self._files, _home_on(worker, self._channel))

    def teardown(self, worker: Any) -> None:
        shutil.rmtree(_home_on(worker, self._channel), ignore_errors=True)


@dataclass(frozen=True, repr=False)
class _Chunk:
    jobs: bytes
    sites: list[bytes] | None  # the entries of the site index that these rows may need, if there is an index
    settings: Settings
    fresh_since: float
    rate_share: float
    channel: str
    register: str | None  # the name of the flow's local register, if it has one


def _questions_on(channel: str) -> str:
    return f"{channel}-register"


@task(name="sites on a worker", cache_policy=NO_CACHE, persist_result=False)
def visit_batch(chunk: _Chunk) -> None:
    home, queue = _home_on(dask.get_worker(), chunk.channel), dask.Queue(chunk.channel)
    relay = RelayedStatuses(chunk.register, dask.Queue, _questions_on(chunk.channel)) if chunk.register else None
    unsent: list[Report] = []
    sent_at = time.monotonic()

    def send() -> None:
        nonlocal sent_at
        if unsent:
            queue.put(msgspec.msgpack.encode(unsent))
        unsent.clear()
        sent_at = time.monotonic()

    def report(progress: Report) -> None:
        if progress.findings or progress.traffic or progress.paused:
            unsent.append(progress)
        if relay:
            relay.exchange()
        if not home.exists():  # the run is over
            loop.stop()
        elif time.monotonic() - sent_at > _REPORT_EVERY_S:
            send()

    allow_many_sockets()
    unpack_extract(chunk.sites, home)
    loop = WorkerLoop(report)
    loop.add(msgspec.msgpack.decode(chunk.jobs, type=list[Job]))
    settings = worker_files.relocated(chunk.settings, home, chunk.rate_share)
    uvloop.run(loop.work(settings, chunk.fresh_since, until_idle=True, statuses=relay))
    send()
    if relay:
        relay.close()


def _affinity(job: Job) -> int:
    """Rows that name one domain go to one worker, whose limits for a host then hold for the whole cluster."""
    url = site_url(job.company.site_web or "")
    return zlib.crc32(domain_of(host_of(url)).encode()) if url else job.key


class ClusterPool:
    def __init__(self, config: PoolConfig, flow_context: Context) -> None:
        self._config, self._channel = config, f"siteproof-{uuid.uuid4().hex}"
        self._waiting: deque[Job] = deque()
        self._last_submitted_at = 0.0
        self._open: dict[int, Job] = {}
        self._tasks: dict[Any, list[Job]] = {}
        self._register = open_register(config.settings)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=flow_context.run, args=(self._supervise,), daemon=True)
        self._thread.start()

    def submit(self, jobs: list[Job], *, first: bool = False) -> None:
        """Dask orders its own tasks."""
        self._last_submitted_at = time.monotonic()
        self._waiting.extend(jobs)

    def close(self) -> None:
        self._closing.set()
        self._thread.join()
        if self._register:
            self._register.close()

    def _supervise(self) -> None:
        settings = self._config.settings
        try:
            connect: Any = PrefectDaskClient
            with connect(settings.dask_address, set_as_default=False) as client:
                client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_S)
                files = worker_files.pack(settings, self._config.stages)
                client.register_plugin(_Home(self._channel, files), name=self._channel)
                try:
                    self._work(client, dask.Queue(self._channel, client))
                finally:
                    client.unregister_worker_plugin(self._channel)
        except Exception as error:
            self._config.fail(SiteproofError(f"The Dask cluster at {settings.dask_address} failed: {error}"))

    def _work(self, client: Any, queue: Any) -> None:
        open_queue = partial(dask.Queue, client=client)
        questions = open_queue(_questions_on(self._channel))
        while not self._closing.wait(0.1):
            if self._register:
                answer(questions, open_queue, self._register)
            if self._waiting and time.monotonic() - self._last_submitted_at > _GATHER_S:
                self._dispatch(client, [self._waiting.popleft() for _ in range(len(self._waiting))])
            ended = [future for future in self._tasks if future.done()]
            for message in queue.get(batch=True):
                for report in msgspec.msgpack.decode(message, type=list[Report]):
                    self._deliver(report)
            # Dask itself runs a task again when its worker dies. What is still open after that has failed.
            for future in ended:
                self._deliver(given_up([job for job in self._tasks.pop(future) if job.key in self._open]))
        with suppress(TimeoutError):  # lets the tasks that have sent their last row end as completed
            if not self._open:
                dask.wait(list(self._tasks), timeout=5)
        queue.close()
        questions.close()

    def _deliver(self, report: Report) -> None:
        """A task that ran twice reports some rows twice."""
        findings = [finding for finding in report.findings if self._open.pop(finding.key, None)]
        self._config.deliver(msgspec.structs.replace(report, findings=findings))

    def _dispatch(self, client: Any, jobs: list[Job]) -> None:
        client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_S)
        workers, shares = sorted(client.nthreads()), defaultdict(list)
        for job in jobs:
            self._open[job.key] = job
            shares[workers[_affinity(job) % len(workers)]].append(job)
        for worker, share in shares.items():
            task_count = -(-len(share) // _ROWS_A_TASK)
            for some in (share[first::task_count] for first in range(task_count)):
                chunk = _Chunk(
                    msgspec.msgpack.encode(some), extract_for(some, self._config.settings.home), self._config.settings,
                    self._config.fresh_since, 1 / len(workers), self._channel,
                    self._register.source if self._register else None,
                )  # fmt: skip
                future = client.submit(visit_batch, chunk, workers=[worker], allow_other_workers=True, pure=False)
                self._tasks[future] = some

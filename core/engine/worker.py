"""A worker process: takes jobs from its parent over a socket, and ends when that socket closes."""

import gc
import os
import resource
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec
import uvloop

from .deciding import Job
from .stage import load_stage
from .worker_loop import Report, WorkerLoop

_OPEN_FILES = 10_240  # the most that macOS grants


def allow_many_sockets() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard % sys.maxsize or _OPEN_FILES, _OPEN_FILES)), hard))


def main() -> None:
    for interruption in (signal.SIGINT, signal.SIGTERM):  # the parent decides how a run ends
        signal.signal(interruption, signal.SIG_IGN)
    allow_many_sockets()
    parent = Connection(int(sys.argv[1]))
    settings, fresh_since, stages = parent.recv()
    for name in stages:
        load_stage(name)

    def report(progress: Report) -> None:
        with suppress(OSError):  # the parent is gone, and `listen` is about to say so
            parent.send_bytes(msgspec.msgpack.encode(progress))

    def listen() -> None:
        with suppress(EOFError, OSError):
            while True:
                loop.add(msgspec.msgpack.decode(parent.recv_bytes(), type=list[Job]))
        loop.stop()

    loop = WorkerLoop(report)
    threading.Thread(target=listen, daemon=True).start()
    gc.freeze()
    gc.set_threshold(20_000, 5, 5)
    uvloop.run(loop.work(settings, fresh_since))
    os._exit(0)  # a search library's threads must not hold the exit up


if __name__ == "__main__":
    main()

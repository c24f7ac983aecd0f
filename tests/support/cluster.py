"""A real Dask scheduler and worker processes on loopback, each worker with a disk of its own."""

import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support.wires import dead_port


@contextmanager
def dask_cluster(folder, worker_count, threads=4):
    from distributed import Client

    port = dead_port()
    address = f"tcp://127.0.0.1:{port}"
    apart = {name: value for name, value in os.environ.items() if not name.startswith("SITEPROOF_")}
    apart |= {"PREFECT_HOME": str(folder / "prefect"), "DO_NOT_TRACK": "1"}

    def start(role, *arguments):
        command = [sys.executable, "-m", "dask", role, "--host", "127.0.0.1", "--no-dashboard", *arguments]
        with (folder / f"{role}.log").open("ab") as log:
            return subprocess.Popen(command, env=apart, stdout=log, stderr=log)

    scheduler = start("scheduler", "--port", str(port), "--dashboard-address", "127.0.0.1:0")
    workers = [
        start("worker", address, "--no-nanny", "--nthreads", str(threads), "--local-directory", str(folder / f"w{n}"))
        for n in range(worker_count)
    ]
    try:
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(worker_count, timeout=120)
        yield address, workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()

"""A real `siteproof serve`, for the end-to-end tests and the benchmark."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import psutil

SITEPROOF = [sys.executable, "-P", "-m", "siteproof"]


def environment_of(world):
    urls = {f"SITEPROOF_{name.upper()}": url for name, url in world.settings if name.endswith("_url") and url}
    return urls | world.web.environment()


def eventually(look, timeout_s=180):
    deadline = time.monotonic() + timeout_s
    while not (seen := look()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return seen


@dataclass
class Service:
    process: psutil.Popen
    api: httpx.Client
    prefect: httpx.Client

    def post(self, kind, **body):
        return self.api.post(f"/api/jobs/{kind}", json=body).raise_for_status().json()["id"]

    def wait_for(self, job_id, **expected):
        def is_there():
            job = self.api.get(f"/api/jobs/{job_id}").json()
            assert job["status"] != "failed", job["error"]
            return expected.items() <= job.items()

        eventually(is_there)

    def column(self, job_id, name):
        return [row[name] for row in self.api.get(f"/api/jobs/{job_id}/download?format=json").json()]

    def flow_runs(self, flow, state):
        wanted = {"flows": {"name": {"any_": [flow]}}, "flow_runs": {"state": {"type": {"any_": [state]}}}}
        return self.prefect.post("/api/flow_runs/filter", json=wanted).json()

    def stop(self, how):
        """Returns once no process of it is left."""
        family = self.process.children(recursive=True)
        self.process.send_signal(how)
        status = self.process.wait(120)
        eventually(lambda: not any(map(is_alive, family)), 120)
        return status


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def serving():
    command = [*SITEPROOF, "serve", "--port", "0", "--prefect-port", "0"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            printed = ""
            while "Ready" not in printed:
                printed += (line := process.stdout.readline())
                assert line, printed
            pages, _, prefect = re.findall(r"http://\S+", printed)
            with httpx.Client(base_url=pages, timeout=60) as api, httpx.Client(base_url=prefect, timeout=60) as ui:
                yield Service(process, api, ui)
        finally:
            if process.poll() is None:
                process.terminate()
                process.communicate(timeout=120)

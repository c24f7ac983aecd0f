"""A real `siteproof serve`, for the end-to-end tests and the benchmark."""

import asyncio
import os
import re
import subprocess
import sys
import threading
import time
from base64 import b64encode
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import psutil
from aiohttp import web

from siteproof.demo.web import Host

SITEPROOF = [sys.executable, "-P", "-m", "siteproof"]


def environment_of(world, **settings):
    """This process's, without the Prefect server and the settings that other tests set."""
    urls = {name: url for name, url in world.settings if name.endswith("_url") and url}
    ours = {f"SITEPROOF_{name.upper()}": str(value) for name, value in (urls | settings).items()}
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PREFECT_", "SITEPROOF_"))}
    return inherited | world.web.environment() | ours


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
    link: str
    token: str
    environment: dict

    def post(self, kind, **body):
        return self.api.post(f"/api/jobs/{kind}", json=body).raise_for_status().json()["id"]

    def wait_for(self, job_id, **expected):
        def is_there():
            job = self.api.get(f"/api/jobs/{job_id}").json()
            assert job["status"] != "failed", job["error"]
            return expected.items() <= job.items()

        eventually(is_there)

    def command(self, *arguments):
        """Its exit status."""
        return subprocess.run([*SITEPROOF, *arguments], env=self.environment, check=False).returncode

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
def serving(world, folder=None, **settings):
    command, environment = (
        [*SITEPROOF, "serve", "--port", "0", "--prefect-port", "0"],
        environment_of(world, **settings),
    )
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=environment, cwd=folder) as process:
        try:
            printed = ""
            while "Ready" not in printed:
                printed += (line := process.stdout.readline())
                assert line, printed
            link, _, prefect = re.findall(r"http://\S+", printed)
            pages, _, token = link.partition("/?token=")
            options = {"timeout": 60, "auth": httpx.BasicAuth("", token or settings["token"])}
            in_prefect = {"authorization": "Basic " + b64encode((token or settings["token"]).encode()).decode()}
            with (
                httpx.Client(base_url=pages, **options) as api,
                httpx.Client(base_url=prefect, timeout=60, headers=in_prefect) as ui,
            ):
                yield Service(process, api, ui, link, token, environment)
        finally:
            if process.poll() is None:
                process.terminate()
                process.communicate(timeout=120)


def stalled_list(world, name):
    """Two rows, and an event. The first row's site answers at once, the second's only when the event is set."""
    released, hosts = threading.Event(), (f"{name}-vif.fr", f"{name}-lent.fr")

    async def answer(request):
        while request.host == hosts[1] and not released.is_set():
            await asyncio.sleep(0.1)
        return web.Response(text=f"<p>Écrivez-nous : contact@{request.host}</p>", content_type="text/html")

    world.web.hosts |= dict.fromkeys(hosts, Host(handler=answer))
    return [{"nom": host.removesuffix(".fr"), "site_web": host} for host in hosts], released

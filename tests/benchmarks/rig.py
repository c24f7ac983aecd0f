"""Starting the shops, and timing whole commands against them."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import polars as pl
import psutil

from siteproof.core.engine.worker import allow_many_sockets
from tests.benchmarks.shops_server import TOWNS, name_of


@dataclass
class Timing:
    wall_s: float
    cpu_s: float
    peak_mb: float
    printed: str

    def __str__(self):
        return f"{self.wall_s:.1f} s ({self.cpu_s:.1f} s of CPU, {self.peak_mb:.0f} MB)"


def _resident_mb(pid):
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        return sum(process.memory_info().rss for process in (root, *root.children(recursive=True))) / 2**20
    return 0


def timed(command, environment):
    """From start to exit, with the memory of all its processes added up."""
    cpu_before_s, started, peak_mb = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic(), 0
    with tempfile.TemporaryFile("w+") as printed:
        process = subprocess.Popen(list(map(str, command)), env=environment, stdout=printed, stderr=printed)
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
            peak_mb = max(peak_mb, _resident_mb(process.pid))
        wall_s = time.monotonic() - started
        printed.seek(0)
        text = printed.read()
    if process.returncode:
        sys.exit(f"{command} exited with {process.returncode}:\n{text}")
    return Timing(wall_s, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu_before_s, peak_mb, text)


class Rig:
    def __init__(self, folder, ports):
        self.folder, self.port = folder, ports["https"]
        self.list, self.output = folder / "list.csv", folder / "enriched.csv"
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(("SITEPROOF_", "PREFECT_"))} | {
            "SITEPROOF_DNS_SERVERS": f"127.0.0.1:{ports['dns']}",
            "SITEPROOF_ALLOW_NETWORKS": "127.64.0.0/24",
            "SITEPROOF_CONTROL_URL": f"https://control.com.fr:{self.port}/",
            "SITEPROOF_SEARXNG_URL": f"https://127.0.0.1:{self.port}",
            "SITEPROOF_SEARCH_RATE": "1000",
            "SITEPROOF_ADDRESS_RATE": "5000",  # every shop is on one of 250 addresses
            "SSL_CERT_FILE": str(folder / "ca.pem"),
        }
        self.new_home()

    def new_home(self):
        self.home = Path(tempfile.mkdtemp(dir=self.folder))
        self.environment["SITEPROOF_HOME"] = str(self.home)

    def shops(self, count, first=0, hanging_every=0):
        numbers = range(first, first + count)
        kinds = ("hang" if hanging_every and n % hanging_every == 7 else "shop" for n in numbers)
        return pl.DataFrame(
            {
                "nom": [name_of(n) for n in numbers],
                "code_postal": [TOWNS[n % len(TOWNS)][0] for n in numbers],
                "ville": [TOWNS[n % len(TOWNS)][1] for n in numbers],
                "site_web": [f"https://{kind}-{n}.com.fr:{self.port}/" for kind, n in zip(kinds, numbers, strict=True)],
            }
        )

    def siteproof(self, *arguments):
        return timed([Path(sys.executable).with_name("siteproof"), *arguments], self.environment)

    def enrich(self, rows, stages="emails", *options, found=0.99, new_home=True):
        """A time counts only if the e-mails were found."""
        if new_home:
            self.new_home()
        rows.write_csv(self.list)
        timing = self.siteproof("enrich", self.list, "-o", self.output, "--stages", stages, *options)
        share = pl.read_csv(self.output, columns=["email"], infer_schema=False)["email"].count() / rows.height
        if share < found:
            sys.exit(f"Only {share:.1%} of the rows have an e-mail:\n{timing.printed}")
        return timing


@contextmanager
def running_rig():
    allow_many_sockets()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "tests.benchmarks.shops_server", folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            yield Rig(Path(folder), json.loads(server.stdout.readline()))

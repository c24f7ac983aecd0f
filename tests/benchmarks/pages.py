"""How long the API and the pages take to answer during a large run: python -m tests.benchmarks.pages [ROWS]"""

import os
import signal
import statistics
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx

from siteproof.demo.web import Host
from siteproof.demo.world import demo_world
from tests.service.serving import environment_of, eventually, serving

ROUNDS = 20


def timed(base_url, paths):
    times_ms = {name: [] for name in paths}
    with httpx.Client(base_url=base_url, timeout=60) as client:
        for _ in range(ROUNDS):
            for name, path in paths.items():
                time.sleep(0.1)
                times_ms[name].append(client.get(path).raise_for_status().elapsed.total_seconds() * 1000)
    return times_ms


def main(rows):
    with tempfile.TemporaryDirectory() as folder, demo_world(Path(folder)) as world:
        os.environ.update(environment_of(world))
        for n in range(rows):
            page = f"<title>Firme {n}</title><p>Écrivez-nous : contact@firme-{n}.fr</p>"
            world.web.hosts[f"firme-{n}.fr"] = Host({"/": page}, https=False)
        listed = "nom,site_web\n" + "".join(f"Firme {n},http://firme-{n}.fr\n" for n in range(rows))
        stages = {"stages": "emails,phones,presence,socials,legal_mentions,techstack"}
        with serving() as service:
            job = service.api.post("/api/jobs/enrich", files={"file": ("large.csv", listed)}, data=stages).json()["id"]
            eventually(lambda: service.api.get(f"/api/jobs/{job}").json()["processed"] > 100)
            paths = {
                "job status": f"/api/jobs/{job}",
                "job list": "/api/jobs",
                "company": f"/jobs/{job}/rows/20",
                "run": f"/jobs/{job}",
                "search": f"/jobs/{job}?words=firme+777",
            }
            # From another process: this one is busy being the web.
            with ProcessPoolExecutor(1, get_context("spawn")) as visitor:
                times_ms = visitor.submit(timed, str(service.api.base_url), paths).result()
            assert service.api.get(paths["job status"]).json()["status"] == "running"
            print(f"load average {os.getloadavg()[0]:.1f}")
            for name, times in times_ms.items():
                p90 = statistics.quantiles(times, n=10)[-1]
                print(f"{name:10}  median {statistics.median(times):4.0f} ms  p90 {p90:4.0f}  worst {max(times):4.0f}")
            service.stop(signal.SIGTERM)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)

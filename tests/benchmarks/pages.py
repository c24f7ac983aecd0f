"""How long the API and the pages take to answer: python -m tests.benchmarks.pages [--running] [ROWS ...]

By default on finished runs, whose rows are the demo's over and over. With --running, while a real run goes on.
"""

import argparse
import os
import signal
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

import httpx
import msgspec
import polars as pl

from siteproof.core.lists import save_list
from siteproof.core.store.journal import Journal
from siteproof.core.store.rows import RunRows
from siteproof.core.store.run_files import RunFiles
from siteproof.demo.web import Host
from siteproof.demo.world import demo_world
from tests.service.serving import eventually, serving
from tests.support.recording import recorded

ROUNDS, MOST_MS = 20, 5000  # a slow page gets fewer rounds


def firms_csv(rows):
    return "nom,site_web\n" + "".join(f"Firme {n},http://firme-{n}.fr\n" for n in range(rows))


def timed(base_url, token, paths, upload):
    """For each page: the seconds until it first has its rows, and the milliseconds that each request took."""
    figures = {}
    with httpx.Client(base_url=base_url, auth=("", token), timeout=60) as client:
        for name, path in paths.items():
            started, ready_s, times_ms = time.monotonic(), None, []
            while ready_s is None or len(times_ms) < (ROUNDS if sum(times_ms) < MOST_MS else 3):
                reply = client.post(path, files={"file": upload}) if path == "/preview" else client.get(path)
                times_ms.append(reply.raise_for_status().elapsed.total_seconds() * 1000)
                if ready_s is None and b"Reading the rows" not in reply.content:
                    ready_s = time.monotonic() - started
                time.sleep(0.1)
            figures[name] = ready_s, times_ms
    return figures


def report(service, job, rows, title):
    paths = {
        "job status": f"/api/jobs/{job}",
        "first page": "/",
        "run": f"/jobs/{job}",
        "search": f"/jobs/{job}?words=firme+77",
        "by phone": f"/jobs/{job}?words=0261914012&page=1000",
        "company": f"/jobs/{job}/rows/13",
        "call list": f"/jobs/{job}/calls",
        "sheet": f"/jobs/{job}/sheets?row=10",
    }
    if service.api.get(paths["job status"]).json()["status"] == "completed":
        paths |= {
            "sample": f"/jobs/{job}/review",
            "preview": "/preview",
            "download of a search": f"/api/jobs/{job}/download?format=xlsx&words=firme+77",
            "download with e-mail": f"/api/jobs/{job}/download?having=email",
            "download of the calls": f"/api/jobs/{job}/calls?format=xlsx",
        }
    upload = "list.csv", firms_csv(rows)
    # From another process: this one may be busy being the web.
    with ProcessPoolExecutor(1, get_context("spawn")) as visitor:
        figures = visitor.submit(timed, str(service.api.base_url), service.token, paths, upload).result()
    print(f"{title}, load average {os.getloadavg()[0]:.1f}")
    for name, (ready_s, times) in figures.items():
        median, p90 = statistics.median(times), statistics.quantiles(times, n=10, method="inclusive")[-1]
        print(
            f"  {name:21}  median {median:4.0f} ms  p90 {p90:4.0f}  worst {max(times):4.0f}  ready in {ready_s:.1f} s"
        )


def enlarged(settings, manifest, rows):
    """A finished run of that many companies, each with a name, a site and a SIRET of its own."""
    with Journal(settings.home) as journal:
        small, batch_rows = RunRows(journal, manifest), max(rows // 10, 500)
        changes = {"number": journal.next_run_number(), "run_id": str(uuid.uuid4()), "batch_rows": batch_rows}
        large = msgspec.structs.replace(
            manifest, rows=rows, rows_done=dict.fromkeys(manifest.rows_done, rows), **changes
        )
        numbers, files = pl.int_range(rows, eager=True, dtype=pl.UInt32), RunFiles(settings.home, large.number)
        places, number = numbers % manifest.rows, pl.lit(numbers).cast(pl.String)
        own = {"nom": "Firme " + number, "site_web": pl.col("site_web") + number, "siret": pl.col("siret") + number}
        listing = small.listing
        companies = listing.companies[places].with_columns(**own)
        save_list(replace(listing, table=listing.table[places], companies=companies, lines=numbers + 2), files.input)
        state = small.batch(0)[places].with_columns(row=numbers, company_id=number, **own)
        for batch, frame in enumerate(state.iter_slices(batch_rows)):
            frame.write_parquet(files.batch(batch))
        journal.save(large)
    return large.run_id


def on_finished_runs(world, sizes):
    manifest = recorded(world.settings, world.list_path)
    jobs = {rows: enlarged(world.settings, manifest, rows) for rows in sizes}
    with serving(world) as service:
        for rows, job in jobs.items():
            report(service, job, rows, f"{rows:,} rows")


def during_a_run(world, rows):
    for n in range(rows):
        page = f"<title>Firme {n}</title><p>Écrivez-nous : contact@firme-{n}.fr</p>"
        world.web.hosts[f"firme-{n}.fr"] = Host({"/": page}, https=False)
    stages = {"stages": "emails,phones,presence,socials,legal_mentions,techstack"}
    with serving(world) as service:
        listed = {"file": ("large.csv", firms_csv(rows))}
        job = service.api.post("/api/jobs/enrich", files=listed, data=stages).json()["id"]
        eventually(lambda: service.api.get(f"/api/jobs/{job}").json()["processed"] > 100)
        report(service, job, rows, f"during a run of {rows:,} rows")
        assert service.api.get(f"/api/jobs/{job}").json()["status"] == "running"
        service.stop(signal.SIGTERM)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("rows", type=int, nargs="*", default=[100, 100_000])
    parser.add_argument("--running", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, demo_world(Path(folder)) as world:
        during_a_run(world, options.rows[-1]) if options.running else on_finished_runs(world, options.rows)

"""The site index: `python -m tests.benchmarks.index [read] [join] [--sites N] [--domains N] [--companies N]`."""

import argparse
import os
import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random

from siteproof.core.index.lookup import look_up
from siteproof.core.index.storage import SiteIndex
from siteproof.core.store.database import database_path, publish
from tests.benchmarks.made_up_index import business, entries
from tests.benchmarks.pipeline import READERS
from tests.benchmarks.rig import running_rig

CORES = min(len(os.sched_getaffinity(0)), 8)


def _index(rig, shops):
    rig.new_home()
    rig.list.write_text("\n".join(shops["site_web"]))
    timing = rig.siteproof("index", "--from", rig.list)
    assert re.search(rf"{shops.height:,}  site\n", timing.printed), timing.printed
    rates = f"{shops.height / timing.wall_s:.0f} a second, {shops.height / timing.cpu_s:.0f} a second of CPU"
    print(f"{shops.height:,} live domains indexed: {timing}; {rates}", flush=True)
    return timing


def read(options):
    """Whole commands, on 70 KB pages over TLS. The shops' server takes its share of the cores."""
    with running_rig() as rig:
        small, large = _index(rig, rig.shops(options.sites // 5)), _index(rig, shops := rig.shops(options.sites))
        print(f"Memory ratio {large.peak_mb / small.peak_mb:.2f}")
        rig.environment["SITEPROOF_SEARCH"] = "none"
        timing = rig.enrich(shops.drop("site_web"), f"site_finder,{READERS}", new_home=False)
        print(f"Names to sites by the index, and every reader: {timing}; {shops.height / timing.wall_s:.0f} a second")


def _look_up_all(home, companies):
    started = time.process_time()
    with SiteIndex(home) as index:
        found = [next((hit.entry.domain for hit in look_up(index, company)), None) for company in companies]
    return found, time.process_time() - started


def join(options):
    """Half of the companies have a site in the index. Each hit is judged, and the processes start cold."""
    with tempfile.TemporaryDirectory() as folder:
        home, batches = Path(folder), [range(options.domains)[n : n + 2000] for n in range(0, options.domains, 2000)]
        with ProcessPoolExecutor(CORES) as pool, SiteIndex(home) as index:
            for start in range(0, len(batches), 20):
                for made in pool.map(entries, batches[start : start + 20]):
                    index.add(made)
            index.merge_terms()
        started = time.monotonic()
        assert publish(home) is None
        print(f"{options.domains:,} domains loaded into DuckDB: {time.monotonic() - started:.1f} s")
        sizes = {path.name: path.stat().st_size / options.domains for path in (index.path, database_path(home))}
        print("MB for a million live domains:", {name: round(size) for name, size in sizes.items()}, flush=True)

        numbers = Random(0).sample(range(2 * options.domains), options.companies)
        companies, _, domains = zip(*map(business, numbers), strict=True)
        share, started = -(-len(numbers) // CORES), time.monotonic()
        with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
            parts = list(
                pool.map(partial(_look_up_all, home), (companies[n : n + share] for n in range(0, len(numbers), share)))
            )
        wall_s, cpu_s = time.monotonic() - started, sum(seconds for _, seconds in parts)
    answers = list(zip((domain for found, _ in parts for domain in found), domains, strict=True))
    right, wrong = sum(a == b for a, b in answers), sum(a not in (None, b) for a, b in answers)
    print(f"{len(numbers):,} companies joined: {wall_s:.1f} s ({cpu_s:.1f} s of CPU)")
    print(f"{right:,} of the {sum(n < options.domains for n in numbers):,} sites found; {wrong:,} wrong")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=["read", "join"])
    parser.add_argument("--sites", type=int, default=20_000)
    parser.add_argument("--domains", type=int, default=5_000_000)
    parser.add_argument("--companies", type=int, default=100_000)
    arguments = parser.parse_args()
    for name in arguments.scenarios:
        {"read": read, "join": join}[name](arguments)

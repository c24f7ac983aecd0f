"""Whole-command timings with default settings, on made-up shops: `make bench ARGS="scrapy hanging"`."""

import argparse
import sys
from contextlib import contextmanager

import httpx
import polars as pl

from siteproof.flows.runtime.server import start_prefect
from siteproof.schemas.settings import Settings
from siteproof.schemas.stages import DEFAULT_STAGES
from tests.benchmarks.rig import running_rig, timed
from tests.support.cluster import dask_cluster

READERS = ",".join(DEFAULT_STAGES[DEFAULT_STAGES.index("emails") :])


def compare(label, timing, base_label, base):
    print(f"{label}: {timing}; {base_label}: {base}; ratio {timing.wall_s / base.wall_s:.2f}", flush=True)


@contextmanager
def with_server(rig):
    server = start_prefect(Settings(home=rig.folder / "server"))
    httpx.get(f"{server.api_url}/health", timeout=300)
    before = dict(rig.environment)
    rig.environment |= {"PREFECT_API_URL": server.api_url, "PREFECT_API_AUTH_STRING": server.auth}
    yield
    rig.environment = before


def scrapy(rig, rows):
    ours = rig.enrich(rig.shops(rows))
    peer = timed([sys.executable, "-m", "tests.benchmarks.scrapy_spider", rig.list], rig.environment)
    assert peer.printed.count("@") >= 0.99 * rows, peer.printed[-2000:]
    compare(f"Scrapy, {rows:,} sites", peer, "siteproof", ours)


def readers(rig, rows):
    alone = rig.enrich(rig.shops(rows))
    compare("All default readers", rig.enrich(rig.shops(rows), READERS), "emails alone", alone)
    sizes = {path.name: path.stat().st_size for path in rig.home.iterdir() if path.is_file()}
    sizes["runs/"] = sum(path.stat().st_size for path in rig.home.glob("runs/**/*"))
    print(
        "MB for each 1,000 companies:",
        {name: round(size / rows / 1000, 2) for name, size in sizes.items() if size > 1e5},
    )


def verify(rig, rows):
    """Both runs have site_finder, which is the stage that checks a given site."""
    shops, stages = rig.shops(rows // 5), f"site_finder,{READERS}"
    read = rig.enrich(shops, stages)
    filled = pl.read_csv(rig.output, columns=[*shops.columns, "email", "telephone"], infer_schema=False)
    compare("Verifying sites, e-mails and phones", rig.enrich(filled, stages, "--verify"), "reading them", read)


def hanging(rig, rows):
    hung = rig.enrich(rig.shops(rows, hanging_every=20), found=0.94)
    compare("5% of hosts hang", hung, "none", rig.enrich(rig.shops(rows)))


def names(rig, rows):
    timing = rig.enrich(rig.shops(rows).drop("site_web"), f"site_finder,{READERS}")
    print(f"Names to sites and every reader: {timing}; {rows / timing.wall_s:.0f} rows a second")


def scale(rig, rows):
    small, large = rig.enrich(rig.shops(rows)), rig.enrich(rig.shops(10 * rows))
    compare(f"{10 * rows:,} rows", large, f"{rows:,}", small)
    print(f"Memory ratio {large.peak_mb / small.peak_mb:.2f}")


def million(rig, rows):
    rig.new_home()
    (names := rig.shops(100 * rows).drop("site_web")).write_csv(rig.list)
    timed([sys.executable, "-m", "tests.benchmarks.known_rows", rig.list], rig.environment)
    known = rig.enrich(names, ",".join(DEFAULT_STAGES), "--offline", new_home=False)
    print(f"{names.height:,} rows already known, every column filled: {known}")


def hundredth(rig, _):
    with with_server(rig):
        rig.enrich(rig.shops(5))
        timings = [rig.enrich(rig.shops(100, first=100 * n), new_home=False) for n in range(1, 101)]
    first, last = (sorted(some, key=lambda timing: timing.wall_s)[2] for some in (timings[:5], timings[-5:]))
    compare("Runs 96-100 in one store (median)", last, "runs 1-5", first)


def small(rig, _):
    print(f"--help: {min(rig.siteproof('--help').wall_s for _ in range(5)):.2f} s")
    find = [sys.executable, "-m", "siteproof", "find", "Maison Martin", "--ville", "Tarnos"]
    print(f"find, offline: {timed(find, rig.environment | {'SITEPROOF_OFFLINE': 'true'}).wall_s:.2f} s")
    print(f"10 rows, first run in a new home: {rig.enrich(rig.shops(10))}")
    print(f"10 rows, no server: {rig.enrich(rig.shops(10, first=10), new_home=False)}")
    script = f"import siteproof; siteproof.enrich({str(rig.list)!r}, stages='emails', fresh=True)"
    with with_server(rig):
        rig.enrich(rig.shops(10, first=20), new_home=False)
        print(f"10 rows, server running: {rig.enrich(rig.shops(10, first=30), new_home=False)}")
        print(f"10 rows, server running, from Python: {timed([sys.executable, '-c', script], rig.environment)}")


def dask(rig, rows):
    """Every host takes its whole deadline, so that waiting and not the processor is the limit."""
    slow = rig.shops(rows // 5).with_columns(pl.col("site_web").str.replace("shop-", "hang-"))
    timings = []
    for workers in (1, 2):
        with with_server(rig), dask_cluster(rig.folder, workers, threads=1) as (address, _):
            rig.environment["SITEPROOF_DASK_ADDRESS"] = address
            timings.append(rig.enrich(slow, found=0))
    compare("One Dask worker", timings[0], "two", timings[1])


SCENARIOS = {
    run.__name__: run for run in (scrapy, readers, verify, hanging, names, scale, million, hundredth, small, dask)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", default=["scrapy"], help=f"among {', '.join(SCENARIOS)}")
    parser.add_argument("--rows", type=int, default=10_000)
    options = parser.parse_args()
    with running_rig() as rig:
        for name in options.scenarios:
            SCENARIOS[name](rig, options.rows)

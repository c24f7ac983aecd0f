"""Times the local register at national scale: `python -m tests.benchmarks.register [--scale 0.05] [STEP]...`.

The steps are `import`, `list` and `row`; all by default. The generated files and the imported copy are kept in the
folder and used again. At full scale they take 8 GB, and the import 4 GB more while it runs.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

from siteproof.core.register.local import PROSPECTS
from siteproof.core.sources import current_copy
from siteproof.core.sources.sync import refresh
from siteproof.schemas.errors import NothingReachedError
from siteproof.schemas.settings import Settings
from tests.benchmarks.made_up_register import generate

LIST_ROWS = 100_000
IN_OPEN_DATA = 25  # one open establishment in this many
ONE_ROW = """
import sys
from siteproof.schemas.records import Company
from siteproof.schemas.settings import Settings
from siteproof.core.engine.single import decide_one
answer = decide_one(Company(nom=sys.argv[1], ville=sys.argv[2]), ["sirene", "opendata"], Settings())
assert answer.row["siren"] in (sys.argv[3], None), answer  # a common name in Paris names nobody
"""


def children_cpu_s():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(label, folder, *arguments):
    """The whole process from its start, with Prefect's server where there is one."""
    environment = os.environ | {"SITEPROOF_HOME": str(folder / "home"), "SITEPROOF_OFFLINE": "true"}
    start, start_cpu_s, peak = time.monotonic(), children_cpu_s(), 0
    process = psutil.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=subprocess.DEVNULL)
    while True:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children(recursive=True))))
        with suppress(psutil.TimeoutExpired):
            status = process.wait(0.2)
            break
    wall_s, cpu_s = time.monotonic() - start, children_cpu_s() - start_cpu_s
    if status not in (0, NothingReachedError.exit_status):
        sys.exit(f"{label}: exit status {status}")
    print(f"{label}: {wall_s:.2f} s, {cpu_s:.2f} s of CPU, peak {peak >> 20:,} MB", flush=True)


def import_register(folder):
    files = [part for path in sorted(folder.glob("Stock*.parquet")) for part in ("--from", path)]
    timed("import", folder, "-m", "siteproof", "sources", "sync", "sirene", *files)
    copy = current_copy(Settings(home=folder / "home"), "sirene")
    print(f"  {copy.rows:,} establishments, {copy.size_bytes >> 20:,} MB on disk")


def sync_open_data(folder):
    settings = Settings(home=folder / "home")
    if not current_copy(settings, "osm"):
        places = pl.scan_parquet(current_copy(settings, "sirene").folder / PROSPECTS).gather_every(IN_OPEN_DATA)
        site = pl.format("https://www.site-{}.fr/", "siret")
        cells = {"name": "legal_name", "com_insee": "commune", "website": site, "email": None, "phone": None}
        places.select("siret", **cells).sink_csv(folder / "osm.csv")
        refresh(settings, "osm", [folder / "osm.csv"])


def match_list(folder):
    sync_open_data(folder)
    output = folder / "enriched.parquet"
    options = ("--stages", "sirene,opendata", "--fresh", "-o", output)
    timed(f"{LIST_ROWS:,} rows", folder, "-m", "siteproof", "enrich", folder / "list.csv", *options)
    rows = pl.read_parquet(output)
    right = (rows["siren"] == rows["expected"]).sum()
    print(f"  precision {right / rows['siren'].count():.2%}, recall {right / rows['expected'].count():.2%}")


def match_row(folder):
    sync_open_data(folder)
    rows = pl.read_csv(folder / "list.csv", infer_schema=False).drop_nulls()
    timed("one row", folder, "-c", ONE_ROW, *rows.filter(pl.col("nom").str.starts_with("Ets "), ville="Paris").row(0))


def main():
    steps = {"import": import_register, "list": match_list, "row": match_row}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP")
    parser.add_argument(
        "--scale", type=float, default=1, help="1 is 30 million companies and 45 million establishments"
    )
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    folder = options.folder or Path(tempfile.gettempdir(), f"siteproof-register-{options.scale:g}")
    if not (folder / "list.csv").exists():
        generate(folder, options.scale, LIST_ROWS)
    for step in options.steps or steps:
        steps[step](folder)


if __name__ == "__main__":
    main()

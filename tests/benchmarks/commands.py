"""Times the commands that work on a finished run: python -m tests.benchmarks.commands [ROWS ...]

Each size has a home of its own, with one run whose rows are the demo's over and over.
"""

import sys
import tempfile
from pathlib import Path

import polars as pl

from siteproof.core.store.database import publish
from siteproof.demo.world import demo_world
from tests.benchmarks.pages import enlarged, firms_csv
from tests.benchmarks.rig import timed
from tests.service.serving import SITEPROOF, environment_of
from tests.support.recording import recorded


def report(world, folder, rows):
    def command(label, *arguments, home=folder / "home"):
        print(f"  {label:26}{timed([*SITEPROOF, *arguments], environment_of(world, home=home))}", flush=True)

    settings = world.settings.model_copy(update={"home": folder / "home"})
    run_id = enlarged(settings, recorded(settings, world.list_path), rows)
    publish(settings.home)
    (listed := folder / "list.csv").write_text(firms_csv(rows))
    sample, backup = folder / "sample.csv", folder / "backup.tar.gz"
    print(f"{rows:,} rows")
    command("enrich --plan", "enrich", listed, "--plan")
    command("prospects --sheets", "prospects", run_id, "-o", folder / "calls.xlsx", "--sheets", folder / "sheets.html")
    command("export --changed-only", "export", run_id, "--changed-only", "-o", folder / "import.csv")
    command("review", "review", run_id, "-o", sample)
    marked = pl.read_csv(sample, separator=";", infer_schema=False)
    marked.with_columns(juste=(pl.int_range(pl.len()) % 10 > 0).cast(pl.Int8)).write_csv(sample)
    command("review --score", "review", "--score", sample)
    command("correct", "correct", f"Firme {rows - 1}", "--telephone", "02 61 91 40 99")
    command("backup", "backup", backup)
    command("restore", "restore", backup, home=folder / "restored")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, demo_world(Path(folder)) as world:
        for rows in map(int, sys.argv[1:] or (100, 100_000)):
            report(world, Path(tempfile.mkdtemp(dir=folder)), rows)

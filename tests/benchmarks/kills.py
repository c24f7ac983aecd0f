"""`kill -9` at random moments of a growing list: `python -m tests.benchmarks.kills [COUNT]`."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import duckdb
import polars as pl

from tests.benchmarks.rig import running_rig

NEW_ROWS = 100


def findings(rig):
    """How many, and for how many companies."""
    with closing(sqlite3.connect(rig.home / "journal.sqlite")) as journal, suppress(sqlite3.OperationalError):
        return journal.execute("SELECT count(*), count(DISTINCT key) FROM findings WHERE conclusive").fetchone()
    return 0, 0


def check_files(rig):
    if rig.output.exists():
        output = pl.read_csv(rig.output, infer_schema=False)
        assert output.height % NEW_ROWS == 0
        assert output["email"].to_list() == [f"contact@shop-{n}.com.fr" for n in range(output.height)]
    if (database := rig.home / "results.duckdb").exists():
        with duckdb.connect(database, read_only=True) as duck:
            duck.sql("SELECT count(*) FROM evidence").fetchall()


if __name__ == "__main__":
    kills, rng, rows, kept = int(sys.argv[1]) if sys.argv[1:] else 50, random.Random(1), 0, 0
    with running_rig() as rig:
        rig.enrich(rig.shops(NEW_ROWS))
        whole_s = rig.enrich(rig.shops(2 * NEW_ROWS), new_home=False).wall_s
        rig.new_home()
        command = [sys.executable, "-m", "siteproof", "enrich", rig.list, "-o", rig.output, "--stages", "emails"]
        for _ in range(kills):
            rig.shops(rows := rows + NEW_ROWS).write_csv(rig.list)
            victim = subprocess.Popen(command, env=rig.environment, stdout=subprocess.DEVNULL, start_new_session=True)
            time.sleep(rng.uniform(0, 1.1 * whole_s))
            os.killpg(victim.pid, signal.SIGKILL)
            assert victim.wait() in (0, -signal.SIGKILL)
            count, companies = findings(rig)
            assert count == companies >= kept, "a finished row was lost, or decided twice"
            kept = count
            check_files(rig)
        rig.enrich(rig.shops(rows), new_home=False)
        check_files(rig)
        assert findings(rig) == (rows, rows)
        assert not list(rig.folder.glob(".*"))
        print(f"{kills} kills: none of {rows:,} rows was lost or decided twice, and the last run finished.")

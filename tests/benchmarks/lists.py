"""Time reading and writing a large list: python tests/benchmarks/lists.py [ROWS] [FORMAT...]"""

import os
import resource
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from siteproof.core.lists import read_list, write_list
from siteproof.schemas.columns import output_columns

STAGES = ("sirene", "site_finder", "emails")


def made_up_list(rows):
    n = pl.int_range(rows)
    return pl.select(
        nom=pl.format("Société d'Électricité {}", n),
        adresse=pl.format("{} rue de l'Église, {} Saint-Étienne", n % 200 + 1, n % 80_000 + 10_000),
        cp=pl.when(n % 2 == 0).then(n % 80_000 + 10_000).cast(pl.String),
        siret=pl.when(n % 3 == 0).then(pl.format("{} 00017", n + 400_000_000)),
        site=pl.when(n % 2 == 1).then(pl.format("www.societe-{}.fr", n)),
        note=pl.format("client {}", n),
    )


@contextmanager
def timed(label):
    wall, cpu = time.perf_counter(), sum(os.times()[:4])
    yield
    print(f"{label:16} {time.perf_counter() - wall:6.1f} s, {sum(os.times()[:4]) - cpu:6.1f} CPU s")


def main(rows="1000000", *formats):
    table = made_up_list(int(rows))
    found = table.select(pl.col("note").alias(column) for column in output_columns(STAGES))
    with tempfile.TemporaryDirectory() as folder:
        for extension in formats or ("csv", "parquet", "jsonl"):
            path = Path(folder, f"list.{extension}")
            write_list(table, path, separator=";")
            with timed(f"read {extension}"):
                listing = read_list(path)
            with timed(f"write {extension}"):
                write_list(listing.table.hstack(found.drop(listing.table.columns, strict=False)), path)
    print(f"peak memory      {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])

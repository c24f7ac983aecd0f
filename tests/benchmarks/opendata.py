"""Times the `opendata` stage on generated sets: `python -m tests.benchmarks.opendata [PLACES] [ROWS]`."""

import asyncio
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import polars as pl

from siteproof.core.matching.places.table import communes
from siteproof.core.matching.trade_names.vocabulary import vocabulary
from siteproof.core.sources.sync import refresh
from siteproof.core.web.gateway import Web
from siteproof.schemas.records import Company
from siteproof.schemas.settings import Settings
from siteproof.tasks.opendata import STAGE

BATCH = 20_000
WORDS = sorted({word for commune in communes() for word in commune.town.split() if len(word) > 3})
TRADES = sorted(vocabulary().families)
PARIS = [commune for commune in communes() if commune.code.startswith("751")]


def business(number):
    """One in ten is in Paris, and one in thirty belongs to a chain."""
    rng = random.Random(number)
    commune = rng.choice(PARIS if number % 10 == 0 else communes())
    own = [WORDS[rng.randrange(50)]] if rng.random() < 1 / 30 else rng.sample(WORDS, rng.choice((1, 2)))
    name = " ".join(own if rng.random() < 0.5 else [rng.choice(TRADES), *own])
    domain = f"{name.replace(' ', '-')}-{commune.code}.fr"
    return {
        "name": name.title(), "siret": f"{100_000_000 + number}00017", "commune": commune.code, "town": commune.town,
        "postcode": commune.postcodes[0], "address": f"{rng.randrange(1, 99)} rue {rng.choice(WORDS)}",
        "website": f"https://www.{domain}/" if rng.random() < 0.6 else None,
        "email": f"contact@{domain}" if rng.random() < 0.3 else None, "phone": f"+33142{number % 10**6:06}",
    }  # fmt: skip


def write_sets(folder, places):
    """Overture's files, and an OpenStreetMap extract of one place in five."""
    overture, osm = [], []
    for start in range(0, places, 100_000):
        rows = pl.DataFrame([business(number) for number in range(start, min(start + 100_000, places))])
        address = pl.struct(freeform="address", postcode="postcode", locality="town", country=pl.lit("FR"))
        lists = {f"{name}s": pl.concat_list(name) for name in ("website", "email", "phone")}
        overture.append(folder / f"{start}.parquet")
        rows.select(names=pl.struct(primary="name"), addresses=pl.concat_list(address), **lists).write_parquet(
            overture[-1]
        )
        osm.append(folder / f"{start}.csv")
        rows.gather_every(5).rename({"commune": "com_insee"}).write_csv(osm[-1])
    return {"overture": overture, "osm": osm}


def company(number):
    row = business(number)
    return Company(
        nom=f"SARL {row['name']}", nom_legal=row["name"].upper(), siret=row["siret"], adresse=row["address"],
        ville=row["town"], code_postal=row["postcode"], code_commune=row["commune"],
    )  # fmt: skip


async def time_stage(settings, companies):
    reasons, start = Counter(), time.process_time()
    async with Web(settings) as web:
        for first in range(0, len(companies), BATCH):
            reasons.update([verdict.reason async for _, verdict in STAGE.decide(companies[first : first + BATCH], web)])
    print(f"{len(companies):,} rows: {time.process_time() - start:.2f} s of CPU", dict(reasons), flush=True)


def main(places=3_000_000, rows=100_000):
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(home=Path(folder))
        for name, files in write_sets(Path(folder), places).items():
            start = time.process_time()
            copy = refresh(settings, name, files)
            print(f"{name}: {copy.rows:,} rows, {time.process_time() - start:.0f} s of CPU, {copy.size_bytes >> 20} MB")
        asyncio.run(time_stage(settings, [company(1)]))
        # Half of the rows are in the data.
        asyncio.run(
            time_stage(settings, [company(number) for number in random.Random(0).sample(range(2 * places), rows)])
        )
        print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Times loading the database and reading it back, on made-up findings: python -m tests.benchmarks.store [ROWS]"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from siteproof.core.store.journal import Finding, Journal
from siteproof.core.store.run_files import RunFiles
from siteproof.schemas.columns import match_column, output_columns
from siteproof.schemas.manifest import Manifest
from siteproof.schemas.stages import DEFAULT_STAGES, groups_of

USED = groups_of(DEFAULT_STAGES)
# The share of rows in which a column has a value of its own. The other columns repeat a few values.
DISTINCT = dict.fromkeys(("nom", "nom_legal", "adresse", "siren", "siret"), 1) | {"site_web": 0.6, "telephone": 0.5}
DISTINCT |= dict.fromkeys(("email", "emails", "email_source", "social_facebook", "social_instagram"), 0.4)
DISTINCT |= dict.fromkeys(("enseigne", "siren_site", "raison_sociale", "rcs", "adresse_postale", "dirigeant"), 0.25)
FACT = (
    '{"kind":"candidate","value":"https://site-N.fr/","url":"https://site-N.fr/mentions-legales","status":200,'
    '"matched_text":"Atelier N, SARL au capital de 5 000 euros, 12 rue des Lilas, 40100 Dax","accepted":true,'
    '"note":"pied de page","observed_at":1800000000.5}'
)
PUBLISH = """
import sys, time, pathlib
from siteproof.core.store.database import publish
wall, cpu = time.perf_counter(), time.process_time()
assert publish(pathlib.Path(sys.argv[1])) is None
wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
peak_kb = int(pathlib.Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
print(f"{wall:.2f} s, {cpu:.2f} s of CPU, {peak_kb // 1000} MB")
"""


def batch(first, count):
    row = pl.col("row")

    def cell(place, name):
        if name in DISTINCT:
            text = pl.format(f"{name} {{}}", row.hash(place) % 10**10)
            return pl.when(row.hash(1) % 100 < 100 * DISTINCT[name]).then(text).alias(name)
        return pl.format(f"{name} {{}}", row.hash(place) % 5).alias(name)

    return pl.select(row=pl.int_range(first, first + count)).with_columns(
        *(cell(*column) for column in enumerate(("nom", *output_columns(DEFAULT_STAGES)))),
        *((row * len(USED) + place).alias(f"finding_{group}") for place, group in enumerate(USED, 1)),
        company_id=row.hash().cast(pl.String).str.head(16),
    )


def findings(row):
    for specs in USED.values():
        stages, facts = [spec.name for spec in specs], 2 if specs[0].joins else 1
        cells = ",".join(f'"{match_column(stage)}":"trouvé"' for stage in stages)
        evidence = ",".join(f'"{stage}":[{",".join([FACT.replace("N", str(row))] * facts)}]' for stage in stages)
        yield Finding(row, str(row), True, f"{{{cells}}}", f"{{{evidence}}}")


def record(home, rows, new=range(0)):
    with Journal(home) as journal:
        manifest = Manifest(kind="enrich", name="made up", status="completed", stages=DEFAULT_STAGES, rows=rows)
        manifest.number, manifest.batch_rows = journal.next_run_number(), min(rows // 10, 20_000)
        (files := RunFiles(home, manifest.number)).input.mkdir(parents=True)
        for number, first in enumerate(range(0, rows, manifest.batch_rows)):
            batch(first, manifest.batch_rows).write_parquet(files.batch(number))
        for start in new[::5000]:
            some = range(start, min(start + 5000, new.stop))
            journal.add_findings(manifest.number, [finding for row in some for finding in findings(row)])
        journal.save(manifest)


def publish(label, home):
    result = subprocess.run([sys.executable, "-c", PUBLISH, home], stdout=subprocess.PIPE, text=True, check=True)
    print(f"{label}: {result.stdout.strip()}", flush=True)


def command(home, *arguments):
    before, started, environment = os.times(), time.perf_counter(), os.environ | {"SITEPROOF_HOME": str(home)}
    subprocess.run([sys.executable, "-m", "siteproof", *arguments], env=environment, stdout=subprocess.PIPE, check=True)
    cpu = sum(os.times()[2:4]) - sum(before[2:4])
    print(f"{' '.join(arguments)}: {time.perf_counter() - started:.2f} s, {cpu:.2f} s of CPU", flush=True)


def main(home, most_rows):
    record(home, 10_000, range(10_000))
    publish("10,000 new rows with 100,000 facts, new file", home)
    record(home, 10_000)
    publish("10,000 known rows", home)
    record(home, 100_000, range(10_000, 100_000))
    publish("90,000 new rows with 900,000 facts", home)
    command(home, "runs")
    command(home, "why", batch(77_777, 1)["nom"][0])
    command(home, "sql", "SELECT stage, count(*) FROM evidence GROUP BY ALL")
    command(home, "sql", "SELECT count(email) FROM companies")
    command(home, "sql", "SELECT count(*) FROM changes")
    record(home, most_rows)
    publish(f"{most_rows:,} known rows", home)
    record(home, 10_000)
    publish("10,000 known rows after all those", home)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

"""Runs put on record as the engine does it, from verdicts that the test dictates."""

import math
import time

import polars as pl

from siteproof.core.cells.merge import merge, read_findings, with_fallbacks
from siteproof.core.cells.plan import Plan, open_keys
from siteproof.core.engine.deciding import finding_of
from siteproof.core.engine.jobs import jobs_of
from siteproof.core.engine.record import recorded_run
from siteproof.core.lists import read_list, save_list
from siteproof.core.store.database import reading
from siteproof.core.store.opposed_rows import opposed_rows
from siteproof.core.store.redaction import redacted_verdict
from siteproof.core.store.rows import RunRows
from siteproof.core.values.opposition import Opposition
from siteproof.schemas.manifest import Manifest
from siteproof.schemas.records import Evidence, Verdict
from siteproof.schemas.settings import Settings
from siteproof.schemas.stages import groups_of

STAGES = ("sirene", "opendata", "site_finder", "emails", "phones", "presence")
LIST = {
    "nom": ["Boulangerie Zéphyrin", "Garage Okapi"],
    "ville": ["Dax", "Pau"],
    "remarque": ["rappeler au 05.58.74.19.63 lundi", "bon client"],
}
COULD_NOT_LOOK = Verdict("indisponible", conclusive=False)


def shop(siren, site, emails, phone):
    footer = f"SIREN {siren[:3]} {siren[3:6]} {siren[6:]} - {emails[0].replace('@', ' [at] ')} - 0{phone[3:]}"
    found = {"email": emails[0], "emails": ";".join(emails), "email_type": "générique", "email_source": site}
    return {
        "sirene": Verdict("trouvé", {"siren": siren, "siret": f"{siren}00012", "etat": "actif"}),
        "site_finder": Verdict(
            "SIREN vérifié sur le site",
            {"site_web": site},
            [
                Evidence("candidate", site, site, 200, footer),
                Evidence("candidate", "https://homonyme.fr/", accepted=False, note="autre ville"),
            ],
        ),
        "emails": Verdict(
            "trouvé", found, [Evidence("email", email, f"{site}contact", 200, email) for email in emails]
        ),
        "phones": Verdict("trouvé", {"telephone": phone}, [Evidence("telephone", phone, site, 200, footer)]),
        "presence": Verdict("en ligne", {"presence": "has_site"}),
    }


BAKERY = shop("852147963", "https://zephyrin.fr/", ["bonjour@zephyrin.fr", "fournil@zephyrin.fr"], "+33558741963")
GARAGE = shop("741963852", "https://okapi-auto.fr/", ["atelier@okapi-auto.fr"], "+33559274185")


def record_run(home, bakery=None, *, table=LIST, stages=STAGES, reuse=False, days_ago=0, during=None, **manifest):
    """`bakery` replaces some of the bakery's verdicts. `during` is called before the last group's batch is finished."""
    answers = {"Boulangerie Zéphyrin": BAKERY | (bakery or {}), "Garage Okapi": GARAGE}
    listing, opposition = read_list(pl.DataFrame(table)), Opposition(home)
    manifest = Manifest(
        kind="enrich", name="list", stages=stages, rows=listing.table.height, batch_rows=500, **manifest
    )
    manifest.started_at = time.time() - days_ago * 86400
    with recorded_run(Settings(home=home, ca_file=None), manifest) as record:
        save_list(listing, record.files.input)
        frame, groups = RunRows(record.journal, manifest).input_batch(0), groups_of(stages)
        for group, specs in groups.items():
            plan = Plan(specs, stages)

            def recalled(frame, specs=specs):
                known = record.journal.known_cells(open_keys(frame), manifest.number, 0 if reuse else math.inf)
                return merge(frame, specs, read_findings(known, specs, manifest.number))

            frame = recalled(plan.apply(frame, opposed_rows(opposition, frame), ""))
            frame.write_parquet(record.files.waiting_batch(0))
            for job in jobs_of(frame, plan):
                known = answers.get(job.company.nom, {})
                verdicts = {s: redacted_verdict(opposition, known.get(s, Verdict("rien"))) for s in job.actions}
                record.journal.add_findings(manifest.number, [finding_of(job, verdicts)])
                if during and group == list(groups)[-1]:
                    during(record)
            frame = recalled(frame).drop("key").with_columns(with_fallbacks(specs))
        frame.write_parquet(record.files.batch(0))
        record.files.waiting_batch(0).unlink()
        manifest.rows_done = {"sites": manifest.rows}
    return manifest


def interrupt(_):
    raise KeyboardInterrupt


def ask(home, query):
    with reading(home) as database:
        return database.execute(query).fetchall()

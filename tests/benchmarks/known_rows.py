"""Puts full made-up results on record for a list, without a request: python -m tests.benchmarks.known_rows LIST"""

import sys
from pathlib import Path

from siteproof.core.engine.deciding import finding_of
from siteproof.core.engine.opening import open_enrichment
from siteproof.core.engine.worker_loop import Report
from siteproof.schemas.records import Evidence, Verdict
from siteproof.schemas.settings import load_settings
from siteproof.schemas.stages import STAGES
from tests.support.recording import work_through


def full_verdict(stage, number):
    """Every column filled, with a value of the company's own."""
    site, siren = f"https://atelier-{number}.fr/", f"{number:09}"
    formatted = {"siren": siren, "siren_site": siren, "siret": f"{siren}00012", "site_web": site, "etat": "actif"}
    formatted |= {"email": f"contact@atelier-{number}.fr", "telephone": f"+33{siren}", "presence": "weak_site"}
    columns = () if STAGES[stage].joins else STAGES[stage].columns
    values = {name: formatted.get(name, f"{name} {number}") for name in columns}
    return Verdict("trouvé", values, [Evidence("proof", site, site, 200, f"Atelier {number}, 12 rue des Lilas")])


def main(list_path):
    numbers = {}
    with open_enrichment(load_settings(offline=True), list_path) as run:

        def answer(jobs, **_):
            for job in jobs:
                numbers.setdefault(job.company.nom, len(numbers))
            verdicts = ({name: full_verdict(name, numbers[job.company.nom]) for name in job.actions} for job in jobs)
            run.dispatcher.deliver(Report(list(map(finding_of, jobs, verdicts)), {}))

        run.dispatcher.run = answer
        work_through(run)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

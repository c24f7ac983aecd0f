"""The guide's commands, run as written on the demo's made-up web."""

import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

from siteproof.demo.world import demo_world
from tests.support.shops import start_command

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
def test_the_guide_takes_an_export_to_a_file_ready_to_import(tmp_path, monkeypatch, prefect_server):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    run_id = "RUN_ID"
    with demo_world(tmp_path) as world:
        urls = {f"SITEPROOF_{name.upper()}": url for name, url in world.settings if name.endswith("_url") and url}
        for name, value in (urls | world.web.environment()).items():
            monkeypatch.setenv(name, value)
        for line in re.findall(r"^siteproof (.*)", (ROOT / "docs/guides/crm.md").read_text(encoding="utf-8"), re.M):
            command = start_command(*shlex.split(line.replace("RUN_ID", run_id)))
            printed = command.communicate()[0]
            assert command.returncode == 0, (line, printed)
            if line.startswith("enrich"):
                run_id = re.search(r"^Run +(\S+)", printed, re.M)[1]

    assert pl.read_csv("import.csv", infer_schema=False).rows() == [
        ("5101", "https://camping-les-orvelines.com/", "info@camping-les-orvelines.com", "05 36 49 22 80"),
        ("5102", "https://hydralone-ingenierie.com/", "accueil@hydralone-ingenierie.com", "+33536497103"),
        ("5103", None, None, "+33465715508"),
        ("5105", "https://verdagne-renov.fr/", "contact@verdagne-renov.fr", "+33465713026"),
    ]
    changes = pl.read_csv("import.changes.csv", infer_schema=False)
    proofs = changes.select("ID de fiche", "ancienne_valeur", "nouvelle_valeur", "preuve").rows()
    assert ("5103", None, "+33465715508", "corrigé par un utilisateur") in proofs
    assert ("5104", "www.fleurs-castelorme.fr", None, "nom de domaine inexistant") in proofs
    assert changes["date"].null_count() == 0

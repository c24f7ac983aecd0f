"""The commands of the guides to lists, run as written on the demo's made-up web."""

import re
import shlex
import shutil
from pathlib import Path

import polars as pl
import pytest

from siteproof.demo.world import demo_world
from tests.support.shops import start_command

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("prefect_server")]


def guide(name):
    return (ROOT / "docs/guides" / name).read_text(encoding="utf-8")


def follow(text, tmp_path, monkeypatch):
    """What each command printed."""
    run_id, screens = "RUN_ID", []
    with demo_world(tmp_path) as world:
        urls = {f"SITEPROOF_{name.upper()}": url for name, url in world.settings if name.endswith("_url") and url}
        for name, value in (urls | world.web.environment()).items():
            monkeypatch.setenv(name, value)
        for line in re.findall(r"^siteproof (.*)", text, re.M):
            command = start_command(*shlex.split(line.replace("RUN_ID", run_id)))
            printed = command.communicate()[0]
            assert command.returncode == 0, (line, printed)
            screens.append(printed)
            if summary := re.search(r"^Run +(\S+)", printed, re.M):
                run_id = summary[1]
    return screens


def test_a_list_of_names_is_enriched_and_its_empty_cells_explained(tmp_path, monkeypatch):
    text = guide("enrich.md")
    Path("list.csv").write_text(re.search(r"```csv\n(.*?)```", text, re.S)[1], encoding="utf-8")
    plan, _, why, _ = follow(text, tmp_path, monkeypatch)
    assert "nom from 'Entreprise'" in plan
    assert "menuiserie-tavernoix.fr" in why
    assert pl.read_excel("enriched.xlsx").select("Remarque", "email", "site_finder_match").rows() == [
        ("vue au salon", "contact@le-fournil-des-remparts.fr", "SIREN vérifié sur le site"),
        (None, "info@camping-les-orvelines.com", "nom + adresse vérifiés sur le site"),
        (None, None, "aucun site prouvé"),
        ("ancien client", None, "entreprise fermée"),
    ]
    assert pl.read_csv("more.csv")["tech_cms"][1] == "WordPress"


def test_an_export_is_taken_to_a_file_ready_to_import(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    follow(guide("crm.md"), tmp_path, monkeypatch)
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

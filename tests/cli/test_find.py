import json
import subprocess
import sys

import pytest

from siteproof.cli import main
from siteproof.demo.web import CONTROL_HOST, SEARCH_HOST, Host

ASKED = ["find", "Boulangerie Martin", "--ville", "Tarnos", "--code-postal", "40220"]
HOME = "<title>Boulangerie Martin [bold]\x1b[2J</title><footer>3 rue Haute, 40220 Tarnos<br>jo@orange.fr</footer>"


def test_json_has_the_columns_and_the_evidence_and_prefect_is_never_loaded(made_up_web):
    made_up_web.hosts |= {"boulangerie-martin.fr": Host({"/": HOME})}
    script = "import sys; from siteproof.cli import main; sys.exit(main(sys.argv[1:]) or 'prefect' in sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, *ASKED, "--json", "--stages", "site_finder,emails,presence"],
        capture_output=True,
        check=True,
    )
    answer = json.loads(done.stdout)
    assert (answer["site_web"], answer["email"]) == ("https://boulangerie-martin.fr/", "jo@orange.fr")
    assert answer["site_finder_match"] == "nom + adresse vérifiés sur le site"
    assert any("40220 Tarnos" in (fact["matched_text"] or "") for fact in answer["evidence"]["site_finder"])


def test_a_page_cannot_drive_the_terminal(made_up_web, capsys):
    made_up_web.hosts["boulangerie-martin.fr"] = Host({"/": HOME})
    assert main([*ASKED, "--stages", "site_finder"]) == 0
    shown = capsys.readouterr().out
    assert "site_web = https://boulangerie-martin.fr/" in shown
    assert "[bold]" in shown
    assert "\x1b" not in shown


def test_a_terminal_without_accents_does_not_fail_the_command(made_up_web, monkeypatch):
    made_up_web.hosts["boulangerie-martin.fr"] = Host({"/": HOME})
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "siteproof", *ASKED, "--stages", "site_finder"]
    assert rb"v\xe9rifi\xe9s sur le site" in subprocess.run(command, capture_output=True, check=True).stdout


def test_status_3_when_nothing_is_reached(made_up_web, capsys):
    made_up_web.hosts = {SEARCH_HOST: Host(https=False), CONTROL_HOST: Host(dns_fails=True)}
    assert main([*ASKED, "--stages", "site_finder"]) == 3
    assert "recherche indisponible" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [[" - "], ["Martin", "--code-postal", "40"], ["Martin", "--pays", "DE"]])
def test_bad_input(made_up_web, arguments):
    assert main(["find", *arguments]) == 2
    assert made_up_web.lookups == []

import json
import shutil

import pytest

from siteproof.cli import main
from siteproof.schemas.records import Evidence, Verdict
from tests.core.store.made_up_runs import record_run


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("recorded")
    hostile = Evidence("title", matched_text="[bold]\x1b[2J")
    return home, record_run(home, {"presence": Verdict("en ligne", {"presence": "has_site"}, [hostile])})


@pytest.fixture
def command(recorded, tmp_path, capsys):
    shutil.copytree(recorded[0], tmp_path / "home")
    return lambda *arguments: (main(arguments), "".join(capsys.readouterr()))


@pytest.mark.parametrize("query", ["zephyrin dax", "852 147 963", "www.zephyrin.fr", "fournil@zephyrin.fr"])
def test_why_shows_the_proof_and_the_losers(command, query):
    status, shown = command("why", query)
    assert status == 0 and "Okapi" not in shown and "\x1b" not in shown
    for part in ("site_finder: SIREN vérifié", "« SIREN 852 147 963", "- candidate https://homonyme.fr/ [autre ville]"):
        assert part in shown


def test_why_finds_a_rejected_candidate_and_no_lookalike(command):
    assert "Okapi" in command("why", "homonyme.fr")[1]
    assert [command("why", query)[0] for query in ("phyrin.fr", "' OR 1=1 --", "%")] == [2, 2, 2]


def test_sql_prints_each_format(command):
    query = "SELECT company, '=1' AS n FROM companies WHERE ville = 'Pau'"
    assert json.loads(command("sql", query, "--format", "json")[1]) == [{"company": "Garage Okapi", "n": "=1"}]
    assert command("sql", query, "--format", "csv")[1] == "company,n\nGarage Okapi,'=1\n"
    assert command("sql", "DESCRIBE runs")[1].splitlines()[2].split()[:2] == ["run_id", "VARCHAR"]


def test_sql_only_reads(command, tmp_path):
    (tmp_path / "private.csv").write_text("a\n1\n")
    for query in ("COPY runs TO 'out.csv'", "ATTACH 'out.db'", "SELECT 1; DROP VIEW runs", "FROM 'private.csv'", ""):
        assert command("sql", query)[0] == 2
    assert not list(tmp_path.glob("out*"))


def test_runs_and_export_take_the_start_of_an_id(command, recorded, tmp_path):
    run_id = recorded[1].run_id
    assert run_id in command("runs")[1] and "2 of 2" in command("runs", run_id[:6])[1]
    assert command("export", run_id[:6], "-o", "out.json")[0] == 0
    assert json.loads((tmp_path / "out.json").read_text())[1]["email"] == "atelier@okapi-auto.fr"
    assert command("export", "nothing", "-o", "out.json")[0] == 2

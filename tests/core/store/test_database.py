import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl
import pytest

from siteproof.core.engine.exporting import export_run
from siteproof.core.store.database import database_path, publish
from siteproof.core.store.journal import Journal
from siteproof.schemas.errors import InputError
from siteproof.schemas.records import Verdict
from siteproof.schemas.settings import Settings
from tests.core.store.made_up_runs import COULD_NOT_LOOK, LIST, ask, interrupt, record_run

HERE = Path(__file__).parent


@contextmanager
def analyst(home, *, read_only, work="SELECT 1"):
    script = (
        "import duckdb,sys; c = duckdb.connect(sys.argv[1], read_only=%s); c.execute(sys.argv[2]); print(); input()"
    )
    command = [sys.executable, "-u", "-c", script % read_only, database_path(home), work]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        yield
        process.kill()


def test_a_reused_verdict_shows_its_evidence_and_who_decided(home):
    first, second = record_run(home), record_run(home, reuse=True)
    mine = f"run_id = '{second.run_id}' AND company LIKE 'Boul%'"
    assert ask(home, f"SELECT stage, outcome, value, decided_by_run_id FROM verdicts WHERE {mine} ORDER BY 1")[:2] == [
        ("emails", "found", "bonjour@zephyrin.fr", first.run_id),
        ("opendata", "not found", "https://zephyrin.fr/", first.run_id),
    ]
    assert ask(home, f"SELECT note FROM evidence WHERE {mine} AND NOT accepted") == [("autre ville",)]
    assert ask(home, "SELECT (SELECT count(*) FROM evidence), (SELECT count(*) FROM store.facts)") == [(18, 9)]
    assert (
        ask(home, "SELECT table_name, column_name FROM duckdb_columns() WHERE NOT internal AND comment IS NULL") == []
    )
    for query in (queries := re.findall(r"```sql\n(.*?)```", (HERE.parents[2] / "docs/database.md").read_text(), re.S)):
        ask(home, query)
    assert len(queries) == 10

    before = ask(home, "FROM verdicts ORDER BY ALL")
    database_path(home).unlink()
    assert publish(home) is None and publish(home) is None
    assert ask(home, "FROM verdicts ORDER BY ALL") == before


def test_a_cancelled_run_lands_and_its_resumption_replaces_it(home):
    with pytest.raises(KeyboardInterrupt):
        record_run(home, during=interrupt, run_id="job")
    emails = "SELECT status, outcome FROM verdicts JOIN runs USING (run_id) WHERE stage = 'emails' ORDER BY list_row"
    assert ask(home, emails) == [("cancelled", "found"), ("cancelled", "could not look")]
    record_run(home, reuse=True, run_id="job")
    assert ask(home, emails) == [("completed", "found")] * 2


def test_a_provisional_run_id_is_replaced(home):
    def rename(record):
        publish(home)
        record.manifest.run_id = "final"

    record_run(home, during=rename)
    assert ask(home, "SELECT run_id, status FROM runs") == [("final", "completed")]


@pytest.mark.parametrize("ballast", [0, 5_000_000], ids=["copied", "written in place"])
def test_analysts_fail_no_run_and_lose_no_work(home, ballast):
    record_run(home)
    with duckdb.connect(database_path(home)) as notebook:
        notebook.execute(f"CREATE TABLE ballast AS SELECT hash(i) FROM range({ballast}) t(i)")
    assert (database_path(home).stat().st_size > 32 * 2**20) == bool(ballast)
    with analyst(home, read_only=False, work="CREATE TABLE mine AS SELECT 7"):
        assert "open for writing" in record_run(home).notices[0]
    with analyst(home, read_only=True):  # the first was killed, and left its work in the write-ahead log
        assert record_run(home).notices == []
    assert ask(home, "SELECT count(DISTINCT run_id), (FROM mine) FROM verdicts") == [(3, 7)]


@pytest.mark.parametrize("read_only", [True, False])
def test_a_notebook_in_the_same_process_is_an_analyst_too(home, read_only):
    record_run(home)
    with duckdb.connect(database_path(home), read_only=read_only) as notebook:
        assert bool(record_run(home).notices) != read_only
        assert notebook.execute("SELECT count(*) FROM runs").fetchall() == [(1,)]
    assert publish(home) is None
    assert ask(home, "SELECT count(*) FROM runs") == [(2,)]


def test_overlapping_runs_both_land(home):
    with ThreadPoolExecutor() as pool:
        assert [run.notices for run in pool.map(record_run, [home] * 2)] == [[], []]
    assert ask(home, "SELECT count(*) FROM verdicts GROUP BY run_id") == [(12,), (12,)]


def test_a_later_version_is_refused(home):
    record_run(home)
    with duckdb.connect(database_path(home)) as later:
        later.execute("UPDATE store.state SET schema_version = 99")
    assert "later siteproof" in publish(home)
    with pytest.raises(InputError, match="later siteproof"):
        ask(home, "FROM runs")


def test_changes_are_what_two_runs_both_saw(home):
    def news():
        last = "run_id = (SELECT arg_max(run_id, run_number) FROM runs)"
        return ask(home, f"SELECT change, old_value, new_value FROM changes WHERE {last} ORDER BY 1")

    blind = dict.fromkeys(("sirene", "site_finder", "emails", "phones", "presence"), COULD_NOT_LOOK)
    nothing = dict.fromkeys(("site_finder", "emails", "phones", "presence"), Verdict("rien"))
    record_run(home)
    record_run(home, blind)
    record_run(home, nothing, stages=("emails",))
    record_run(home, {"opendata": Verdict("trouvé", {"email": "autre@zephyrin.fr"})}, stages=("opendata",))
    record_run(home, table=LIST | {"email": ["saisi@zephyrin.fr", None]})
    assert ask(home, "FROM changes") == []

    record_run(home, {"emails": Verdict("trouvé", {"email": "neuf@zephyrin.fr"}), "phones": Verdict("rien")})
    assert news() == [
        ("email changed", "bonjour@zephyrin.fr", "neuf@zephyrin.fr"),
        ("phone no longer found", "+33558741963", None),
    ]
    record_run(home, {"emails": COULD_NOT_LOOK, "presence": Verdict("erreur", {"presence": "broken"})})
    assert ("site broke", "has_site", "broken") in news()
    known = "SELECT email, presence, etat FROM companies WHERE company LIKE 'Boul%'"
    assert ask(home, known) == [("neuf@zephyrin.fr", "broken", "actif")]
    record_run(home, {"sirene": Verdict("entreprise fermée", {"etat": "fermé"})})
    assert news() == [("company closed", "actif", "fermé")]
    assert ask(home, known) == [(None, "unknown", "fermé")]


def test_a_store_of_version_1_opens_whole(home, tmp_path):
    with zipfile.ZipFile(HERE / "store_version_1.zip") as archive:
        archive.extractall(home)
    assert publish(home) is None
    assert ask(home, "SELECT email FROM companies ORDER BY 1") == [("atelier@okapi-auto.fr",), ("bonjour@zephyrin.fr",)]
    with Journal(home) as journal:
        [manifest] = journal.manifests()
    export_run(Settings(home=home), manifest.run_id, tmp_path / "old.parquet")
    assert pl.read_parquet(tmp_path / "old.parquet")["telephone"].to_list() == ["+33558741963", "+33559274185"]
    assert ask(home, "SELECT outcome FROM verdicts WHERE stage = 'site_finder'") == [("found",)] * 2
    again = record_run(home, reuse=True)  # under today's rules
    assert ask(home, f"SELECT DISTINCT decided_by_run_id FROM verdicts WHERE run_id = '{again.run_id}'") == [
        (again.run_id,)
    ]

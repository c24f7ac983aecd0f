import io
import os
import tarfile

import duckdb
import pytest

from siteproof.core.engine.exporting import export_run
from siteproof.core.store.backup import back_up, restore
from siteproof.core.store.database import database_path
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.core.values.opposition import Opposition
from siteproof.schemas.errors import InputError
from siteproof.schemas.settings import Settings
from tests.core.store.made_up_runs import ask, record_run
from tests.support.shops import publish_shops, start_command, wait_until


def exported(home, run_id):
    (path := home.parent / "export.csv").unlink(missing_ok=True)
    export_run(Settings(home=home), run_id, path)
    return path.read_text()


@pytest.fixture
def archive(tmp_path):
    return tmp_path / "backup.tar.gz"


@pytest.fixture
def elsewhere(tmp_path):
    return tmp_path / "elsewhere"


def test_a_backup_taken_in_mid_run_restores_elsewhere_with_identical_exports(home, archive, elsewhere):
    finished = record_run(home)
    forget(Settings(home=home), "fournil@zephyrin.fr")
    with duckdb.connect(database_path(home)) as analyst:
        analyst.execute("CREATE TABLE mine AS SELECT 7")
    for name in ("pages.sqlite", "token", "sources/osm/data"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    exports = {}

    def take_backup(record):
        if not exports:  # the bakery is decided and the garage is not
            back_up(Settings(home=home), archive)
            exports.update({run.run_id: exported(home, run.run_id) for run in (finished, record.manifest)})

    going = record_run(home, during=take_backup)

    assert restore(Settings(home=elsewhere), archive).runs == 2
    assert {run_id: exported(elsewhere, run_id) for run_id in exports} == exports
    assert ("bonjour@" in exports[going.run_id], "atelier@" in exports[going.run_id]) == (True, False)
    assert ask(elsewhere, "SELECT status, (FROM mine) FROM runs ORDER BY 1") == [("completed", 7), ("interrupted", 7)]
    assert Opposition(elsewhere).bars("email", "fournil@zephyrin.fr")
    assert {"pages.sqlite", "token", "sources"}.isdisjoint(path.name for path in elsewhere.iterdir())
    assert archive.stat().st_mode & 0o777 == 0o600


def test_results_are_replaced_only_on_request_and_what_was_forgotten_since_stays_erased(home, archive):
    first = record_run(home)
    back_up(Settings(home=home), archive)
    record_run(home)
    forget(Settings(home=home), "bonjour@zephyrin.fr")
    forget(Settings(home=home), "siren 741963852")
    with pytest.raises(InputError, match="--replace"):
        restore(Settings(home=home), archive)
    os.truncate(home / "journal.sqlite", 5000)

    assert restore(Settings(home=home), archive, replace=True).runs == 1

    kept = exported(home, first.run_id) + str(ask(home, "FROM evidence")) + str(ask(home, "FROM verdicts"))
    assert ("fournil@zephyrin.fr" in kept, "bonjour" in kept, "okapi" in kept.lower()) == (True, False, False)


def test_a_backup_taken_between_an_opposition_and_its_erasing_does_not_bring_the_value_back(home, archive):
    def try_to_forget(_):
        with pytest.raises(InputError, match="not yet erased"):
            forget(Settings(home=home), "bonjour@zephyrin.fr")

    record_run(home)
    record_run(home, during=try_to_forget)
    forget(Settings(home=home), "05 59 27 41 85")
    back_up(Settings(home=home), archive)
    forget(Settings(home=home), "bonjour@zephyrin.fr")
    restore(Settings(home=home), archive, replace=True)
    assert "bonjour" not in str(ask(home, "FROM evidence"))


@pytest.mark.parametrize("lost_bytes", [4, 1000])
def test_a_backup_that_was_cut_short_changes_nothing(home, archive, lost_bytes):
    record_run(home)
    back_up(Settings(home=home), archive)
    later = record_run(home)
    os.truncate(archive, archive.stat().st_size - lost_bytes)
    with pytest.raises(InputError, match="damaged"):
        restore(Settings(home=home), archive, replace=True)
    assert "atelier@" in exported(home, later.run_id)


def test_another_file_is_neither_overwritten_nor_restored(home, archive):
    with tarfile.open(archive, "w:gz") as other:
        other.addfile(tarfile.TarInfo("photos"), io.BytesIO())
    for command in (back_up, restore):
        with pytest.raises(InputError, match="not a siteproof backup"):
            command(Settings(home=home), archive)


@pytest.mark.slow
def test_beside_a_real_run_and_carried_on_elsewhere(made_up_web, prefect_server, home, archive, elsewhere, monkeypatch):
    def going():
        with Journal(home) as journal:
            return next((run for run in journal.manifests() if run.rows_finished == 4), None)

    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 5, held_back := {4}).write_csv("list.csv")
    enrich = ("enrich", "list.csv", "-o", "out.csv", "--stages", "emails")
    command = start_command(*enrich)
    run_id = wait_until(going).run_id
    assert start_command("backup", archive).wait() == 0
    as_it_stood = exported(home, run_id)
    held_back.clear()
    assert command.wait() == 0

    monkeypatch.setenv("SITEPROOF_HOME", str(elsewhere))
    assert start_command("restore", archive).wait() == 0
    assert exported(elsewhere, run_id) == as_it_stood != exported(home, run_id)
    made_up_web.requests.clear()
    assert start_command(*enrich).wait() == 0
    assert {url.split("/")[2] for url in made_up_web.requests if "maison" in url} == {"maison-4.fr"}

import shutil
import zipfile
from pathlib import Path

import pytest

from siteproof.core.store.database import mark_for_rebuilding, publish
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.core.store.rows import RunRows
from siteproof.schemas.settings import Settings
from tests.core.store.made_up_runs import ask, interrupt, record_run
from tests.core.store.test_erasure import everything_in

VIEWS = ("runs", "verdicts", "evidence", "companies")


def views(home):
    return {view: sorted(ask(home, f"FROM {view}"), key=str) for view in VIEWS}


def lose(home, *names):
    for name in names:
        for path in home.glob(f"{name}*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize("lost", [("journal",), ("journal", "runs")])
@pytest.mark.parametrize("format_", [1, 2])
def test_the_database_alone_loses_nothing_even_to_a_rebuilding(home, lost, format_):
    if format_ == 1:
        zipfile.ZipFile(Path(__file__).with_name("store_version_1.zip")).extractall(home)
    else:
        with pytest.raises(KeyboardInterrupt):
            record_run(home, during=interrupt)
        record_run(home, reuse=True)
    shutil.copytree(home, whole := home.with_name("whole"))
    assert publish(whole) is None
    lose(home, *lost)

    assert publish(home) is None
    assert views(home) == views(whole)
    mark_for_rebuilding(home)
    assert publish(home) is None
    assert views(home) == views(whole)


def test_new_runs_join_those_of_a_copied_database(home):
    old = record_run(home)
    lose(home, "journal", "runs")
    record_run(home, table={"nom": ["Garage Okapi"], "ville": ["Pau"]})
    emails = "SELECT run_number, count(email) FROM store.list_rows GROUP BY 1 ORDER BY 1"
    assert ask(home, emails) == [(1, 2), (2, 1)]
    with Journal(home) as journal:
        output = RunRows(journal, journal.manifest(old.run_id)).output()
    assert output.select("nom", "email").rows() == [
        ("Boulangerie Zéphyrin", "bonjour@zephyrin.fr"),
        ("Garage Okapi", "atelier@okapi-auto.fr"),
    ]


@pytest.mark.parametrize("lost", [("journal",), ("journal", "runs"), ("journal", "results")])
def test_forget_erases_whatever_is_left_of_the_store(home, lost):
    record_run(home)
    lose(home, *lost)
    forget(Settings(home=home), "05 58 74 19 63")
    assert "558741963" not in everything_in(home) and "58.74.19" not in everything_in(home)
    assert ask(home, "SELECT count(email), count(telephone) FROM store.list_rows") == [(2, 1)]

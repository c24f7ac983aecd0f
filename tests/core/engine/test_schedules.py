import pytest

from siteproof.core.engine.expiry import expired_runs
from siteproof.core.engine.inbox import due_lists, inbox_folder, output_of
from siteproof.core.lists import load_list
from siteproof.core.store.journal import Journal
from siteproof.core.store.run_files import RunFiles
from siteproof.demo.world import demo_world
from tests.support.recording import recorded

BAKERY, CAMPSITE = "Boulangerie Quillevent,Saint-Malo\n", "Camping Les Orvelines,Moliets-et-Maa\n"


@pytest.fixture
def settings(tmp_path):
    with demo_world(tmp_path) as world:
        yield world.settings


def written(path, *rows):
    path.write_text("".join(("nom,ville\n", *rows)))
    return path


def age_findings(settings, days):
    with Journal(settings.home) as journal, journal.transaction() as sql:
        sql.execute("UPDATE findings SET decided_at = decided_at - ?", (days * 86400,))


def test_the_inbox_offers_new_and_changed_lists(settings):
    inbox = inbox_folder(settings)
    first, second, *_ = (written(inbox / name, BAKERY) for name in ("a.csv", "b.csv", ".c.csv", "~$d.xlsx"))
    assert due_lists(settings) == [first, second]
    recorded(settings, first, "sirene", output_of(first))
    recorded(settings, second, "sirene")  # by hand, so nothing was written to the inbox
    first.touch()
    assert due_lists(settings) == [second]
    output_of(first).rename("taken.csv")
    assert due_lists(settings) == [first, second]
    recorded(settings, first, "sirene", output_of(first))
    assert due_lists(settings) == [second]
    written(first, CAMPSITE)
    assert due_lists(settings) == [first, second]


def test_a_format_that_is_only_read_gets_a_result_of_its_own(settings):
    inbox = inbox_folder(settings)
    for path in (written(inbox / "a.csv", BAKERY), written(inbox / "a.txt", CAMPSITE)):
        recorded(settings, path, "sirene", output_of(path))
    assert (due_lists(settings), len(list((inbox / "enriched").glob("a.*.csv")))) == ([], 1)


def test_a_list_expires_with_its_oldest_finding_and_not_with_its_last_run(settings, tmp_path):
    recorded(settings, written(tmp_path / "a.csv", BAKERY), "sirene")
    age_findings(settings, 20)
    longer = recorded(settings, written(tmp_path / "a.csv", BAKERY, CAMPSITE), "sirene")
    recorded(settings, written(tmp_path / "b.csv", CAMPSITE), "sirene")
    assert expired_runs(settings) == []
    age_findings(settings, 20)
    assert [run.number for run in expired_runs(settings)] == [longer.number]
    recorded(settings, load_list(RunFiles(settings.home, longer.number).input), "sirene")
    assert expired_runs(settings) == []

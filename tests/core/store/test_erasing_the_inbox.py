from unittest.mock import Mock

import polars as pl
import pytest

from siteproof.cli import main
from siteproof.core.engine.inbox import due_lists, inbox_folder, output_of
from siteproof.core.lists import read_list, write_list
from siteproof.core.lists.reading import read_sheet
from siteproof.core.store.erasure import forget, purge
from siteproof.core.store.journal import Journal
from tests.core.store.test_forgetting_live import LUC, ODILE, SIRENS, workshop
from tests.support.recording import recorded

SITES = {ODILE: "atelier-marchal.fr", LUC: "marchal-tapissier.fr"}


@pytest.fixture
def settings(made_up_web):
    made_up_web.hosts[SITES[ODILE]] = workshop(ODILE, "06 71 82 93 14")
    made_up_web.hosts[SITES[LUC]] = workshop(LUC, "06 72 83 94 15")
    return made_up_web.settings()


def enriched(settings, name, *owners, output=None):
    path = inbox_folder(settings) / name
    write_list(pl.DataFrame({"site_web": [SITES[owner] for owner in owners], "remarque": "à rappeler"}), path)
    recorded(settings, path, "emails,legal_mentions", output := output or output_of(path))
    return output


def rows_of(path):
    return read_list(path).table.to_dicts()


def amend_first_run(settings, **fields):
    with Journal(settings.home) as journal:
        manifest = journal.manifests()[-1]
        for name, value in fields.items():
            setattr(manifest, name, value)
        journal.save(manifest)


@pytest.mark.parametrize(("name", "value"), [("a.csv", ODILE), ("a.xlsx", SIRENS[ODILE])])
def test_a_result_loses_the_value_and_nothing_else(settings, tmp_path, name, value):
    result = enriched(settings, name, ODILE, LUC)
    others = [enriched(settings, "b.csv", LUC), enriched(settings, "c.csv", ODILE, output=tmp_path / "mine.csv")]
    (inbox_folder(settings) / "c.csv").unlink()
    luc, written = rows_of(result)[-1], [path.stat().st_mtime_ns for path in others]

    assert forget(settings, value).inbox_results == 1

    assert "odile" not in str(rows_of(result)) and rows_of(result)[-1] == luc
    assert [path.stat().st_mtime_ns for path in others] == written
    assert due_lists(settings) == []
    forget(settings, LUC)  # it is still known for siteproof's own
    assert LUC not in str(rows_of(result))


def test_so_does_one_of_a_version_that_kept_no_hash(settings):
    result = enriched(settings, "a.csv", ODILE, LUC)
    amend_first_run(settings, output_hash=None)
    forget(settings, ODILE)
    assert [row["email"] for row in rows_of(result)] == [None, LUC]


def test_so_does_one_that_an_interrupted_erasure_did_not_reach(settings, monkeypatch):
    result = enriched(settings, "a.csv", ODILE, LUC)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("siteproof.core.store.erasure.findings.erase_from_journal", Mock(side_effect=KeyboardInterrupt))
        forget(settings, ODILE)
    forget(settings, ODILE)
    assert [row["email"] for row in rows_of(result)] == [None, LUC]


def test_an_edited_result_is_named_and_left_as_it_is(settings, capsys):
    result = enriched(settings, "a.csv", ODILE, LUC)
    result.write_bytes(edited := result.read_bytes().replace(b"rappeler", b"revoir"))
    assert main(["forget", ODILE]) == 0
    assert result.read_bytes() == edited and str(result) in capsys.readouterr().out

    enriched(settings, "a.csv", ODILE, LUC)  # which sets the edited one aside
    assert forget(settings, LUC).files_left == tuple(result.parent.glob("a.edited-*.csv")) != ()


@pytest.mark.parametrize("name", ["old.csv", "old.xlsx"])
def test_purge_empties_what_has_expired_without_having_it_collected_again(settings, name):
    old, recent = enriched(settings, name, ODILE), enriched(settings, "recent.csv", ODILE, LUC)
    amend_first_run(settings, started_at=1.0)
    assert purge(settings).inbox_results == 2
    assert read_sheet(old, ()).table.is_empty()
    assert "odile" not in recent.read_text() and LUC in recent.read_text()
    assert (due_lists(settings), purge(settings).inbox_results) == ([], 0)

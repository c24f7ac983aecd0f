import threading

import polars as pl
import pytest

from siteproof.core.engine.opening import open_enrichment
from siteproof.core.store.journal import Journal
from siteproof.core.store.rows import RunRows
from siteproof.schemas import reasons
from siteproof.schemas.errors import CancelledRunError, InputError, NothingReachedError
from tests.support.recording import work_through
from tests.support.shops import emails_of, publish_shops, run_list, wait_until


def test_every_row_comes_out_in_order_and_only_empty_cells_are_filled(made_up_web):
    publish_shops(made_up_web, 3)
    given = pl.DataFrame(
        {
            "Société": ["Maison 2", None, "Maison 1", "Maison 0", "MAISON 2"],
            "Note": [1, 2, 3, 4, 5],
            "Site internet": ["maison-2.fr", None, "maison-1.fr", "maison-0.fr", "maison-2.fr"],
            "E-mail": [None, None, "kept@firm.fr", None, None],
        }
    )
    run = run_list(made_up_web.settings(), given)
    assert run.output[:, :3].equals(given[:, :3])
    found = ["contact@maison-2.fr", None, "kept@firm.fr", "contact@maison-0.fr", "contact@maison-2.fr"]
    assert run.output["E-mail"].to_list() == found
    assert run.output["emails_match"][1:3].to_list() == [reasons.UNUSABLE_ROW, reasons.ALREADY_FILLED]
    assert not any("maison-1" in url for url in made_up_web.requests)
    with Journal(run.settings.home) as journal, journal.transaction() as sql:
        assert sql.execute("SELECT count(*) FROM findings").fetchone() == (2,)


def test_answers_are_remembered_until_they_expire_and_failures_are_not(made_up_web):
    given = publish_shops(made_up_web, 2)
    no_pages = {"page_cache_days": 1e-9}

    def homes_asked(settings=no_pages, **options):
        made_up_web.requests.clear()
        run_list(made_up_web.settings(**settings), given, **options)
        return sorted(url[8:-1] for url in made_up_web.requests if url.endswith(".fr/") and "maison" in url)

    made_up_web.hosts["maison-1.fr"].dns_fails = True
    assert homes_asked() == ["maison-0.fr"]
    made_up_web.hosts["maison-1.fr"].dns_fails = False
    assert homes_asked() == ["maison-1.fr"]
    assert homes_asked() == []
    assert homes_asked({}, fresh=True) == ["maison-0.fr", "maison-1.fr"]
    assert homes_asked(no_pages | {"result_days": 1e-9}) == ["maison-0.fr", "maison-1.fr"]


def test_a_list_longer_than_a_batch_keeps_its_order_and_asks_each_company_once(made_up_web):
    given = pl.concat([publish_shops(made_up_web, 3)] * 400)
    run = run_list(made_up_web.settings(), given)
    assert len(run.record.files.batches()) == 3
    assert run.output["email"].to_list() == emails_of(3) * 400
    assert made_up_web.requests.count("https://maison-1.fr/") == 1


@pytest.mark.parametrize("closed", [{"sirene_match": [reasons.CLOSED, None]}, {"etat": ["fermé", "actif"]}])
def test_a_company_that_the_list_calls_closed_gets_no_contact(made_up_web, closed):
    output = run_list(made_up_web.settings(), publish_shops(made_up_web, 2).hstack(pl.DataFrame(closed))).output
    assert output["email"].to_list() == [None, "contact@maison-1.fr"]
    assert output["emails_match"].to_list() == [reasons.CLOSED, "e-mail trouvé sur le site"]


def test_contacts_wait_for_a_register_that_is_down_even_with_a_siren_and_a_legal_name(made_up_web):
    given = publish_shops(made_up_web, 1).with_columns(siren=pl.lit("552032534"), nom_legal=pl.col("nom"))
    run = run_list(made_up_web.settings(), given, "sirene,emails,presence")
    assert run.output.select("email", "emails_match").row(0) == (None, reasons.STATUS_UNKNOWN)
    assert run.output["presence"][0] != "unknown"
    assert any("no contacts yet" in notice for notice in run.manifest.notices)


def test_each_stage_is_remembered_whatever_was_asked_with_it(made_up_web):
    given, settings = publish_shops(made_up_web, 2), made_up_web.settings(page_cache_days=1e-9)
    run_list(settings, given, "emails")
    both = run_list(settings, given, "emails,presence").output
    made_up_web.requests.clear()
    assert run_list(settings, given, "presence").output["presence"].equals(both["presence"])
    assert run_list(settings, given, "emails").output["email"].to_list() == emails_of(2)
    assert made_up_web.requests == []


def test_an_output_that_was_edited_is_kept_when_the_run_is_repeated(made_up_web, tmp_path):
    given, settings, path = publish_shops(made_up_web, 1), made_up_web.settings(), tmp_path / "out.csv"
    for _ in range(2):
        run_list(settings, given, output=path)
    assert list(tmp_path.glob("out.*.csv")) == []
    path.write_text(edited := path.read_text() + "rappeler lundi\n")
    run_list(settings, given, output=path)
    assert [kept.read_text() for kept in tmp_path.glob("out.edited-*.csv")] == [edited]


def test_a_cancelled_run_keeps_its_finished_rows(made_up_web):
    given, settings = publish_shops(made_up_web, 4, held_back={2}), made_up_web.settings()

    def cancel_when_three_are_done(run):
        wait_until(lambda: run.note_progress() or run.manifest.rows_finished == 3)
        run.dispatcher.stop(CancelledRunError())

    with pytest.raises(CancelledRunError), open_enrichment(settings, given, stages="emails") as run:
        threading.Thread(target=cancel_when_three_are_done, args=(run,)).start()
        work_through(run)
    with Journal(settings.home) as journal:
        manifest = journal.manifest(run.manifest.run_id)
        state = RunRows(journal, manifest).output()
    assert manifest.status == "cancelled"
    assert state["email"].to_list() == [*emails_of(2), None, "contact@maison-3.fr"]
    assert state["emails_match"][2] == reasons.NOT_PROCESSED


def test_reaching_nothing_fails_the_run_but_writes_the_output(made_up_web, tmp_path):
    given, made_up_web.resolver_down = publish_shops(made_up_web, 1), True
    with pytest.raises(NothingReachedError):
        run_list(made_up_web.settings(), given, "presence", output=tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv")["presence"].to_list() == ["unknown"]


def test_sites_that_are_all_down_are_not_mistaken_for_being_offline(made_up_web):
    given = publish_shops(made_up_web, 1)
    made_up_web.hosts["maison-0.fr"].dns_fails = True
    assert run_list(made_up_web.settings(), given).manifest.status == "completed"


@pytest.mark.parametrize("options", [{"stages": "emials"}, {"output": "nowhere/out.csv"}, {"output": "list.csv"}])
def test_refusals_come_before_any_work(made_up_web, tmp_path, options):
    publish_shops(made_up_web, 1).write_csv(path := tmp_path / "list.csv")
    options = {name: tmp_path / value if name == "output" else value for name, value in options.items()}
    with pytest.raises(InputError):
        run_list(made_up_web.settings(), path, **options)
    assert made_up_web.lookups == []

import polars as pl

from siteproof.core.engine.correcting import correct
from siteproof.core.engine.exporting import export_run
from siteproof.core.engine.opening import open_enrichment
from siteproof.core.store.journal import Journal
from siteproof.core.store.rows import RunRows
from siteproof.demo.web import Host
from siteproof.schemas import reasons
from siteproof.schemas.errors import CancelledRunError
from tests.core.engine.test_correcting import LISTED, bakery
from tests.core.store.made_up_runs import ask
from tests.support.shops import emails_of, publish_shops, run_list

OWN = "boulangerie-zephyrin.fr"


def test_verifying_confirms_what_is_right_and_replaces_what_is_gone_without_touching_it(made_up_web):
    made_up_web.hosts[OWN] = bakery(OWN)
    given = pl.concat([pl.DataFrame(LISTED)] * 3).with_columns(site_web=pl.Series([OWN, "disparu.fr", None]))
    output = run_list(made_up_web.settings(search="none"), given, "site_finder,emails", verify=True).output
    assert output.select("site_web", "site_web_check", "site_web_new", "email", "doublon_de").rows() == [
        (OWN, "confirmed", None, f"bonjour@{OWN}", None),
        ("disparu.fr", "outdated", f"https://{OWN}/", f"bonjour@{OWN}", "1"),
        (f"https://{OWN}/", None, None, f"bonjour@{OWN}", "1"),
    ]


def test_a_value_with_no_replacement_is_listed_with_what_is_against_it(made_up_web, tmp_path):
    made_up_web.hosts["zephyrin.fr"] = Host({"/": "<title>zephyrin.fr</title><p>Ce domaine est à vendre.</p>"})
    given = pl.DataFrame(LISTED | {"site_web": ["zephyrin.fr"], "email": ["a@zephyrin.fr"], "tel": ["0558741963"]})
    run = run_list(made_up_web.settings(search="none"), given, "site_finder,phones", verify=True)
    facts = ask(run.settings.home, "SELECT note FROM evidence WHERE stage = 'site_finder'")
    assert facts and not [note for (note,) in facts if "correction" in note]
    correct(run.settings, "Zéphyrin", reject="0558741963")
    done = export_run(run.settings, run.manifest.run_id, tmp_path / "import.csv", changed_only=True)
    assert pl.read_csv(done.changes_path).select("colonne", "nouvelle_valeur", "preuve").rows() == [
        ("site_web", None, "domaine parqué ou à vendre"),
        ("tel", None, reasons.REJECTED),
    ]


def test_a_resumed_job_that_is_stopped_at_once_keeps_its_finished_rows(made_up_web):
    given, settings = publish_shops(made_up_web, 2), made_up_web.settings()
    run_list(settings, given, run_id="job")
    try:
        with open_enrichment(settings, given, stages="emails", run_id="job"):
            raise CancelledRunError
    except CancelledRunError:
        with Journal(settings.home) as journal:
            rows = RunRows(journal, journal.manifest("job"))
            assert rows.manifest.status == "cancelled"
            assert rows.output()["email"].to_list() == rows.read([0, 1])["email"].to_list() == emails_of(2)


def test_a_run_that_departs_sharply_from_the_lists_earlier_ones_says_so(made_up_web):
    given, settings = publish_shops(made_up_web, 20), made_up_web.settings()
    assert [run_list(settings, given).manifest.anomalies for _ in range(2)] == [[], []]
    for number in range(2):
        del made_up_web.hosts[f"maison-{number}.fr"]
    assert run_list(settings, given, fresh=True).manifest.anomalies == []
    for number in range(2, 15):
        del made_up_web.hosts[f"maison-{number}.fr"]
    assert run_list(settings, given, fresh=True).manifest.anomalies == [
        "emails has a value on 25% of the rows, against 100% in earlier runs."
    ]

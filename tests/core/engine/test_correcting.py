import polars as pl
import pytest

from siteproof.cli import main
from siteproof.core.cells.batch import first_frame
from siteproof.core.engine.correcting import correct
from siteproof.core.lists import read_list
from siteproof.core.store.database import publish
from siteproof.core.store.identities import company_ids
from siteproof.core.store.journal import Journal
from siteproof.core.store.rows import RunRows
from siteproof.demo.web import Host
from siteproof.schemas import reasons
from siteproof.schemas.errors import InputError
from tests.core.store.made_up_runs import ask, record_run
from tests.support.shops import publish_shops, run_list

STAGES = "site_finder,emails,presence"
LISTED = {"nom": ["Boulangerie Zéphyrin"], "ville": ["Dax"], "code_postal": ["40100"]}


def bakery(domain):
    page = (
        "<title>Boulangerie Zéphyrin</title><h1>Boulangerie Zéphyrin</h1><p>Pains au levain et viennoiseries.</p>"
        f"<footer>Boulangerie Zéphyrin, 3 rue du Four, 40100 Dax · bonjour@{domain}</footer>"
    )
    return Host({"/": page})


@pytest.fixture
def settings(made_up_web):
    made_up_web.hosts |= {domain: bakery(domain) for domain in ("boulangerie-zephyrin.fr", "le-fournil.fr")}
    return made_up_web.settings(search="none")


def exported(settings, manifest):
    with Journal(settings.home) as journal:
        return RunRows(journal, manifest).output()


def test_a_corrected_site_follows_the_company_into_another_list_and_a_fresh_run(settings):
    first = run_list(settings, pl.DataFrame(LISTED), STAGES)
    assert first.output["email"][0] == "bonjour@boulangerie-zephyrin.fr"
    correct(settings, "zephyrin dax", site="le-fournil.fr")
    cells = ("site_web", "site_finder_match", "email", "emails_match", "presence")
    at_once = ("https://le-fournil.fr/", reasons.CORRECTED, None, reasons.WITHDRAWN, "unknown")
    assert exported(settings, first.manifest).select(cells).row(0) == at_once
    assert ask(settings.home, "SELECT site_web, site_web_origin, email FROM companies") == [
        (at_once[0], "corrected", None)
    ]

    other_list = pl.DataFrame({"Société": ["BOULANGERIE ZEPHYRIN"], "Ville": ["DAX"]})
    again = run_list(settings, other_list, STAGES, fresh=True).output
    assert again.select("site_web", "email").row(0) == ("https://le-fournil.fr/", "bonjour@le-fournil.fr")


def test_a_rejected_site_takes_its_contacts_with_it_until_that_is_undone(settings, capsys):
    first = run_list(settings, pl.DataFrame(LISTED), STAGES)
    assert main(["correct", "Zéphyrin", "--reject", "www.boulangerie-zephyrin.fr"]) == 0
    assert exported(settings, first.manifest).select("site_web", "email").row(0) == (None, None)
    assert ask(settings.home, "SELECT company, field, rejects FROM corrections") == [
        (LISTED["nom"][0], "site_web", True)
    ]
    assert run_list(settings, pl.DataFrame(LISTED), STAGES).output.select("site_web", "email").row(0) == (None, None)
    main(["why", "Zéphyrin"])
    assert "Rejected by a person" in capsys.readouterr().out

    assert main(["correct", "Zéphyrin", "--undo"]) == 0
    assert run_list(settings, pl.DataFrame(LISTED), STAGES).output.equals(first.output)


def test_a_correction_holds_in_an_old_run_once_its_company_is_known_by_a_siret(settings):
    first, siret = run_list(settings, pl.DataFrame(LISTED), STAGES), "44306184100047"
    correct(settings, "Zéphyrin", reject="bonjour@boulangerie-zephyrin.fr")
    run_list(settings, pl.DataFrame({"siret": [siret]}), "emails")
    with Journal(settings.home) as journal:  # as when the register ties the name to that SIRET
        given = first_frame(read_list(pl.DataFrame(LISTED)).companies)
        company_ids(journal, given, given.with_columns(siret=pl.lit(siret), siren=pl.lit(siret[:9])))
    publish(settings.home)
    assert exported(settings, first.manifest)["email"][0] is None
    assert ask(settings.home, "SELECT email FROM companies WHERE email IS NOT NULL") == []


def test_a_given_cell_keeps_its_text_and_the_correction_goes_beside_it(settings):
    given = pl.DataFrame(LISTED | {"email": ["ancien@orange.fr"]})
    run = run_list(settings, given, "emails")
    correct(settings, (run.manifest.run_id, 0), email="Neuf@Orange.fr")
    for output in (exported(settings, run.manifest), run_list(settings, given, "emails").output):
        assert output.select("email", "email_new").row(0) == ("ancien@orange.fr", "neuf@orange.fr")


def test_a_corrected_siren_withdraws_the_strangers_entry_and_all_that_followed(settings):
    record_run(settings.home)
    correct(settings, "Zéphyrin", siren="552 032 534")
    known = "SELECT siren, siret, etat, site_web, email, ville FROM companies ORDER BY company"
    assert ask(settings.home, known) == [
        ("552032534", None, None, None, None, "Dax"),
        ("741963852", "74196385200012", "actif", "https://okapi-auto.fr/", "atelier@okapi-auto.fr", "Pau"),
    ]


def test_a_siren_that_is_taken_back_leaves_no_row_under_its_company(made_up_web):
    settings, given = made_up_web.settings(offline=True), pl.DataFrame(LISTED)
    run_list(settings, given, "sirene")
    correct(settings, "Zéphyrin", siren="552 032 534")
    meanwhile = run_list(settings, given, "sirene")
    correct(settings, "Zéphyrin", undo=True)
    assert exported(settings, meanwhile.manifest).select("siren", "sirene_match").row(0) == (None, reasons.UNDONE)
    assert ask(settings.home, "SELECT company, siren FROM companies") == [(LISTED["nom"][0], None)]


def test_an_edited_output_gives_only_its_edits(made_up_web, tmp_path):
    settings = made_up_web.settings()
    output = run_list(settings, publish_shops(made_up_web, 3)).output
    output.with_columns(pl.col("email").replace("contact@maison-1.fr", "chef@maison-1.fr")).write_csv(
        tmp_path / "e.csv"
    )
    assert main(["correct", "--from", "e.csv"]) == 0
    assert ask(settings.home, "SELECT company, value FROM corrections") == [("Maison 1", "chef@maison-1.fr")]


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        ("Maison", {"email": "a@b.fr"}, "Several companies"),
        ("Inconnue", {"email": "a@b.fr"}, "No company"),
        ("Maison 1", {"telephone": "12"}, "not a phone number"),
        ("Maison 1", {"site": "à trouver"}, "not a web address"),
        ("Maison 1", {"undo": True}, "no such correction"),
    ],
)
def test_what_is_in_doubt_is_refused(made_up_web, query, options, message):
    settings = made_up_web.settings(offline=True)
    run_list(settings, publish_shops(made_up_web, 2))
    with pytest.raises(InputError, match=message):
        correct(settings, query, **options)
    assert ask(settings.home, "FROM corrections") == []


@pytest.mark.parametrize("word", [{"site": "le-fournil.fr"}, {"reject": "boulangerie-zephyrin.fr"}])
def test_an_undone_correction_leaves_the_runs_made_while_it_held(settings, word):
    run_list(settings, pl.DataFrame(LISTED), STAGES)
    correct(settings, "Zéphyrin", **word)
    meanwhile = run_list(settings, pl.DataFrame(LISTED), STAGES)
    correct(settings, "Zéphyrin", undo=True)
    cells = ("site_web", "site_finder_match", "email", "presence")
    assert exported(settings, meanwhile.manifest).select(cells).row(0) == (None, reasons.UNDONE, None, "unknown")
    assert ask(settings.home, "SELECT site_web, site_web_origin, email FROM companies") == [
        ("https://boulangerie-zephyrin.fr/", "observed", "bonjour@boulangerie-zephyrin.fr")
    ]


@pytest.mark.parametrize("word", [{"email": "neuf@orange.fr"}, {"reject": "ancien@orange.fr"}])
def test_after_undoing_a_given_cell_is_no_longer_outdated_and_other_corrections_hold(settings, word):
    given = pl.DataFrame(LISTED | {"email": ["ancien@orange.fr"]})
    run_list(settings, given, "emails,phones")
    correct(settings, "Zéphyrin", telephone="05 58 74 19 63", **word)
    meanwhile = run_list(settings, given, "emails,phones", verify=True)
    assert meanwhile.output["email_check"][0] == "outdated"
    correct(settings, "Zéphyrin", undo=True, **word)
    cells = exported(settings, meanwhile.manifest).select("email", "email_check", "email_new", "telephone")
    assert cells.row(0) == ("ancien@orange.fr", "unverified", None, "+33558741963")


def test_a_later_word_on_a_site_replaces_an_earlier_one_however_it_is_spelled(settings):
    run_list(settings, pl.DataFrame(LISTED), STAGES)
    correct(settings, "zephyrin dax", reject="www.le-fournil.fr")
    correct(settings, "zephyrin dax", site="le-fournil.fr")
    assert run_list(settings, pl.DataFrame(LISTED), STAGES).output["email"][0] == "bonjour@le-fournil.fr"
    assert len(correct(settings, "zephyrin dax", site="http://www.le-fournil.fr", undo=True)) == 1
    assert ask(settings.home, "FROM corrections") == []

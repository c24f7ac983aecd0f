from pathlib import Path

import polars as pl
import pytest

from siteproof.cli import main
from siteproof.core.engine.correcting import correct
from siteproof.core.evaluation.marking import Mark, mark
from siteproof.core.evaluation.sampling import draw
from siteproof.core.evaluation.scores import score_of
from siteproof.core.lists import write_list
from siteproof.core.store.backup import back_up, restore
from siteproof.core.store.corrections import corrections_in
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.demo.web import MadeUpWeb
from siteproof.schemas.settings import load_settings
from tests.core.evaluation import trades
from tests.support.shops import run_list


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """A run that found 8 sites and 9 e-mails. The list gave a ninth site, and names one company twice."""
    folder = tmp_path_factory.mktemp("reviewed")
    with MadeUpWeb(folder) as web:
        web.hosts |= {trades.domain(n): trades.site(n, "· 05 58 74 12 30" * (n == 0)) for n in range(9)}
        companies = trades.listed([*range(10), 1]).with_columns(
            site_web=pl.Series([None] * 8 + [trades.domain(8), None, None])
        )
        run = run_list(web.settings(search="none"), companies, "site_finder,emails,phones")
        back_up(web.settings(), folder / "backup.tar.gz")
    return folder / "backup.tar.gz", run.manifest


@pytest.fixture
def settings(backup):
    restore(load_settings(), backup[0])
    return load_settings()


@pytest.fixture
def run(backup):
    return backup[1]


def corrections(settings):
    with Journal(settings.home) as journal:
        return corrections_in(journal)


def words(settings):
    return {(one.field, one.value, one.rejects) for one in corrections(settings)}


def sample(run):
    assert main(["review", run.run_id[:8], "-o", "sample.xlsx"]) == 0
    return pl.read_excel("sample.xlsx", infer_schema_length=0, drop_empty_cols=False)


def test_a_sample_has_only_what_the_run_found_and_reaches_every_reason(settings, run):
    everything = draw(settings, run.run_id)
    assert [item.row for item in everything if item.field == "site_web"] == list(range(8))
    assert [item.row for item in everything if item.field == "email"] == list(range(9))
    for item in everything[:3]:
        assert trades.domain(0) in item.link
    assert [
        "1 rue du Four" in everything[0].quote,
        "contact@" in everything[1].quote,
        "74 12 30" in everything[2].quote,
    ] == [True] * 3

    few = draw(settings, run.run_id, 5)
    assert {item.field for item in few} == {"site_web", "email", "telephone"}
    assert set(few) < set(draw(settings, run.run_id, 9)) and few != draw(settings, run.run_id, 5, seed=1)


SAVED = {
    "crosses.xlsx": (("x", None), (None, "X"), "utf-8"),
    "words.csv": (("Oui ", None), ("non", None), "cp1252"),
    "boxes.tsv": (("VRAI", "FAUX"), ("FAUX", "VRAI"), "utf-16"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_scores_the_same_however_it_was_saved_and_twice_as_once(settings, run, name, capsys):
    right, wrong, encoding = SAVED[name]
    rows = sample(run).to_dicts()
    for row in rows:
        is_wrong = row["valeur"] in (f"https://{trades.domain(2)}/", f"contact@{trades.domain(3)}")
        row["juste"], row["faux"] = wrong if is_wrong else right
        row["bonne_valeur"] = "Jean@Orange.fr" if is_wrong and row["colonne"] == "email" else None
        row["valeur"] = row["valeur"].lstrip("+")
    rows[-1] |= {"juste": "?", "faux": None}
    table = (
        pl.DataFrame(rows, infer_schema_length=None).sort("valeur", descending=True).with_columns(remarque=pl.lit("vu"))
    )
    write_list(table.select(reversed(table.columns)), path := Path(name), separator=";")
    if encoding != "utf-8":
        path.write_text(path.read_text("utf-8-sig"), encoding)

    assert main(["review", "--score", name]) == 0
    made, score = corrections(settings), score_of(settings.home, run)
    assert [(one.field, one.values, one.marked, one.right) for one in score.reasons] == [
        ("site_web", 8, 8, 7), ("email", 9, 8, 7), ("telephone", 1, 1, 1),
    ]  # fmt: skip
    assert score.overall().share == pytest.approx((7 + 9 * 7 / 8 + 1) / 18)
    assert words(settings) == {
        ("site_web", f"https://{trades.domain(2)}/", True), ("email", f"contact@{trades.domain(3)}", True),
        ("email", "jean@orange.fr", False),
    }  # fmt: skip
    assert main(["review", run.run_id, "--score", name]) == 0
    assert (corrections(settings), score_of(settings.home, run)) == (made, score)
    capsys.readouterr()
    main(["runs", run.run_id])
    assert "7/8  87.5% (52.9% to 97.8%)" in capsys.readouterr().out


def test_a_changed_mark_undoes_its_corrections_and_an_unchanged_one_overrides_no_later_word(settings, run):
    wrong = [Mark(2, "site_web", False, "atelier-du-bois.fr"), Mark(3, "email", False, "jean@orange.fr")]
    before = draw(settings, run.run_id, 12)
    mark(settings, run.run_id, wrong)
    assert [item[:-2] for item in draw(settings, run.run_id, 12)] == [item[:-2] for item in before]
    marked = [item[-2:] for item in draw(settings, run.run_id) if item.is_right is not None]
    assert marked == [(False, "https://atelier-du-bois.fr/"), (False, "jean@orange.fr")]

    correct(settings, (run.run_id, 3), email="paul@orange.fr")
    mark(settings, run.run_id, [Mark(2, "site_web", True), wrong[1]])
    assert words(settings) == {("email", f"contact@{trades.domain(3)}", True), ("email", "paul@orange.fr", False)}
    assert mark(settings, run.run_id, [Mark(2, "site_web", None), Mark(3, "email", None)]).score is None


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ({"juste": "peut-être"}, "is not x, oui, non"),
        ({"juste": "x", "faux": "x"}, "unclear"),
        ({"faux": "faux"}, "unclear"),
        ({"juste": "x", "bonne_valeur": "autre.fr"}, "not marked wrong"),
        ({"faux": "x", "bonne_valeur": "aucun"}, "is not a web address"),
        ({"juste": "x", "valeur": "autre.fr"}, "the run's value is"),
        ({"faux": "x", "ref": None}, "lost its ref"),
    ],
)
def test_one_line_in_doubt_and_nothing_is_recorded(settings, run, capsys, cells, problem):
    rows = sample(run).to_dicts()
    rows[1]["faux"] = "x"
    rows[3] |= cells
    write_list(pl.DataFrame(rows, infer_schema_length=None), Path("marked.csv"))
    assert main(["review", "--score", "marked.csv"]) == 2
    error = capsys.readouterr().err
    assert "Line 5 of marked.csv" in error and problem in error
    assert (corrections(settings), score_of(settings.home, run)) == ([], None)


def test_a_file_that_may_hold_marks_is_not_overwritten(settings, run):
    Path("sample.xlsx").write_text("an afternoon's work")
    assert main(["review", run.run_id, "-o", "sample.xlsx"]) == 2
    assert Path("sample.xlsx").read_text() == "an afternoon's work"


def test_the_score_outlives_a_forgotten_value_and_a_restore_and_names_nobody(settings, run, tmp_path):
    marks = [Mark(3, "email", False, "jean@orange.fr"), Mark(4, "email", True)]
    score = mark(settings, run.run_id, marks).score
    for address in ("jean@orange.fr", f"contact@{trades.domain(4)}"):
        forget(settings, address)
    assert mark(settings, run.run_id, marks) == (score, [], [], 1)
    assert f"contact@{trades.domain(4)}" not in str(draw(settings, run.run_id))
    assert "@" not in next(settings.home.glob("runs/*/review.json")).read_text()
    back_up(settings, tmp_path / "after.tar.gz")
    restore(elsewhere := settings.model_copy(update={"home": tmp_path / "elsewhere"}), tmp_path / "after.tar.gz")
    assert score_of(elsewhere.home, run) == score

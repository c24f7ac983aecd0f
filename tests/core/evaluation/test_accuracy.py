import polars as pl
import pytest
from aiohttp import web

from siteproof.cli import main
from siteproof.core.engine.correcting import correct
from siteproof.core.evaluation.accuracy import Outcome, measure_accuracy
from siteproof.core.evaluation.reference import sample_references
from siteproof.core.sources.contacts import write_contacts
from siteproof.core.sources.copies import make_current, new_folder, root_of
from siteproof.core.sources.entries import Record
from siteproof.core.store.erasure import forget
from siteproof.demo.web import Host
from tests.core.evaluation import trades
from tests.core.store.made_up_runs import ask
from tests.support.shops import run_list


def publish_open_data(settings, sites):
    root_of(settings, "rge").mkdir(parents=True)
    records = (
        Record(
            identifier=trades.siret(n), name=trades.name(n), postcode="40100", town="Dax", sites=[site],
            emails=[f"contact@{site}"],
        )
        for n, site in sites.items()
    )  # fmt: skip
    folder = new_folder(settings, "rge")
    make_current(folder, "2026-01-01", write_contacts(records, folder))


async def moved(_):
    return web.Response(status=301, headers={"Location": f"https://{trades.domain(4)}/"})


async def no_such_company(_):
    return web.json_response({"results": [], "total_results": 0, "total_pages": 0})


@pytest.fixture
def settings(made_up_web, monkeypatch):
    """Three sites can be guessed, one searched; one has moved, one is stale, one is hidden, one is gone."""
    monkeypatch.setenv("SITEPROOF_SIRENE_API_URL", register := "https://register.made-up.fr")
    made_up_web.hosts |= {trades.domain(n): trades.site(n) for n in (0, 1, 2, 4, 5)} | {
        "bois-et-copeaux.fr": trades.site(3), "ancien-atelier.fr": Host(handler=moved), "le-rabot.fr": trades.site(6),
        "register.made-up.fr": Host(handler=no_such_company),
    }  # fmt: skip
    made_up_web.search_results[trades.NAMES[3].lower()] = ["https://bois-et-copeaux.fr/"]
    others = ("bois-et-copeaux.fr", "ancien-atelier.fr", "perime.fr", "le-rabot.fr", "disparu.fr")
    settings = made_up_web.settings(sirene_api_url=register, sirene_api_rate=500)
    publish_open_data(settings, dict(enumerate((*map(trades.domain, range(3)), *others))))
    return settings


def test_the_measure_is_the_truth_whatever_the_home_knows_and_leaves_no_trace(settings):
    known = trades.listed([6]).with_columns(siret=pl.lit(trades.siret(6)))
    correct(settings, (run_list(settings, known, "opendata,site_finder").manifest.run_id, 0), site="le-rabot.fr")
    before = ask(settings.home, "FROM companies"), ask(settings.home, "FROM runs")

    accuracy = measure_accuracy(settings)
    outcomes = {trial.reference.entry.name: trial.outcome for trial in accuracy.trials}
    assert [outcomes[trades.name(n)] for n in range(8)] == [*[Outcome.SAME] * 5, Outcome.OTHER, *[Outcome.MISSED] * 2]
    shares = [(one.agreement().share, one.recall().share) for one in (accuracy, accuracy.without_outdated())]
    assert shares == [(5 / 6, 5 / 8), (1, 5 / 6)]
    assert (ask(settings.home, "FROM companies"), ask(settings.home, "FROM runs")) == before


def test_the_report_shows_each_disagreement_and_the_references_flaws(settings, capsys):
    assert main(["doctor", "--accuracy"]) == 0
    printed = capsys.readouterr().out
    shown = ("https://perime.fr/ (rge, 2026-01-01)", trades.domain(5), "6 rue du Four", "le-rabot.fr", "stale", "leans")
    assert printed.count("open data's site today: nom de domaine inexistant") == 2
    assert [text for text in shown if text not in printed] == [] and trades.name(0) not in printed


def test_a_row_that_could_not_look_is_no_miss(settings, made_up_web):
    del made_up_web.hosts["search.made-up.fr"]
    accuracy = measure_accuracy(settings)
    assert (len(accuracy.having(Outcome.UNSEEN)), accuracy.recall().share) == (3, 4 / 5)


def test_the_sample_is_seeded_and_leaves_out_shared_and_opposed_sites(made_up_web):
    settings = made_up_web.settings()
    assert main(["doctor", "--accuracy"]) == 2
    publish_open_data(settings, {n: trades.domain(n) if n < 17 else "reseau-bois.fr" for n in range(20)})
    forget(settings, trades.domain(0))
    forget(settings, trades.siret(1)[:9])
    drawn, population = sample_references(settings, 5, 0)
    assert (
        population == 15 and drawn == sample_references(settings, 9, 0)[0][:5] != sample_references(settings, 5, 1)[0]
    )

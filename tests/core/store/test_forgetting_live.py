"""`forget` beside the real engine and readers, on a made-up web."""

import sqlite3
from contextlib import closing

import polars as pl
import pytest
import zstandard

from siteproof.core.store.erasure import forget
from siteproof.core.web.cache import cache_path
from siteproof.demo.web import Host
from siteproof.schemas.reasons import OPPOSED
from tests.core.store.test_erasure import everything_in, exported
from tests.support.recording import recorded

STAGES = "emails,phones"
ODILE, LUC = "odile.marchal@orange.fr", "luc.marchal@orange.fr"
SIRENS = {ODILE: "912345675", LUC: "823456785"}


def workshop(email, mobile):
    home = (
        "<title>Atelier Marchal</title><h1>Atelier Marchal</h1><p>Tapissier décorateur à Dax, sièges et rideaux sur "
        f'mesure.</p><footer>Tél. {mobile} -{email} <a href="/mentions-legales">Mentions légales</a></footer>'
    )
    notice = f"<h1>Mentions légales</h1><p>Éditeur du site : Atelier Marchal, SIREN {SIRENS[email]}, 40100 Dax</p>"
    return Host({"/": home, "/mentions-legales": notice})


@pytest.fixture
def settings(made_up_web):
    made_up_web.hosts["atelier-marchal.fr"] = workshop(ODILE, "06 71 82 93 14")
    made_up_web.hosts["marchal-tapissier.fr"] = workshop(LUC, "06 72 83 94 15")
    return made_up_web.settings()


def run(settings, stages=STAGES, **columns):
    return recorded(settings, pl.DataFrame(columns), stages)


def emails(settings, manifest):
    return [row["email"] for row in exported(settings.home, manifest)]


def kept(settings):
    with closing(sqlite3.connect(cache_path(settings.home))) as sql:
        pages = [zstandard.decompress(body).decode() for (body,) in sql.execute("SELECT body FROM pages")]
    return "\n".join([everything_in(settings.home), *pages])


def test_a_forgotten_address_does_not_return_to_the_cache_or_to_a_quote(settings):
    sites = ["atelier-marchal.fr", "marchal-tapissier.fr"]
    run(settings, site_web=sites)
    forget(settings, ODILE)
    assert "odile" not in kept(settings)
    later = exported(settings.home, run(settings, nom=["Atelier Marchal"] * 2, site_web=sites))
    assert [(row["email"], row["telephone"]) for row in later] == [(None, "+33671829314"), (LUC, "+33672839415")]
    assert "odile" not in kept(settings) and f"-{LUC} <a" in kept(settings)


@pytest.mark.parametrize("known_by", ["another row", "its legal notice"])
def test_a_forgotten_companys_contacts_do_not_return_through_its_site(settings, known_by):
    if known_by == "another row":
        run(settings, siren=[SIRENS[ODILE]], site_web=["https://atelier-marchal.fr/"])
    stages = f"{STAGES},legal_mentions" if known_by == "its legal notice" else STAGES
    sites = ["atelier-marchal.fr", "marchal-tapissier.fr"]
    earlier = run(settings, stages, site_web=sites)
    assert emails(settings, earlier) == [ODILE, LUC]

    forget(settings, SIRENS[ODILE])

    later = run(settings, stages, site_web=sites)
    assert emails(settings, later) == emails(settings, earlier) == [None, LUC]
    assert exported(settings.home, later)[0]["emails_match"] == OPPOSED
    assert [value for value in ("odile", "671829314", "71 82 93 14") if value in kept(settings)] == []


def test_nor_are_they_remembered_from_a_run_that_never_saw_whose_site_it_was(settings):
    sites = ["atelier-marchal.fr", "marchal-tapissier.fr"]
    assert emails(settings, run(settings, site_web=sites)) == [ODILE, LUC]
    forget(settings, SIRENS[ODILE])
    assert emails(settings, run(settings, site_web=sites)) == [None, LUC]


def test_forgetting_one_of_two_namesakes_leaves_the_other(settings):
    both = {"nom": ["Atelier Marchal"] * 2, "ville": ["Dax"] * 2}
    both["site_web"] = ["atelier-marchal.fr", "marchal-tapissier.fr"]
    earlier = run(settings, f"{STAGES},legal_mentions", **both)
    assert forget(settings, SIRENS[ODILE]).companies == 1
    assert emails(settings, earlier) == emails(settings, run(settings, **both)) == [None, LUC]

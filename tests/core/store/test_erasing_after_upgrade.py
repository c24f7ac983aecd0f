import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import duckdb
import msgspec
import polars as pl
import pytest

from siteproof.core.store.database import database_path
from siteproof.core.store.erasure.cut_quotes import trimmed
from siteproof.core.store.journal import Journal
from siteproof.core.values.opposition import Opposition, opposition_path
from siteproof.schemas.records import Evidence
from tests.core.store.test_erasure import cache_pages, cached_urls, everything_in, exported
from tests.support.recording import recorded


@pytest.fixture
def settings(made_up_web):
    """A home folder of version 0.1, whose `forget` left an address behind."""
    settings = made_up_web.settings(offline=True)
    with zipfile.ZipFile(Path(__file__).with_name("store_version_1.zip")) as archive:
        archive.extractall(settings.home)
    cache_pages(settings.home)
    Opposition(settings.home).add("email", "bonjour@zephyrin.fr")
    return settings


def run(settings):
    return recorded(settings, pl.DataFrame({"site_web": ["zoe.fr"]}), "emails")


def test_the_first_run_erases_what_an_earlier_forget_left_and_nothing_else(settings, monkeypatch):
    with Journal(settings.home) as journal:
        [old] = journal.manifests()
    before = exported(settings.home, old)
    run(settings)
    assert [left for left in ("bonjour@", "bonjour [at]") if left in everything_in(settings.home)] == []
    assert cached_urls(settings.home) == ["https://okapi-auto.fr/"]
    bakery, garage = exported(settings.home, old)
    assert garage == before[1] and bakery["telephone"] == before[0]["telephone"] is not None
    monkeypatch.delattr("siteproof.core.store.erasure.erase_all_opposed")  # it is done once
    run(settings)


def test_if_that_is_refused_the_run_goes_on_and_the_next_one_does_it(settings):
    with duckdb.connect(database_path(settings.home)):
        manifest = run(settings)
    assert manifest.status == "completed" and any("forgotten" in notice for notice in manifest.notices)
    assert "forgotten" not in str(run(settings).notices) and "bonjour@" not in everything_in(settings.home)


WORDS = "ouvert du mardi au samedi, le matin et le soir"
CUT = [f"71 82 93 14, {WORDS} -odile.marchal@ora", f"lier@okapi-auto.fr, {WORDS} 05 59 27 41"]


@pytest.mark.parametrize("has_forgotten", [True, False])
def test_the_pieces_that_ended_its_quotes_go_if_anything_was_forgotten(settings, has_forgotten):
    Opposition(settings.home).add("phone", "0671829314")
    if not has_forgotten:
        opposition_path(settings.home).unlink()
    with closing(sqlite3.connect(settings.home / "journal.sqlite")) as sql, sql:
        [(id_, text)] = sql.execute("SELECT id, evidence FROM findings WHERE cells LIKE '%atelier@%'")
        evidence = msgspec.json.decode(text) | {"socials": [Evidence("social", matched_text=quote) for quote in CUT]}
        sql.execute("UPDATE findings SET evidence = ? WHERE id = ?", (msgspec.json.encode(evidence).decode(), id_))
    run(settings)
    with Journal(settings.home) as journal:
        quotes = [fact.matched_text for fact in journal.evidence_of(id_)["socials"]]
    assert quotes == ([f"…, {WORDS} …", CUT[1]] if has_forgotten else CUT)
    assert ("marchal" in everything_in(settings.home)) is not has_forgotten


@pytest.mark.parametrize(
    ("quote", "left"),
    [
        ("{} odile.march", "{} …"),
        ("{} odile.", "{} …"),
        ("{} luc@marchal.fr.", None),
        ("{} odilemarchal", "{} …"),
        ("{} odile [at] ora", "{} …"),
        ("{} odile (point) marchal [a", "{} …"),
        ("{} odile.marchal @ orange.f", "{} …"),
        ("chal@orange.fr {}", "… {}"),
        ("int] marchal [at] orange [point] fr {}", "… {}"),
        ("{} +33 (0)6 71 82 9", "{} …"),
        ("{} 05 58 74 19 63 - 06.71.82.", "{} 05 58 74 19 63 - …"),
        ("82 93 14 / 05 58 74 19 63 {}", "… / 05 58 74 19 63 {}"),
        ("{} marchal.odile198305", "{} …"),
        ("… Saint-Paul {} 06 72 83 94 15 …", None),
        ("{} odile.marchal@orange.fr et 06 71 82 93 14 le lundi", None),
        ("luc [at] marchal.fr {} +33 5 58 74 19 63", None),
        ("+33 (0)5 58 74 19 63 {} SIRET 852 147 963 000", None),
        ("05.58.74.19.63 {} Luc@Marchal.f", None),
        ("Bienvenue, {}, 40100 Dax.", None),
        ("odile.marchal@ora", None),
    ],
)
def test_what_is_trimmed_from_a_quote(home, quote, left):
    (opposition := Opposition(home)).add("email", "a@b.fr")
    opposition.add("phone", "0600000000")
    held = {"luc@marchal.fr", "+33558741963", "85214796300012"}
    assert trimmed(opposition, quote.format(WORDS), held) == (left or quote).format(WORDS)


def test_a_piece_of_a_kind_that_nobody_opposed_stays(home):
    (opposition := Opposition(home)).add("phone", "0600000000")
    assert trimmed(opposition, CUT[0], set()) == f"…, {WORDS} -odile.marchal@ora"

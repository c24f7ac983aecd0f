import zipfile
from pathlib import Path

import duckdb
import polars as pl
import pytest

from siteproof.core.store.database import database_path
from siteproof.core.store.journal import Journal
from siteproof.core.values.opposition import Opposition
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

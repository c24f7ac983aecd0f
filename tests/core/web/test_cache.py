import asyncio
import random
import sqlite3
from contextlib import closing

import pytest

from siteproof.core.values.opposition import Opposition
from siteproof.core.web.cache import cache_path
from siteproof.core.web.gateway import Web
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.page import Page
from siteproof.core.web.saved import SavedPages
from siteproof.demo.web import Host


def cached_urls(settings):
    with closing(sqlite3.connect(cache_path(settings.home))) as sql:
        return {url for (url,) in sql.execute("SELECT url FROM pages") if not url.endswith("robots.txt")}


def fetch_all(settings, urls, **options):
    async def main():
        async with Web(settings, **options) as web:
            return [await web.fetch(url) for url in urls]

    return asyncio.run(main())


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:10],
        lambda data: data[:4096] + random.Random(1).randbytes(len(data) - 4096),
    ],
    ids=["halved", "no header", "overwritten"],
)
def test_a_damaged_cache_rebuilds_itself(made_up_web, damage):
    pages = {f"/{n}": random.Random(n).randbytes(9000) for n in range(20)}
    made_up_web.hosts["a.fr"], settings = Host(pages), made_up_web.settings()
    urls, path = [f"https://a.fr{path}" for path in pages], cache_path(settings.home)
    fetch_all(settings, urls)
    path.write_bytes(damage(path.read_bytes()))
    assert [fetch.page.body for fetch in fetch_all(settings, urls)] == list(pages.values())
    assert all(fetch.ok for fetch in fetch_all(made_up_web.settings(offline=True), urls))


def test_a_site_that_shows_a_forgotten_value_leaves_no_page_in_the_cache(made_up_web):
    made_up_web.hosts |= {
        "a.fr": Host({"/": "x", "/b": "x", "/legal": "jo@a.fr", "/c": "x"}),
        "ab.fr": Host({"/": "x"}),
    }
    settings = made_up_web.settings()
    fetch_all(settings, ["https://a.fr/"])
    Opposition(settings.home).add("email", "jo@a.fr")
    urls = ["https://a.fr/b", "https://a.fr/legal", "https://a.fr/c", "https://ab.fr/"]
    fetch_all(settings, urls)
    assert cached_urls(settings) == {"https://a.fr/"}  # with no way to tell, nothing new is kept
    fetch_all(settings, urls, shows_opposed=lambda opposition, page: opposition.bars("email", page.source))
    assert cached_urls(settings) == {"https://ab.fr/"}


def test_what_the_first_version_believed_unchecked_is_dropped_once(made_up_web, on_web):
    kept = {"https://a.fr/": b"x", "search:ddgs:FR:martin": b"https://a.fr/"}
    pages = kept | {"http://a.fr/": b"portal", "search:ddgs:FR:mute": b""}

    async def fill(web):
        for url, body in pages.items():
            web.cache.put(Page(url, body))

    on_web(fill)
    on_web(lambda _: asyncio.sleep(0))
    settings = made_up_web.settings()
    assert cached_urls(settings) == set(pages)
    with closing(sqlite3.connect(cache_path(settings.home))) as sql:
        sql.execute("PRAGMA user_version = 0")
    on_web(lambda _: asyncio.sleep(0))
    assert cached_urls(settings) == set(kept)


def test_pages_can_be_read_without_being_kept(made_up_web):
    made_up_web.hosts["a.fr"] = Host({"/": "x"})
    (fetch,) = fetch_all(settings := made_up_web.settings(), ["https://a.fr/"], keep_pages=False)
    assert (fetch.ok, cached_urls(settings)) == (True, set())


def test_saved_pages_stand_in_for_the_web(made_up_web, tmp_path):
    (tmp_path / "copy/contact").mkdir(parents=True)
    (tmp_path / "copy/contact/index.html").write_text("saved")
    (tmp_path / "secret.html").write_text("outside")
    made_up_web.hosts |= {"a.fr": Host({"/contact": "live"}), "b.fr": Host({"/": "live"})}
    urls = ["https://a.fr/contact", "https://a.fr/..%2Fsecret", "https://b.fr/"]
    saved, outside, other = fetch_all(
        made_up_web.settings(), urls, pages=SavedPages(tmp_path / "copy", "https://a.fr/")
    )
    assert (saved.final_url, saved.page.source) == ("https://a.fr/contact/", "saved")
    assert (outside.status, other.outcome, made_up_web.requests) == (404, Outcome.OFFLINE, [])


def test_a_page_is_fetched_once_until_it_expires(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host({"/": "x"})

    async def many(web):
        return await asyncio.gather(*(web.fetch("https://a.fr/") for _ in range(5)))

    on_web(many)
    assert all(fetch.ok for fetch in on_web(many, offline=True))
    assert made_up_web.requests.count("https://a.fr/") == 1
    on_web(many, page_cache_days=1e-9)
    assert made_up_web.requests.count("https://a.fr/") == 2


def test_the_page_cache_keeps_to_its_size_by_dropping_the_oldest(on_web, tmp_path):
    async def fill(web):
        for number in range(3000):
            web.cache.put(Page(f"https://a.fr/{number}", random.Random(number).randbytes(2000)))

    async def kept(web):
        return [web.cache.get(f"https://a.fr/{number}") is not None for number in (0, 2999)]

    on_web(fill, page_cache_mb=4)
    assert on_web(kept) == [False, True]

"""Reading up to 60 pages of a site, most useful first. Politeness and robots.txt are the fetcher's."""

import asyncio
import re
from collections import Counter

from ...core.extract.links import links
from ...core.extract.page_discovery import Pages, on_this_site, sitemap_locations, spelling_of
from ...core.extract.page_kind import PageKind, page_kind
from ...core.extract.topics import Topic, scores
from ...core.values.hosts import site_root
from ...core.values.urls import host_of, path_of
from ...core.web.outcomes import Fetch
from ...core.web.page import Page
from ...core.web.site_client import IN_FLIGHT_PER_HOST
from .page_facts import workflows_offered

MAX_PAGES = 60  # asked for, whether or not they answer
_MAX_SITEMAPS, _MAX_DISCOVERED = 6, 5000
_MOST_FAILURES_IN_A_ROW = 6
_ALREADY_FETCHED, _WORKFLOW, _LINKED_FROM_HOME = 100, 6, 2
_FILE = re.compile(r"\.(?!s?html?$|php\d?$|aspx?$|jsp$|cfm$)[a-z][a-z0-9]{1,4}$")
# Asking for one of these would do something on the site, or give a copy of another page.
_NOT_TO_ASK = re.compile(
    r"/(?:wp-admin|wp-login|wp-json|xmlrpc|cdn-cgi|feed|logout|deconnexion|unsubscribe|cart/add)\b"
    r"|[?&](?:add[-_]to[-_]\w+|add|remove\w*|delete|action|\w*logout|replytocom|share|print|_wpnonce|token|orderby|sort|s)(?:=|$)"
)
_TRACKING = re.compile(r"\?(?:utm_|fbclid=|gclid=).*")


class Crawler:
    def __init__(self, scope: Pages) -> None:
        """`scope` has read the home page, and tells which addresses are the site's own."""
        site, home = scope.site, scope.read[0]
        self._site, self._scope = site, scope
        self.pages = [home]
        self.failed: dict[str, str] = {}
        self.sitemap: str | None = None
        self._asked = {spelling_of(home.url), spelling_of(site.attempts[-1].url)}
        self._waiting: dict[str, tuple[int, str]] = {}  # by spelling: its usefulness and its address
        self._legal: dict[str, int] = {}  # by spelling: how surely it is the legal notice, or else terms
        self._read_in_folder = Counter[str]()

    @property
    def discovered(self) -> int:
        """Addresses that turned out to be a file, another site or a page already read do not count."""
        return len(self.pages) + len(self.failed) + len(self._waiting)

    @property
    def legal_page(self) -> str | None:
        best = max(self.pages, key=lambda page: self._legal.get(spelling_of(page.url), 0))
        return best.url if self._legal.get(spelling_of(best.url)) else None

    async def crawl(self) -> None:
        home = self.pages[0]
        # What the readers fetched comes first, so that it counts towards the limit.
        for url in (site_root(home.url), *self._site.fetches):
            self._discover(url, "", _ALREADY_FETCHED)
        self._follow_links(home, _LINKED_FROM_HOME)
        await self._read_sitemaps()
        asked, failures_in_a_row = 1, 0
        while self._waiting and asked < MAX_PAGES and failures_in_a_row < _MOST_FAILURES_IN_A_ROW:
            urls = [self._take_best() for _ in range(min(IN_FLIGHT_PER_HOST, MAX_PAGES - asked, len(self._waiting)))]
            asked += len(urls)
            for fetch in await asyncio.gather(*map(self._site.fetch, urls)):
                failures_in_a_row = failures_in_a_row + 1 if fetch.incomplete else 0
                self._note(fetch)
        self.pages.sort(key=lambda page: spelling_of(page.url) != spelling_of(site_root(home.url)))

    def _take_best(self) -> str:
        """Each page read in a folder lowers the rest of it, so that a blog does not take the whole allowance."""

        def worth(spelling: str) -> float:
            usefulness, url = self._waiting[spelling]
            return usefulness - self._read_in_folder[_folder(url)] / 2 - url.count("/") / 10 - ("?" in url)

        self._asked.add(best := max(self._waiting, key=worth))
        url = self._waiting.pop(best)[1]
        self._read_in_folder[_folder(url)] += bool(_folder(url))
        return url

    def _note(self, fetch: Fetch) -> None:
        page, final = fetch.page, spelling_of(fetch.final_url)
        if not self._scope.is_own(fetch.final_url) or any(spelling_of(read.url) == final for read in self.pages):
            return
        if not (page and fetch.ok):
            self.failed[fetch.url] = fetch.summary
        elif page.is_html and (kind := page_kind(page)) in (PageKind.CHALLENGE, PageKind.NOT_FOUND):
            self.failed[fetch.url] = kind.value
        elif page.is_html:
            self._asked.add(final)
            self._waiting.pop(final, None)
            self._legal.setdefault(final, self._legal.get(spelling_of(fetch.url), 0))
            self.pages.append(page)
            self._follow_links(page, 0)

    def _follow_links(self, page: Page, bonus: int) -> None:
        for url, label in dict.fromkeys((link.url, link.text) for link in links(page)):
            self._discover(on_this_site(url, page), label, bonus)

    def _discover(self, url: str, label: str, bonus: int) -> None:
        url = _TRACKING.sub("", url)
        path, spelling = path_of(url), spelling_of(url)
        # A shop or a blog on a subdomain is another site, with other tools.
        if host_of(url).removeprefix("www.") != self.pages[0].host.removeprefix("www.") or not self._scope.is_own(url):
            return
        if _FILE.search(path.partition("?")[0].lower()) or _NOT_TO_ASK.search(path.lower()):
            return
        topics = scores(label, path)
        if legal := 10 * topics.get(Topic.LEGAL, 0) + topics.get(Topic.TERMS, 0):
            self._legal[spelling] = max(legal, self._legal.get(spelling, 0))
        if spelling in self._asked or (spelling not in self._waiting and self.discovered >= _MAX_DISCOVERED):
            return
        offers_workflow = bool(workflows_offered(label) or workflows_offered(path))
        usefulness = bonus + 2 * max(topics.values(), default=0) + _WORKFLOW * offers_workflow
        before, first_url = self._waiting.get(spelling, (0, url))
        self._waiting[spelling] = max(usefulness, before), first_url

    async def _read_sitemaps(self) -> None:
        waiting = await self._scope.declared_sitemaps()
        for _ in range(_MAX_SITEMAPS):
            if not waiting:
                return
            waiting.sort(key=lambda url: "page" not in path_of(url))
            fetch = await self._site.fetch(waiting.pop(0))
            if not (fetch.ok and fetch.page):
                continue
            listed = sitemap_locations(fetch.page)
            self.sitemap = self.sitemap or (fetch.url if listed else None)
            if "<sitemapindex" in fetch.page.source[:2000]:
                waiting += filter(self._scope.is_own, listed)
            else:
                for url in listed:
                    self._discover(url, "", 0)


def _folder(url: str) -> str:
    return path_of(url).partition("?")[0].rstrip("/").rpartition("/")[0]

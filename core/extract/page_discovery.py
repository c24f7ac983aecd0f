"""Finding the pages of a site that a reader needs, with as few requests as will do."""

import re
from collections.abc import AsyncIterator, Iterable
from itertools import islice

from ...schemas.records import Company, Evidence, Verdict
from ..values.country import FRANCE, country_of
from ..values.hosts import site_key, site_root
from ..values.urls import host_of, origin_of, path_of, web_url
from ..web.outcomes import Fetch
from ..web.page import Page, once_per_page
from ..web.site import Site
from .apps import has_scripted_footer, is_shell, may_be_app, read_app
from .links import entry_links, links
from .markup import decode_entities
from .page_kind import PageKind, page_kind
from .page_text import page_text
from .scope import establishment_path, inner_path, is_company_home
from .topics import Topic, scores

__all__ = ["NEEDS_BROWSER", "PAGES_UNREAD", "Pages", "Topic", "on_this_site", "sitemap_locations", "spelling_of"]

NEEDS_BROWSER = "page illisible sans navigateur"
PAGES_UNREAD = "lecture incomplète (pages inaccessibles)"

MAX_REQUESTS = 6  # for one reader, sitemaps included
_TRIES_PER_TOPIC, _MAX_ENTRY_LINKS, _MAX_SITEMAPS, _MAX_SITEMAP_URLS = 2, 2, 2, 2000
_WORTH_A_SEARCH = (Topic.CONTACT, Topic.LEGAL, Topic.PRICING)
_LARGEST_CHALLENGE = 20_000  # in bytes; a longer 2xx reply is not parsed to see whether it is one
_LOCATION = re.compile(r"<loc>\s*+(?:<!\[CDATA\[)?([^<\]\s]{1,2048})")

RatedLinks = list[tuple[str, dict[Topic, int]]]


class Pages:
    """`async for page in Pages(site, company, Topic.CONTACT, Topic.LEGAL)`: the home page, then one page a topic.

    Nothing is fetched ahead, so leave the loop as soon as nothing is missing. Pages that another reader fetched from
    the same `Site` cost no request. If the loop ends empty-handed, `not_found` gives the honest verdict.
    """

    def __init__(self, site: Site, company: Company, *topics: Topic) -> None:
        self.site, self._topics = site, topics
        self._company = company
        # Set when the address given is one establishment's page on a chain's site. What the chain's own home page
        # shows too (a central booking number) is not the establishment's.
        self.establishment = establishment_path(site, company)
        self.chain: Page | None = None
        self.read: list[Page] = []
        self.unread: list[Fetch] = []  # pages that may exist and could not be looked at
        self._tried: set[str] = set()
        self._requests = 0
        self._shell: Page | None = None  # an inner page that turned out to be an app
        self._has_read_app = False

    async def __aiter__(self) -> AsyncIterator[Page]:
        if (home := self.site.home) is None:
            return
        self._tried.add(spelling_of(home.url))
        self.read.append(home)
        if self.establishment:
            await self._look_at_chain(home)
        yield home
        for view in await self._app_pages(home) if is_shell(home) else ():
            yield self._noted(view)
        is_inner = inner_path(home.url) and inner_path(self.site.attempts[-1].url)
        if is_inner and not self.establishment and (root := await self._open(site_root(home.url))):
            yield root
        if self._topics and not _rated_links(home):
            for entry in islice(filter(self.is_own, entry_links(home)), _MAX_ENTRY_LINKS):
                if page := await self._open(entry):
                    yield page
        missing, on_first_pages = [], self._links_so_far() if self._topics else []
        for topic in self._topics:
            if page := await self._best(topic, on_first_pages):
                yield page
            elif topic in _WORTH_A_SEARCH:
                missing.append(topic)
        if shell := self._unread_app(home, is_needed=bool(missing)):
            for view in await self._app_pages(shell):
                yield self._noted(view)
        for topic in list(missing):  # a later page may link to what the home page does not
            if page := await self._best(topic, self._links_so_far()):
                missing.remove(topic)
                yield page
        is_app = any(page.is_from_script and page.tree.css_first("h1") for page in self.read)  # all its routes are read
        if missing and not self.establishment and not is_app:
            candidates = await self._sitemap_links()
            for topic in missing:
                if page := await self._best(topic, candidates) or await self._unlinked_notice(topic):
                    yield page

    @property
    def needs_browser(self) -> bool:
        """Whether the site is an app whose content is not in its scripts."""
        return is_shell(self.read[0]) and not any(
            page.tree.css_first("h1, footer") if page.is_from_script else not is_shell(page) for page in self.read
        )

    @property
    def incomplete(self) -> bool:
        """Whether finding nothing means "could not look"."""
        return bool(self.unread)

    def not_found(self, reason: str, evidence: Iterable[Evidence] = ()) -> Verdict:
        """`reason` if the pages were all read, else why they were not; with the pages looked at as evidence."""
        seen = [
            Evidence("page", url=p.url, status=p.status, note="page lue", observed_at=p.fetched_at) for p in self.read
        ]
        seen += [Evidence("page", url=f.url, status=f.status, accepted=False, note=f.summary) for f in self.unread]
        if self.unread:
            reason = PAGES_UNREAD
        elif self.needs_browser:
            reason = NEEDS_BROWSER
        return Verdict(reason, evidence=[*evidence, *seen], conclusive=reason not in (PAGES_UNREAD, NEEDS_BROWSER))

    def _unread_app(self, home: Page, *, is_needed: bool) -> Page | None:
        if self._has_read_app or not self._topics or not home.tree.tags("script"):
            return None
        return self._shell or (home if (is_needed and may_be_app(home)) or has_scripted_footer(home) else None)

    async def _app_pages(self, shell: Page) -> list[Page]:
        self._has_read_app = True
        if self.establishment:  # the scripts hold every establishment's pages
            return []
        app = await read_app(self.site, shell)
        self.unread += app.unread
        return app.pages

    def _noted(self, page: Page) -> Page:
        self.read.append(page)
        return page

    async def _unlinked_notice(self, topic: Topic) -> Page | None:
        """Many footers are written by a script, and so is their link to the legal notice."""
        home = self.read[0]
        if topic is not Topic.LEGAL or not home.holds("<script") or page_text(home).has_legal_text:
            return None
        linked = (url for url, score in self._links_so_far() if topic in score)
        if country_of(self._company.pays) is not FRANCE or not all(map(self._is_dead, linked)):
            return None
        ending = ".html" if any(link.url.endswith(".html") and self.is_own(link.url) for link in links(home)) else ""
        unread, page = len(self.unread), await self._open(f"{site_root(home.url).rstrip('/')}/mentions-legales{ending}")
        del self.unread[unread:]  # nothing said that it exists
        if page and "mentions legales" not in page_text(page).folded:
            self.read.remove(page)
            return None
        return page

    def _is_dead(self, url: str) -> bool:
        return spelling_of(url) in self._tried and url in self.site.fetches and self.site.fetches[url].status == 404

    async def _look_at_chain(self, home: Page) -> None:
        fetch = await self.site.fetch(site_root(home.url))
        if fetch.ok and fetch.page:
            if spelling_of(fetch.final_url) == spelling_of(home.url) or is_company_home(fetch.page, self._company):
                self.establishment = None
            else:
                self.chain = fetch.page

    def _links_so_far(self) -> RatedLinks:
        return [link for page in self.read for link in _rated_links(page)]

    async def _best(self, topic: Topic, candidates: RatedLinks) -> Page | None:
        rated = [
            (-score[topic], url.count("/"), url) for url, score in candidates if topic in score and self.is_own(url)
        ]
        ranked = dict.fromkeys(url for *_, url in sorted(rated, key=lambda link: link[:2]))
        for url in islice(ranked, _TRIES_PER_TOPIC):
            if page := await self._open(url):
                return page
        return None

    def is_own(self, url: str) -> bool:
        home = self.read[0].url
        if self.establishment:
            rest = path_of(url).removeprefix(self.establishment)
            return host_of(url) == host_of(home) and rest != path_of(url) and rest[:1] in ("", "/", ".", "?")
        root, host = site_root(home), host_of(url).removeprefix("www.")
        # A site on a subdomain is not its parent's or its neighbour's: they may be a chain and its other branches.
        own_host = host_of(home).removeprefix("www.")
        return (host == own_host or host.endswith(f".{own_host}")) and path_of(url).startswith(path_of(root))

    async def _open(self, url: str) -> Page | None:
        if spelling_of(url) in self._tried or (fetch := await self._fetch(url)) is None:
            return None
        page, is_new = fetch.page, spelling_of(fetch.final_url) not in self._tried
        self._tried.update((spelling_of(url), spelling_of(fetch.final_url)))
        if not self.is_own(fetch.final_url) or (not fetch.ok and fetch.status in (404, 410)):
            return None
        if not (page and fetch.ok) or (len(page.body) < _LARGEST_CHALLENGE and page_kind(page) is PageKind.CHALLENGE):
            self.unread.append(fetch)
            return None
        if not (is_new and page.is_html):
            return None
        if len(page.body) < _LARGEST_CHALLENGE and "<script" in page.source and may_be_app(page) and is_shell(page):
            self._shell = page
        return None if page.body == self.read[0].body else self._noted(page)

    async def _fetch(self, url: str) -> Fetch | None:
        # Counted even if already fetched, so that what a reader finds does not depend on which others ran.
        self._requests += 1
        return await self.site.fetch(url) if self._requests <= MAX_REQUESTS else None

    async def declared_sitemaps(self) -> list[str]:
        """Those of robots.txt, else the usual one."""
        home = self.read[0].url
        declared = (web_url(text, home) for text in (await self.site.web.robots(home)).sitemaps[:50])
        return [url for url in declared if url and self.is_own(url)] or [f"{site_root(home).rstrip('/')}/sitemap.xml"]

    async def _sitemap_links(self) -> RatedLinks:
        urls = await self.declared_sitemaps()
        for _ in range(_MAX_SITEMAPS):
            # An index lists the sitemaps of posts and products too.
            fetch = await self._fetch(min(urls, key=lambda url: "page" not in path_of(url)))
            if fetch and fetch.incomplete:
                self.unread.append(fetch)
            if not (fetch and fetch.ok and fetch.page):
                break
            urls = list(filter(self.is_own, sitemap_locations(fetch.page)))
            if not urls or "<sitemapindex" not in fetch.page.source[:2000]:
                return [(url, score) for url in urls if (score := scores("", path_of(url)))]
        return []


def sitemap_locations(sitemap: Page) -> list[str]:
    listed = islice(_LOCATION.finditer(sitemap.source), _MAX_SITEMAP_URLS)
    return [url for location in listed if (url := web_url(decode_entities(location[1])))]


@once_per_page
def _rated_links(page: Page) -> RatedLinks:
    rated = ((link.url, scores(link.text, path_of(link.url))) for link in dict.fromkeys(links(page)))
    return [(on_this_site(url, page), score) for url, score in rated if score]


def on_this_site(url: str, page: Page) -> str:
    """A site that moved often keeps links to its former address, which it still calls canonical."""
    if origin_of(url) == origin_of(page.url) or not (link := page.tree.css_first("link[rel=canonical]")):
        return url
    former = web_url(link.attrs.get("href") or "", page.url)
    if former and path_of(page.url) == "/" and site_key(former) != site_key(page.url) and url.startswith(former):
        return page.url + url.removeprefix(former).lstrip("/")
    return url


def spelling_of(url: str) -> str:
    """The same for the usual spellings of one page's address."""
    return url.partition("//")[2].removeprefix("www.").removesuffix("index.html").rstrip("/")

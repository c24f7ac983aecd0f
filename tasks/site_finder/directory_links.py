"""The sites that a directory, a town hall or a tourist office links to from its page about a company."""

import re
from urllib.parse import parse_qsl, urlsplit

from ...core.extract.links import Link, footer_urls, links
from ...core.extract.page_kind import PageKind, page_kind
from ...core.extract.scope import inner_path
from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.matching import bears_name, match_in_text
from ...core.values.hosts import listing_kind, site_key
from ...core.values.text import fold
from ...core.values.urls import host_of, web_url
from ...core.web.gateway import Web
from ...core.web.outcomes import Outcome
from ...core.web.page import Page
from ...schemas.records import Company

_MOST_PAGES, _MOST_LINKS = 2, 3
_MOST_FRUITLESS = 20  # pages of one directory in a row, after which it is taken to hide its links
_SAYS_WEBSITE = re.compile(r"\b(?:site (?:web|internet|officiel)|(?:le|son|leur) site|website|www\.)|^site$|^https?:")


async def linked_sites(results: list[str], company: Company, web: Web) -> list[str]:
    """From the search results that are inner pages. Small sites come first: the large ones mostly refuse robots."""
    fruitless: dict[str, int] = web.derived.setdefault(linked_sites, {})
    kinds = {url: listing_kind(host_of(url)) for url in results if inner_path(url) and not bears_name(url, company)}
    worth = [
        u for u, kind in kinds.items() if kind in (None, "directory") and fruitless.get(host_of(u), 0) < _MOST_FRUITLESS
    ]
    found = []
    for url in sorted(worth, key=lambda url: bool(kinds[url]))[:_MOST_PAGES]:
        fetch, host = await web.fetch(url), host_of(url)
        is_open = fetch.ok and fetch.page and page_kind(fetch.page) is PageKind.SITE
        found += (linked := _sites_on(fetch.page, company) if is_open and fetch.page else [])
        if kinds[url]:  # only the known ones are counted, which bounds the memory
            is_refused = fetch.status in (403, 429) or fetch.outcome is Outcome.BARRED_BY_ROBOTS
            fruitless[host] = 0 if linked else _MOST_FRUITLESS if is_refused else fruitless.get(host, 0) + 1
    return found


def _sites_on(page: Page, company: Company) -> list[str]:
    names = names_of(company)
    is_about_it = any(match_in_text(page.title, name, company) for name in names)

    def is_its_link(link: Link, target: str) -> bool:
        if link.url in footer_urls(page) or listing_kind(host_of(target)) or site_key(target) == site_key(page.url):
            return False
        is_named = bears_name(target, company) or any(match_in_text(link.text, name, company) for name in names)
        return is_named or (is_about_it and bool(_SAYS_WEBSITE.search(fold(link.text))))

    targets = (target for link in links(page) if is_its_link(link, target := _unwrapped(link.url)))
    return list(dict.fromkeys(targets))[:_MOST_LINKS]


def _unwrapped(url: str) -> str:
    """Directories count clicks through an address of their own, with the target in its query."""
    carried = (web_url(value) for _, value in parse_qsl(urlsplit(url).query) if value.startswith("http"))
    return next(filter(None, carried), url)

"""Reaching the page that a visitor would call a site's home, past redirecting stubs and choices of language."""

import re

from ..extract.links import links
from ..extract.page_kind import PageKind, entrances, page_kind
from ..extract.scope import inner_path
from ..values.country import country_of
from ..values.hosts import listing_kind
from ..values.urls import host_of, path_of
from ..web.page import Page
from ..web.site import Site
from ..web.visit import Visit

_MOST_STEPS, _MOST_TRIES = 3, 2
_POLICY = re.compile(r"cookie|confidential|privacy|donnees")


async def open_home(visit: Visit, url: str) -> Site:
    """If the way in leads nowhere, `home` is the page where it stopped, and its kind says so."""
    site = await visit.site(url)
    if site.home is None:
        whole = (f for f in site.attempts if f.status == 404 and f.page and page_kind(f.page) is PageKind.SITE)
        if fetch := next(whole, None):
            site.accept(fetch)
    elif open_home not in site.derived:
        site.derived[open_home] = True
        for _ in range(_MOST_STEPS):
            if not await _step_in(site, site.home, country_of(visit.company.pays).language):
                break
    return site


async def _step_in(site: Site, page: Page, language: str) -> bool:
    if (kind := page_kind(page)) is PageKind.ENTRANCE:
        targets = sorted(entrances(page), key=lambda url: not path_of(url).startswith(f"/{language}"))
    elif kind is PageKind.WALL:  # by a plain link only: no form is sent, and no cookie made up
        own = (link.url for link in links(page) if host_of(link.url) == page.host and link.url != page.url)
        targets = sorted((url for url in own if not _POLICY.search(url)), key=lambda url: bool(inner_path(url)))
    else:
        return False
    for target in list(dict.fromkeys(targets))[:_MOST_TRIES]:
        if listing_kind(host_of(target)):
            continue
        fetch = await site.fetch(target)
        if fetch.ok and fetch.page and fetch.page.body != page.body:
            site.accept(fetch)
            return True
    return False

"""From a site to its entry, with no more of its pages than will say who publishes it."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from ...schemas.reasons import OPPOSED
from ...schemas.records import Company, Verdict
from ..extract.apps import is_shell
from ..extract.page_discovery import NEEDS_BROWSER, Pages, Topic
from ..extract.page_kind import PageKind, page_kind
from ..extract.page_text import Zone, page_text
from ..extract.stack.builder import builder_of
from ..extract.stack.tools import tools_on
from ..extract.stack.vendors import Category
from ..proof.facts import declared_language, facts
from ..proof.home_page import open_home
from ..proof.readable import readable_site
from ..proof.records import SiteFacts
from ..values.hosts import listing_kind, site_key, site_root
from ..values.urls import host_of, site_url
from ..web.gateway import Web
from ..web.outcomes import Fetch, Outcome
from ..web.page import Page
from ..web.site import Site
from ..web.visit import Visit
from .entries import LIVE, REDIRECTS, Entry, domain_at
from .lookup import index_of
from .terms import terms_of

_NOBODY = Company()
_LANGUAGES_READ = ("", "fr", "en")  # themes leave "en" on French sites


def is_fresh(entry: Entry, web: Web) -> bool:
    """Whether it can be believed without opening the site."""
    since = max(web.fresh_since, time.time() - web.settings.index_fresh_days * 86400)
    return entry.is_whole and entry.read_at >= since


async def read_domain(web: Web, url: str) -> Entry:
    """`url` is a site's root."""
    visit = Visit(Company(site_web=url), web)
    site = await open_home(visit, url)
    if _is_live(site):
        return await _entry_of(site, url)
    if site.home and _has_moved(site.home, url) and listing_kind(site.home.host):
        return Entry(url, REDIRECTS, int(time.time()), leads_to=site_root(site.home.url))
    refusal = await readable_site(visit)
    assert isinstance(refusal, Verdict)
    is_lasting = refusal.conclusive or refusal.reason in (Outcome.BARRED_BY_ROBOTS, OPPOSED)
    return Entry(url, refusal.reason, int(time.time()), is_lasting)


async def met_on(visit: Visit) -> list[Entry]:
    """Entries for the live sites that a row led to, from the pages already fetched. None without an index."""
    if visit.company.pays != "FR" or (index := index_of(visit.web)) is None:
        return []
    entries = []
    for root, site in dict(_live_roots(visit)).items():
        if not ((known := index.get(domain_at(root))) and is_fresh(known, visit.web)):
            entries.append(await _entry_of(_AlreadyFetched(site.web, root, site.attempts, site.fetches), root))
    return entries


def _live_roots(visit: Visit) -> Iterator[tuple[str, Site]]:
    for site in visit.opened:
        url = site_url(site.url)
        if url and site.home and url == site_root(url) and _is_live(site) and not listing_kind(host_of(url)):
            yield url, site
            if _has_moved(site.home, url) and site.home.url == site_root(site.home.url):
                yield site.home.url, site


@dataclass(eq=False)
class _AlreadyFetched(Site):
    async def fetch(self, url: str) -> Fetch:
        return self.fetches.get(url) or Fetch(url, url, Outcome.OFFLINE)


def _is_live(site: Site) -> bool:
    return site.home is not None and site.home.is_html and page_kind(site.home) is PageKind.SITE


def _has_moved(home: Page, url: str) -> bool:
    """Not to one of its own subdomains."""
    return domain_at(url) not in (domain_at(home.url), site_key(home.url))


async def _entry_of(site: Site, url: str) -> Entry:
    home = site.home
    assert home
    if _has_moved(home, url):
        return Entry(url, REDIRECTS, int(home.fetched_at), leads_to=site_root(home.url))
    is_foreign = declared_language(home) not in _LANGUAGES_READ and not home.host.endswith(".fr")
    pages = Pages(site, _NOBODY, *(() if is_foreign else (Topic.LEGAL, Topic.TERMS)))
    async for page in pages:
        if page is not home and not page.is_from_script and page_text(page).has_legal_text:
            break  # terms are read only in place of a legal notice
    found = facts(pages.read)
    if not (is_foreign or _says_where_to_find_it(found)):
        contact = Pages(site, _NOBODY, Topic.CONTACT)
        pages.read += [page async for page in contact if page not in pages.read]
        pages.unread += contact.unread
        found = facts(pages.read)
    software = next((tool.name for tool in tools_on([home]) if tool.category is Category.CMS), None)
    builder = builder_of(pages.read, _NOBODY)
    if builder and not builder.domain and found.publisher:  # the owner may have made it
        builder = builder_of(pages.read, Company(nom=found.publisher.quote))
    return Entry(
        site_root(home.url) if domain_at(home.url) == domain_at(url) else url,
        NEEDS_BROWSER if is_shell(home) and pages.needs_browser else LIVE,
        found.home.read_at,
        not pages.incomplete,
        found,
        software,
        builder.label if builder and not builder.is_only_a_lead else None,
        terms=terms_of(found),
    )


def _says_where_to_find_it(site: SiteFacts) -> bool:
    """A legal notice gives the head office, which may be the owner's home."""
    return bool(site.phones) and any(fact.postcode and fact.zone is not Zone.LEGAL for fact in site.addresses)

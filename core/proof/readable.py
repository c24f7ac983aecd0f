"""From a row to a site that can be read as the company's, or to the verdict that says why there is none."""

from ...schemas.records import Company, Evidence, Verdict
from ..extract.json_ld import json_ld
from ..extract.links import entry_links, links
from ..extract.page_discovery import NEEDS_BROWSER
from ..extract.page_kind import PageKind, page_kind
from ..extract.page_text import page_text, printable
from ..extract.scope import inner_path, names_of
from ..values.hosts import listing_kind, site_label
from ..values.urls import host_of, site_url
from ..web.outcomes import Fetch, Outcome
from ..web.page import Page
from ..web.site import Site
from ..web.visit import Visit
from .redirects import has_left

NO_SITE = "pas de site à lire"
UNREACHABLE = "site injoignable"
ACCESS_DENIED = "accès refusé par le site"
SOCIAL_PAGE = "page de réseau social, non lue"
LISTING_PAGE = "page d'annuaire ou de plateforme, non lue"
LEAVES = "redirige vers le site d'un tiers"
NOT_HTML = "contenu illisible (pas une page HTML)"

_LASTING = (Outcome.BAD_URL, Outcome.REFUSED_ADDRESS, Outcome.OPPOSED)
_SHORTEST_TEXT = 60


async def readable_site(visit: Visit, *, needs_text: bool = True) -> Site | Verdict:
    """A `Site` whose `home` is a real page of the company's, or the stage's verdict.

    Pass `needs_text=False` if an empty JavaScript shell is still worth reading, for its scripts.
    """
    company = visit.company
    if not company.site_web:
        return Verdict(NO_SITE)
    if (url := site_url(company.site_web)) and (reason := _listing_reason(url, company)):
        return Verdict(reason, evidence=[Evidence("site", url=url, accepted=False, note=reason)])
    site = await visit.site(company.site_web)
    if (key := (readable_site, company.nom, company.siren)) not in site.derived:
        site.derived[key] = await _obstacle(site, company)
    reason, conclusive = site.derived[key]
    if not reason and needs_text and site.home and _is_empty_shell(site.home):
        reason, conclusive = NEEDS_BROWSER, False
    return Verdict(reason, evidence=list(map(_evidence, site.attempts)), conclusive=conclusive) if reason else site


async def _obstacle(site: Site, company: Company) -> tuple[str | None, bool]:
    """Why the site cannot be read, and whether that will still hold next time."""
    landings = (fetch.final_url for fetch in site.attempts if fetch.final_url != fetch.url)
    if reason := next(filter(None, (_listing_reason(url, company) for url in landings)), None):
        return reason, True
    if (home := site.home) is None:
        return await _why_unopened(site)
    if not home.is_html:
        return NOT_HTML, False
    if (kind := page_kind(home)) is not PageKind.SITE:
        return kind.value, kind is not PageKind.CHALLENGE
    return LEAVES if await has_left(site, company) else None, True


async def _why_unopened(site: Site) -> tuple[str, bool]:
    attempts, last = site.attempts, site.attempts[-1].outcome
    if any(fetch.page and page_kind(fetch.page) is PageKind.CHALLENGE for fetch in attempts):
        return PageKind.CHALLENGE.value, False
    if last in (*_LASTING, Outcome.BARRED_BY_ROBOTS, Outcome.OFFLINE):
        return last.value, last in _LASTING
    if any(fetch.status in (401, 403, 429, 451) for fetch in attempts):
        return ACCESS_DENIED, False
    if all(fetch.outcome is Outcome.NO_SUCH_NAME for fetch in attempts) and await site.web.is_online():
        return Outcome.NO_SUCH_NAME.value, True
    if any(fetch.status in (404, 410) for fetch in attempts) and not any(fetch.incomplete for fetch in attempts):
        return PageKind.NOT_FOUND.value, True
    return UNREACHABLE, False


def _listing_reason(url: str, company: Company) -> str | None:
    if not (kind := listing_kind(host_of(url))):
        return None
    if not inner_path(url) and any("".join(name) == site_label(url).replace("-", "") for name in names_of(company)):
        return None  # the company that runs it
    return SOCIAL_PAGE if kind == "social" else LISTING_PAGE


def _is_empty_shell(home: Page) -> bool:
    if links(home) or entry_links(home):
        return False
    text = page_text(home)
    return (
        text.from_scripts
        and len(text.text) < _SHORTEST_TEXT
        and "@" not in text.text
        and not text.numbers
        and not json_ld(home)
    )


def _evidence(fetch: Fetch) -> Evidence:
    led_to = fetch.final_url if fetch.final_url != fetch.url else None
    title = printable(fetch.page.title) if fetch.page else None
    return Evidence("site", led_to, fetch.url, fetch.status, title, False, fetch.summary)

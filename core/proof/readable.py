"""From a row to a site that can be read as the company's, or to the verdict that says why there is none."""

from ...schemas.reasons import OPPOSED
from ...schemas.records import Company, Evidence, Verdict
from ..extract.page_kind import PASSING_KINDS, PageKind, entrances, page_kind
from ..extract.page_text import printable
from ..extract.scope import inner_path
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import is_exact_label
from ..values.hosts import listing_kind, site_key, site_label
from ..values.urls import host_of, site_url
from ..web.outcomes import Fetch, Outcome
from ..web.site import Site
from ..web.visit import Visit
from . import reasons
from .home_page import open_home
from .ownership import why_not_theirs

NO_SITE = "pas de site à lire"
UNREACHABLE = "site injoignable"
ACCESS_DENIED = "accès refusé par le site"
SOCIAL_PAGE = "page de réseau social, non lue"
LISTING_PAGE = "page d'annuaire ou de plateforme, non lue"
NOT_HTML = "contenu illisible (pas une page HTML)"
LEAVES = reasons.LEAVES

_LASTING = (Outcome.BAD_URL, Outcome.REFUSED_ADDRESS, Outcome.OPPOSED)


async def readable_site(visit: Visit) -> Site | Verdict:
    """A `Site` whose `home` is a real page and may be read for the company, or the stage's verdict."""
    company = visit.company
    if not company.site_web:
        return Verdict(NO_SITE)
    if (url := site_url(company.site_web)) and (reason := _why_not_opened(url, company)):
        return Verdict(reason, evidence=[Evidence("site", url=url, accepted=False, note=reason)])
    site = await open_home(visit, company.site_web)
    # Readers fill the row's e-mail and phone from this site, so those cells must not vouch for it afterwards.
    if (key := (readable_site, company.nom, company.siren, company.code_postal)) not in site.derived:
        site.derived[key] = await _obstacle(site, company)
    refusal: Verdict | None = site.derived[key]
    if refusal is None:
        return site
    seen = [] if refusal.reason == OPPOSED else list(map(_evidence, site.attempts))
    return Verdict(refusal.reason, evidence=refusal.evidence + seen, conclusive=refusal.conclusive)


async def _obstacle(site: Site, company: Company) -> Verdict | None:
    landings = [fetch.final_url for fetch in site.attempts if fetch.final_url != site.attempts[0].url]
    if site.home and page_kind(site.home) is PageKind.ENTRANCE:
        landings += entrances(site.home)
    if reason := next(filter(None, (_why_not_opened(url, company) for url in landings)), None):
        return Verdict(reason)
    if (home := site.home) is None:
        reason, conclusive = await _why_unopened(site)
        return Verdict(reason, conclusive=conclusive)
    if not home.is_html:
        return Verdict(NOT_HTML, conclusive=False)
    if (kind := page_kind(home)) is not PageKind.SITE:
        return Verdict(kind.value, conclusive=kind not in PASSING_KINDS)
    return await why_not_theirs(site, company)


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


def _why_not_opened(url: str, company: Company) -> str | None:
    if company.rejected and company.rejects(site_key(url)):
        return reasons.REJECTED
    if not is_listing(url, company):
        return None
    return SOCIAL_PAGE if listing_kind(host_of(url)) == "social" else LISTING_PAGE


def is_listing(url: str, company: Company) -> bool:
    """Whether it is on a directory, a social network or a platform; not for the company that runs it."""
    if not listing_kind(host_of(url)):
        return False
    label = site_label(url)
    runs_it = any(is_exact_label(label, n) or (n.core == (label,) and not n.trades) for n in names_of(company))
    return bool(inner_path(url)) or not runs_it


def _evidence(fetch: Fetch) -> Evidence:
    led_to = fetch.final_url if fetch.final_url != fetch.url else None
    title = printable(fetch.page.title) if fetch.page else None
    return Evidence("site", led_to, fetch.url, fetch.status, title, False, fetch.summary)

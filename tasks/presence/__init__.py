"""The `presence` stage: whether the company's site is up, weak or gone, or that nobody can tell."""

from ...core.engine.stage import SiteStage
from ...core.extract.page_kind import PageKind, page_kind
from ...core.extract.page_text import printable
from ...core.extract.scope import inner_path
from ...core.matching.trade_names.matching import bears_name
from ...core.proof import readable, reasons
from ...core.proof.home_page import open_home
from ...core.proof.ownership import why_not_theirs
from ...core.values.hosts import site_key, site_root
from ...core.web.outcomes import Fetch, Outcome
from ...core.web.site import Site
from ...core.web.visit import Visit
from ...schemas.reasons import OPPOSED
from ...schemas.records import Evidence, Verdict
from ...schemas.settings import Settings
from . import attestations, google_places
from .call_reason import with_call_reason
from .photos import photos
from .verdicts import Presence, verdict
from .weaknesses import weaknesses_of

ONLINE = "site en ligne"
GUARDED = "site en ligne (accès refusé aux robots)"
NO_SITE_KNOWN = "aucun site connu"
SOCIAL_PAGE = "page de réseau social donnée comme site"
LISTING_PAGE = "page d'annuaire ou de plateforme donnée comme site"
PAGE_GONE = "page introuvable sur un site en ligne"
NETWORK_DOWN = "réseau indisponible"

# What `readable_site` says of a row that has no site of its own to look at.
_NO_OWN_SITE = {readable.NO_SITE: NO_SITE_KNOWN, readable.SOCIAL_PAGE: SOCIAL_PAGE, readable.LISTING_PAGE: LISTING_PAGE}


async def _read(visit: Visit) -> Verdict:
    found = await readable.readable_site(visit)
    if isinstance(found, Site):
        return await _of_open_site(found, visit)
    if found.reason in _NO_OWN_SITE:
        return await _without_site(_NO_OWN_SITE[found.reason], found.evidence, visit)
    if found.reason in (*reasons.NOT_THE_COMPANYS, reasons.REJECTED, OPPOSED):
        return verdict(Presence.UNKNOWN, found.reason, found.evidence, conclusive=found.conclusive)
    site = await visit.site(str(visit.company.site_web))
    if any(map(_is_guarded, site.attempts)):
        return verdict(Presence.HAS_SITE, GUARDED, _observed(site))
    if all(map(_is_gone, site.attempts)):
        return await _of_gone_site(site, visit)
    # A 404 beside a failure that may pass is not the last word.
    conclusive = found.conclusive and (site.home is not None or not any(fetch.incomplete for fetch in site.attempts))
    shown = (page_kind(fetch.page) for fetch in reversed(site.attempts) if fetch.page)
    stand_in = next(
        (kind.value for kind in shown if kind not in (PageKind.SITE, PageKind.NOT_FOUND, PageKind.ENTRANCE)), None
    )
    return verdict(Presence.UNKNOWN, stand_in or found.reason, _observed(site), conclusive=conclusive)


async def _of_open_site(site: Site, visit: Visit) -> Verdict:
    lacks, is_complete, facts = await weaknesses_of(site, visit.company)
    evidence = _observed(site) + facts + (photos(site.home) if site.home else [])
    if not lacks:
        return verdict(Presence.HAS_SITE, ONLINE, evidence, conclusive=is_complete)
    return verdict(Presence.WEAK_SITE, f"{ONLINE} : {', '.join(lacks)}", evidence, conclusive=is_complete)


async def _of_gone_site(site: Site, visit: Visit) -> Verdict:
    evidence, asked = _observed(site), site.attempts[0].url
    if not await visit.web.is_online():
        return verdict(Presence.UNKNOWN, NETWORK_DOWN, evidence, conclusive=False)
    if all(fetch.outcome is Outcome.NO_SUCH_NAME for fetch in site.attempts):
        return verdict(Presence.BROKEN, Outcome.NO_SUCH_NAME.value, evidence)
    # A list may hold the address of a page that the site has since moved.
    if inner_path(asked) and not all(map(_is_gone, (root := await open_home(visit, site_root(asked))).attempts)):
        if root.home and page_kind(root.home) is PageKind.SITE and bears_name(root.home.url, visit.company):
            if refusal := await why_not_theirs(root, visit.company):
                return verdict(Presence.UNKNOWN, refusal.reason, refusal.evidence, conclusive=refusal.conclusive)
            at_root = await _of_open_site(root, visit)
            at_root.evidence += evidence
            return at_root
        return verdict(Presence.UNKNOWN, PAGE_GONE, evidence + _observed(root), conclusive=root.home is not None)
    return verdict(Presence.BROKEN, PageKind.NOT_FOUND.value, evidence)


async def _without_site(reason: str, evidence: list[Evidence], visit: Visit) -> Verdict:
    """The only way to `no_website`: a source that the operator trusts says so."""
    company = visit.company.as_listed()
    said = attestations.verdict_on(company, visit.web.settings)
    said = said or await google_places.verdict_on(company, visit.web)
    if said is None:
        return verdict(Presence.UNKNOWN, reason, evidence)
    if reason != NO_SITE_KNOWN:
        said.reason = f"{reason} ; {said.reason}"
    said.evidence += evidence
    return said


def _is_guarded(fetch: Fetch) -> bool:
    """Servers also answer 403 with a default or suspension page."""
    kind = fetch.page and page_kind(fetch.page)
    return kind is PageKind.CHALLENGE or (fetch.status == 403 and kind is PageKind.SITE)


def _is_gone(fetch: Fetch) -> bool:
    return fetch.outcome is Outcome.NO_SUCH_NAME or (fetch.status in (404, 410) and not fetch.ok)


def _observed(site: Site) -> list[Evidence]:
    last = site.attempts[-1]
    evidence = [Evidence("domain", site_key(last.final_url if last.ok else last.url), note="domaine examiné")]
    for fetch in site.attempts:
        led_to = fetch.final_url if fetch.final_url != fetch.url else None
        evidence.append(Evidence("variant", led_to, fetch.url, fetch.status, accepted=fetch.ok, note=fetch.summary))
    page = site.home or next((fetch.page for fetch in site.attempts if fetch.page), None)
    if page and page.title:
        evidence.append(Evidence("title", printable(page.title), page.url, page.status, observed_at=page.fetched_at))
    return evidence


def _data_version(settings: Settings) -> str:
    return f"attestations={attestations.fingerprint(settings)} places={settings.places_key is not None}"


STAGE = SiteStage(name="presence", data_version=_data_version, read=with_call_reason(_read))

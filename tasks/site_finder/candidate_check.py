"""Opening one candidate, and reading no more of it than a decision needs."""

from dataclasses import dataclass

from ...core.extract.apps import is_shell
from ...core.extract.page_discovery import NEEDS_BROWSER
from ...core.extract.page_kind import PageKind, page_kind
from ...core.extract.scope import inner_path
from ...core.index.recalling import recall
from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.matching import bears_name, is_exact_label
from ...core.matching.trade_names.rarity import is_distinctive
from ...core.proof import reasons
from ...core.proof.branch import judge_branch
from ...core.proof.examination import examine
from ...core.proof.facts import declared_language, facts
from ...core.proof.home_page import open_home
from ...core.proof.judge import Decision, is_exact_and_distinctive, judge
from ...core.proof.ownership import is_opposed, siren_evidence
from ...core.proof.readable import NOT_HTML, is_listing
from ...core.values.country import country_of
from ...core.values.hosts import site_key, site_label, site_root
from ...core.web.outcomes import Fetch, Outcome
from ...core.web.page import Page
from ...core.web.site import Site
from ...core.web.visit import Visit
from ...schemas.reasons import OPPOSED
from ...schemas.records import Company, Evidence
from .candidates import Candidate, Origin

_GUESSED = (Origin.GUESS, Origin.AFNIC, Origin.DIRECTORY)
_REFUSALS = (401, 403, 451)
# The name resolved to an address that may be visited, and then the site could not be read.
_RESOLVED = (Outcome.TIMEOUT, Outcome.CONNECTION_FAILED, Outcome.TLS_ERROR, Outcome.BARRED_BY_ROBOTS)


@dataclass(frozen=True)
class CandidateCheck:
    candidate: Candidate
    decision: Decision
    url: str  # the root of the site that the candidate led to
    status: int | None = None
    unfinished: bool = False  # something could not be looked at, and may be next time
    was_read: bool = True  # False if it could not be read, or was passed over as a mere guess
    is_stale: bool = False  # judged offline, from an old entry of the index

    def evidence(self, lost_as: str | None) -> list[Evidence]:
        note = lost_as or self.decision.reason
        if site_key(self.url) != site_key(self.candidate.url):
            note = f"{note} (redirige vers {site_key(self.url)})"
        facts = [fact for fact in self.decision.evidence if not (lost_as and fact.accepted)]
        return [self.candidate.evidence(note, accepted=not lost_as, status=self.status), *facts]


def is_promising(candidate: Candidate, company: Company) -> bool:
    """Whether failing to read it leaves the question open. A stranger's dead domain that a guess hit does not."""
    if candidate.origin not in _GUESSED:
        return True
    names = names_of(company)
    is_exact = any(is_exact_label(site_label(candidate.url), name) for name in names)
    return is_exact or (bears_name(candidate.url, company) and any(map(is_distinctive, names)))


async def check_candidate(candidate: Candidate, visit: Visit) -> CandidateCheck:
    if candidate.origin is not Origin.CHAIN and (known := recall(candidate.url, visit.company, visit.web)):
        decision = Decision(reasons.REJECTED) if visit.company.rejects(site_key(known.url)) else known.decision
        return CandidateCheck(candidate, decision, known.url, known.status, is_stale=known.is_stale)
    company, site = visit.company, await open_home(visit, candidate.url)
    landing = site.attempts[-1].final_url
    if candidate.origin is Origin.CHAIN and site.home and page_kind(site.home) is PageKind.SITE:
        decision = judge_branch(company, facts([site.home], company.pays)) or Decision(reasons.SOMEONE_ELSES_SITE)
        return CandidateCheck(candidate, decision, site.home.url, site.home.status)
    if site.home and site_key(landing) != site_key(candidate.url):
        if is_listing(landing, company):
            return CandidateCheck(candidate, Decision(reasons.LISTING), landing, site.home.status)
        if company.rejects(site_key(landing)):
            return CandidateCheck(candidate, Decision(reasons.REJECTED), landing, site.home.status)
        if inner_path(landing):  # perhaps its page on a chain's site: the home page will tell
            site = await open_home(visit, site_root(landing))
    if site.home is None or page_kind(site.home) is PageKind.CHALLENGE:
        return await _unread(candidate, site, visit)
    home, root = site.home, site_root(site.home.url)
    if not home.is_html:
        return CandidateCheck(candidate, Decision(NOT_HTML), root, home.status)
    if (kind := page_kind(home)) is not PageKind.SITE:
        is_down = kind in (PageKind.MAINTENANCE, PageKind.ERROR)
        return CandidateCheck(candidate, Decision(kind.value), root, home.status, unfinished=is_down)
    if _is_a_strangers(candidate, home, company):
        return CandidateCheck(candidate, Decision(reasons.NOT_NAMED), root, home.status, was_read=False)
    decision, found, pages = await examine(site, company)
    if decision.proves and await is_opposed(site, company):
        decision = Decision(OPPOSED)
    elif decision.proves and decision.reason != reasons.BY_SIREN:
        decision = decision._replace(evidence=(*decision.evidence, *siren_evidence(found)))
    is_open = decision.reason in (reasons.BY_NAME, reasons.NAME_TOO_COMMON, reasons.NOT_NAMED)
    if is_open and pages.incomplete:  # the page that was not read may give another address
        decision = Decision(reasons.PAGES_UNREAD)
    elif is_open and pages.needs_browser:
        decision = Decision(NEEDS_BROWSER)
    return CandidateCheck(
        candidate, decision, root, home.status, unfinished=any(fetch.incomplete for fetch in pages.unread)
    )


def _is_a_strangers(candidate: Candidate, home: Page, company: Company) -> bool:
    """A guess that led to a foreign site with another name is not worth its inner pages."""
    country = country_of(company.pays)
    is_foreign = declared_language(home) not in ("", country.language) and not is_shell(home)  # starter kits say "en"
    if not is_foreign or candidate.origin not in _GUESSED or candidate.url.endswith(f"{country.domain_suffix}/"):
        return False
    return judge(company, facts([home], company.pays)).reason == reasons.NOT_NAMED


def _is_challenge(fetch: Fetch) -> bool:
    return fetch.page is not None and page_kind(fetch.page) is PageKind.CHALLENGE


def _is_refusal(fetch: Fetch) -> bool:
    return fetch.status in _REFUSALS or _is_challenge(fetch)


def _is_unreachable(fetch: Fetch) -> bool:
    return fetch.incomplete or _is_refusal(fetch) if fetch.page else fetch.outcome in _RESOLVED


async def _unread(candidate: Candidate, site: Site, visit: Visit) -> CandidateCheck:
    attempts, url, company = site.attempts, candidate.url, visit.company
    telling = next((fetch for fetch in attempts if _is_unreachable(fetch) or fetch.incomplete), attempts[0])
    decision = Decision(PageKind.CHALLENGE.value if any(map(_is_challenge, attempts)) else telling.summary)
    is_refused = any(map(_is_refusal, attempts))
    # Search returns many directories that refuse robots, and they will refuse again.
    unfinished = (
        candidate.origin not in (Origin.SEARCH, Origin.CHAIN) or bears_name(url, company)
        if is_refused
        else any(fetch.incomplete for fetch in attempts)
    )
    is_listed = candidate.origin is Origin.SEARCH and site_key(telling.final_url) == site_key(url)
    # Beside a 404, a TLS error only means that the host has no certificate for a site that is not there.
    is_there = _is_unreachable(telling) and (unfinished or not any(fetch.status in (404, 410) for fetch in attempts))
    if is_listed and is_there and is_exact_and_distinctive(url, company) and await visit.web.is_online():
        fact = Evidence("proof", site_key(url), telling.url, telling.status, note=f"domaine exact ; {decision.reason}")
        decision = Decision(reasons.BY_EXACT_DOMAIN, (fact,))
    return CandidateCheck(candidate, decision, url, telling.status, unfinished, was_read=False)

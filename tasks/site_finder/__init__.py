"""The `site_finder` stage: tries candidates until one is proved to be the company's site."""

import asyncio
import dataclasses

from ...core.engine.stage import SiteStage
from ...core.index.storage import edition
from ...core.matching.trade_names import names_of
from ...core.proof import reasons
from ...core.search import provider_names
from ...core.sources import current_copy
from ...core.values.hosts import site_key
from ...core.web.outcomes import Outcome
from ...core.web.visit import Visit
from ...schemas.reasons import OPPOSED
from ...schemas.records import Verdict
from ...schemas.settings import Settings
from .candidate_check import CandidateCheck, check_candidate, is_promising
from .candidates import Candidate, Candidates, Origin, address_rank
from .given_site import check_given_site

_AT_ONCE = 3  # candidates opened together, so that one that hangs does not hold up the next
_ENOUGH = (reasons.BY_SIREN, reasons.BY_NAME_AND_ADDRESS)
_PLACED = (*_ENOUGH, reasons.BY_CHAIN_PAGE)
_NAMESAKES = (reasons.NAMESAKE, reasons.MAYBE_NAMESAKE, reasons.OTHER_SIREN)


def _key(candidate: Candidate) -> str:
    return candidate.url.partition("//")[2].removeprefix("www.") + "#page" * (candidate.origin is Origin.CHAIN)


def _rank(check: CandidateCheck) -> tuple[bool, bool, int, int]:
    """A full proof, then a chain's page, then a name alone; then a domain before a subdomain or a deployment host."""
    reason = check.decision.reason
    return reason not in _ENOUGH, reason not in _PLACED, address_rank(check.url), reasons.PROOFS.index(reason)


async def _try_until_proved(candidates: Candidates, visit: Visit) -> list[CandidateCheck]:
    checks: dict[str, CandidateCheck] = {}

    def to_try(candidate: Candidate) -> Candidate | None:
        """A guess that was not read is judged again if search returns it, from the replies already received."""
        if (earlier := checks.get(_key(candidate))) is None:
            return candidate
        is_news = candidate.origin is Origin.SEARCH and earlier.candidate.origin is not Origin.SEARCH
        return earlier.candidate._replace(origin=Origin.SEARCH) if is_news and not earlier.was_read else None

    async for group in candidates:
        pending = list({_key(candidate): candidate for candidate in filter(None, map(to_try, group))}.values())
        for start in range(0, len(pending), _AT_ONCE):
            tried = await asyncio.gather(*(check_candidate(one, visit) for one in pending[start : start + _AT_ONCE]))
            checks |= {_key(check.candidate): check for check in tried}
            if any(check.decision.reason in _ENOUGH and address_rank(check.url) == 0 for check in tried):
                return list(checks.values())
    return list(checks.values())


def _choose(checks: list[CandidateCheck]) -> tuple[CandidateCheck | None, bool]:
    """The best proved site, and whether there is none because a name alone cannot tell several apart."""
    proved = sorted((check for check in checks if check.decision.proves), key=_rank)
    if not proved or proved[0].decision.reason in _ENOUGH:
        return next(iter(proved), None), False
    best = proved[0]
    equals = [check for check in proved if check.decision.reason == best.decision.reason]
    if best.decision.reason == reasons.BY_CHAIN_PAGE:  # one town may have two branches
        is_shared = len({check.decision.evidence[-1].matched_text for check in equals}) > 1
    else:
        is_shared = any(_rank(c) == _rank(best) and site_key(c.url) != site_key(best.url) for c in equals) or any(
            check.decision.reason in _NAMESAKES for check in checks
        )
    return (None, True) if is_shared else (best, False)


async def _find(visit: Visit) -> Verdict:
    company, web = visit.company.as_listed(), visit.web
    visit = dataclasses.replace(visit, company=company)
    candidates = Candidates(company, web)
    checks = await _try_until_proved(candidates, visit)
    met_opposed = any(check.decision.reason == OPPOSED for check in checks)
    checks = [check for check in checks if check.decision.reason != OPPOSED]
    best, is_ambiguous = _choose(checks)
    if met_opposed and not (best and company.siren):  # a namesake with a SIREN keeps a site of its own
        return Verdict(OPPOSED)
    if not (best or names_of(company)):
        return Verdict(reasons.NO_NAME)

    evidence = best.evidence(None) if best else []
    outranked = reasons.AMBIGUOUS if is_ambiguous else reasons.OUTRANKED
    for check in checks:
        if check is not best:
            evidence += check.evidence(outranked if check.decision.proves else check.decision.reason)
    evidence += [candidate.evidence(Outcome.DNS_FAILURE) for candidate in candidates.unresolved] + candidates.evidence
    if best and best.decision.reason in _ENOUGH:
        return Verdict(best.decision.reason, {"site_web": best.url}, evidence, not best.is_stale)

    unread = [check.candidate for check in checks if check.unfinished] + candidates.unresolved
    unfinished = any(is_promising(candidate, company) for candidate in unread)
    # A resolver that denies every name looks just like a company with no domain.
    if candidates.is_offline or not (any(check.status for check in checks) or await web.is_online()):
        unfinished = True
    if best:
        reason = best.decision.reason
    elif candidates.search_failed:
        reason = reasons.SEARCH_UNAVAILABLE
    elif unfinished:
        reason = reasons.UNFINISHED
    elif is_ambiguous:
        reason = reasons.AMBIGUOUS
    else:
        reason = reasons.NOT_FOUND if provider_names(web.settings) else reasons.NOT_FOUND_WITHOUT_SEARCH
    conclusive = not (unfinished or candidates.search_failed)
    return Verdict(reason, {"site_web": best.url} if best else {}, evidence, conclusive)


def _data_version(settings: Settings) -> str:
    afnic = current_copy(settings, "afnic")
    index = f" index={known}" if (known := edition(settings.home)) else ""
    return f"search={','.join(provider_names(settings))} afnic={afnic.date if afnic else ''}{index}"


STAGE = SiteStage(name="site_finder", data_version=_data_version, read=_find, check=check_given_site)

"""The `site_finder` stage: tries candidates until one is proved to be the company's site."""

import asyncio

from siteproof.schemas.records import Verdict
from siteproof.schemas.settings import Settings
from siteproof.tasks.hosts import site_key
from siteproof.tasks.search import provider_names
from siteproof.tasks.site_finder import reasons
from siteproof.tasks.site_finder.candidates import Candidate, Candidates, Origin, standing
from siteproof.tasks.site_finder.trial import Trial, is_promising, try_candidate
from siteproof.tasks.sources import current_copy
from siteproof.tasks.stage import SiteStage, Visit
from siteproof.tasks.trade_names import names_of
from siteproof.tasks.web.outcomes import Outcome

_AT_ONCE = 3  # candidates opened together, so that one that hangs does not hold up the next
_ENOUGH = (reasons.BY_SIREN, reasons.BY_NAME_AND_ADDRESS)


def _key(candidate: Candidate) -> str:
    return candidate.url.partition("//")[2].removeprefix("www.")


def _rank(trial: Trial) -> tuple[bool, int, int]:
    """A full proof before a name alone; then a domain before a subdomain or a deployment host."""
    return trial.ruling.reason not in _ENOUGH, standing(trial.url), reasons.PROOFS.index(trial.ruling.reason)


async def _try_until_proved(candidates: Candidates, visit: Visit) -> list[Trial]:
    trials: dict[str, Trial] = {}

    def to_try(candidate: Candidate) -> Candidate | None:
        """A guess that was not read is judged again if search returns it, from the replies already received."""
        if (earlier := trials.get(_key(candidate))) is None:
            return candidate
        is_news = candidate.origin is Origin.SEARCH and earlier.candidate.origin is not Origin.SEARCH
        return earlier.candidate._replace(origin=Origin.SEARCH) if is_news and not earlier.was_read else None

    async for group in candidates:
        pending = list({_key(candidate): candidate for candidate in filter(None, map(to_try, group))}.values())
        for start in range(0, len(pending), _AT_ONCE):
            tried = await asyncio.gather(*(try_candidate(one, visit) for one in pending[start : start + _AT_ONCE]))
            trials |= {_key(trial.candidate): trial for trial in tried}
            if any(trial.ruling.reason in _ENOUGH and standing(trial.url) == 0 for trial in tried):
                return list(trials.values())
    return list(trials.values())


def _choose(trials: list[Trial]) -> tuple[Trial | None, bool]:
    """The best proved site, and whether there is none because a name alone cannot tell several apart."""
    proved = sorted((trial for trial in trials if trial.ruling.proves), key=_rank)
    if not proved or proved[0].ruling.reason in _ENOUGH:
        return next(iter(proved), None), False
    best = proved[0]
    rivals = [t for t in proved if _rank(t) == _rank(best) and site_key(t.url) != site_key(best.url)]
    is_shared = rivals or any(trial.ruling.reason in (reasons.NAMESAKE, reasons.OTHER_SIREN) for trial in trials)
    return (None, True) if is_shared else (best, False)


async def _find(visit: Visit) -> Verdict:
    company, web = visit.company, visit.web
    if not names_of(company):
        return Verdict(reasons.NO_NAME)
    candidates = Candidates(company, web)
    trials = await _try_until_proved(candidates, visit)
    best, is_ambiguous = _choose(trials)

    evidence = best.evidence(None) if best else []
    outranked = reasons.AMBIGUOUS if is_ambiguous else reasons.OUTRANKED
    for trial in trials:
        if trial is not best:
            evidence += trial.evidence(outranked if trial.ruling.proves else trial.ruling.reason)
    evidence += [candidate.evidence(Outcome.DNS_FAILURE) for candidate in candidates.unresolved] + candidates.evidence
    if best and best.ruling.reason in _ENOUGH:
        return Verdict(best.ruling.reason, {"site_web": best.url}, evidence)

    unread = [trial.candidate for trial in trials if trial.unfinished] + candidates.unresolved
    unfinished = any(is_promising(candidate, company) for candidate in unread)
    # A resolver that denies every name looks just like a company with no domain.
    if candidates.is_offline or not (any(trial.status for trial in trials) or await web.is_online()):
        unfinished = True
    if best:
        reason = best.ruling.reason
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


def _basis(settings: Settings) -> str:
    afnic = current_copy(settings, "afnic")
    return f"search={','.join(provider_names(settings))} afnic={afnic.date if afnic else ''}"


STAGE = SiteStage(
    name="site_finder", filled=("site_web",), filled_reason=reasons.ALREADY_KNOWN, basis=_basis, read=_find
)

"""Checking a site that the list or open data gives."""

from ...core.extract.page_kind import PageKind
from ...core.proof import reasons
from ...core.proof.standing import State, site_standing
from ...core.web.visit import Visit
from ...schemas.reasons import OPPOSED
from ...schemas.records import Check, Verdict

# Not proof enough to call a list's site outdated, but enough not to write one from open data.
_UNFIT_TO_JOIN = (PageKind.NOT_FOUND.value, PageKind.SUSPENDED.value, *reasons.NOT_THE_COMPANYS)


async def check_given_site(visit: Visit) -> Verdict:
    state, reason, evidence, conclusive, url = await site_standing(visit)
    if reason == OPPOSED:
        return Verdict(OPPOSED, withdrawn=("site_web",))
    if state is State.OWN:
        return Verdict(reason, {"site_web_check": Check.CONFIRMED.value}, evidence)
    if state in (State.UNPROVED, State.UNREAD):
        values = {"site_web_check": Check.UNVERIFIED.value}
        withdrawn = ("site_web",) if conclusive and reason in _UNFIT_TO_JOIN else ()
        return Verdict(f"{reasons.UNVERIFIED} : {reason}", values, evidence, conclusive, withdrawn)
    return Verdict(reason, {"site_web_check": Check.OUTDATED.value} | ({"site_web_new": url} if url else {}), evidence)

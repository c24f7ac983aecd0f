"""Checking a site that the list or open data gives."""

from ...core.proof import reasons
from ...core.proof.standing import State, site_standing
from ...core.web.visit import Visit
from ...schemas.reasons import OPPOSED
from ...schemas.records import Check, Verdict


async def check_given_site(visit: Visit) -> Verdict:
    state, reason, evidence, conclusive, url = await site_standing(visit)
    if reason == OPPOSED:
        return Verdict(OPPOSED, withdrawn=("site_web",))
    if state is State.OWN:
        return Verdict(reason, {"site_web_check": Check.CONFIRMED.value}, evidence)
    if state in (State.UNPROVED, State.UNREAD):
        values = {"site_web_check": Check.UNVERIFIED.value}
        return Verdict(f"{reasons.UNVERIFIED} : {reason}", values, evidence, conclusive)
    return Verdict(reason, {"site_web_check": Check.OUTDATED.value} | ({"site_web_new": url} if url else {}), evidence)

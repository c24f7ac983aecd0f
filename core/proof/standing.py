"""What has become of a site or a domain that a list or a data set gives for a company."""

import dataclasses
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from ...schemas.records import Company, Evidence, Verdict
from ..extract.page_kind import PageKind
from ..matching.trade_names import names_of
from ..values.hosts import site_root
from ..web.outcomes import Outcome
from ..web.site import Site
from ..web.visit import Visit
from . import reasons
from .branch import judge_branch
from .examination import examine
from .facts import facts
from .ownership import objection_to, siren_evidence
from .readable import readable_site
from .redirects import has_moved


class State(Enum):
    OWN = auto()  # proved
    MOVED = auto()  # it redirects to another domain, which is proved
    UNPROVED = auto()  # it was read, and its pages tell neither way
    UNREAD = auto()  # down, refusing robots, under construction, a directory's page...
    GONE = auto()  # the name has no address. It may still take mail
    PLACEHOLDER = auto()  # a host's or a registrar's default page, as on domains that serve only for mail
    PARKED = auto()  # for sale, or expired
    STRANGERS = auto()


class Standing(NamedTuple):
    state: State
    reason: str
    evidence: list[Evidence]
    conclusive: bool = True
    url: str | None = None  # where it has moved


_STATES = {
    Outcome.NO_SUCH_NAME.value: State.GONE,
    PageKind.DEFAULT.value: State.PLACEHOLDER,
    PageKind.PARKED.value: State.PARKED,
    **dict.fromkeys(reasons.NOT_THE_COMPANYS, State.UNPROVED),
    **dict.fromkeys((*reasons.STRANGERS, reasons.REJECTED), State.STRANGERS),
}


async def site_standing(visit: Visit) -> Standing:
    """Of the row's site."""
    company = visit.company
    if isinstance(site := await readable_site(visit), Verdict):
        return _refused(site, company)
    if company.is_corrected("site_web"):
        return Standing(State.OWN, reasons.CORRECTED, [])
    return await _of_open_site(site, company)


async def domain_standing(visit: Visit, domain: str) -> Standing:
    """Of a bare domain, such as that of an e-mail address."""
    company = replace(visit.company, site_web=domain, corrected=None)
    return await site_standing(dataclasses.replace(visit, company=company))  # the copy shares the sites opened


async def _of_open_site(site: Site, company: Company) -> Standing:
    decision, found, pages = await examine(site, company)
    if pages.establishment and not decision.proves:
        decision = judge_branch(company, facts(pages.read[:1], company.pays)) or decision
    evidence = [*decision.evidence, *([] if decision.reason == reasons.BY_SIREN else siren_evidence(found))]
    if not decision.proves:
        # The readers' gate lets a site through on its title; its legal notice may yet be a namesake's.
        if refusal := await objection_to(site, company):
            return _refused(refusal, company)
        return Standing(State.UNPROVED, decision.reason, evidence, not pages.incomplete)
    if not has_moved(site):
        return Standing(State.OWN, decision.reason, evidence)
    redirect = Evidence("site", found.home.url, site.attempts[0].url, note=reasons.MOVED)
    url = found.home.url if pages.establishment else site_root(found.home.url)
    return Standing(State.MOVED, reasons.MOVED, [redirect, *evidence], url=url)


def _refused(refusal: Verdict, company: Company) -> Standing:
    state = _STATES.get(refusal.reason, State.UNREAD) if refusal.conclusive else State.UNREAD
    if refusal.reason == reasons.LEAVES and not names_of(company):  # with no name to look for, it may be a rebrand
        state = State.UNPROVED
    return Standing(state, refusal.reason, refusal.evidence, refusal.conclusive)

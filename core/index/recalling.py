"""Judging a site from its entry, in place of opening it."""

from typing import NamedTuple

from ...schemas.reasons import OPPOSED
from ...schemas.records import Company
from ..extract.page_kind import PageKind
from ..proof import reasons
from ..proof.judge import Decision, judge
from ..proof.ownership import siren_evidence
from ..values.urls import host_of
from ..web.gateway import Web
from .entries import LIVE, domain_at
from .lookup import index_of
from .reading import is_fresh

_NOBODYS = (PageKind.PARKED.value, PageKind.DEFAULT.value)


class Recollection(NamedTuple):
    decision: Decision
    url: str
    status: int | None = None
    is_stale: bool = False


def recall(url: str, company: Company, web: Web) -> Recollection | None:
    """None if the site has to be opened. Offline, an old entry will do if it proves the site."""
    if company.pays != "FR" or (index := index_of(web)) is None or (entry := index.get(domain_at(url))) is None:
        return None
    if (is_stale := not is_fresh(entry, web)) and not web.settings.offline:
        return None
    if entry.state != LIVE or not (site := entry.facts):
        return Recollection(Decision(entry.state), entry.url) if entry.state in _NOBODYS and not is_stale else None
    decision, opposition = judge(company, site), web.opposition
    if is_stale and not (decision.proves and (entry.is_whole or decision.is_final)):
        return None
    if decision.proves:
        if opposition.bars_host(host_of(entry.url)) or any(opposition.bars("siren", n.value) for n in site.sirens):
            decision = Decision(OPPOSED)
        elif decision.reason != reasons.BY_SIREN:
            decision = decision._replace(evidence=(*decision.evidence, *siren_evidence(site)))
    return Recollection(decision, entry.url, site.home.status, is_stale)

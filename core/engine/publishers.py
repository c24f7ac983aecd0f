"""Asking the register about the SIREN that a site or an entry gives, where that is not the one that it identified."""

from dataclasses import replace as with_changes

from msgspec.structs import replace

from ...schemas.columns import CONTACT_COLUMNS
from ...schemas.reasons import CLOSED, NOT_DIFFUSIBLE, STATUS_UNKNOWN
from ...schemas.records import Company, Evidence, Verdict
from ...schemas.stages import StageSpec
from ..extract.identifiers import UNLABELLED
from ..extract.page_discovery import PAGES_UNREAD
from ..proof.ownership import own_sirens
from ..proof.readable import readable_site
from ..register.statuses import statuses_of
from ..web.gateway import Web
from ..web.site import Site
from ..web.visit import Visit

_MOST_ASKED = 4  # a page with more is a list of companies


async def withheld_verdict(spec: StageSpec, visit: Visit) -> Verdict | None:
    """What a reader answers in place of reading, if the site's publisher may not be contacted or that is not known."""
    if (refusal := await _refusal(visit)) is None:
        return None
    return replace(refusal, values=dict(spec.fallback), withdrawn=_joined_contacts(visit.company))


async def with_contacts_withheld(verdict: Verdict, visit: Visit) -> Verdict:
    """The verdict on a row's site, which takes open data's contacts away if a reader would. None may follow."""
    kept = None if "site_web" in verdict.withdrawn else visit.company.site_web
    company = replace(visit.company, site_web=verdict.values.get("site_web") or kept)
    joined = tuple(cell for cell in _joined_contacts(company) if cell not in verdict.withdrawn)
    if not joined or (refusal := await _refusal(with_changes(visit, company=company))) is None:
        return verdict
    evidence, conclusive = verdict.evidence + refusal.evidence, verdict.conclusive and refusal.conclusive
    return replace(verdict, evidence=evidence, conclusive=conclusive, withdrawn=verdict.withdrawn + joined)


async def unless_listed_under_a_withheld_siren(verdict: Verdict, web: Web) -> Verdict:
    """An entry joined by name may be that of a company which may not be contacted."""
    for siren in verdict.listed_under:
        if reason := await (statuses := statuses_of(web)).objection(siren):
            note = f"SIREN de la fiche : {reason} ({statuses.source})"
            seen = Evidence("register", siren, accepted=False, note=note)
            return Verdict(reason, evidence=[seen], conclusive=reason != STATUS_UNKNOWN)
    return verdict


def _joined_contacts(company: Company) -> tuple[str, ...]:
    return tuple(cell for cell in (company.joined or "").split() if cell in CONTACT_COLUMNS)


async def _refusal(visit: Visit) -> Verdict | None:
    if isinstance(site := await readable_site(visit), Verdict):
        return None
    if _refusal not in site.derived:  # so that a row's readers all get one answer
        site.derived[_refusal] = await _what_the_register_says(site, visit.company)
    refusal: Verdict | None = site.derived[_refusal]
    return refusal


async def _what_the_register_says(site: Site, company: Company) -> Verdict | None:
    own, identified = await own_sirens(site, company), company.siren if company.nom_legal else None
    if own is None and not identified:
        return Verdict(PAGES_UNREAD, conclusive=False)
    if not own or any(mention.value == identified for mention in own):
        return None
    labelled = [mention.value for mention in own if mention.form != UNLABELLED]
    numbers = list(dict.fromkeys(labelled or (mention.value for mention in own)))[:_MOST_ASKED]
    statuses = statuses_of(site.web)
    said = {await statuses.objection(number): number for number in numbers}
    # Beside an open company, a closed one is its predecessor, in a legal notice that nobody brought up to date.
    is_closed = labelled and not identified and said.keys() == {CLOSED}
    reason = CLOSED if is_closed else next((one for one in (NOT_DIFFUSIBLE, STATUS_UNKNOWN) if one in said), None)
    if reason is None:
        return None
    note = f"SIREN de l'éditeur : {reason} ({statuses.source})"
    seen = Evidence("proof", said[reason], site.attempts[-1].final_url, accepted=False, note=note)
    return Verdict(reason, evidence=[seen], conclusive=reason != STATUS_UNKNOWN)

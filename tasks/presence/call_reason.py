"""From a presence verdict to the `motif_*` columns: why a web agency would ring the company, and on what evidence."""

from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from ...core.extract.page_kind import PageKind
from ...core.matching.trade_names.matching import bears_name
from ...core.proof import readable, reasons
from ...core.values.hosts import site_key
from ...core.web.outcomes import Outcome
from ...core.web.visit import Visit
from ...schemas.call_reasons import CODE_SEPARATOR, PROOF_SEPARATOR, CallReason
from ...schemas.records import Company, Evidence, Verdict
from .verdicts import Presence
from .weaknesses import WEAKNESS

_MOST_IN_A_SENTENCE = 3
# By what stands in the site's place. `{site}` is the address as known, which the company may have left long ago.
_IN_PLACE_OF_A_SITE: dict[str, tuple[CallReason, str]] = {
    Outcome.NO_SUCH_NAME: (CallReason.DEAD_DOMAIN, "Son site {site} ne s'ouvre plus : ce nom de domaine n'existe pas."),
    PageKind.NOT_FOUND: (CallReason.DEAD_SITE, "Son site {site} n'affiche plus qu'une erreur « page introuvable »."),
    PageKind.DEFAULT: (CallReason.DEAD_SITE, "Son site {site} n'affiche que la page par défaut de l'hébergeur."),
    PageKind.PARKED: (CallReason.PARKED, "Son adresse {site} ne mène plus qu'à un domaine parqué ou à vendre."),
    PageKind.SUSPENDED: (CallReason.SUSPENDED, "Son site {site} affiche un avis de suspension."),
    PageKind.UNDER_CONSTRUCTION: (CallReason.UNDER_CONSTRUCTION, "Son site {site} n'affiche qu'une page d'attente."),
    readable.LEAVES: (CallReason.SOMEONE_ELSES, "Son adresse {site} renvoie aujourd'hui vers le site d'un tiers."),
    **dict.fromkeys(
        (reasons.OTHER_COMPANY, reasons.TAKEN_OVER),
        (CallReason.SOMEONE_ELSES, "Son adresse {site} affiche aujourd'hui le site d'un tiers."),
    ),
    readable.SOCIAL_PAGE: (CallReason.SOCIAL_PAGE_ONLY, "Son seul site connu est une page de réseau social."),
    readable.LISTING_PAGE: (
        CallReason.DIRECTORY_PAGE_ONLY,
        "Son seul site connu est une page d'annuaire ou de plateforme.",
    ),
}


class _Call(NamedTuple):
    reasons: list[CallReason]
    sentence: str
    facts: list[Evidence]


def with_call_reason(read: Callable[[Visit], Awaitable[Verdict]]) -> Callable[[Visit], Awaitable[Verdict]]:
    async def read_and_explain(visit: Visit) -> Verdict:
        verdict = await read(visit)
        call = await _call(visit, verdict)
        if (former := visit.company.former_site) and not visit.company.site_web:
            at_former = Visit(replace(visit.company, site_web=former), visit.web)
            if (lost := await _call(at_former, await read(at_former))) and lost.reasons[0].rank == 1:
                call = lost
                verdict.evidence += lost.facts
        if call:
            verdict.values |= _cells(call, ZoneInfo(visit.web.settings.timezone))
        return verdict

    return read_and_explain


async def _call(visit: Visit, verdict: Verdict) -> _Call | None:
    presence, site = verdict.values.get("presence"), site_key(visit.company.site_web or "")
    if presence in (Presence.HAS_SITE, Presence.WEAK_SITE):
        if not (facts := [fact for fact in verdict.evidence if fact.kind == WEAKNESS]):
            return None
        *first, last = (str(fact.note) for fact in facts[:_MOST_IN_A_SENTENCE])
        sentence = f"Son site {site_key(facts[0].url or site)} {' et '.join(filter(None, (', '.join(first), last)))}."
        return _Call([CallReason(str(fact.value)) for fact in facts], sentence, facts)
    unread = await readable.readable_site(visit)
    obstacle = unread if isinstance(unread, Verdict) else verdict
    # A dead address counts only once `presence` has confirmed it; a social page stays one whatever `presence` adds.
    is_listing = obstacle.reason in (readable.SOCIAL_PAGE, readable.LISTING_PAGE)
    if known := _IN_PLACE_OF_A_SITE.get(obstacle.reason if is_listing else verdict.reason):
        if _may_never_have_been_theirs(visit.company):
            return None
        facts = [fact for fact in obstacle.evidence if fact.url]
        return _Call([known[0]], known[1].format(site=site), [fact for fact in facts if fact.status][-1:] or facts[:1])
    if presence == Presence.NO_WEBSITE:
        return _Call([CallReason.ATTESTED_ABSENCE], f"Pas de site : {verdict.reason}.", verdict.evidence[:1])
    return None


def _may_never_have_been_theirs(company: Company) -> bool:
    """No page is left to hold against the company, so it takes a join by identifier or a domain in its name."""
    site = company.site_web or ""
    was_joined_by_name = site == company.former_site and "site_web" in (company.joined_by_name or "").split()
    return (was_joined_by_name or company.is_joined_by_name("site_web")) and not bears_name(site, company)


def _cells(call: _Call, zone: ZoneInfo) -> dict[str, str]:
    return {
        "motif_rang": str(call.reasons[0].rank),
        "motifs": CODE_SEPARATOR.join(dict.fromkeys(call.reasons)),
        "motif_appel": call.sentence,
        "motif_preuve": PROOF_SEPARATOR.join(_proof(fact, zone).replace("|", "¦") for fact in call.facts),
    }


def _proof(fact: Evidence, zone: ZoneInfo) -> str:
    """Such as "Le site affiche encore un copyright de 2014 : « © 2014 Martin » (https://martin.fr/, vu le …)"."""
    what = f"Le site {fact.note}" if fact.kind == WEAKNESS else fact.note or fact.kind
    is_sites_own_text = fact.kind != WEAKNESS or fact.value in (CallReason.OLD_COPYRIGHT, CallReason.END_OF_LIFE)
    quote = (" : « {} »" if is_sites_own_text else " : {}").format(fact.matched_text) if fact.matched_text else ""
    led_to = f" → {fact.value}" if fact.value and "://" in fact.value and fact.value != fact.url else ""
    where = f"{fact.url}{led_to}, " if fact.url else ""
    return (
        f"{what[0].upper()}{what[1:]}{quote} ({where}vu le {datetime.fromtimestamp(fact.observed_at, zone):%d/%m/%Y})"
    )

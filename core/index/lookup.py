"""Finding a company's sites in the index: by SIREN, by phone, and by name and place."""

from typing import NamedTuple

from ...schemas.records import Company
from ..extract.identifiers import UNLABELLED
from ..extract.page_text import Zone
from ..matching.trade_names.matching import NameMatch
from ..proof import reasons
from ..proof.agreement import locations, namings, siren_of
from ..proof.judge import Decision, judge
from ..proof.objections import far_address
from ..proof.records import SMALL_PRINT, PhoneFact, SiteFacts, Spot
from ..values.hosts import is_subdomain, site_key
from ..values.phones import e164
from ..values.text import fold
from ..web.gateway import Web
from . import index_path
from .entries import Entry
from .storage import SiteIndex
from .terms import SIREN, name_query, phone_term, place_query

_MOST_BY_NUMBER, _MOST_BY_NAME = 8, 24
# The activity codes of those whose details stand on other businesses' sites: software, hosting, directories,
# advertising, design, telecoms, franchising.
_ON_OTHERS_SITES = ("58", "60.39", "61", "62", "63", "70.2", "73", "74.1", "77.4")


class Hit(NamedTuple):
    entry: Entry
    decision: Decision


def index_of(web: Web) -> SiteIndex | None:
    """That of the home folder, if there is one, opened once."""
    if SiteIndex not in web.derived:
        home = web.settings.home
        web.derived[SiteIndex] = SiteIndex(home) if web.is_live and index_path(home).exists() else None
    index: SiteIndex | None = web.derived[SiteIndex]
    return index


def candidates(index: SiteIndex, company: Company) -> list[Entry]:
    """The entries that may be the company's, none of them judged."""
    if company.pays != "FR":
        return []
    phone, siren = company.telephone and e164(company.telephone, company.pays), siren_of(company)
    numbers = [SIREN + siren] if siren and siren.isdecimal() else []
    found = index.search(numbers[0], _MOST_BY_NUMBER + 1) if numbers else []
    if len(found) <= _MOST_BY_NUMBER:  # otherwise its own site may be among the rest
        numbers = []
    ties = [*numbers, *([phone_term(phone)] if phone else []), *filter(None, [place_query(company)])]
    if ties and (name := name_query(company)):
        found += index.search(f"({' OR '.join(ties)}) AND {name}", _MOST_BY_NAME)
    return list({entry.url: entry for entry in found}.values())


def look_up(index: SiteIndex, company: Company) -> list[Hit]:
    """The sites that their facts prove to be the company's, best first."""
    judged = [Hit(entry, judge(company, entry.facts)) for entry in candidates(index, company) if entry.facts]
    by_siren = [hit for hit in judged if hit.decision.reason == reasons.BY_SIREN]
    by_address = [
        hit
        for hit in judged
        if hit.decision.reason == reasons.BY_NAME_AND_ADDRESS and not _only_lists_it(company, _facts(hit))
    ]
    by_siren, by_address = _own_among(company, by_siren), _without_namesakes(company, by_address)
    if by_siren and any(_prominence(company, _facts(hit)) == 2 and _is_at_its_door(company, hit) for hit in by_address):
        by_siren = [hit for hit in by_siren if _prominence(company, _facts(hit))]
    if len(hits := [*by_siren, *by_address]) > 1:
        hits.sort(key=lambda hit: (hit in by_address, is_subdomain(hit.entry.url), -_prominence(company, _facts(hit))))
    return [hit for hit in hits if not (company.rejected and company.rejects(site_key(hit.entry.url)))]


def _facts(hit: Hit) -> SiteFacts:
    assert hit.entry.facts
    return hit.entry.facts


def _prominence(company: Company, site: SiteFacts) -> int:
    """2 if the domain bears the company's name, 1 if the title does, else 0."""
    spots = {naming.fact.spot for naming in namings(company, site) if naming.match > NameMatch.PARTIAL}
    return 2 if Spot.DOMAIN in spots else int(Spot.HEADLINE in spots)


def _own_among(company: Company, hits: list[Hit]) -> list[Hit]:
    """A host, an agency or a franchisor may stand as the publisher of its clients' sites, SIREN and all.

    A name leads to few such sites, but the number leads to every one. So where the domain is not the company's name,
    the number must single out one site, in the company's own area.
    """
    ranks = [_prominence(company, _facts(hit)) for hit in hits]
    best = max(ranks, default=0)
    is_crowded = len(hits) > _MOST_BY_NUMBER
    hits = [hit for hit, rank in zip(hits, ranks, strict=True) if rank == best]
    if best == 2:
        return hits
    if is_crowded or (best == 0 and (company.naf or "").startswith(_ON_OTHERS_SITES)):
        return []
    if not _is_one_site(hits):
        hits = [hit for hit in hits if _is_at_its_door(company, hit)]
    hits = [hit for hit in hits if not far_address(company, locations(company, _facts(hit)))]
    return hits if _is_one_site(hits) else []


def _without_namesakes(company: Company, hits: list[Hit]) -> list[Hit]:
    """Several sites of that name in one town are the same business only if they share a street or a phone."""
    if len(hits) < 2:
        return hits
    if at_its_door := [hit for hit in hits if _is_at_its_door(company, hit)]:
        return at_its_door
    details = [
        {*(fact.value for fact in site.phones), *(fold(fact.street) for fact in site.addresses if fact.street)}
        for site in map(_facts, hits)
    ]
    return hits if set.intersection(*details) else []


def _is_at_its_door(company: Company, hit: Hit) -> bool:
    return any(place.is_same_street or isinstance(place.fact, PhoneFact) for place in locations(company, _facts(hit)))


def _is_one_site(hits: list[Hit]) -> bool:
    """Be it served under several domains."""
    return len({names[0].quote if (names := _facts(hit).names) else hit.entry.url for hit in hits}) <= 1


def _only_lists_it(company: Company, site: SiteFacts) -> bool:
    """A network's site gives its members' addresses in its pages, and its own address and number in the small print."""
    located = locations(company, site)
    if any(place.nearness and place.fact.zone in SMALL_PRINT for place in located):
        return False
    has_other_siren = siren_of(company) is not None and any(number.form != UNLABELLED for number in site.sirens)
    return has_other_siren and any(place.fact.zone is not Zone.BODY and not place.nearness for place in located)

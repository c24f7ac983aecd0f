"""Finding a company's sites in the index: by SIREN, by phone, and by name and place."""

from typing import NamedTuple

from ...schemas.records import Company
from ..extract.identifiers import UNLABELLED
from ..extract.page_text import Zone
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import NameMatch, bears_name, match_in_text
from ..proof import reasons
from ..proof.agreement import gives_its_siren, gives_its_street, is_in_another_street, locations, namings, siren_of
from ..proof.judge import Decision, judge
from ..proof.objections import far_address
from ..proof.records import SiteFacts, Spot
from ..values.hosts import is_subdomain, site_key
from ..values.phones import e164
from ..values.text import fold
from ..web.gateway import Web
from . import index_path
from .entries import Entry
from .storage import SiteIndex
from .terms import SIREN, any_of, label_query, name_query, phone_term, place_query

_MOST_READ, _MOST_SITES = 24, 8  # entries for one query; and sites that one business may well have
_PROOFS = (reasons.BY_SIREN, reasons.BY_NAME_AND_ADDRESS)  # among millions of sites, a name alone proves nothing
# The activity codes of those whose details stand on other businesses' sites: software, hosting, directories,
# advertising, design, telecoms, franchising.
_ON_OTHERS_SITES = ("58", "60.39", "61", "62", "63", "70.2", "73", "74.1", "77.4")


class Hit(NamedTuple):
    entry: Entry
    site: SiteFacts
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
    number = SIREN + siren if siren and siren.isdecimal() else None
    found = index.search(number, _MOST_READ) if number else []
    if len(found) == 1 and bears_name(found[0].url, company):
        return found
    line, place = phone and phone_term(phone), place_query(company)
    found += index.search(line, _MOST_READ) if line else []
    if place and (name := name_query(company)):
        found += index.search(f"{place} AND {name}", _MOST_READ)
    if len(found) >= _MOST_READ and (label := label_query(company)):  # its own site may be among the rest
        found += index.search(f"{any_of((number, line, place))} AND {label}", _MOST_READ)
    return list({entry.url: entry for entry in found}.values())


def look_up(index: SiteIndex, company: Company) -> list[Hit]:
    """The sites that their facts prove to be the company's, best first."""
    entries = (e for e in candidates(index, company) if not (company.rejected and company.rejects(site_key(e.url))))
    judged = (Hit(e, e.facts, judge(company, e.facts)) for e in entries if e.facts and _may_prove(company, e.facts))
    proved = [hit for hit in judged if hit.decision.reason in _PROOFS and not _only_lists_it(company, hit)]
    proved = [hit for hit in proved if not _may_be_chance(company, hit)]
    hits = _without_clients(company, _without_namesakes(company, proved))
    return sorted(hits, key=lambda hit: (is_subdomain(hit.entry.url), _PROOFS.index(hit.decision.reason)))


def _may_prove(company: Company, site: SiteFacts) -> bool:
    """Most candidates lose for having another SIREN, which is far quicker to see than whether they bear the name."""
    if not siren_of(company) or all(number.form == UNLABELLED for number in site.sirens):
        return True
    return gives_its_siren(site, company) or gives_its_street(site, company)


def _only_lists_it(company: Company, hit: Hit) -> bool:
    """A network's site gives its members' addresses in its pages, and its own address and number in the small print."""
    has_number = any(number.form != UNLABELLED for number in hit.site.sirens)
    if hit.decision.reason == reasons.BY_SIREN or not (has_number and siren_of(company)):
        return False
    signed = [place.nearness for place in locations(company, hit.site) if place.fact.zone is not Zone.BODY]
    return bool(signed) and not any(signed)


def _may_be_chance(company: Company, hit: Hit) -> bool:
    """Among all the sites of a town, some are a namesake's, or have a company's words in a slogan or in their name."""
    if hit.decision.reason == reasons.BY_SIREN or _is_at_its_door(company, hit):
        return False
    if is_in_another_street(company, locations(company, hit.site)):
        return True
    whole = [naming.fact for naming in namings(company, hit.site) if naming.match is NameMatch.FULL]
    if company.adresse and any(address.street for address in hit.site.addresses):  # another number, or a hamlet
        return not any(fact.spot is Spot.DOMAIN or fact == hit.site.publisher for fact in whole)
    return not (whole or bears_name(hit.entry.url, company))


def _without_namesakes(company: Company, hits: list[Hit]) -> list[Hit]:
    """Several sites of one name in one town are the same business's only if they share a street or a phone."""
    if len(hits) < 2:
        return hits
    sure = [hit for hit in hits if hit.decision.reason == reasons.BY_SIREN or _is_at_its_door(company, hit)]
    shared = set.union(*map(_details, sure)) if sure else set.intersection(*map(_details, hits))
    return [hit for hit in hits if hit in sure or shared & _details(hit)]


def _without_clients(company: Company, hits: list[Hit]) -> list[Hit]:
    """A host, an agency or a franchisor may stand as the publisher of its clients' sites, address, SIREN and all.

    Guesses and search lead to few such sites, but a look-up leads to every one. So unless a domain is the company's
    name, its details must single out one site, in its own area.
    """
    if in_domain := [hit for hit in hits if bears_name(hit.entry.url, company)]:
        return in_domain
    if not 0 < len(hits) <= _MOST_SITES:
        return []
    if (works_for_others := _works_for_others(company, hits)) or len(hits) > 1:
        in_title = [hit for hit in hits if any(n.fact.spot is Spot.HEADLINE for n in namings(company, hit.site))]
        hits = in_title if in_title or works_for_others else hits
    if not _is_one_site(hits):
        hits = [hit for hit in hits if _is_at_its_door(company, hit)]
    hits = [hit for hit in hits if not far_address(company, locations(company, hit.site))]
    return hits if _is_one_site(hits) else []


def _works_for_others(company: Company, hits: list[Hit]) -> bool:
    credits = (hit.entry.builder for hit in hits if hit.entry.builder)
    is_credited = any(match_in_text(credit, name, company) for credit in credits for name in names_of(company))
    return is_credited or (company.naf or "").startswith(_ON_OTHERS_SITES)


def _details(hit: Hit) -> set[str]:
    return {*(fact.value for fact in hit.site.phones), *(fold(f.street) for f in hit.site.addresses if f.street)}


def _is_at_its_door(company: Company, hit: Hit) -> bool:
    return any(place.is_at_its_door for place in locations(company, hit.site))


def _is_one_site(hits: list[Hit]) -> bool:
    """Be it served under several domains."""
    return len({hit.site.names[0].quote if hit.site.names else hit.entry.url for hit in hits}) <= 1

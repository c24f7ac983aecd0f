"""The decision: is this site this business's own, and is it this business? Pure functions of the pages read."""

import re
from typing import NamedTuple

from ...schemas.records import Company, Evidence
from ..extract.attribution import Mention, Speaker
from ..extract.identifiers import UNLABELLED, sirens
from ..extract.page_text import Zone, page_text
from ..matching.places import town_key
from ..matching.trade_names import TradeName, names_of
from ..matching.trade_names.matching import NameMatch, is_exact_label
from ..matching.trade_names.nearness import CITIES, Nearness, is_same_street
from ..matching.trade_names.rarity import is_distinctive
from ..values.hosts import is_subdomain, site_label
from ..web.page import Page
from . import reasons
from .location import AddressMention, is_abroad, other_town_named, sightings
from .self_naming import Signature, Spot, signatures

_SMALL_PRINT = (Zone.FOOTER, Zone.LEGAL)
_SHORTEST_TOWN = 4  # in letters; shorter ones are found in a domain by chance
_MOST_SIRENS = 4  # more on one page is a list of companies
# Each opens with plain text, which the engine finds several times faster than one of a choice.
_OFFERS_THE_LISTING = [
    re.compile(wording)
    for wording in (
        r"revendiqu\w+ (?:cette|votre|la) (?:fiche|page)",
        r"c'est votre (?:entreprise|etablissement) ?\?",
        r"etes(?:-vous|(?<=vous etes)) le (?:proprietaire|gerant) de cet",
        r"site (?:non |(?<=pas le site ))officiel",
        r"claim this (?:business|listing)",
        r"official (?:(?<=not the official )|(?<=unofficial ))(?:web)?site",
    )
]


class Decision(NamedTuple):
    reason: str  # one of `reasons.PROOFS`, or why the site lost
    evidence: tuple[Evidence, ...] = ()
    is_final: bool = False  # no further page of the site would change it

    @property
    def proves(self) -> bool:
        return self.reason in reasons.PROOFS


def siren_of(company: Company) -> str | None:
    return company.siren or (company.siret or "")[:9] or None


def judge(company: Company, pages: list[Page]) -> Decision:
    """`pages` is the home page, then those of the contact and legal pages read so far."""
    siren, home = siren_of(company), pages[0]
    signed = signatures(company, pages)
    numbers = _owners_sirens(pages) if siren else []
    if not signed and not numbers:
        return Decision(reasons.NOT_NAMED)
    seen = [sighting for page in pages for sighting in sightings(company, page)]
    is_own = bool(signed) and not _is_someone_elses(home, signed, seen)
    for position, (mention, page) in enumerate(numbers):
        if mention.value == siren and (is_own or (position == 0 and mention.zone in _SMALL_PRINT)):
            return Decision(reasons.BY_SIREN, (mention.evidence("proof", page),), is_final=True)
    if not is_own:
        return Decision(reasons.SOMEONE_ELSES_SITE if signed else reasons.NOT_NAMED)
    here = sorted((s for s in seen if _is_near_enough(s, signed, company)), key=lambda s: s.zone is Zone.BODY)
    others = [(mention, page) for mention, page in numbers if mention.form != UNLABELLED]
    # A business that changed hands, or is run by a sister company, keeps its name and its door.
    if others and not any(is_same_street(sighting.street or "", company) for sighting in here):
        mention, page = others[0]
        return Decision(reasons.OTHER_SIREN, (mention.evidence("proof", page, reasons.OTHER_SIREN),))
    if here:
        is_final = not siren and (here[0].zone is not Zone.BODY or any(s.spot is not Spot.HEADLINE for s in signed))
        return Decision(reasons.BY_NAME_AND_ADDRESS, (_name_evidence(signed[0]), _place_evidence(here[0])), is_final)
    if seen and (company.code_postal or company.ville):
        return Decision(reasons.NAMESAKE, (_place_evidence(seen[0], accepted=False),))
    return _by_name_alone(company, pages, signed)


def _owners_sirens(pages: list[Page]) -> list[tuple[Mention, Page]]:
    """Those of legal notices and footers first."""
    found = []
    for page in pages:
        own = [mention for mention in sirens(page) if mention.speaker is Speaker.OWNER]
        if len({mention.value for mention in own}) <= _MOST_SIRENS:
            found += [(mention, page) for mention in own]
    return sorted(found, key=lambda pair: pair[0].zone not in _SMALL_PRINT)


def _is_someone_elses(home: Page, signed: list[Signature], seen: list[AddressMention]) -> bool:
    """A directory puts the company in its title and body, and keeps the domain and the small print for itself."""
    if any(wording.search(page_text(home).folded) for wording in _OFFERS_THE_LISTING):
        return True
    in_small_print = [sighting.nearness for sighting in seen if sighting.zone in _SMALL_PRINT]
    if any(in_small_print) or any(signature.spot is not Spot.HEADLINE for signature in signed):
        return False
    return bool(in_small_print) or is_subdomain(home.url)


def _is_near_enough(sighting: AddressMention, signed: list[Signature], company: Company) -> bool:
    if signed[0].match is NameMatch.PARTIAL:  # in a city, a rare word is often the name of a street or a district
        return sighting.nearness is Nearness.SAME and town_key(company.ville or "") not in CITIES
    if sighting.nearness is Nearness.NEARBY:
        return any(signature.spot is Spot.DOMAIN and is_distinctive(signature.name) for signature in signed)
    return sighting.nearness is Nearness.SAME


def _by_name_alone(company: Company, pages: list[Page], signed: list[Signature]) -> Decision:
    """Only when the domain bears a distinctive name, the page spells it out, and nothing points elsewhere."""
    in_domain = {signature.name for signature in signed if signature.spot is Spot.DOMAIN}
    shown = (s for s in signed if s.match is NameMatch.FULL and s.spot is not Spot.DOMAIN and s.text != pages[0].host)
    exact = next((s for s in shown if s.name in in_domain and _is_unique(s.name, pages[0], company)), None)
    if exact is None:
        return Decision(reasons.NAME_TOO_COMMON)
    if (town := other_town_named(company, pages)) or is_abroad(company, pages):
        return Decision(
            reasons.NAMESAKE, (Evidence("proof", town, pages[0].url, accepted=False, note=reasons.NAMESAKE),)
        )
    return Decision(reasons.BY_NAME, (_name_evidence(exact),))


def _is_unique(name: TradeName, home: Page, company: Company) -> bool:
    """A common name is made distinctive by its town, as in hotel-du-port-binic.fr. A city is too large for that."""
    town = town_key(company.ville or "")
    has_town = len(town) >= _SHORTEST_TOWN and town.replace(" ", "") in site_label(home.url).replace("-", "")
    return (has_town and town not in CITIES and bool(name.core) and bool(name.trades)) or is_distinctive(name)


def is_exact_and_distinctive(url: str, company: Company) -> bool:
    return any(is_exact_label(site_label(url), name) and is_distinctive(name) for name in names_of(company))


def _name_evidence(signature: Signature) -> Evidence:
    page, name = signature.page, " ".join(signature.name.words)
    return Evidence(
        "proof", name, page.url, page.status, signature.text, True, f"nom, {signature.spot}", page.fetched_at
    )


def _place_evidence(sighting: AddressMention, *, accepted: bool = True) -> Evidence:
    page, note = sighting.page, f"coordonnées, {sighting.zone}" if accepted else reasons.NAMESAKE
    return Evidence("proof", None, page.url, page.status, sighting.text, accepted, note, page.fetched_at)

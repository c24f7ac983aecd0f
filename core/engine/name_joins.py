"""Open data's entry may have been joined to the wrong business. Its site can show it."""

from dataclasses import replace as with_changes

from msgspec.structs import replace

from ...schemas.columns import CONTACT_COLUMNS
from ...schemas.records import Evidence
from ..extract.email_addresses import email_addresses
from ..extract.page_discovery import Pages, Topic
from ..proof import reasons
from ..proof.agreement import namings
from ..proof.facts import facts
from ..proof.home_page import open_home
from ..proof.records import Spot
from ..proof.standing import site_standing
from ..web.visit import Visit

ANOTHERS_ENTRY = "fiche des données ouvertes d'une autre entreprise"
_LIVING_STRANGERS = (reasons.OTHER_COMPANY, reasons.SAME_NAME_ELSEWHERE, reasons.SEEMS_ANOTHERS)


def _contacts(visit: Visit) -> dict[str, str]:
    """Those that rest on the name alone, as the site does."""
    company = visit.company
    columns = CONTACT_COLUMNS if company.is_joined_by_name("site_web") else ()
    return {column: getattr(company, column) for column in columns if company.is_joined_by_name(column)}


def without_name_joins(visit: Visit) -> Visit:
    """An entry's phone is on that entry's site whoever they belong to, so it must not vouch for it."""
    return with_changes(visit, company=replace(visit.company, **dict.fromkeys(_contacts(visit))))


async def strangers_contacts(visit: Visit) -> list[Evidence]:
    """Each contact that goes with a refused site, which is a namesake's or shows one of them as its own.

    Whoever else is on the domain bought it when it lapsed, which says nothing against the rest of the entry.
    """
    contacts, company = _contacts(visit), visit.company
    if not contacts or (await site_standing(without_name_joins(visit))).reason not in _LIVING_STRANGERS:
        return []
    site = await open_home(visit, company.site_web or "")
    pages = [page async for page in Pages(site, company, Topic.CONTACT, Topic.LEGAL)]
    found = facts(pages, company.pays)
    shown = {fact.value for fact in found.phones} | {seen.value for page in pages for seen in email_addresses(page)}
    is_namesake = any(naming.fact.spot is not Spot.DOMAIN for naming in namings(company, found))
    if not is_namesake and shown.isdisjoint(contacts.values()):
        return []
    return [Evidence(*contact, found.home.url, accepted=False, note=ANOTHERS_ENTRY) for contact in contacts.items()]

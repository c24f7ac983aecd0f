"""What a site that is up can lack. Nothing is said of what could not be read."""

import re

from ...core.extract.addresses import addresses, uk_addresses
from ...core.extract.attribution import Speaker
from ...core.extract.email_addresses import email_addresses
from ...core.extract.page_discovery import Pages, Topic
from ...core.extract.page_text import page_text
from ...core.extract.phone_numbers import phone_numbers
from ...core.web.outcomes import Outcome
from ...core.web.page import Page
from ...core.web.site import Site
from ...schemas.records import Company

NO_HTTPS = "sans HTTPS valide"
NO_MOBILE_LAYOUT = "sans affichage mobile"
NO_CONTACT_DETAILS = "sans coordonnées"

_DESKTOP_WIDTH = re.compile(r"(?<![\w-])width ?= ?(?:[7-9]\d\d|\d{4})")


async def weaknesses(site: Site, company: Company) -> tuple[list[str], bool]:
    """What the site lacks, and whether all three could be checked."""
    pages = Pages(site, company, Topic.CONTACT, Topic.LEGAL, Topic.ABOUT)
    contact, home = await _has_contact_details(pages, company), pages.read[0]
    has = {NO_HTTPS: _has_https(site, home), NO_MOBILE_LAYOUT: _has_mobile_layout(home), NO_CONTACT_DETAILS: contact}
    is_complete = has[NO_HTTPS] is not None and not (contact is None and pages.incomplete)
    return [lack for lack, found in has.items() if found is False], is_complete


def _has_https(site: Site, home: Page) -> bool | None:
    if home.url.startswith("https:"):
        return True
    # A closed port is the usual way to have no HTTPS. Silence or a server error may pass.
    secure = [fetch for fetch in site.attempts if fetch.url.startswith("https:")]
    is_unsure = any(fetch.incomplete and fetch.outcome is not Outcome.CONNECTION_FAILED for fetch in secure)
    return None if is_unsure else False


def _has_mobile_layout(home: Page) -> bool | None:
    viewports = [node.attrs.get("content") or "" for node in home.tree.css("meta[name=viewport i]")]
    if any(not _DESKTOP_WIDTH.search(content) for content in viewports) or home.tree.css_first(
        "link[rel=alternate][media]"
    ):
        return True
    return None if page_text(home).from_scripts else False


async def _has_contact_details(pages: Pages, company: Company) -> bool | None:
    async for page in pages:
        if (
            any(found.speaker is Speaker.OWNER for found in email_addresses(page))
            or any(found.speaker is Speaker.OWNER for found in phone_numbers(page, company.pays))
            or any(
                found.speaker is Speaker.OWNER and found.street
                for found in (uk_addresses if company.pays == "GB" else addresses)(page)
            )
        ):
            return True
    is_partly_seen = any(page.truncated or page_text(page).from_scripts for page in pages.read)
    return None if pages.incomplete or is_partly_seen else False

"""Judging a live site, with no more of its pages than the decision needs."""

from typing import NamedTuple

from ...schemas.records import Company
from ..extract.page_discovery import Pages, Topic
from ..web.site import Site
from . import reasons
from .agreement import siren_of
from .facts import facts
from .judge import Decision, judge
from .records import SiteFacts


class Examination(NamedTuple):
    decision: Decision
    facts: SiteFacts
    pages: Pages


async def examine(site: Site, company: Company) -> Examination:
    """The site must have a home page."""
    assert site.home
    decision = judge(company, found := facts([site.home], company.pays))
    # The legal page has the number and the legal name; the contact page is likelier to have the address.
    needs_address = decision.reason != reasons.NOT_NAMED and not siren_of(company)
    topics = (Topic.CONTACT, Topic.LEGAL) if needs_address else (Topic.LEGAL, Topic.CONTACT)
    pages = Pages(site, company, *topics, Topic.TERMS)
    async for page in pages:
        if page is not site.home:
            decision = judge(company, found := facts(pages.read, company.pays))
        # A notice that names another publisher leaves nothing to hope for from the other pages.
        is_anothers = decision.reason == reasons.NOT_NAMED and page is not site.home and found.publisher
        if decision.is_final or (is_anothers and not page.is_from_script):
            break
    return Examination(decision, found, pages)

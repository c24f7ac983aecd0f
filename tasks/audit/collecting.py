"""From a site, live or saved, to the evidence of its crawl."""

from msgspec.structs import replace

from ...core.engine.publishers import withheld_verdict
from ...core.engine.stage import SiteStage, load_stage
from ...core.extract.page_discovery import Pages
from ...core.extract.page_text import page_text
from ...core.extract.stack.builder import builder_of
from ...core.extract.stack.resources import Way
from ...core.extract.stack.tools import Tool, tools_on
from ...core.extract.stack.vendors import Category
from ...core.proof.readable import readable_site
from ...core.sources import current_copy
from ...core.store.redaction import redacted_verdict
from ...core.web.gateway import Web
from ...core.web.outcomes import Outcome
from ...core.web.page import Page
from ...core.web.visit import Visit
from ...schemas.call_reasons import CallReason
from ...schemas.errors import InputError, SiteproofError
from ...schemas.reasons import OPPOSED
from ...schemas.records import Company, Verdict
from .crawl import Crawler
from .dump import Crawl, Weakness, site_name
from .page_facts import facts_of, workflows_on

_REFUSALS = (Outcome.REFUSED_ADDRESS, Outcome.OPPOSED, Outcome.BAD_URL)


async def collect(web: Web, url: str, company: Company) -> Crawl:
    """`company.site_web` is `url`. A site that cannot be read as the company's gets no brief."""
    visit, name = Visit(company, web), site_name(url)
    site = await readable_site(visit)
    if isinstance(site, Verdict):
        error = InputError if site.reason in _REFUSALS else SiteproofError
        raise error(f"No brief on {name}: {site.reason}.")
    scope = Pages(site, company)
    async for _ in scope:
        if scope.establishment:
            raise SiteproofError(f"No brief on {name}: the address is one page of a chain's or a platform's site.")
    if (publisher := await _verdict("legal_mentions", visit)).reason == OPPOSED:
        raise InputError(f"No brief on {name}: {OPPOSED}.")
    contacts, presence = await _contacts(visit), await _verdict("presence", visit)
    crawler = Crawler(scope)
    await crawler.crawl()
    pages = crawler.pages
    app_pages = [page for page in scope.read if page.is_from_script]
    # What an app's scripts hold is shown on its home page, which is all that a server sends.
    tools = [_within(tool, pages) for tool in tools_on([*pages, *app_pages], company)]
    embedded = [tool for tool in tools if tool.category is Category.FORMS and Way.FRAME in tool.ways]
    # A one-page site has its legal notice on the home page.
    inline_legal = pages[0].url if any(page_text(page).has_legal_text for page in (pages[0], *app_pages)) else None
    legal_page, is_saved_copy = crawler.legal_page or inline_legal, not web.is_live
    return Crawl(
        site=name,
        pages=[facts_of(page, embeds_form=any(page.url in tool.pages for tool in embedded)) for page in pages],
        discovered=crawler.discovered,
        failed=crawler.failed,
        sitemap=crawler.sitemap,
        legal_page=legal_page,
        tools=tools,
        builder=builder_of([*pages, *app_pages], company),
        contacts=contacts,
        workflow_links={workflow: page.url for page in reversed(pages) for workflow in workflows_on(page)},
        from_saved_copy=is_saved_copy,
        publisher=publisher.values,
        weaknesses=_weaknesses(presence, has_legal_page=bool(legal_page), is_saved_copy=is_saved_copy),
    )


def _within(tool: Tool, pages: list[Page]) -> Tool:
    urls = {page.url for page in pages}
    return replace(tool, pages=list(dict.fromkeys(url if url in urls else pages[0].url for url in tool.pages)))


async def _verdict(name: str, visit: Visit) -> Verdict:
    """What the pipeline's own reader says, so that a brief and a list never disagree."""
    stage = load_stage(name)
    assert isinstance(stage, SiteStage)
    is_vetted = stage.spec.collects_contacts and current_copy(visit.web.settings, "sirene")
    withheld = await withheld_verdict(stage.spec, visit) if is_vetted else None
    return withheld or redacted_verdict(visit.web.opposition, await stage.read(visit))


async def _contacts(visit: Visit) -> dict[str, list[str]]:
    phones, emails, socials = [(await _verdict(name, visit)).values for name in ("phones", "emails", "socials")]
    return {
        "phone": [phones["telephone"]] if "telephone" in phones else [],
        "email": [address for address in emails.get("emails", "").split(";") if address],
        "social": list(socials.values()),
    }


def _weaknesses(presence: Verdict, *, has_legal_page: bool, is_saved_copy: bool) -> list[Weakness]:
    """The crawl reads more pages than the stage does, and what a copy lacks says nothing about the site."""
    is_unfounded = {
        CallReason.NO_LEGAL_NOTICE: has_legal_page or is_saved_copy,
        CallReason.NO_CONTACT_DETAILS: is_saved_copy,
        CallReason.NO_HTTPS: is_saved_copy,
    }
    facts = (fact for fact in presence.evidence if fact.kind == "weakness")
    found = (Weakness(CallReason(str(fact.value)), fact.matched_text or "") for fact in facts)
    return [weakness for weakness in found if not is_unfounded.get(weakness.reason)]

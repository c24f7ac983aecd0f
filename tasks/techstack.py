"""The `techstack` stage: what a site runs on, and who built it."""

from ..core.engine.stage import SiteStage
from ..core.extract.page_discovery import Pages, Topic
from ..core.extract.page_text import page_text
from ..core.extract.stack.builder import builder_of
from ..core.extract.stack.tools import Tool, tools_on
from ..core.extract.stack.vendors import Category
from ..core.proof.readable import readable_site
from ..core.web.visit import Visit
from ..schemas.records import Evidence, Verdict

DETECTED = "détecté sur les pages lues (cellule vide : non détecté)"
NOT_DETECTED = "non détecté sur les pages lues"
PARTLY_READ = "détecté, lecture incomplète (pages inaccessibles)"
SOMEONE_ELSES_SITE = "page sur le site d'un réseau, dont les outils ne sont pas ceux de l'entreprise"

_COLUMNS = {
    Category.CMS: "tech_cms",
    Category.BOOKING: "tech_booking",
    Category.CHAT: "tech_chat",
    Category.ANALYTICS: "tech_analytics",
    Category.ADS: "tech_ads_pixels",
    Category.FORMS: "tech_forms",
    Category.CONSENT: "tech_consent",
}


async def read_stack(visit: Visit) -> Verdict:
    site = await readable_site(visit)
    if isinstance(site, Verdict):
        return site
    pages = Pages(site, visit.company, Topic.LEGAL, Topic.TERMS)
    async for page in pages:
        if pages.establishment:
            return Verdict(SOMEONE_ELSES_SITE, evidence=[Evidence("site", url=page.url, accepted=False)])
        if page is not site.home and not page.is_from_script and page_text(page).has_legal_text:
            break  # terms are read only in place of a legal notice
    contact = Pages(site, visit.company, Topic.CONTACT)
    pages.read += [page async for page in contact if page not in pages.read]
    pages.unread += [fetch for fetch in contact.unread if fetch not in pages.unread]
    read = pages.read
    tools = tools_on(read, visit.company)
    evidence = [_evidence(tool, len(read)) for tool in tools]
    values = {
        column: names
        for category, column in _COLUMNS.items()
        if (names := ";".join(tool.name for tool in tools if tool.category is category))
    }
    if builder := builder_of(read, visit.company):
        if is_sure := not builder.is_only_a_lead:
            values["site_builder"] = builder.label
        note = builder.basis.value if is_sure else f"simple piste : {builder.basis}"
        evidence.append(Evidence("builder", builder.label, builder.url, None, builder.matched_text, is_sure, note))
    if not values:
        return pages.not_found(NOT_DETECTED, evidence)
    return Verdict(PARTLY_READ if pages.incomplete else DETECTED, values, evidence, conclusive=not pages.incomplete)


def _evidence(tool: Tool, pages_read: int) -> Evidence:
    seen = len(tool.pages)
    note = f"{tool.category} : {seen} page{'s' if seen > 1 else ''} sur {pages_read} ({', '.join(tool.ways)})"
    return Evidence("vendor", tool.name, tool.pages[0], matched_text=tool.example, note=note)


STAGE = SiteStage(name="techstack", read=read_stack)

"""From a crawl's evidence to the statements of the brief. No model takes part."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from msgspec.structs import astuple

from ...core.extract.stack.tools import Tool
from ...core.extract.stack.vendors import Category
from ...core.values.urls import path_of
from .claims import quote, without_figures
from .dump import Crawl
from .sectors import sector_of
from .wording import Wording

_WORKFLOW_TOOLS = {"book": Category.BOOKING, "order": Category.ORDERING, "pay": Category.PAYMENTS}
_MOST_LISTED = 8
# Each line of the company block, from the first group of cells that the list or the legal notice fills.
_COMPANY_LINES = {
    "name": (("nom",), ("enseigne",), ("nom_legal",), ("raison_sociale",)),
    "head": (("dirigeant_nom", "dirigeant_fonction"), ("dirigeant",)),
    "telephone": (("telephone",),),
    "address": (("adresse", "code_postal", "ville"), ("adresse_postale",)),
    "size": (("effectif",),),
    "created": (("date_creation",),),
    "siren": (("siren",), ("siren_site",)),
}


class Finding(NamedTuple):
    section: str
    name: str  # a key of the wording's labels
    text: str | None  # None is "not detected"
    private: bool = False  # contacts and people's names: reviewers learn only that there are some


def findings_of(crawl: Crawl, row: Mapping[str, str], say: Wording) -> list[Finding]:
    """`row` holds the company's cells, when it came from a list."""
    details = [
        *_crawl(crawl, say),
        *_stack(crawl, say),
        _builder(crawl, say),
        *_presence(crawl, say),
        Finding("structured", "schema_types", _listed((t for page in crawl.pages for t in page.schema_types), say)),
        *_contact(crawl, say),
        *_workflows(crawl, row.get("naf"), say),
    ]
    return [*_company(crawl, row), *_highlights(crawl, details, say), *details]


def questions_for(findings: list[Finding], say: Wording) -> list[str]:
    detected = {finding.name: finding.text is not None for finding in findings}
    asked = [question for name, question in say.follow_ups.items() if detected.get(name)]
    asked += [question for name, question in say.questions.items() if detected.get(name) is False]
    return list(dict.fromkeys(asked))


def _listed(values: Iterable[str], say: Wording) -> str | None:
    distinct = list(dict.fromkeys(values))
    more = f" {say.more.format(count=len(distinct) - _MOST_LISTED)}" if len(distinct) > _MOST_LISTED else ""
    return ", ".join(map(quote, distinct[:_MOST_LISTED])) + more or None


def _address(url: str) -> str:
    return quote(unquote(url))


def _on_pages(count: int, crawl: Crawl, say: Wording) -> str | None:
    return say.detected_on.format(pages=say.pages(count, len(crawl.pages))) if count else None


def _at(url: str | None, say: Wording) -> str | None:
    return say.detected_at.format(url=_address(url)) if url else None


def _company(crawl: Crawl, row: Mapping[str, str]) -> Iterator[Finding]:
    cells = {**(crawl.publisher or {}), "telephone": next(iter(crawl.contacts["phone"]), ""), **row}
    for name, sources in _COMPANY_LINES.items():
        values = (", ".join(filter(None, map(cells.get, columns))) for columns in sources)
        if (value := next(filter(None, values), None)) or name == "name":
            yield Finding("company", name, quote(value) if value else None, private=True)


def _highlights(crawl: Crawl, details: list[Finding], say: Wording) -> list[Finding]:
    """The site's weaknesses, pages hidden from search engines, and the sector's usual workflows that were not seen."""
    found = [
        Finding("highlights", reason, say.weaknesses[reason].format(seen=quote(seen)))
        for reason, seen in map(astuple, crawl.weaknesses or ())
    ]
    found += [
        finding._replace(section="highlights")
        for finding in details
        if finding.name == "noindex" or (finding.section == "workflows" and finding.text is None)
    ]
    return found or [Finding("highlights", "highlights", None)]


def _crawl(crawl: Crawl, say: Wording) -> Iterator[Finding]:
    yield Finding("crawl", "coverage", say.texts["coverage"].format(read=len(crawl.pages), discovered=crawl.discovered))
    if crawl.from_saved_copy:
        yield Finding("crawl", "saved_copy", say.texts["saved_copy"])
    elif crawl.failed:  # what a copy lacks says nothing about the site
        yield Finding("crawl", "failed", _listed(map(path_of, crawl.failed), say))
    if shells := sum(page.needs_browser for page in crawl.pages):
        pages = say.pages(shells, len(crawl.pages))
        yield Finding("crawl", "needs_browser", say.texts["needs_browser"].format(pages=pages))


def _tool(tool: Tool, crawl: Crawl, say: Wording) -> str:
    return say.texts["tool"].format(
        name=tool.name,
        pages=say.pages(len(tool.pages), len(crawl.pages)),
        ways=", ".join(say.ways[way.name] for way in tool.ways),
        hosts=f", {_listed(tool.hosts, say)}" if tool.hosts else "",
    )


def _stack(crawl: Crawl, say: Wording) -> Iterator[Finding]:
    for category in Category:
        tools = "; ".join(_tool(tool, crawl, say) for tool in crawl.tools if tool.category is category)
        if category is not Category.TAG_MANAGER:
            yield Finding("stack", category.value, tools or None)
        elif tools:
            yield Finding("stack", category.value, say.texts["tag_manager"].format(tools=tools))


def _builder(crawl: Crawl, say: Wording) -> Finding:
    if (builder := crawl.builder) is None:
        return Finding("builder", "builder", None)
    text = say.texts[f"builder_{builder.basis.name.lower()}"].format(
        name=quote(builder.label), url=_address(builder.url)
    )
    return Finding("builder", "builder", text, private=True)


def _presence(crawl: Crawl, say: Wording) -> Iterator[Finding]:
    home, pages = crawl.pages[0], crawl.pages
    yield Finding("presence", "title", quote(without_figures(home.title)) if home.title else None)
    if not crawl.from_saved_copy:
        yield Finding("presence", "https", say.detected if home.url.startswith("https:") else None)
    yield Finding("presence", "viewport", _on_pages(sum(page.has_viewport for page in pages), crawl, say))
    yield Finding("presence", "description", _on_pages(sum(page.has_description for page in pages), crawl, say))
    if hidden := [path_of(page.url) for page in pages if page.noindex and page.url != crawl.legal_page]:
        yield Finding("presence", "noindex", _listed(hidden, say))
    if crawl.sitemap or not crawl.from_saved_copy:
        yield Finding("presence", "sitemap", _at(crawl.sitemap, say))
    yield Finding("presence", "legal_page", _at(crawl.legal_page, say))


def _contact(crawl: Crawl, say: Wording) -> Iterator[Finding]:
    for kind, values in crawl.contacts.items():
        yield Finding("contact", kind, _listed(values, say), private=True)
    forms = [page.url for page in crawl.pages if page.has_enquiry_form]
    text = f"{_on_pages(len(forms), crawl, say)} ({_address(forms[0])})" if forms else None
    yield Finding("contact", "enquiry_form", text)


def _workflows(crawl: Crawl, naf: str | None, say: Wording) -> Iterator[Finding]:
    """Those usual in the sector, and any other that had evidence."""
    sector = sector_of(crawl, naf)
    yield Finding("workflows", "sector", say.told_from[sector.told_from].format(sector=say.sectors[sector.name]))
    for workflow in ("book", "quote", "order", "pay"):
        if names := [tool.name for tool in crawl.tools if tool.category is _WORKFLOW_TOOLS.get(workflow)]:
            yield Finding("workflows", workflow, say.texts["workflow_tool"].format(names=", ".join(names)))
        elif url := crawl.workflow_links.get(workflow):
            yield Finding("workflows", workflow, say.texts["workflow_link"].format(url=_address(url)))
        elif workflow in sector.workflows:
            yield Finding("workflows", workflow, None)

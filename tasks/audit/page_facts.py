"""What the audit keeps of one page."""

import re

from selectolax.lexbor import LexborNode

from ...core.extract.json_ld import json_ld, types_of
from ...core.extract.page_text import page_text
from ...core.values.text import words
from ...core.web.page import Page
from .dump import PageFacts

_MOST_HEADINGS, _MOST_TYPES, _MOST_BUTTONS = 12, 30, 1500
_LONGEST_TITLE, _LONGEST_HEADING, _LONGEST_LABEL = 200, 120, 50
_TYPE_NAME = re.compile(r"[A-Z3][A-Za-z0-9]{1,40}")
_PARTS_OF_OTHER_TYPES = frozenset({
    "AdministrativeArea", "Answer", "City", "Country", "EntryPoint", "GeoCoordinates", "ImageObject", "ListItem",
    "PropertyValueSpecification", "Question", "Rating", "ReadAction", "SearchAction", "SiteNavigationElement",
    "WPFooter", "WPHeader",
})  # fmt: skip
_MESSAGE_BOX = "textarea:not([name=comment]):not([name*=captcha]):not([hidden]):not([readonly])"
_WORKFLOW_LABELS = {
    "book": r"reserver|reservez|je reserve|reservations?|rdv|(?:prendre|prenez|prise de|demander un) rendez vous"
    r"|^rendez vous(?: en ligne)?$|book (?:now|online|an?|your)|bookings?|appointments?",
    "quote": r"devis|(?:a|free|your|get|request) (?:quote|quotation|estimate)",
    "order": r"commander|commandez|commande en ligne|(?:au|mon|le) panier|^panier|click (?:and |et "
    r"|n )?collect|boutique en ligne"
    r"|order (?:now|online)|add to (?:cart|basket|bag)|shop now",
    "pay": r"(?:payer|paiement|regler|reglement) en ligne|(?:payer|regler) (?:ma|une|votre) facture"
    r"|pay (?:now|online|an invoice)",
}
_WORKFLOWS = {name: re.compile(rf"\b(?:{labels})\b") for name, labels in _WORKFLOW_LABELS.items()}
_ABOUT_A_WORKFLOW = re.compile(
    r"\b(?:conditions?|terms|policy|politique|annul\w+|cancel\w*|comment|pourquoi|how|why)\b"
)


def facts_of(page: Page, *, embeds_form: bool) -> PageFacts:
    tree = page.tree
    robots = f"{_meta(page, 'robots')} {page.headers.get('x-robots-tag', '')}".lower()
    has_form = tree.css_first(_MESSAGE_BOX) or tree.css_first("form:has([type=tel]):has([type=email])")
    headings = filter(None, map(_heading, tree.css("h1")[:2] + tree.css("h2")[:_MOST_HEADINGS]))
    return PageFacts(
        url=page.url,
        # An unclosed title or heading swallows the body, which must not come along even in part.
        title=page.title if len(page.title) <= _LONGEST_TITLE and not re.search("<[a-zA-Z/]", page.title) else "",
        headings=list(dict.fromkeys(headings))[:_MOST_HEADINGS],
        schema_types=_schema_types(page),
        has_description=bool(_meta(page, "description")),
        has_viewport=bool(_meta(page, "viewport")),
        noindex="noindex" in robots,
        has_enquiry_form=embeds_form or has_form is not None,
        needs_browser=page_text(page).from_scripts,
    )


def workflows_offered(label: str) -> list[str]:
    said = " ".join(words(label[:400]))
    if len(said) > _LONGEST_LABEL or _ABOUT_A_WORKFLOW.search(said):
        return []
    return [name for name, pattern in _WORKFLOWS.items() if pattern.search(said)]


def workflows_on(page: Page) -> list[str]:
    labels = (node.text(separator=" ").strip() for node in page.tree.css("a, button")[:_MOST_BUTTONS])
    return list(dict.fromkeys(name for label in dict.fromkeys(labels) for name in workflows_offered(label)))


def _meta(page: Page, name: str) -> str:
    tag = page.tree.css_first(f"meta[name={name} i]")
    return (tag.attributes.get("content") or "").strip() if tag else ""


def _heading(node: LexborNode) -> str | None:
    if node.css_first("p, div, li, td, script, style"):
        return None
    text = " ".join(node.text(separator=" ").split())
    return text if len(text) <= _LONGEST_HEADING else None


def _schema_types(page: Page) -> list[str]:
    types = [name for thing in json_ld(page) for name in types_of(thing)]
    for node in page.tree.css("[itemtype*='schema.org/']")[:_MOST_TYPES]:
        types.append((node.attributes.get("itemtype") or "").rpartition("/")[2])
    named = dict.fromkeys(filter(_TYPE_NAME.fullmatch, types))
    return [name for name in named if name not in _PARTS_OF_OTHER_TYPES][:_MOST_TYPES]

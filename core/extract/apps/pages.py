"""From an app's scripts to pages that any reader can read."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from html import escape
from itertools import groupby

from ...values.hosts import site_label
from ...web.page import AS_HTML, Page
from ..page_text import page_text
from .literals import Literals, Named, literals_of
from .rendering import Renderer
from .syntax import LITERALS, OverBudgetError, Program, Value, name_of

_MOST_LEGAL_PAGES = 8
_MAY_BE_LEGAL = re.compile(r"mention|l[ée]gal|diteur|publication|confidentialit|conditions g|privacy", re.IGNORECASE)
_BACK_OFFICE = re.compile(
    r"<h[1-3][^<>]*>[^<>]{0,20}(?:\badmin(?:istration|istrateur)?\b(?! d[eu])|tableau de bord|dashboard|back.?office)",
    re.IGNORECASE,
)
_UNSHOWN_KEY = re.compile(
    r"admin|placeholder|ex[ae]mple|mock|demo\b|sample|recipient|destinataire|\b(?:to|from|cc|bcc|test|user)(?:\b|_|e?mail)"
    r"|sender|reply|notif|error|valid|login|auth\b|default_|class|style|hint|\bform\b|testimonial|review|\bsrc\b"
)
_LABELS = {
    "fax": "Fax",
    "phone|^tel|mobile|portable": "Tél.",
    "sire[nt]": "SIRET",
    "rcs": "RCS",
    "tva|vat": "TVA",
    "capital": "Capital",
}
_SECTIONS = {
    "host|heberg|provider|prestataire|serve": "Hébergeur",
    "develop|agency|webmaster|creator|author|designer|credit|conception": "Webmaster",
    "mediat": "Médiateur de la consommation",
    "partner|partenaire|insur|assur|client|customer": "Nos partenaires",
}
_PROSE = re.compile(r"[^{} @]*+[ @][^{}]*+$|\d{5}$|[A-ZÉ][a-zé]")
_HAS_CONTENT = re.compile(r">[^<>\w]{0,20}\w|href=")


def pages_of(shell: Page, scripts: Sequence[Page]) -> list[Page]:
    """What each script displays, then each legal text, then the strings that could not be traced to an element."""
    shown, legal, untraced = list[Page](), list[Page](), list[Page]()
    head = f'<title>{escape(shell.title)}</title><base href="{escape(shell.url)}">'

    def page_of(script: Page, parts: list[str]) -> Page:
        # A heading in one part says nothing of the next.
        body = (head + "".join(f"<dialog>{part}</dialog>" for part in parts)).encode()
        return Page(script.url, body, script.status, AS_HTML, script.fetched_at, is_from_script=True)

    with closing(Program({script.url: script.body for script in scripts})) as program, suppress(OverBudgetError):
        found = [(script, literals_of(program.scripts[script.url])) for script in scripts]
        renderer = Renderer(program, (named for _, literals in found for named in literals.named))
        for script, literals in found:
            ordinary = []
            for view in _views(literals, renderer):
                if (
                    _MAY_BE_LEGAL.search(view)
                    and page_text(replace(page_of(script, [view]), url=shell.url)).has_legal_text
                ):
                    legal.append(page_of(script, [view]))
                else:
                    ordinary.append(view)
            shown += [page_of(script, ordinary)] if ordinary else []
        hidden = renderer.shown | {text.node.id for _, literals in found for text in _compared(literals, program)}
        for script, literals in found:
            left = [named for named in literals.named if named.value.node.id not in hidden]
            parts = list(_records(left, renderer, site_label(shell.url)))
            untraced += [page_of(script, parts)] if parts else []
    legal.sort(key=lambda page: "mentions legales" not in page_text(page).folded[:200])
    shown.sort(key=lambda page: "<footer" not in page.source)
    return [page for page in (*shown, *legal[:_MOST_LEGAL_PAGES], *untraced) if len(page_text(page).text) > 15]


def _views(literals: Literals, renderer: Renderer) -> list[str]:
    """Each outermost element once: one that is kept in a variable belongs where the variable is used."""
    views = {}
    for view in literals.views:
        if view.node.id not in renderer.shown:
            with suppress(RecursionError):
                views[view.node.id] = renderer.view(view)
    return [
        view
        for node, view in views.items()
        if node not in renderer.shown and _HAS_CONTENT.search(view) and not _BACK_OFFICE.search(view)
    ]


def _compared(literals: Literals, program: Program) -> Iterator[Value]:
    for expression in literals.compared:
        if expression.type == "call_expression":  # ADMIN.toLowerCase()
            expression = expression.method()[0] or expression
        if isinstance(value := program.resolve(expression), Value):
            items = map(program.resolve, program.properties(value).values()) if value.type == "array" else [value]
            yield from (item for item in items if isinstance(item, Value) and item.type in LITERALS)


def _records(strings: list[Named], renderer: Renderer, brand: str) -> Iterator[str]:
    """An object's strings, one a line, under the labels that their keys stand for."""
    for _, record in groupby(strings, key=lambda named: named.record):
        sections = defaultdict[str, list[str]](list)
        for named in record:
            keys = " ".join(named.path).lower()
            if not _UNSHOWN_KEY.search(keys) and (line := _line(named, renderer, brand)):
                sections[next((title for words, title in _SECTIONS.items() if re.search(words, keys)), "")].append(line)
        for title, lines in sections.items():
            yield (f"<h2>{title}</h2>" if title else "") + "".join(lines)


def _line(named: Named, renderer: Renderer, brand: str) -> str | None:
    text, key = name_of(named.value), named.path[-1].lower() if named.path else ""
    if text.startswith(("mailto:", "tel:", "https://")):
        return f'<p><a href="{renderer.view(named.value)}"></a></p>' if not named.is_variable else None
    if named.is_variable and "@" in text and brand not in text:  # what it is for cannot be told
        return None
    label = next((f"{label} : " for words, label in _LABELS.items() if re.search(words, key)), "")
    return f"<p>{label}{renderer.view(named.value)}</p>" if label or _PROSE.match(text[:2000]) else None

"""Telling a site from what stands in its place: a parked, default, suspended, challenge or error page."""

import re
import tomllib
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..values.text import words
from ..web.page import Page, once_per_page

# Stand-ins are small and lead nowhere. Past these sizes a page is a site, and its text is not even read.
_MOST_LINKS_FOR_HEADLINE = 60
_MOST_INNER_LINKS_FOR_WORDING = 3
_MOST_WORDS = 300
_OPENING_WORDS = 50
_LONGEST_WORD = 40  # bounds the patterns' backtracking
_MOST_BYTES = 400_000


class PageKind(StrEnum):
    """The values are written in reasons and evidence."""

    SITE = "site"
    CHALLENGE = "protection anti-robot"
    PARKED = "domaine parqué ou à vendre"
    DEFAULT = "page par défaut de l'hébergeur"
    SUSPENDED = "site suspendu"
    UNDER_CONSTRUCTION = "site en construction"
    NOT_FOUND = "page introuvable"


# These may be gone tomorrow, so no verdict resting on one is remembered.
PASSING_KINDS = frozenset({PageKind.CHALLENGE})


class _Signs(NamedTuple):
    markup: list[str]
    headline: re.Pattern[str]
    wording: re.Pattern[str]


@cache
def _signs() -> dict[PageKind, _Signs]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        PageKind[kind]: _Signs(signs["markup"], *(re.compile("|".join(signs[key])) for key in ("headline", "wording")))
        for kind, signs in table.items()
    }


@once_per_page
def page_kind(page: Page) -> PageKind:
    """Judged on content, whatever the status, except that a 404 or 410 is never a site."""
    if page.headers.get("cf-mitigated") == "challenge":
        return PageKind.CHALLENGE
    kind = _kind_shown(page) if len(page.body) <= _MOST_BYTES else PageKind.SITE
    return PageKind.NOT_FOUND if kind is PageKind.SITE and page.status in (404, 410) else kind


def _kind_shown(page: Page) -> PageKind:
    links = page.tree.css("a[href]")
    if len(links) > _MOST_LINKS_FOR_HEADLINE:
        return PageKind.SITE
    titles = (page.title, *(node.text(separator=" ")[:200] for node in page.tree.css("h1")[:2]))
    headlines = [" ".join(words(title)) for title in dict.fromkeys(titles)]
    targets = {link.attributes.get("href") or "" for link in links}
    leads_nowhere = sum(_is_inner(target, page.host) for target in targets) < _MOST_INNER_LINKS_FOR_WORDING
    shown = _first_words(page) if leads_nowhere else []
    is_short = leads_nowhere and len(shown) <= _MOST_WORDS
    text = " ".join(shown if is_short else shown[:_OPENING_WORDS])
    markup = f"{page.url} {page.source.lower()}" if is_short else ""
    for kind, signs in _signs().items():
        if kind is PageKind.UNDER_CONSTRUCTION and not (is_short and len(shown) <= _OPENING_WORDS):
            continue  # a longer page that says so still tells who and where the business is
        if (
            any(map(signs.headline.search, headlines))
            or signs.wording.search(text)
            or any(sign in markup for sign in signs.markup)
        ):
            return kind
    return PageKind.SITE


def _is_inner(target: str, host: str) -> bool:
    if target.startswith(("http", "//")):
        return host.removeprefix("www.") in target.partition("?")[0]
    return target not in ("", "/") and not target.startswith(("#", "mailto:", "javascript:"))


def _first_words(page: Page) -> list[str]:
    shown: list[str] = []
    for node in page.tree.body.traverse(include_text=True) if page.tree.body else ():
        if node.is_text_node and node.parent and node.parent.tag not in ("script", "style"):
            shown += words(node.text_content or "")
            if len(shown) > _MOST_WORDS:
                break
    return [word[:_LONGEST_WORD] for word in shown]

"""Telling a site from what stands in its place: a parked, default, challenge, error or entrance page."""

import re
import tomllib
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..values.text import words
from ..values.urls import host_of, web_url
from ..web.page import Page, once_per_page
from .apps import may_be_app
from .links import links, redirect_target
from .page_text import page_text
from .scope import inner_path

# Stand-ins are small and lead nowhere. Past these sizes a page is a site, and its text is not even read.
_MOST_LINKS_FOR_HEADLINE = 60
_MOST_INNER_LINKS_FOR_WORDING = 3
_MOST_WORDS = 300
_OPENING_WORDS, _FEW_WORDS = 50, 20
_LONGEST_WORD = 40  # bounds the patterns' backtracking
_MOST_BYTES = 400_000
_CONTACT_DETAILS = re.compile(r"\b(?:0|33 |44 )[1-9](?: ?\d){8}\b|\b\d{5} [a-z]")  # among words
_LANGUAGE_LINK = re.compile(r"/?(?:[a-z]{2}(?:-[a-z]{2})?/?)?")
_SHOWS_SOMETHING = "a[href], img, svg, script, iframe, frame, object, embed, video, form"
_SAYS_NOT_FOUND = re.compile(
    r"\b(?:404|introuvable|not found|non trouvee?|n existe (?:pas|plus)|oups|oops|erreur|error)\b"
)


class PageKind(StrEnum):
    """The values are written in reasons and evidence."""

    SITE = "site"
    CHALLENGE = "protection anti-robot"
    PARKED = "domaine parqué ou à vendre"
    DEFAULT = "page par défaut de l'hébergeur"
    SUSPENDED = "site suspendu"
    UNDER_CONSTRUCTION = "site en construction"
    MAINTENANCE = "site en maintenance"
    ERROR = "page d'erreur du serveur"
    NOT_FOUND = "page introuvable"
    EMPTY = "page vide"
    ENTRANCE = (
        "page d'entrée qui ne mène à rien de lisible"  # a refresh, a script redirect, frames, a choice of language
    )
    WALL = "page de contrôle d'âge ou de consentement"


# These may be gone tomorrow, so no verdict resting on one is remembered.
PASSING_KINDS = frozenset({PageKind.CHALLENGE, PageKind.MAINTENANCE, PageKind.ERROR, PageKind.EMPTY, PageKind.ENTRANCE})
# A site may say these things too, above or beside who and where the business is.
_NOTICES = frozenset({PageKind.UNDER_CONSTRUCTION, PageKind.MAINTENANCE, PageKind.ERROR, PageKind.WALL})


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
    """Judged on content, whatever the status, except that a 404 or 410 is a site only if it is plainly a whole one."""
    if page.headers.get("cf-mitigated") == "challenge" or "challenge" in page.headers:
        return PageKind.CHALLENGE
    kind = _kind_shown(page) if len(page.body) <= _MOST_BYTES else PageKind.SITE
    if page.status >= 300 and kind in (PageKind.EMPTY, PageKind.ENTRANCE, PageKind.ERROR):
        kind = PageKind.SITE  # the status tells more
    is_missing = page.status == 410 or (page.status == 404 and not _is_whole_home_page(page))
    return PageKind.NOT_FOUND if kind is PageKind.SITE and is_missing else kind


def _kind_shown(page: Page) -> PageKind:
    anchors = page.tree.css("a[href]")
    if len(anchors) > _MOST_LINKS_FOR_HEADLINE:
        return PageKind.SITE
    targets = {anchor.attributes.get("href") or "" for anchor in anchors}
    leads_nowhere = sum(_is_inner(target, page.host) for target in targets) < _MOST_INNER_LINKS_FOR_WORDING
    headlines, shown = _headlines(page), _first_words(page) if leads_nowhere else []
    is_short = leads_nowhere and len(shown) <= _MOST_WORDS
    text = " ".join(shown if is_short else shown[:_OPENING_WORDS])
    markup = f"{page.url} {page.source.lower()}" if is_short else ""
    is_bare = is_short and not (_CONTACT_DETAILS.search(text) or "mailto:" in markup or _shows_email(page))
    for kind, signs in _signs().items():
        if kind in _NOTICES and not _is_only_a_notice(kind, page, is_bare, is_short and len(shown) <= _OPENING_WORDS):
            continue
        if (
            any(map(signs.headline.search, headlines))
            or (text and signs.wording.search(text))
            or (markup and any(sign in markup for sign in signs.markup))
        ):
            return kind
    if is_bare and len(shown) <= _OPENING_WORDS and entrances(page):
        return PageKind.ENTRANCE
    is_empty = is_bare and not shown and page.is_html and not page.tree.css_first(_SHOWS_SOMETHING)
    return PageKind.EMPTY if is_empty else PageKind.SITE


def _is_only_a_notice(kind: PageKind, page: Page, is_bare: bool, is_brief: bool) -> bool:
    if kind is PageKind.WALL:  # an app's shell may hold nothing but its cookie banner
        return is_bare and not may_be_app(page)
    return is_bare or (is_brief and kind is not PageKind.ERROR)


def entrances(page: Page) -> list[str]:
    """Where a page sends every visitor: its redirect, its frames, or else its links if they all lead to home pages."""
    written = [page.headers.get("refresh", "").partition("=")[2]]
    written += [frame.attrs.get("src") or "" for frame in page.tree.css("frame[src]")[:3]]
    if targets := list(filter(None, (redirect_target(page), *(web_url(url, page.url) for url in written if url)))):
        return targets
    own = [link.url for link in links(page) if host_of(link.url) == page.host and not _is_same_page(link.url, page)]
    return [] if inner_path(page.url) or any(map(inner_path, own)) or len(_first_words(page)) > _FEW_WORDS else own


def _is_same_page(url: str, page: Page) -> bool:
    return url.partition("/index.")[0].rstrip("/") == page.url.partition("/index.")[0].rstrip("/")


def _is_whole_home_page(page: Page) -> bool:
    """Some servers send every page of a working site with the status 404. An error page would say that it is one."""
    inner = {link.url for link in links(page) if host_of(link.url) == page.host and inner_path(link.url)}
    said = " ".join((*_headlines(page), *_first_words(page)))
    return bool(page.title) and not inner_path(page.url) and len(inner) > 1 and not _SAYS_NOT_FOUND.search(said)


def _headlines(page: Page) -> list[str]:
    titles = (page.title, *(node.text(separator=" ")[:200] for node in page.tree.css("h1")[:2]))
    return [" ".join(words(title)) for title in dict.fromkeys(titles)]


def _shows_email(page: Page) -> bool:
    return "@" in page.source and "@" in page_text(page).text


def _is_inner(target: str, host: str) -> bool:
    if target.startswith(("http", "//")):
        return host.removeprefix("www.") in target.partition("?")[0]
    return not _LANGUAGE_LINK.fullmatch(target) and not target.startswith(("#", "mailto:", "javascript:"))


@once_per_page
def _first_words(page: Page) -> list[str]:
    shown: list[str] = []
    for node in page.tree.body.traverse(include_text=True) if page.tree.body else ():
        if node.is_text_node and node.parent and node.parent.tag not in ("script", "style"):
            shown += words(node.text_content or "")
            if len(shown) > _MOST_WORDS:
                break
    return [word[:_LONGEST_WORD] for word in shown]

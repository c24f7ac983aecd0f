"""The foot of a page, where a builder signs. Many are not marked up as footers, and a cookie banner often follows."""

import re
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ...values.hosts import site_key
from ...values.text import fold
from ...values.urls import host_of, web_url
from ...web.page import Page, once_per_page
from ..links import footer_urls
from ..markup import BLOCK_TAGS
from ..page_text import PageText, Zone, page_text
from .not_builders import is_never_builders_host

COPYRIGHT = re.compile(r"©|copyright|droits reserv|rights reserved")
SMALL_PRINT = re.compile(rf"{COPYRIGHT.pattern}|mentions? legal")
NEAR = 300  # characters
_LAST_ANCHORS, _MOST_LINKS, _MOST_STEPS, _CONTEXT = 150, 12, 24, 160
_BLOCKS = frozenset({*BLOCK_TAGS.split(), "footer", "h1", "h2", "h3", "h4", "h5", "h6"})
_UNSEEN = frozenset({"script", "style", "svg", "noscript", "template", "head", "-comment"})


class Signature(NamedTuple):
    name: str
    domain: str | None
    matched_text: str


class OutsideLink(NamedTuple):
    url: str
    text: str
    labels: str  # its title, and its image's
    classes: str  # its own and its parent's
    before: str  # the folded text on each side, with a line for each block
    after: str
    is_at_foot: bool

    @property
    def line(self) -> str:
        return " ".join((self.before.rpartition("\n")[2], fold(self.text), self.after.partition("\n")[0]))


def is_at_foot(text: PageText, position: int) -> bool:
    if text.zone_at(position) is Zone.FOOTER or position > len(text.folded) - NEAR:
        return True
    line_start, line_end = text.folded.rfind("\n", 0, position), text.folded.find("\n", position)
    # "Mentions légales" is also in the menu at the top, so it counts on the same line only.
    return bool(
        COPYRIGHT.search(text.folded, max(0, position - NEAR), position + NEAR // 3)
        or SMALL_PRINT.search(text.folded, max(line_start, position - NEAR, 0), min(line_end, position + NEAR))
    )


@once_per_page
def last_outside_links(page: Page) -> list[OutsideLink]:
    """To sites that could be a builder's, last first."""
    # An app's scripts hold its footer anywhere.
    anchors = page.tree.css("footer a[href]" if page.is_from_script else "a[href]")[-_LAST_ANCHORS:]
    return list(islice(filter(None, (_outside_link(anchor, page) for anchor in reversed(anchors))), _MOST_LINKS))


def _outside_link(anchor: LexborNode, page: Page) -> OutsideLink | None:
    href = anchor.attributes.get("href") or ""
    if "//" not in href[:8] or f"//{page.host}/" in href or not (url := web_url(href, page.url)):
        return None
    if site_key(url) == site_key(page.url) or is_never_builders_host(host_of(url)):
        return None
    nodes = (anchor, *anchor.css("img")[:1])
    labels = (node.attributes.get(name) for node in nodes for name in ("title", "aria-label", "alt"))
    classes = (node.attributes.get(name) for node in (anchor, anchor.parent or anchor) for name in ("id", "class"))
    text = " ".join(anchor.text(separator=" ")[:400].split())
    before, after = _beside(anchor, backwards=True), _beside(anchor, backwards=False)
    is_last = len(after) < _CONTEXT // 2 or bool(SMALL_PRINT.search(before) or COPYRIGHT.search(after))
    at_foot = is_last or url in footer_urls(page)
    if not (at_foot or page_text(page).has_legal_text):
        return None
    return OutsideLink(
        url, text, " ".join(filter(None, labels))[:200], " ".join(filter(None, classes)), before, after, at_foot
    )


def _beside(node: LexborNode, *, backwards: bool) -> str:
    text = ""
    for _ in range(_MOST_STEPS):
        if (sibling := node.prev if backwards else node.next) is not None:
            node, piece = sibling, _text_of(sibling)
        elif (parent := node.parent) is not None:
            node, piece = parent, "\n" * (parent.tag in _BLOCKS)
        else:
            break
        text = piece + text if backwards else text + piece
        if len(text.strip()) > _CONTEXT:
            break
    text = re.sub(r" ?\n\s*", "\n", re.sub(r" +", " ", text))
    # Folded as a page's text is, which keeps "©" and separators.
    return PageText(text[-_CONTEXT:] if backwards else text[:_CONTEXT], "").folded


def _text_of(node: LexborNode) -> str:
    if node.tag in _UNSEEN:
        return ""
    text = node.text(separator=" ").strip()
    if len(text) > 8 * _CONTEXT:
        text = f"{text[: 4 * _CONTEXT]} {text[-4 * _CONTEXT :]}"
    edge = "\n" if node.tag in _BLOCKS else " "
    return f"{edge}{' '.join(text.split())}{edge}"

"""A page's links, resolved as a browser would."""

import re
from itertools import islice
from typing import NamedTuple

from ..values.urls import web_url
from ..web.page import Page, once_per_page
from .limits import both_ends

MAX_LINKS = 3000
_MAX_FOOTERS, _MOST_ENTRY_LINKS = 40, 4
_FOOTERS = "footer, [role=contentinfo], [id*=footer i], [class*=footer i], #colophon"
_GOES_TO = re.compile(
    r"""(?:\blocation(?:\.href)?\s?=\s?|\b(?:location\.(?:replace|assign)|window\.open)\(\s?)"""
    r"""(["'])([^"'\s]{1,500})\1(?!\s?\+)"""
)
# A redirect that waits for a click, or is for some visitors only, is not where the page leads.
_CONDITION = re.compile(r"\bif\b|\bswitch\b|\?[^=]|&&|function\s+\w|click|submit")
_LONGEST_REDIRECT = 600


class Link(NamedTuple):
    url: str  # http(s), in normal form, without its fragment
    text: str  # what it shows; for an icon, its label, title or image's `alt`


@once_per_page
def base_url(page: Page) -> str:
    """What relative addresses on the page are resolved against."""
    base = page.tree.css_first("base[href]")
    return (base and web_url(base.attrs.get("href") or "", page.url)) or page.url


@once_per_page
def links(page: Page) -> list[Link]:
    """In page order, with repeats and `onclick` targets. Leaves out `mailto:`, `tel:` and jumps within the page."""
    anchors = both_ends(page.tree.css("a[href], area[href], [onclick]"), MAX_LINKS)
    base, found = base_url(page), []
    for anchor in {anchor.mem_id: anchor for anchor in anchors}.values():
        attributes = anchor.attrs
        href = (attributes.get("href") or "").strip()
        if (not href or href.startswith(("#", "javascript:"))) and (
            scripted := _GOES_TO.search(f"{href} {attributes.get('onclick')}"[:1000])
        ):
            href = scripted[2]
        if not href or href[0] == "#" or not (url := web_url(href, base)):
            continue
        text = anchor.text(separator=" ").strip() or attributes.get("aria-label") or attributes.get("title")
        text = text or attributes.get("value")
        if not text and (image := anchor.css_first("img[alt]")):
            text = image.attrs.get("alt")
        found.append(Link(url, " ".join((text or "")[:400].split())))
    return found


def redirect_target(page: Page) -> str | None:
    """Where a refresh, or a short script with no condition, sends every visitor."""
    refresh = page.tree.css_first("meta[http-equiv=refresh i]")
    target = (refresh.attrs.get("content") or "").partition("=")[2].strip("'\" ") if refresh else ""
    if not target and page.holds("location"):
        codes = [node.attrs.get("onload") or node.text() for node in page.tree.css("script:not([src]), body[onload]")]
        plain = (code for code in codes[:20] if len(code) < _LONGEST_REDIRECT and not _CONDITION.search(code))
        target = next((found[2] for code in plain if (found := _GOES_TO.search(code)) and "open(" not in found[0]), "")
    url = web_url(target, base_url(page)) if target else None
    return url if url != page.url else None


def entry_links(page: Page) -> list[str]:
    """Where a page that is only a way in leads: its redirect, its frames, or the few links of a splash screen."""
    frames = (web_url(frame.attrs.get("src") or "", base_url(page)) for frame in page.tree.css("frame[src]"))
    urls = list(filter(None, (redirect_target(page), *islice(frames, _MOST_ENTRY_LINKS))))
    linked = list(dict.fromkeys(link.url for link in links(page) if link.url != page.url))
    return urls + (linked if len(linked) <= _MOST_ENTRY_LINKS else [])


@once_per_page
def footer_urls(page: Page) -> set[str | None]:
    """Where the links of its footers lead."""
    targets = set[str]()
    footers = [node for node in page.tree.css(_FOOTERS) if node.tag not in ("html", "body")]
    for footer in both_ends(footers, _MAX_FOOTERS):
        # Themes put classes such as `has-sticky-footer` on what wraps the whole page.
        if footer.tag == "footer" or not footer.css_first("main, h1, footer"):
            targets.update(anchor.attrs.get("href") or "" for anchor in both_ends(footer.css("a[href]"), MAX_LINKS))
    return {web_url(href.strip(), base_url(page)) for href in targets}

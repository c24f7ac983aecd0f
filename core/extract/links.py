"""A page's links, resolved as a browser would."""

from typing import NamedTuple

from ..values.urls import web_url
from ..web.page import Page, once_per_page
from .limits import both_ends

MAX_LINKS = 3000
_MAX_FOOTERS, _MOST_ENTRY_LINKS = 40, 4
_FOOTERS = "footer, [role=contentinfo], [id*=footer i], [class*=footer i], #colophon"


class Link(NamedTuple):
    url: str  # http(s), in normal form, without its fragment
    text: str  # what it shows; for an icon, its label, title or image's `alt`
    in_footer: bool


@once_per_page
def base_url(page: Page) -> str:
    """What relative addresses on the page are resolved against."""
    base = page.tree.css_first("base[href]")
    return (base and web_url(base.attrs.get("href") or "", page.url)) or page.url


@once_per_page
def links(page: Page) -> list[Link]:
    """In page order, repeats included. Leaves out `mailto:`, `tel:`, scripts and jumps within the page."""
    anchors = both_ends(page.tree.css("a[href], area[href]"), MAX_LINKS)
    base, in_footer, found = base_url(page), _footer_anchors(page), []
    for anchor in anchors:
        attributes = anchor.attrs
        href = (attributes.get("href") or "").strip()
        if not href or href[0] == "#" or not (url := web_url(href, base)):
            continue
        text = anchor.text(separator=" ").strip() or attributes.get("aria-label") or attributes.get("title")
        if not text and (image := anchor.css_first("img[alt]")):
            text = image.attrs.get("alt")
        found.append(Link(url, " ".join((text or "")[:400].split()), anchor.mem_id in in_footer))
    return found


def entry_links(page: Page) -> list[str]:
    """Where a page that is only a way in leads: its refresh, its frames, or the few links of a splash screen."""
    refresh = page.tree.css_first("meta[http-equiv=refresh i]")
    targets = [(refresh.attrs.get("content") or "").partition("=")[2].strip("'\" ")] if refresh else []
    targets += [frame.attrs.get("src") or "" for frame in page.tree.css("frame[src]")[:_MOST_ENTRY_LINKS]]
    urls = [url for target in targets if target and (url := web_url(target, base_url(page)))]
    linked = list(dict.fromkeys(link.url for link in links(page) if link.url != page.url))
    return urls + (linked if len(linked) <= _MOST_ENTRY_LINKS else [])


def _footer_anchors(page: Page) -> set[int]:
    inside = set[int]()
    footers = [node for node in page.tree.css(_FOOTERS) if node.tag not in ("html", "body")]
    for footer in both_ends(footers, _MAX_FOOTERS):
        # Themes put classes such as `has-sticky-footer` on what wraps the whole page.
        if footer.tag == "footer" or not footer.css_first("main, h1, footer"):
            inside.update(anchor.mem_id for anchor in footer.css("a[href]"))
    return inside

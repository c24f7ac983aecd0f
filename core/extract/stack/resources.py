"""What a page loads and where its forms go, read from its markup. Its text is never looked at."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from ...values.urls import web_url
from ...web.page import Page, once_per_page


class Way(StrEnum):
    """How a vendor showed itself. The values are written in evidence."""

    SCRIPT = "script"
    STYLESHEET = "feuille de style"
    FRAME = "iframe"
    IMAGE = "image"
    FORM = "formulaire"
    LINK = "lien"
    GENERATOR = "balise generator"
    HEADER = "en-tête HTTP"
    ADDRESS = "adresse du site"


class Resource(NamedTuple):
    way: Way
    url: str


# Lazy loaders and cookie banners keep the address aside until it is wanted.
_SOURCES = ("src", "data-src", "data-lazy-src", "data-rocket-src", "data-cmplz-src", "data-cookieblock-src")
_ELEMENTS = {
    "script": (Way.SCRIPT, _SOURCES),
    "link": (Way.STYLESHEET, ("href",)),
    "iframe": (Way.FRAME, _SOURCES),
    "img": (Way.IMAGE, _SOURCES),
    "form": (Way.FORM, ("action",)),
}
_MOST_OF_A_KIND = 400
_LONGEST_SNIPPET = 20_000  # vendors' snippets are short; a bundle names every vendor that it could load
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|^[ \t]*//[^\n]*", re.DOTALL | re.MULTILINE)
_QUOTED_URL = re.compile(r"""["'`](?:(?:https?:)?//|\.)([a-z0-9-]{1,63}\.[a-z0-9.-]{2,100}(?:/[^\s"'`\\]{0,300})?)""")
_REQUEST = re.compile(r"""(?:fetch\(|\.post\(|["']POST["'],)\s{0,20}["'`](https://[^\s"'`\\]{4,300})""")


@once_per_page
def resources_of(page: Page) -> list[Resource]:
    """Hints (`preconnect`, `dns-prefetch`) load nothing and are left out, as are the site's own images."""
    found = dict.fromkeys(
        address
        for tag, (way, attributes) in _ELEMENTS.items()
        for node in page.tree.tags(tag)[:_MOST_OF_A_KIND]
        for address in _addresses(node, way, attributes)
    )
    own = f"//{page.host}/"
    wanted = ((way, address) for way, address in found if way is not Way.IMAGE or own not in address)
    return [Resource(way, url) for way, address in wanted if (url := web_url(address, page.url))]


def _addresses(node: LexborNode, way: Way, names: tuple[str, ...]) -> Iterator[tuple[Way, str]]:
    attributes = node.attributes
    if way is Way.STYLESHEET and not (
        "stylesheet" in (attributes.get("rel") or "").lower() or attributes.get("as") == "style"
    ):
        return
    for name in names:
        if (address := attributes.get(name)) and (way is not Way.IMAGE or "//" in address[:8]):
            yield way, address
    if way is Way.SCRIPT and not any(kind in (attributes.get("type") or "") for kind in ("json", "template", "html")):
        yield from _asked_by_snippet(node.text())


def _asked_by_snippet(code: str) -> Iterator[tuple[Way, str]]:
    """Most vendors are installed by a few lines that add their script to the page."""
    if len(code) > _LONGEST_SNIPPET or not ("createElement" in code or "https://" in code):
        return
    code = _COMMENT.sub("", code)
    if "createElement" in code and ".src" in code:
        links = set(re.findall(r"""href\s{0,3}=\s{0,3}\\?["'`]https?://([^\s"'`\\]{1,400})""", code))
        yield from ((Way.SCRIPT, f"https://{address}") for address in _QUOTED_URL.findall(code) if address not in links)
    yield from ((Way.FORM, address) for address in _REQUEST.findall(code))

"""The vendors that a site's pages show, and on how many of those pages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ...values.hosts import site_key
from ...values.urls import host_of, path_of
from ...web.page import Page, once_per_page
from ..links import links
from .loads import Load, Way, loads_of
from .not_builders import is_shared_cdn
from .vendors import Category, Vendor, vendor_generating, vendor_linked, vendor_serving, vendors_in_path

_SIGNS = (b"//", b".js", b".css", b"enerator")  # a page with none of these has nothing to show
_CODE = (Way.SCRIPT, Way.STYLESHEET)


class VendorMention(NamedTuple):
    vendor: Vendor
    way: Way
    shown: str  # the URL, or the generator tag's content
    host: str | None  # None when the site serves it itself


class Tool(Struct, frozen=True):
    name: str
    category: Category
    pages: list[str]  # those it was seen on
    hosts: list[str]
    ways: list[Way]
    example: str  # what the first of those pages showed


def tools_on(pages: Sequence[Page]) -> list[Tool]:
    """Most pages first. A site has one CMS: that of its home page, by its generator tag if it has one."""
    seen = defaultdict[Vendor, list[tuple[Page, VendorMention]]](list)
    for page in pages:
        for sighting in _sightings(page):
            seen[sighting.vendor].append((page, sighting))
    tools = [
        Tool(
            *vendor,
            pages=list(dict.fromkeys(page.url for page, _ in found)),
            hosts=sorted({sighting.host for _, sighting in found if sighting.host}),
            ways=list(dict.fromkeys(sighting.way for _, sighting in found)),
            example=found[0][1].shown[:300],
        )
        for vendor, found in seen.items()
    ]
    platforms = [tool for tool in tools if tool.category is Category.CMS]
    others = [tool for tool in tools if tool.category is not Category.CMS]
    return platforms[:1] + sorted(others, key=lambda tool: -len(tool.pages))


@once_per_page
def _sightings(page: Page) -> list[VendorMention]:
    if not any(sign in page.body for sign in _SIGNS):  # spares parsing a page that no other reader parsed
        return []
    found = list(_generators(page))
    for load in loads_of(page):
        found += _loaded(load, page)
    for link in links(page):
        if (host := host_of(link.url)) != page.host and (vendor := vendor_linked(link.url)):
            found.append(VendorMention(vendor, Way.LINK, link.url, host))
    return found


def _generators(page: Page) -> Iterator[VendorMention]:
    for tag in page.tree.head.css("meta[name=generator i]")[:20] if page.tree.head else ():
        if vendor := vendor_generating(content := (tag.attributes.get("content") or "")[:100]):
            yield VendorMention(vendor, Way.GENERATOR, content, None)


def _loaded(load: Load, page: Page) -> Iterator[VendorMention]:
    way, url = load
    host = host_of(url)
    if vendor := vendor_serving(url):
        # A picture borrowed from a platform's servers does not make the site one of that platform's.
        if way in _CODE or vendor.category is not Category.CMS:
            yield VendorMention(vendor, way, url, host)
    elif way is Way.FRAME and (vendor := vendor_linked(url)):
        yield VendorMention(vendor, way, url, host)
    elif way in _CODE and (host == page.host or is_shared_cdn(host) or site_key(url) == site_key(page.url)):
        yield from (VendorMention(vendor, way, url, None) for vendor in vendors_in_path(path_of(url)))

"""The vendors that a site's pages show, and on how many of those pages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from ....schemas.records import Company
from ...values.hosts import site_key
from ...values.urls import host_of, path_of
from ...web.page import Page
from ..links import Link, links
from .link_owner import is_sites_own
from .not_builders import is_shared_cdn
from .resources import Resource, Way, resources_of
from .vendors import Category, Vendor, vendor_generating, vendor_linked, vendor_serving, vendors_in_path
from .versions import declarations

# Sites also link to other businesses' pages at these.
_SHARED_WITH_OTHERS = (Category.BOOKING, Category.ORDERING, Category.PAYMENTS)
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


def tools_on(pages: Sequence[Page], company: Company | None = None) -> list[Tool]:
    """Most pages first. A site has one CMS: that of its home page, by its generator tag if it has one."""
    seen = defaultdict[Vendor, list[tuple[Page, VendorMention]]](list)
    for page in pages:
        for mention in _mentions(page, company or Company()):
            seen[mention.vendor].append((page, mention))
    tools = [
        Tool(
            *vendor,
            pages=list(dict.fromkeys(page.url for page, _ in found)),
            hosts=sorted({mention.host for _, mention in found if mention.host}),
            ways=list(dict.fromkeys(mention.way for _, mention in found)),
            example=found[0][1].shown[:300],
        )
        for vendor, found in seen.items()
    ]
    platforms = [tool for tool in tools if tool.category is Category.CMS]
    others = [tool for tool in tools if tool.category is not Category.CMS]
    return platforms[:1] + sorted(others, key=lambda tool: -len(tool.pages))


def _mentions(page: Page, company: Company) -> Iterator[VendorMention]:
    yield from _declared(page)
    for resource in resources_of(page):
        yield from _loaded(resource, page)
    linked = defaultdict[Vendor, dict[str, Link]](dict)
    for link in links(page):
        if host_of(link.url) != page.host and (vendor := vendor_linked(link.url)):
            linked[vendor].setdefault(link.url.partition("?")[0], link)
    for vendor, by_address in linked.items():
        for link in by_address.values():
            if vendor.category not in _SHARED_WITH_OTHERS or is_sites_own(link, vendor.name, by_address, page, company):
                yield VendorMention(vendor, Way.LINK, link.url, host_of(link.url))


def _declared(page: Page) -> Iterator[VendorMention]:
    for source, content in declarations(page):
        if vendor := vendor_generating(f"author {content}" if source == "author" else content):
            way = Way.GENERATOR if source in ("generator", "author") else Way.HEADER
            yield VendorMention(vendor, way, content if source == "generator" else f"{source}: {content}", None)
    if (vendor := vendor_serving(page.url)) and vendor.category is Category.CMS:
        yield VendorMention(vendor, Way.ADDRESS, page.url, None)


def _loaded(resource: Resource, page: Page) -> Iterator[VendorMention]:
    way, url = resource
    host = host_of(url)
    if vendor := vendor_serving(url):
        # A picture borrowed from a platform's servers does not make the site one of that platform's.
        if way in _CODE or vendor.category is not Category.CMS:
            yield VendorMention(vendor, way, url, host)
    elif way is Way.FRAME and (vendor := vendor_linked(url)):
        yield VendorMention(vendor, way, url, host)
    elif way in _CODE and (host == page.host or is_shared_cdn(host) or site_key(url) == site_key(page.url)):
        yield from (VendorMention(vendor, way, url, None) for vendor in vendors_in_path(path_of(url)))

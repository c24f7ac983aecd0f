"""The schema.org data that a page embeds."""

import json
import re
from contextlib import suppress
from typing import Any

import json_repair
from selectolax.lexbor import LexborNode

from ..web.page import Page, once_per_page

Thing = dict[str, Any]

_MAX_BLOCKS, _MAX_BLOCK_LENGTH, _MAX_VALUES = 30, 300_000, 20_000
_LONGEST_REPAIRED, _MAX_REPAIRS = 6_000, 2  # repair is slow
_MAX_TAGS, _MAX_ANCESTORS = 500, 30
# Microdata's names, then Open Graph's.
_PROPERTIES = {
    name: name
    for name in ("email", "telephone", "faxNumber", "streetAddress", "postalCode", "addressLocality", "sameAs")
} | {
    "phone_number": "telephone", "fax_number": "faxNumber", "street_address": "streetAddress",
    "postal_code": "postalCode", "locality": "addressLocality", "publisher": "sameAs",
}  # fmt: skip
# An organisation reached through one of these is someone else.
_OTHER_PEOPLE = frozenset({
    "author", "creator", "review", "reviews", "brand", "manufacturer", "parentOrganization", "memberOf", "sponsor",
    "funder", "performer", "organizer", "itemListElement", "alumniOf", "recognizedBy", "containedInPlace", "mentions",
    "areaServed", "hasCredential", "contributor", "affiliation",
})  # fmt: skip
_NOT_BUSINESSES = frozenset({"Event", "Product", "Offer", "Review", "JobPosting", "Article", "BlogPosting", "City"})


@once_per_page
def json_ld(page: Page) -> list[Thing]:
    """Every object of every block, nested ones included, parents first. A broken block is repaired."""
    return _things(_documents(page), frozenset())


@once_per_page
def organisations(page: Page) -> list[Thing]:
    """The objects that may describe the site's owner, with their addresses and contact points."""
    return _things(_documents(page), _OTHER_PEOPLE, _NOT_BUSINESSES) + _in_markup(page)


def form_of(thing: Thing) -> str:
    """How it was written, for evidence."""
    return "microdonnées" if thing.get("@source") == "markup" else "JSON-LD"


def types_of(thing: Thing) -> list[str]:
    return [name.rpartition("/")[2] for name in texts_of(thing, "@type")]


def texts_of(thing: Thing, key: str) -> list[str]:
    """A property's plain values, whether it holds one or a list."""
    value = thing.get(key)
    values = value[:50] if isinstance(value, list) else [value]
    texts = (str(item)[:2048].strip() for item in values if isinstance(item, str | int | float))
    return [text.encode(errors="replace").decode() for text in texts if text]  # JSON can spell a lone surrogate


@once_per_page
def _documents(page: Page) -> list[object]:
    documents, broken = [], []
    for script in page.tree.css("script[type*='ld+json' i]")[:_MAX_BLOCKS]:
        block = script.text()
        start = re.search(r"\[\s{0,20}\{|\{", block)  # comments and CDATA markers often wrap the data
        if start and len(block) <= _MAX_BLOCK_LENGTH:
            try:
                documents.append(json.JSONDecoder(strict=False).raw_decode(block, start.start())[0])
            except (ValueError, RecursionError):
                broken.append(block[start.start() : start.start() + _LONGEST_REPAIRED])
    for block in broken[:_MAX_REPAIRS]:
        with suppress(ValueError, RecursionError):
            documents.append(json_repair.loads(block))
    return documents


def _in_markup(page: Page) -> list[Thing]:
    """What microdata and Open Graph say without showing it."""
    thing: Thing = {}
    for node in page.tree.css("[itemprop], meta[property]")[:_MAX_TAGS]:
        attributes = node.attributes
        name, value = attributes.get("itemprop") or attributes.get("property"), attributes.get("content")
        value = value or (attributes.get("href") if node.tag == "link" else None)
        if value and (key := _PROPERTIES.get((name or "").rpartition(":")[2])) and not _is_someone_elses(node):
            thing.setdefault(key, value)
    return [thing | {"@source": "markup"}] if thing else []


def _is_someone_elses(node: LexborNode) -> bool:
    for _ in range(_MAX_ANCESTORS):
        if (parent := node.parent) is None or not parent.is_element_node:
            break
        node, role, kind = parent, parent.attrs.get("itemprop"), parent.attrs.get("itemtype") or ""
        if role in _OTHER_PEOPLE or kind.rpartition("/")[2] in _NOT_BUSINESSES:
            return True
    return False


def _things(
    documents: list[object], skipped_keys: frozenset[str], skipped_types: frozenset[str] = frozenset()
) -> list[Thing]:
    things, pending = [], documents[::-1]
    for _ in range(_MAX_VALUES):
        if not pending:
            break
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and skipped_types.isdisjoint(types_of(value)):
            things.append(value)
            pending += [
                v for key, v in reversed(value.items()) if isinstance(v, dict | list) and key not in skipped_keys
            ]
    return things

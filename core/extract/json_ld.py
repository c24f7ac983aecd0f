"""The schema.org data that a page embeds."""

import json
import re
from typing import Any

from ..web.page import Page, once_per_page

Thing = dict[str, Any]

_MAX_BLOCKS, _MAX_BLOCK_LENGTH, _MAX_VALUES = 30, 300_000, 20_000
_BLOCK = re.compile(r"/ld\+json[^<>]{0,200}>([^<]*+(?:<(?!/script)[^<]*+)*+)")
_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")
# An organisation reached through one of these is someone else.
_OTHER_PEOPLE = frozenset({
    "author", "creator", "review", "reviews", "brand", "manufacturer", "parentOrganization", "memberOf", "sponsor",
    "funder", "performer", "organizer", "itemListElement", "alumniOf", "recognizedBy", "containedInPlace", "mentions",
    "areaServed", "hasCredential", "contributor", "affiliation",
})  # fmt: skip
_NOT_BUSINESSES = frozenset({"Event", "Product", "Offer", "Review", "JobPosting", "Article", "BlogPosting", "City"})


@once_per_page
def json_ld(page: Page) -> list[Thing]:
    """Every object of every block, nested ones included, parents first. A block past repair is skipped."""
    return _things(_documents(page), frozenset())


@once_per_page
def organisations(page: Page) -> list[Thing]:
    """The objects that may describe the site's owner, with their addresses and contact points."""
    return _things(_documents(page), _OTHER_PEOPLE, _NOT_BUSINESSES)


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
    documents = []
    for block in _BLOCK.findall(page.source)[:_MAX_BLOCKS] if page.is_html else ():
        # Comments and CDATA markers often wrap the data.
        starts = [at for at in (block.find("{"), block.find("[{")) if at >= 0]
        if starts and len(block) <= _MAX_BLOCK_LENGTH:
            try:
                documents.append(
                    json.JSONDecoder(strict=False).raw_decode(_TRAILING_COMMA.sub("", block[min(starts) :]))[0]
                )
            except (ValueError, RecursionError):
                continue
    return documents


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

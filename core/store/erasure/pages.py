"""Erasing from the page cache. Nothing depends on it, so whole sites go."""

import re
from pathlib import Path

import msgspec
import zstandard

from ...disk import sqlite
from ...extract.identifiers import sirens
from ...extract.parties import Speaker
from ...web.cache import cache_path
from ...web.page import Page
from ..screening import shows_opposed
from .plan import Plan, bare_host

_MOST_SEARCHED_BYTES = 200_000_000  # reading more would take many minutes, so such a cache is emptied
_NUMERIC_ENTITY = re.compile(rb"&#\w+;")
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")


def note_cached_sites(plan: Plan, home: Path) -> None:
    """Adds the sites that show an opposed value, and those that give an opposed SIREN as their own."""
    if not sqlite.exists_unless_damaged(path := cache_path(home)):
        return
    # A large cache is emptied anyway, but it may be all that ties a site to a SIREN.
    is_large = path.stat().st_size > _MOST_SEARCHED_BYTES
    numbers = [value.encode() for kind, value in plan.opposition.recognised if kind == "siren"]
    if is_large and not numbers:
        return
    with sqlite.opened(path) as sql:
        for url, headers, body in sql.execute("SELECT url, headers, body FROM pages"):
            try:
                source = zstandard.decompress(body)
                if is_large and not _has_digits_of(numbers, source):
                    continue
                page = Page(url, source, headers=msgspec.json.decode(headers))
            except (zstandard.ZstdError, msgspec.DecodeError):
                plan.hosts.add(_site_of(url) or url)
                continue
            if shows_opposed(plan.opposition, page):
                plan.hosts.add(_site_of(url) or url)
                own = {mention.value for mention in sirens(page) if mention.speaker is Speaker.OWNER}
                if len(own) == 1 and plan.opposition.bars("siren", own.pop()) and not _is_search(url):
                    plan.add_opposed_site(url)


def _has_digits_of(numbers: list[bytes], source: bytes) -> bool:
    """Many times as quick as reading the page."""
    digits = _NUMERIC_ENTITY.sub(b"", source).translate(None, _NOT_DIGITS)
    return any(number in digits for number in numbers)


def erase_from_cache(plan: Plan, home: Path) -> int:
    """Returns how many pages went."""
    if not sqlite.exists_unless_damaged(path := cache_path(home)):
        return 0
    with sqlite.opened(path) as sql:
        is_too_big = plan.pattern is not None and path.stat().st_size > _MOST_SEARCHED_BYTES
        drops_searches = bool(plan.companies)  # a search is kept under its query, which is a company's name
        deleted = [
            rowid
            for rowid, url, at in sql.execute("SELECT rowid, url, fetched_at FROM pages")
            if is_too_big or at < plan.before or _site_of(url) in plan.hosts or (drops_searches and _is_search(url))
        ]
        sql.execute(f"DELETE FROM pages WHERE rowid {sqlite.AMONG}", (sqlite.as_json(deleted),))
    if deleted or plan.pattern:  # a page that was evicted may still be in the file's free space
        sqlite.compact(path)
    return len(deleted)


def _is_search(key: str) -> bool:
    return not key.startswith(("http://", "https://"))


def _site_of(key: str) -> str | None:
    return key if _is_search(key) else bare_host(key)

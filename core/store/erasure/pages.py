"""Erasing from the page cache, the audits and the logs. Nothing depends on them, so whole sites and files go."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

import msgspec
import zstandard

from ...disk import sqlite
from ...web.cache import cache_path
from ...web.page import Page
from ..mentions import mentions
from ..screening import shows_opposed
from .findings import compact, opened
from .plan import Plan, bare_host

_MOST_SEARCHED_BYTES = 200_000_000  # reading more would take many minutes, so such a cache is emptied


def erase_from_cache(plan: Plan, home: Path) -> int:
    """Returns how many pages went."""
    if not (path := cache_path(home)).exists():
        return 0
    if sqlite.is_damaged(path):
        sqlite.delete(path)
        return 0
    with closing(opened(path)) as sql:
        is_too_big = plan.pattern is not None and path.stat().st_size > _MOST_SEARCHED_BYTES
        searched = sql.execute("SELECT url, headers, body FROM pages") if plan.pattern and not is_too_big else ()
        showing = {url for url, headers, body in searched if _shows(plan, url, headers, body)}
        hosts = plan.hosts | {_site_of(url) for url in showing}
        # A search is kept under its query, which is a company's name.
        drops_searches = bool(plan.companies)
        deleted = [
            rowid
            for rowid, url, fetched_at in sql.execute("SELECT rowid, url, fetched_at FROM pages")
            if is_too_big or fetched_at < plan.before or _site_of(url) in hosts or (drops_searches and _is_search(url))
        ]
        sql.execute("DELETE FROM pages WHERE rowid IN (SELECT value FROM json_each(?))", (str(deleted),))
    compact(path)
    return len(deleted)


def _is_search(key: str) -> bool:
    return not key.startswith(("http://", "https://"))


def _site_of(key: str) -> str | None:
    return key if _is_search(key) else bare_host(key)


def _shows(plan: Plan, url: str, headers: bytes, body: bytes) -> bool:
    try:
        page = Page(url, zstandard.decompress(body), headers=msgspec.json.decode(headers))
    except (zstandard.ZstdError, msgspec.DecodeError):
        return True
    return shows_opposed(plan.opposition, page)


def erase_from_audits(plan: Plan, home: Path, old_sites: set[str]) -> int:
    """Returns how many dumps and briefs went. `old_sites` were first audited before the retention limit."""
    by_site = defaultdict(list)
    for path in filter(Path.is_file, (home / "audits").rglob("*")):
        stem = path.name.removesuffix(".manifest.json").removesuffix(".md").removesuffix(".json")
        by_site[stem.rpartition(".")[0]].append(path)  # without the revision or the language
    deleted = [
        path
        for site, paths in by_site.items()
        if site in plan.hosts or site in old_sites or any(_is_due(plan, path) for path in paths)
        for path in paths
    ]
    for path in deleted:
        path.unlink()
    return len(deleted)


def erase_from_logs(plan: Plan, home: Path) -> None:
    """Emptied rather than deleted, since `serve` may have them open."""
    for pattern in ("runs/*/*.log", "logs/*.log", "prefect/*.log"):
        for path in home.glob(pattern):
            if _is_due(plan, path):
                path.write_bytes(b"")


def _is_due(plan: Plan, path: Path) -> bool:
    if path.stat().st_mtime < plan.before or not plan.pattern:
        return path.stat().st_mtime < plan.before
    text = f"{path.name} {path.read_text(errors='replace')}"
    return plan.matches(text) and mentions(plan.opposition, text.replace("\\n", " "))

"""Replies kept on disk for a few days, within a size limit, shared by every process."""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import zstandard

from ...schemas.settings import Settings
from ..disk.sqlite import connect, delete, is_damage
from ..values.opposition import Opposition
from .page import Page

_FLUSH_S = 0.25
_EVICTED_AT_ONCE = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    url TEXT NOT NULL UNIQUE, fetched_at REAL NOT NULL, status INTEGER NOT NULL, headers BLOB NOT NULL,
    truncated INTEGER NOT NULL, body BLOB NOT NULL
)"""
# Version 0 believed any reply in the clear, a captive portal's included, and any empty search.
_UPGRADE = """
DELETE FROM pages WHERE url GLOB 'http://*' OR (url GLOB 'search:*' AND length(body) < 10); PRAGMA user_version = 1"""

ShowsOpposed = Callable[[Opposition, Page], bool]
_Row = tuple[str, float, int, bytes, bool, bytes]
_log = logging.getLogger(__name__)


def cache_path(home: Path) -> Path:
    return home / "pages.sqlite"


class PageCache:
    """Nothing is kept of a site that shows a forgotten value. Telling takes `shows_opposed`: without it, all may."""

    def __init__(
        self,
        settings: Settings,
        fresh_since: float = 0,
        opposition: Opposition | None = None,
        shows_opposed: ShowsOpposed | None = None,
        *,
        is_read_only: bool = False,
    ) -> None:
        self._path, self._max_bytes = cache_path(settings.home), settings.page_cache_mb * 1_000_000
        self._keep_s, self._fresh_since = settings.page_cache_days * 86400, fresh_since
        self._opposition, self._shows_opposed, self._is_read_only = opposition, shows_opposed, is_read_only
        self._compressor, self._decompressor = zstandard.ZstdCompressor(level=1), zstandard.ZstdDecompressor()
        self._unwritten: dict[str, _Row] = {}
        self._barred: set[str] = set()
        self._to_drop: list[str] = []
        self._flushing: asyncio.Task[None] | None = None
        self._closing = asyncio.Event()
        self._is_damaged = False
        self._open()

    def _open(self) -> None:
        self._reader, self._writer = (connect(self._path, _SCHEMA, is_cache=True) for _ in range(2))
        self._inode = self._path.stat().st_ino
        try:
            if self._writer.execute("PRAGMA user_version").fetchone() == (0,):
                self._writer.executescript(_UPGRADE)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            self._start_again()

    def _start_again(self) -> None:
        _log.warning("the page cache was damaged, and starts again empty")
        with closing(self._reader), closing(self._writer), suppress(FileNotFoundError):
            if self._path.stat().st_ino == self._inode:  # or another process has already done it
                delete(self._path)
        self._is_damaged = False
        self._open()

    def get(self, url: str) -> Page | None:
        try:
            row = (
                self._unwritten.get(url) or self._reader.execute("SELECT * FROM pages WHERE url = ?", (url,)).fetchone()
            )
            if row is None or row[1] < max(self._fresh_since, time.time() - self._keep_s):
                return None
            _, fetched_at, status, headers, truncated, body = row
            body, headers = self._decompressor.decompress(body), msgspec.json.decode(headers)
            return Page(url, body, status, headers, fetched_at, bool(truncated))
        except (zstandard.ZstdError, msgspec.DecodeError, TypeError):
            return None  # the page is fetched again, and takes the damaged row's place
        except sqlite3.DatabaseError as error:
            self._is_damaged |= is_damage(error)
            self._flush_soon()
            return None

    def put(self, page: Page) -> None:
        """`page.url` is the key. It need not be a real URL: search results are kept here too."""
        if self._is_read_only or (self._opposition and self._is_barred(page, self._opposition)):
            return
        headers, body = msgspec.json.encode(page.headers), self._compressor.compress(page.body)
        self._unwritten[page.url] = (page.url, page.fetched_at, page.status, headers, page.truncated, body)
        self._flush_soon()

    def _is_barred(self, page: Page, opposition: Opposition) -> bool:
        if self._shows_opposed is None or (site := _site_of(page.url)) in self._barred:
            return True
        if is_barred := self._shows_opposed(opposition, page):
            self._barred.add(site)
            self._unwritten = {url: row for url, row in self._unwritten.items() if _site_of(url) != site}
            self._to_drop += [f"{scheme}://{www}{site}" for scheme in ("http", "https") for www in ("", "www.")]
            self._flush_soon()
        return is_barred

    def _flush_soon(self) -> None:
        self._flushing = self._flushing or asyncio.create_task(self._flush())

    async def _flush(self) -> None:
        try:
            while self._unwritten or self._to_drop or self._is_damaged:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closing.wait(), _FLUSH_S)
                rows, origins, self._to_drop = list(self._unwritten.values()), self._to_drop, []
                try:
                    if self._is_damaged:
                        self._start_again()
                    await asyncio.to_thread(self._write, rows, origins)
                except sqlite3.Error as error:  # a full disk must not cost the row its verdict
                    self._is_damaged = is_damage(error)
                    if not self._is_damaged:
                        _log.warning("pages were not cached: %s", error)
                for row in rows:
                    if self._unwritten.get(row[0]) is row:
                        del self._unwritten[row[0]]
        finally:
            self._flushing = None

    def _write(self, rows: list[_Row], dropped_origins: list[str]) -> None:
        with self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
            self._writer.execute(f"PRAGMA secure_delete = {int(bool(dropped_origins))}")
            for origin in dropped_origins:
                self._writer.execute("DELETE FROM pages WHERE url >= ? AND url < ?", (f"{origin}/", f"{origin}0"))
            # One statement for many rows: each statement has to win the interpreter lock back from a busy loop.
            for start in range(0, len(rows), 1000):
                some = rows[start : start + 1000]
                slots = ",".join(["(?,?,?,?,?,?)"] * len(some))
                self._writer.execute(f"REPLACE INTO pages VALUES {slots}", [cell for row in some for cell in row])
            while self._must_evict():
                oldest = "SELECT rowid FROM pages ORDER BY rowid LIMIT ?"
                self._writer.execute(f"DELETE FROM pages WHERE rowid IN ({oldest})", (_EVICTED_AT_ONCE,))

    def _must_evict(self) -> bool:
        """Rows are in order of arrival, so the oldest go first, whether expired or in the way."""
        (must,) = self._writer.execute(
            """SELECT (page_count - freelist_count) * page_size > ? AND EXISTS (SELECT 1 FROM pages)
                   OR (SELECT fetched_at FROM pages ORDER BY rowid LIMIT 1 OFFSET ?) < ?
               FROM pragma_page_count, pragma_freelist_count, pragma_page_size""",
            (self._max_bytes, _EVICTED_AT_ONCE, time.time() - self._keep_s),
        ).fetchone()
        return bool(must)

    async def close(self) -> None:
        self._closing.set()
        try:
            if self._flushing:
                await self._flushing
        finally:
            self._reader.close()
            self._writer.close()


def _site_of(key: str) -> str:
    return key.split("/", 3)[2].removeprefix("www.") if key.startswith(("http://", "https://")) else key

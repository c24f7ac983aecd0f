"""Replies kept on disk for a few days, within a size limit, shared by every process."""

import asyncio
import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import msgspec
import zstandard

from ...schemas.settings import Settings
from ..disk.sqlite import connect
from .page import Page

_FLUSH_S = 0.25
_EVICTED_AT_ONCE = 500
_SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    url TEXT NOT NULL UNIQUE, fetched_at REAL NOT NULL, status INTEGER NOT NULL, headers BLOB NOT NULL,
    truncated INTEGER NOT NULL, body BLOB NOT NULL
)"""

_Row = tuple[str, float, int, bytes, bool, bytes]
_log = logging.getLogger(__name__)


def cache_path(home: Path) -> Path:
    return home / "pages.sqlite"


class PageCache:
    def __init__(self, settings: Settings, fresh_since: float = 0) -> None:
        self._path, self._max_bytes = cache_path(settings.home), settings.page_cache_mb * 1_000_000
        self._keep_s, self._fresh_since = settings.page_cache_days * 86400, fresh_since
        self._reader, self._writer = connect(self._path, _SCHEMA), connect(self._path, _SCHEMA)
        self._compressor = zstandard.ZstdCompressor(level=1)
        self._unwritten: dict[str, _Row] = {}
        self._flushing: asyncio.Task[None] | None = None

    def get(self, url: str) -> Page | None:
        row = self._unwritten.get(url) or self._reader.execute("SELECT * FROM pages WHERE url = ?", (url,)).fetchone()
        if row is None or row[1] < max(self._fresh_since, time.time() - self._keep_s):
            return None
        _, fetched_at, status, headers, truncated, body = row
        return Page(url, zstandard.decompress(body), status, msgspec.json.decode(headers), fetched_at, bool(truncated))

    def put(self, page: Page) -> None:
        """`page.url` is the key. It need not be a real URL: search results are kept here too."""
        headers, body = msgspec.json.encode(page.headers), self._compressor.compress(page.body)
        self._unwritten[page.url] = (page.url, page.fetched_at, page.status, headers, page.truncated, body)
        if self._flushing is None:
            self._flushing = asyncio.create_task(self._flush())

    async def _flush(self) -> None:
        while self._unwritten:
            await asyncio.sleep(_FLUSH_S)
            rows = list(self._unwritten.values())
            try:
                await asyncio.to_thread(self._write, rows)
            except sqlite3.Error as error:  # a full disk must not cost the row its verdict
                _log.warning("pages were not cached: %s", error)
            for row in rows:
                self._unwritten.pop(row[0], None)
        self._flushing = None

    def _write(self, rows: list[_Row]) -> None:
        with self._writer:
            self._writer.execute("BEGIN IMMEDIATE")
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
        with closing(self._reader), closing(self._writer):
            if self._flushing:
                await self._flushing

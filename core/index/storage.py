"""index.sqlite: one row a domain, and a full-text index of their terms."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from ...schemas.errors import InputError, SiteproofError
from ..disk.sqlite import connect, is_damage
from . import index_path
from .entries import Entry, key_of, pack, unpack
from .terms import SIREN

FOR_GOOD = 2**62  # as a time to read again
_VERSION = 1
_RETRY_S = 7 * 86400
_ROWS_AT_ONCE = 2000
# A row that changes gets a new `id`, so readers can follow the table. With no `entry`, nothing may be kept of it.
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS sites (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key INTEGER NOT NULL UNIQUE, read_at INTEGER NOT NULL, retry_at INTEGER,
    entry BLOB
);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(words, tokenize=ascii, content='', detail=none, columnsize=0);
CREATE TABLE IF NOT EXISTS state AS
    SELECT {_VERSION} AS version, hex(randomblob(8)) AS origin, 0 AS added, 0 AS announced, '' AS screened_with;
PRAGMA cache_size = -16000; PRAGMA journal_size_limit = 64000000;
"""
_DUE_AT = "coalesce(retry_at, read_at + :keep_s)"


class State(NamedTuple):
    version: int
    origin: str  # tells this index from one that was built or restored in its place
    added: int  # how many live sites `siteproof index` has brought in
    announced: int  # that count, when results were last told that the index had grown
    screened_with: str  # the copy of the register that every entry has been held against


class Row(NamedTuple):
    id: int
    key: int
    entry: Entry | None


class SiteIndex:
    """Creates the file. Safe to share between threads, and between processes."""

    def __init__(self, home: Path) -> None:
        self.path, self._turn = index_path(home), threading.RLock()
        with self._explained():
            self._sql = connect(self.path, _SCHEMA)
        if self.state().version > _VERSION:
            raise InputError(f"{self.path} was written by a later siteproof. Upgrade, or use another SITEPROOF_HOME.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._turn:
            self._sql.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            advice = "Restore a backup, or delete it and run `siteproof index`." if is_damage(error) else ""
            raise SiteproofError(f"Cannot use {self.path}: {error}. {advice}".strip()) from error

    def _rows(self, query: str, values: tuple[object, ...] | dict[str, object] = ()) -> list[sqlite3.Row]:
        with self._turn, self._explained():
            return self._sql.execute(query, values).fetchall()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._turn, self._explained(), self._sql:
            self._sql.execute("BEGIN IMMEDIATE")
            yield

    def state(self) -> State:
        return State(*self._rows("SELECT * FROM state")[0])

    def last_id(self) -> int:
        return int(self._rows("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")[0][0])

    def get(self, domain: str) -> Entry | None:
        found = self._rows("SELECT entry FROM sites WHERE key = ? AND entry NOT NULL", (key_of(domain),))
        return unpack(found[0][0]) if found else None

    def search(self, query: str, most: int) -> list[Entry]:
        """`query` is in the language of FTS5."""
        found = "SELECT entry FROM (SELECT rowid AS id FROM terms WHERE terms MATCH ? LIMIT ?) JOIN sites USING (id)"
        return [unpack(packed) for (packed,) in self._rows(found, (query, most))]

    def rows(self, after: int = 0) -> Iterator[Row]:
        """In order of ID, a few at a time, so that the index may be changed on the way."""
        query = f"SELECT id, key, entry FROM sites WHERE id > ? ORDER BY id LIMIT {_ROWS_AT_ONCE}"
        while found := self._rows(query, (after,)):
            yield from (Row(id_, key, packed and unpack(packed)) for id_, key, packed in found)
            after = found[-1][0]

    def sirens(self) -> Iterator[str]:
        """Every one that a site gives as its own, in order."""
        self._rows("CREATE VIRTUAL TABLE IF NOT EXISTS temp.vocabulary USING fts5vocab(main, terms, row)")
        query, after = f"SELECT term FROM vocabulary WHERE term > ? AND term < '{SIREN}:' LIMIT {_ROWS_AT_ONCE}", SIREN
        while found := self._rows(query, (after,)):
            yield from (term.removeprefix(SIREN) for (term,) in found)
            after = found[-1][0]

    def unknown(self, domains: list[str], keep_s: float) -> list[str]:
        """Those never read. One of which nothing is kept counts too, once it is due."""
        keys = {key_of(domain): domain for domain in domains}
        query = f"""SELECT key FROM sites WHERE key IN (SELECT value FROM json_each(:keys))
                    AND (entry NOT NULL OR {_DUE_AT} > :now)"""
        for (key,) in self._rows(query, {"keys": str(list(keys)), "keep_s": keep_s, "now": time.time()}):
            del keys[key]
        return list(keys.values())

    def due(self, keep_s: float) -> Iterator[Entry]:
        """The entries to read again, longest overdue first."""
        self._rows("DROP TABLE IF EXISTS temp.due")
        self._rows(
            f"""CREATE TEMP TABLE due AS SELECT id FROM sites WHERE entry NOT NULL AND {_DUE_AT} <= :now
                ORDER BY {_DUE_AT}""",
            {"keep_s": keep_s, "now": time.time()},
        )
        query = "SELECT entry FROM due JOIN sites USING (id) WHERE due.rowid BETWEEN ? AND ? ORDER BY due.rowid"
        for first in range(1, self._rows("SELECT count(*) FROM due")[0][0] + 1, _ROWS_AT_ONCE):
            yield from (unpack(packed) for (packed,) in self._rows(query, (first, first + _ROWS_AT_ONCE - 1)))

    def add(self, entries: Iterable[Entry], *, in_passing: bool = False) -> None:
        """A partial reading does not replace better facts. One made `in_passing` leaves the domain still to be read."""
        with self._writing():
            added, now = 0, int(time.time())
            for entry in entries:
                key, retry_at = key_of(entry.domain), None if entry.is_whole else 0 if in_passing else now + _RETRY_S
                found = self._sql.execute("SELECT entry FROM sites WHERE key = ?", (key,)).fetchone()
                old = unpack(found[0]) if found and found[0] else None
                if in_passing and found and (old is None or old.read_at > entry.read_at):
                    continue
                if old and not entry.is_whole and _worth(old) > _worth(entry):
                    if not in_passing:
                        self._sql.execute("UPDATE sites SET retry_at = ? WHERE key = ?", (retry_at, key))
                    continue
                self._replace(key, entry, entry.read_at, retry_at)
                added += bool(entry.terms) and not (old and old.terms == entry.terms)
            if added and not in_passing:
                self._sql.execute("UPDATE state SET added = added + ?", (added,))

    def withhold(self, domains: Iterable[str], until: int | None = None) -> None:
        """Keeps only that each was read, and when."""
        with self._writing():
            for domain in domains:
                self._replace(key_of(domain), None, int(time.time()), until)

    def delete(self, keys: Iterable[int]) -> None:
        with self._writing():
            for key in keys:
                self._delete(key)

    def _replace(self, key: int, entry: Entry | None, read_at: int, retry_at: int | None) -> None:
        self._delete(key)
        row = (key, read_at, retry_at, entry and pack(entry))
        id_ = self._sql.execute("INSERT INTO sites (key, read_at, retry_at, entry) VALUES (?, ?, ?, ?)", row).lastrowid
        if entry and entry.terms:
            self._sql.execute("INSERT INTO terms (rowid, words) VALUES (?, ?)", (id_, entry.terms))

    def _delete(self, key: int) -> None:
        for id_, packed in self._sql.execute("SELECT id, entry FROM sites WHERE key = ?", (key,)).fetchall():
            self._sql.execute("DELETE FROM sites WHERE id = ?", (id_,))
            if packed and (terms := unpack(packed).terms):
                self._sql.execute("INSERT INTO terms (terms, rowid, words) VALUES ('delete', ?, ?)", (id_, terms))

    def announce_growth(self, least_share: float = 0) -> None:
        """Has "not found" decided again, if the index has grown by more than that share since it last was."""
        self._rows("UPDATE state SET announced = added WHERE added > announced * (1 + ?)", (least_share,))

    def note_screened(self, register_copy: str) -> None:
        self._rows("UPDATE state SET screened_with = ?", (register_copy,))

    def merge_terms(self) -> None:
        """Makes look-ups quicker, and drops the terms of deleted entries."""
        self._rows("INSERT INTO terms (terms) VALUES ('optimize')")


def _worth(entry: Entry) -> tuple[bool, bool, int]:
    return entry.facts is not None, entry.is_whole, len(entry.terms)


@contextmanager
def open_index(home: Path) -> Iterator[SiteIndex | None]:
    """None if there is none."""
    if index_path(home).exists():
        with SiteIndex(home) as index:
            yield index
    else:
        yield None


def edition(home: Path) -> str | None:
    """Changes when results that found nothing are worth deciding again."""
    with open_index(home) as index:
        return f"{state.origin}/{state.announced}" if index and (state := index.state()) else None

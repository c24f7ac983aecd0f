"""Sorted lines of text, found by their first characters.

A list touches thousands of communes, so a scan of a columnar file would read all of it for every batch. Here a
look-up costs one small compressed block, whatever the size of the register.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path

import zstandard

_BLOCK_BYTES = 4096
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS blocks (last_key TEXT NOT NULL, lines BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_last_key ON blocks (last_key);
"""


def _blocks(text: BytesIO) -> Iterator[tuple[str, bytes]]:
    compress = zstandard.ZstdCompressor(level=1).compress
    while block := text.read(_BLOCK_BYTES):
        block += text.readline()
        start = block.rfind(b"\n", 0, -1) + 1
        yield block[start : block.index(b"\t", start) + 1].decode(), compress(block)


def shelve(path: Path, text: BytesIO) -> None:
    """Add sorted lines of the form `key<TAB>value`. Their keys must not fall between those of another call."""
    text.seek(0)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO blocks VALUES (?, ?)", _blocks(text))


class Shelf:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._decompress = zstandard.ZstdDecompressor().decompress

    def lines(self, prefix: str) -> list[str]:
        """`prefix` is the start of a key, or a whole key with its tab."""
        found, start = [], f"\n{prefix}".encode()
        query = "SELECT last_key, lines FROM blocks WHERE last_key >= ? ORDER BY last_key"
        for last_key, packed in self._database.execute(query, (prefix,)):
            block = b"\n" + self._decompress(packed)
            if (first := block.find(start)) >= 0:
                found += block[first + 1 : block.index(b"\n", block.rindex(start) + 1)].decode().split("\n")
            if not last_key.startswith(prefix):
                break
        return found

    def close(self) -> None:
        self._database.close()

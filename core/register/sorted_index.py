"""Sorted lines of text, found by their first characters.

A list touches thousands of communes, so a scan of a columnar file would read all of it for every batch. Here a
look-up costs one small compressed block, whatever the size of the register.
"""

import mmap
import os
import struct
import weakref
from bisect import bisect_left
from io import BytesIO
from pathlib import Path

import zstandard

_BLOCK_BYTES = 4096
_KEY_BYTES = 36
# The index has one entry a block: the start of its last line, then its place and size. It opens with an empty entry,
# since an empty file cannot be mapped.
_ENTRY = struct.Struct(f"<{_KEY_BYTES}sQI")


def _index_of(path: Path) -> Path:
    return path.with_suffix(".index")


def write_sorted_index(path: Path, text: BytesIO) -> None:
    """Append lines. They must be sorted, and come after those already there."""
    compress = zstandard.ZstdCompressor(level=1).compress
    text.seek(0)
    with path.open("ab") as blocks, _index_of(path).open("ab") as index:
        if not index.tell():
            index.write(bytes(_ENTRY.size))
        offset = blocks.tell()
        while block := text.read(_BLOCK_BYTES):
            block += text.readline()
            size = blocks.write(compress(block))
            index.write(_ENTRY.pack(block[block.rfind(b"\n", 0, -1) + 1 :], offset, size))
            offset += size


class SortedIndex:
    """For one thread at a time."""

    def __init__(self, path: Path) -> None:
        with _index_of(path).open("rb") as index:
            self._index = mmap.mmap(index.fileno(), 0, access=mmap.ACCESS_READ)
        self._entries = range(_ENTRY.size, len(self._index), _ENTRY.size)
        self._blocks = os.open(path, os.O_RDONLY)
        self._close_blocks = weakref.finalize(self, os.close, self._blocks)
        self._decompress = zstandard.ZstdDecompressor().decompress

    def lines(self, prefix: str) -> list[str]:
        index, found, start = self._index, [], f"\n{prefix}".encode()
        key = start[1 : 1 + _KEY_BYTES]
        skipped = bisect_left(self._entries, key, key=lambda entry: index[entry : entry + _KEY_BYTES])
        for entry in self._entries[skipped:]:
            last_line, offset, size = _ENTRY.unpack_from(index, entry)
            block = b"\n" + self._decompress(os.pread(self._blocks, size, offset))
            if (first := block.find(start)) >= 0:
                found += block[first + 1 : block.index(b"\n", block.rindex(start) + 1)].decode().split("\n")
            if not last_line.startswith(key):
                break
        return found

    def close(self) -> None:
        self._index.close()
        self._close_blocks()

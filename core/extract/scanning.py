"""Patterns for going through a whole page. RE2 does that many times as fast as `re`, but has no lookaround."""

from collections.abc import Iterator
from typing import Protocol

import re2

_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1  # a byte is a character, so positions are those of the text


class Span(Protocol):
    def start(self, group: int = 0, /) -> int: ...

    def end(self, group: int = 0, /) -> int: ...


class Scanner(Protocol):
    def search(self, text: bytes, start: int = ..., end: int = ..., /) -> Span | None: ...

    def finditer(self, text: bytes, start: int = ..., end: int = ..., /) -> Iterator[Span]: ...


def scanner(pattern: str) -> Scanner:
    """For `PageText.folded_bytes`, or a page's body."""
    compiled: Scanner = re2.compile(pattern.encode("latin-1"), _OPTIONS)
    return compiled

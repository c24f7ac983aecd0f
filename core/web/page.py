"""A reply from a site, parsed once and shared by every reader."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, TypeVar

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from stringzilla import contains
from w3lib.encoding import html_to_unicode

from ..values.urls import host_of
from .nesting import parses_in_time

T = TypeVar("T")
AS_HTML = {"content-type": "text/html; charset=utf-8"}  # the headers of a page made from text


@dataclass(eq=False)
class Page:
    url: str
    body: bytes
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)  # lower-case names; only `transport.KEPT_HEADERS`
    fetched_at: float = field(default_factory=time.time)
    truncated: bool = False  # the body was cut at the size limit
    is_from_script: bool = False  # no reply, but the markup that the script at `url` holds
    derived: dict[object, Any] = field(default_factory=dict, repr=False)

    def knows(self, read: Callable[["Page"], object]) -> bool:
        """Whether a `once_per_page` function has been worked out already."""
        return read in self.derived

    @property
    def host(self) -> str:
        return host_of(self.url)

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @cached_property
    def source(self) -> str:
        return html_to_unicode(self.headers.get("content-type"), self.body)[1]

    @cached_property
    def utf8(self) -> bytes:
        """`source` for native code. Most pages say that they are in UTF-8 already, and are never decoded."""
        is_ready = self.headers.get("content-type", "").lower().endswith("charset=utf-8") and self.body[:1].isascii()
        return self.body if is_ready else self.source.encode()

    def holds(self, text: str) -> bool:
        """As `text in source`, and eight times as fast on a whole page."""
        return bool(contains(self.utf8, text))

    @cached_property
    def is_html(self) -> bool:
        """False for other types, for binary served as HTML, and for markup built to stall a parser."""
        declared = self.content_type in ("text/html", "application/xhtml+xml", "")
        return declared and b"\0" not in self.utf8[:1024] and parses_in_time(self.utf8)

    @cached_property
    def tree(self) -> LexborHTMLParser:
        """Empty unless `is_html`. Shared, so never modified."""
        return LexborHTMLParser(self.utf8 if self.is_html else b"", options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def title(self) -> str:
        node = self.tree.head.css_first("title") if self.tree.head else None
        return " ".join(node.text()[:300].split()) if node else ""


def once_per_page(read: Callable[[Page], T]) -> Callable[[Page], T]:
    """Keeps the result on the page, so that it is computed once and freed with it."""

    @wraps(read)
    def remembered(page: Page) -> T:
        if remembered not in page.derived:
            page.derived[remembered] = read(page)
        result: T = page.derived[remembered]
        return result

    return remembered

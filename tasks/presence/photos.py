"""The photographs on a home page. Their addresses are kept; they are never downloaded."""

import re
from collections.abc import Iterator
from itertools import islice

from ...core.extract.links import base_url
from ...core.extract.page_text import printable
from ...core.values.urls import path_of, web_url
from ...core.web.page import Page
from ...schemas.records import Evidence

MOST_PHOTOS = 6
_MOST_IMAGES_READ = 40
_SMALLEST_SIDE = 120  # in pixels
_NOT_A_PHOTO = re.compile(
    r"logo|icon|sprite|pixel|spacer|placeholder|avatar|badge|flag|picto|loader|\.(?:svg|gif|ico)\b"
)


def photos(home: Page) -> list[Evidence]:
    found: dict[str, Evidence] = {}
    for source, caption in _images(home):
        url = web_url(source.strip(), base_url(home)) if source.strip() else None
        if url and not _NOT_A_PHOTO.search(f"{path_of(url)} {caption}".lower()):
            text = printable(caption[:120]) or None
            found.setdefault(url, Evidence("photo", url, home.url, home.status, text, observed_at=home.fetched_at))
        if len(found) == MOST_PHOTOS:
            break
    return list(found.values())


def _images(home: Page) -> Iterator[tuple[str, str]]:
    for shared in home.tree.css('meta[property="og:image"]')[:1]:
        yield shared.attrs.get("content") or "", ""
    for image in islice(home.tree.css("img"), _MOST_IMAGES_READ):
        tag = image.attributes
        sides = [int(side) for name in ("width", "height") if (side := (tag.get(name) or "")[:5]).isdecimal()]
        if min(sides, default=_SMALLEST_SIDE) >= _SMALLEST_SIDE:
            # Images that load late keep their address aside, with a blank in `src`.
            yield tag.get("data-src") or tag.get("data-lazy-src") or tag.get("src") or "", tag.get("alt") or ""

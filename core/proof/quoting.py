"""How a fact cites its page."""

import re

from ..extract.page_text import printable
from ..values.hosts import site_key
from ..web.page import Page, once_per_page
from .records import Source

_LONGEST_QUOTE = 160
_EMAIL = re.compile(r"[^\s@]{0,64}@\S*")


@once_per_page
def source_of(page: Page) -> Source:
    return Source(page.url, page.status, int(page.fetched_at))


def quote(text: str) -> str:
    """Without e-mail addresses: they prove nothing, and one at a lapsed domain still spells its former owner's name."""
    return printable(_EMAIL.sub("…", text) if "@" in text else text)[:_LONGEST_QUOTE]


def without_domain(text: str, url: str) -> str:
    domain = site_key(url)
    return re.sub(re.escape(domain), "|", text, flags=re.IGNORECASE) if domain in text.lower() else text

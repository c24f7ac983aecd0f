"""Whether a page shows a value that is opposed or set aside, in which case it is not kept."""

import re
from urllib.parse import unquote

from ..extract.apps import script_text
from ..extract.email_addresses import email_addresses
from ..extract.markup import decode_entities
from ..extract.page_text import page_text
from ..extract.phone_numbers import phone_numbers
from ..proof.set_aside import is_set_aside
from ..values.opposition import Opposition
from ..web.page import Page
from .mentions import scrubbed

_DRAWING = re.compile(r' d="[Mm][^"]*"')  # an SVG path: thousands of numbers, none of them anyone's


def shows_opposed(opposition: Opposition, page: Page) -> bool:
    """Reads to the end, so that the list recognises every value here, and with it any piece that a quote cuts off."""
    text = _everything_shown(page)
    return scrubbed(opposition.strict, text) != text or is_set_aside(opposition.strict, page.url)


def _everything_shown(page: Page) -> str:
    """Its address, headers and source, and what the readers make of it, since they undo disguises."""
    source = unquote(decode_entities(f"{page.url} {page.headers} {_DRAWING.sub('', page.source)}"))
    read = (mention.value for mention in (*email_addresses(page), *phone_numbers(page)))
    text = script_text(page) if "javascript" in page.content_type else page_text(page).text
    return " | ".join((source, text, *read))

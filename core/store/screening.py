"""What a worker may keep of a page or a verdict, given what is opposed or set aside."""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from ...schemas.records import Company, Verdict
from ..extract.apps import script_text
from ..extract.email_addresses import email_addresses
from ..extract.markup import decode_entities
from ..extract.page_text import page_text
from ..extract.phone_numbers import phone_numbers
from ..proof.agreement import siren_of
from ..proof.set_aside import is_set_aside
from ..values.opposition import Opposition
from ..web.page import Page
from .mentions import scrubbed
from .redaction import redacted_verdict

_DRAWING = re.compile(r' d="[Mm][^"]*"')  # an SVG path: thousands of numbers, none of them anyone's


def shows_opposed(opposition: Opposition, page: Page) -> bool:
    """Reads to the end, so that the list recognises every value here, and with it any piece that a quote cuts off."""
    text = _everything_shown(page)
    return scrubbed(opposition.strict, text) != text or is_set_aside(opposition.strict, page.url)


def verdict_for(company: Company, opposition: Opposition, verdict: Verdict) -> Verdict:
    """Redacted. It keeps a contact that is set aside only if the row is shown to be another company's."""
    if not opposition:
        return verdict
    strict, facts = opposition.strict, verdict.evidence
    is_identified = siren_of(company) and "joined_by_name" not in verdict.values
    # Such a site is read only for a row that is.
    was_let_in = any(fact.accepted and fact.status and is_set_aside(strict, fact.url) for fact in facts)
    if not was_let_in:  # a candidate that lost is quoted too
        facts = [replace(fact, matched_text=None) if is_set_aside(strict, fact.url) else fact for fact in facts]
    return redacted_verdict(opposition if is_identified or was_let_in else strict, replace(verdict, evidence=facts))


def _everything_shown(page: Page) -> str:
    """Its address, headers and source, and what the readers make of it, since they undo disguises."""
    source = unquote(decode_entities(f"{page.url} {page.headers} {_DRAWING.sub('', page.source)}"))
    read = (mention.value for mention in (*email_addresses(page), *phone_numbers(page)))
    text = script_text(page) if "javascript" in page.content_type else page_text(page).text
    return " | ".join((source, text, *read))

"""Contacts that stand together, with only labels between them, have one owner."""

import re
from collections.abc import Iterator

from ...schemas.records import Company
from ..values.emails import mail_domain
from ..values.hosts import is_webmail
from ..web.page import Page
from .attribution import Mention
from .email_addresses import email_addresses, is_on_site_domain
from .introduction_words import introduction_words, stems
from .introductions import Introductions, Offer
from .markup import FOOTER_END, FOOTER_START, HEADINGS, TARGET_START
from .own_words import OwnWords
from .page_text import page_text
from .phone_numbers import is_owners_contact, phone_numbers

_CARD = 140  # characters from the start of one contact to the next
_NEW_SECTION = re.compile(f"[{FOOTER_START}{FOOTER_END}{HEADINGS[:2]}]")  # lesser titles label a card's parts


def is_beside_an_own_contact(mention: Mention, page: Page, company: Company, introductions: Introductions) -> bool:
    """An e-mail at the site's domain or in the company's name; or, for an e-mail, a phone that is plainly offered."""
    if "@" in mention.value:
        phones = list(filter(is_owners_contact, phone_numbers(page, company.pays)))
        numbers = {phone.value for phone in _beside(mention, phones, page)}
        return any(introductions.offer(phone) is Offer.PLAIN for phone in phones if phone.value in numbers)
    return any(
        is_on_site_domain(email.value, page) or introductions.own.names_the_company(email.value)
        for email in _beside(mention, email_addresses(page), page)
    )


def is_on_a_strangers_card(mention: Mention, page: Page, introductions: Introductions) -> bool:
    """It is, or is beside, an e-mail at another business's domain, below words that may be that business's."""
    emails = [mention] if "@" in mention.value else list(_beside(mention, email_addresses(page), page))
    is_foreign = bool(emails) and not any(_may_be_own(email.value, page, introductions.own) for email in emails)
    return is_foreign and not introductions.is_beyond_doubt(mention)


def _may_be_own(address: str, page: Page, own: OwnWords) -> bool:
    domain = mail_domain(address)
    return is_webmail(domain) or is_on_site_domain(address, page) or own.is_in_domain(domain)


def _beside(mention: Mention, others: list[Mention], page: Page) -> Iterator[Mention]:
    """Other contacts may stand between the two."""
    text, known = page_text(page).folded, introduction_words()
    for other in others:
        if mention.position and other.position and abs(other.position - mention.position) < _CARD:
            start, end = sorted((mention.position, other.position))
            if text.endswith(("tel:", "mailto:"), 0, start):
                start = text.rfind(TARGET_START, 0, start)
            between = text[start:end]
            if not (_NEW_SECTION.search(between) or set(stems(between)) - known.neutral - known.inviting):
                yield other

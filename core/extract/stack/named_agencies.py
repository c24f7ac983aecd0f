"""Agencies that a site names without a credit: known ones, and those in its copyright line."""

import re
from collections.abc import Iterator

from ...matching.trade_names import from_words
from ...values.text import fold, words
from ...values.urls import host_of, path_of
from ...web.page import Page
from ..page_text import page_text
from ..parties import Party, Speaker, parties_named_in, party_with
from .foot import NEAR, Signature, last_outside_links
from .not_builders import is_never_builders_name
from .resources import Way, resources_of
from .vendors import with_parents
from .versions import declarations

_LEGAL_HEAD = 4000  # in characters; further down, a notice lists suppliers
_WORD = r"[A-Z][\w'-]{1,20}"
_UNLINKED = re.compile(
    rf"© ?(?:\d{{4}}(?: ?- ?\d{{4}})? )?(?P<holder>Agence(?: web)?(?: {_WORD}){{1,2}}"
    rf"|(?:{_WORD} ){{0,2}}(?:Web(?:[dD]esign)?|Digitale?|Pixels?|Communication)(?: {_WORD}){{0,2}})"
    r"(?: \d{4})?(?= ?[\n.|·–—-])"
    rf"|[|·•–—.-] (?:Conception (?:et|&) [rR]éalisation|Réalisation) "
    rf"(?P<maker>{_WORD}(?: {_WORD}){{0,2}})(?= ?[\n.|·•–—©])"
)


def known_agencies(page: Page) -> Iterator[Signature]:
    """One whose servers hold the site or its code, or that its tags, small print, notice or last links name."""
    at_foot = [link for link in last_outside_links(page) if link.is_at_foot]
    code = (resource.url for resource in resources_of(page) if resource.way is Way.STYLESHEET)
    signed = (link.url for link in at_foot if path_of(link.url).count("/") == 1)
    shown = [(_party_at(host_of(url)), url) for url in (page.url, *code, *signed)]
    text = page_text(page)
    notice = text.text[text.legal_from : text.legal_from + _LEGAL_HEAD]
    for said in (*map(str, declarations(page)), *(f"{link.text} {link.labels}" for link in at_foot)):
        shown += [(party, said) for party in parties_named_in(fold(said))]
    for said in (_copyright_line(page), notice):
        shown += [(party, party.name) for party in parties_named_in(fold(said))]
    for party, seen in shown:
        if party and party.speaker is Speaker.AGENCY:
            yield Signature(party.name, party.identifiers[0], seen[:200])


def unlinked_signature(page: Page) -> Iterator[Signature]:
    """In the copyright line: "© 2019 Pixel Web", "© Martin - Réalisation Kiwi"."""
    for found in _UNLINKED.finditer(_copyright_line(page)):
        name = found["holder"] or found["maker"]
        is_name = " " in name if found["holder"] else not from_words(words(name)).trades
        if is_name and not is_never_builders_name(name):
            yield Signature(name, None, found[0])


def _party_at(host: str) -> Party | None:
    return next(filter(None, map(party_with, with_parents(host))), None)


def _copyright_line(page: Page) -> str:
    _, sign, rest = page_text(page).text.rpartition("©")
    return sign + rest[:NEAR].partition("\n")[0] + "\n" if sign else ""

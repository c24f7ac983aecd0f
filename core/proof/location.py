"""Where a site says that its owner is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...schemas.records import Company
from ..extract.addresses import Address, addresses, uk_addresses
from ..extract.attribution import Speaker, speaker_at
from ..extract.json_ld import organisations, texts_of
from ..extract.page_text import Zone, page_text, printable
from ..extract.phone_numbers import e164, phone_numbers
from ..matching.places import postcodes_of, town_key
from ..matching.trade_names.nearness import Nearness, nearness
from ..values.text import fold, words
from ..web.page import Page

_MOST_BARE_POSTCODES = 2  # more, with no street, is a list of the towns served
_MOST_ADDRESSES_IN_BODY = 12  # more is a list of stockists or members
_MOST_HITS = 50
_SOMEONE_ELSES = re.compile(
    r"\b(?:chantier|realisation|client|reference|partenaire|livre|intervention|foire|revendeur|stockist|project)e?s?\b"
)
_STREET_THEN_TOWN = re.compile(
    r"\d,? (?:bis |ter )?(?:rue|avenue|av\.?|boulevard|bd|chemin|route|place|allee|impasse|quai|cours) "
    r"[^\n\d,]{2,50}?(?: ?[,\n] ?| - | a )(?=([a-z][a-z' -]{1,50}))"
)
_CAPITALISED = r"[A-ZÉÈÎ][^\W\d_]{2,30}+(?:-[^\W\d_]{1,30}+){0,5}+"
_PLACE_NAMED = re.compile(rf"(?:\b(?:à|sur|de|RCS) |\d |[,(|–-] ?|\n)({_CAPITALISED})")


class AddressMention(NamedTuple):
    nearness: Nearness
    zone: Zone
    text: str
    page: Page
    street: str | None = None


def sightings(company: Company, page: Page) -> list[AddressMention]:
    """The owner's own addresses, wherever they are, and the row's phone number if the owner gives it."""
    shown = [a for a in (uk_addresses if company.pays == "GB" else addresses)(page) if a.speaker is Speaker.OWNER]
    found = [
        AddressMention(nearness(a.postcode, a.town, company), a.zone, a.matched_text, page, a.street)
        for a in shown
        if _is_own_address(a, shown, page)
    ]
    if company.ville and not any(sighting.nearness for sighting in found):
        found += _without_postcode(company, page)
    if phone := company.telephone and e164(company.telephone, company.pays):
        given = (m for m in phone_numbers(page, company.pays) if m.value == phone and m.speaker is Speaker.OWNER)
        found += [AddressMention(Nearness.SAME, mention.zone, mention.matched_text, page) for mention in given]
    return found


def _is_own_address(address: Address, shown: list[Address], page: Page) -> bool:
    if address.zone is Zone.DATA:
        return True
    if not address.street:
        bare = {other.postcode for other in shown if not other.street and other.zone is address.zone}
        is_aside = address.zone is Zone.BODY and f"({address.postcode})" in address.matched_text
        if is_aside or len(bare) > _MOST_BARE_POSTCODES:
            return False
    if address.zone is not Zone.BODY:
        return True
    is_crowded = len({other.postcode for other in shown}) > _MOST_ADDRESSES_IN_BODY
    return not is_crowded and not _SOMEONE_ELSES.search(fold(address.matched_text.partition(address.postcode)[0]))


def _without_postcode(company: Company, page: Page) -> Iterator[AddressMention]:
    """Addresses in the row's town that leave the postcode out."""
    for thing in organisations(page)[:_MOST_HITS]:
        for town in () if texts_of(thing, "postalCode") else texts_of(thing, "addressLocality"):
            if near := nearness(None, town, company):
                yield AddressMention(near, Zone.DATA, printable(town[:80]), page)
    text = page_text(page)
    if max(words(company.ville or ""), key=len, default="") not in text.folded:
        return
    for _, hit in zip(range(_MOST_HITS), _STREET_THEN_TOWN.finditer(text.folded), strict=False):
        is_own = speaker_at(text, hit.start()) is Speaker.OWNER and not _SOMEONE_ELSES.search(text.before(hit.start()))
        if is_own and (near := nearness(None, hit[1], company)):
            yield AddressMention(near, text.zone_at(hit.start()), text.excerpt(hit.start(), hit.end(1)), page, hit[0])


def other_town_named(company: Company, pages: list[Page]) -> str | None:
    """A town that the owner gives with its postcode; or any that it mentions, on a site that never names the row's."""
    texts, own = [page_text(page) for page in pages], town_key(company.ville or "")
    if company.pays != "FR" or not (own or company.code_postal):
        return None
    names_own = own and any(f" {own} " in f" {' '.join(words(text.folded))} " for text in texts)
    for page, text in zip(pages, texts, strict=True):
        for hit in _PLACE_NAMED.finditer(f"{text.text}{page.title}"):
            postcodes, at = postcodes_of(hit[1]), hit.start(1)
            # Many small communes bear the name of a thing or a person.
            is_mention = len(postcodes) > 1 or (postcodes and hit[0].startswith(("à", "RCS")))
            is_place = text.before(at, 7).replace(" ", "").endswith(postcodes) or (is_mention and not names_own)
            is_other = company.code_postal not in postcodes and town_key(hit[1]) != own
            if is_place and is_other and speaker_at(text, at) is Speaker.OWNER:
                return hit[1]
    return None


def is_abroad(company: Company, pages: list[Page]) -> bool:
    """Whether the site is in another language, or gives only foreign phone numbers."""
    language, prefixes = ("en", ("+44",)) if company.pays == "GB" else ("fr", ("+33", "+262", "+59"))
    phones = [m.value for page in pages for m in phone_numbers(page, company.pays) if m.speaker is Speaker.OWNER]
    if phones:
        return not any(phone.startswith(prefixes) for phone in phones)
    is_national = pages[0].host.endswith(".uk" if company.pays == "GB" else ".fr")
    return not is_national and (company.pays == "GB" or declared_language(pages[0]) != language)


def declared_language(page: Page) -> str:
    return ((page.tree.root and page.tree.root.attrs.get("lang")) or "")[:2].lower()

"""Where a site says that its owner is."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ..extract.addresses import Address, addresses, uk_addresses
from ..extract.attribution import Speaker, speaker_at
from ..extract.json_ld import organisations, texts_of
from ..extract.page_text import PageText, Zone, page_text
from ..extract.scanning import scanner
from ..matching.places import postcodes_of
from ..values.country import COUNTRIES, country_of
from ..values.streets import ADJECTIVE, HOUSE_NUMBER, WAY
from ..values.text import fold
from ..web.page import Page, once_per_page
from .quoting import quote, source_of
from .records import AddressFact, Fact, TownFact

_MOST_BARE_POSTCODES = 2  # more, with no street, is a list of the towns served
_MOST_ADDRESSES_IN_BODY = 12  # more is a list of stockists or members
_MOST_WITHOUT_POSTCODE, _MOST_CAPITALISED = 3, 400
_SOMEONE_ELSES = re.compile(
    r"\b(?:chantier|realisation|client|reference|partenaire|livre|intervention|foire|revendeur|stockist|project)e?s?\b"
)
_STREET = rf"(?:{WAY}\.? [^\n\d,]{{2,50}}?|{ADJECTIVE}{WAY}(?: [^\n\d,]{{2,50}}?)??)"
# With no capital and none of these, the number may count things: "3 ch. doubles", "2 cours de cuisine".
_PLAINLY_A_STREET = re.compile(r"\b(?:rue|avenue|av|boulevard|bd|chemin|route|allee|impasse|quai|du|des|de la?)\b")
_LONGEST_STREET = 64  # characters
_STREET_THEN_TOWN = scanner(rf"{HOUSE_NUMBER}{_STREET}(?: ?[,\n] ?| - | a )([a-z][a-z' -]{{1,50}})")
_STREET_BEFORE = re.compile(rf"\n(?:\d+,? )?{_STREET}(?:, |\n)\Z")
_POSTCODE_ABROAD = scanner(
    r"[ \n](?:[ghj]\d[a-z] \d[a-z]\d|(?:ch|b|l)-\d{4} [a-z]+"
    r"|\d{4} [a-z][^\n\d,]{2,30}[,(\n-] ?(?:suisse|belgique|luxembourg))\b"
)
_CAPITALISED = r"[A-ZÉÈÎ][^\W\d_]{2,30}+(?:-[^\W\d_]{1,30}+){0,5}+"
_PLACE_NAMED = re.compile(rf"(?:\b(?:à|sur|de|RCS) |\d |[,(|–-] ?|\n)({_CAPITALISED})")


def own_addresses(page: Page, country: str) -> list[AddressFact]:
    read = addresses if country_of(country).has_gazetteer else uk_addresses
    shown = [address for address in read(page) if address.speaker is Speaker.OWNER]
    return [
        AddressFact(source_of(page), quote(a.matched_text), a.postcode, a.town, a.street, a.zone)
        for a in shown
        if _is_own_address(a, shown)
    ] + _without_postcode(page)


def _is_own_address(address: Address, shown: list[Address]) -> bool:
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


@once_per_page
def _without_postcode(page: Page) -> list[AddressFact]:
    return list(islice(_streets_with_towns(page), _MOST_WITHOUT_POSTCODE))


def _streets_with_towns(page: Page) -> Iterator[AddressFact]:
    source, text = source_of(page), page_text(page)
    for thing in organisations(page):
        for town in () if texts_of(thing, "postalCode") else texts_of(thing, "addressLocality"):
            yield AddressFact(source, quote(town), None, quote(town), None, Zone.DATA)
    for hit in islice(_STREET_THEN_TOWN.finditer(text.folded_bytes), _MOST_ADDRESSES_IN_BODY):
        start, end = hit.start(), hit.end()
        street, town = text.folded[start : hit.start(1)], text.folded[hit.start(1) : end]
        if text.text[start : hit.start(1)].islower() and not _PLAINLY_A_STREET.search(street):
            continue
        if speaker_at(text, start) is Speaker.OWNER and not _SOMEONE_ELSES.search(text.before(start)):
            yield AddressFact(source, quote(text.excerpt(start, end)), None, town, street, text.zone_at(start))


@once_per_page
def towns_mentioned(page: Page) -> list[TownFact]:
    text, found = page_text(page), []
    for hit in islice(_PLACE_NAMED.finditer(f"{text.text}{page.title}"), _MOST_CAPITALISED):
        postcodes, at = postcodes_of(hit[1]), hit.start(1)
        has_postcode = text.before(at, 7).replace(" ", "").endswith(postcodes)
        # Many small communes bear the name of a thing or a person.
        is_town = has_postcode or len(postcodes) > 1 or (postcodes and _is_introduced_as_a_town(text, hit))
        if is_town and speaker_at(text, at) is Speaker.OWNER:
            found.append(TownFact(source_of(page), quote(hit[0]), hit[1], has_postcode))
    return found


def _is_introduced_as_a_town(text: PageText, hit: re.Match[str]) -> bool:
    return hit[0].startswith(("à", "RCS")) or bool(_STREET_BEFORE.search(text.before(hit.start(1), _LONGEST_STREET)))


def sign_of_abroad(pages: Sequence[Page], country: str) -> Fact | None:
    """Postcodes count, since Quebec's numbers look like those that themes leave behind."""
    if country not in COUNTRIES:
        return None
    home, others = pages[0], COUNTRIES[country].same_language
    language = (home.tree.root and home.tree.root.attrs.get("lang")) or ""
    for written, code in ((home.host, home.host.rpartition(".")[2]), (language, language[3:])):
        if code.upper() in others:
            return Fact(source_of(home), quote(written))
    for page in pages:
        text = page_text(page)
        if (hit := _POSTCODE_ABROAD.search(text.folded_bytes)) and speaker_at(text, hit.end()) is Speaker.OWNER:
            return Fact(source_of(page), quote(text.excerpt(hit.start() + 1, hit.end())))
    return None

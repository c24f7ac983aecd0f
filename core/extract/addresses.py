"""The postal addresses that a page shows, found by their French or UK postcode."""

import re
from itertools import islice
from typing import NamedTuple

from ..matching.place_agreement import street_of
from ..matching.places import town_key, towns_of
from ..values.country import BRITAIN, country_of
from ..values.streets import ADJECTIVE, HOUSE_NUMBER, WAY
from ..values.text import fold
from ..web.page import Page, once_per_page
from .attribution import Speaker, speaker_at
from .json_ld import organisations, texts_of
from .page_text import MAX_HITS, PageText, Zone, page_text, printable

_FRENCH_CODE = re.compile(r"(?:(?<![\w.,/+])|(?<=[a-z],))(?:0[1-9]|[1-8]\d|9[0-8]) ?\d{3}(?![\d/]|[ .][1-9]|[ .]00)")
_UK_CODE = re.compile(r"\b[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? ?\d[ABD-HJLNP-UW-Z]{2}\b")
_UK_ENDING = re.compile(r"\d[A-Z][A-Z]\b")
_NOT_A_POSTCODE = re.compile(r"\b(?:b\.? ?p|c\.? ?s|tsa|n°|no|capital(?: social)?(?: de)?|iso|ref|\d{3})[ .:]{0,3}$")
_NOT_A_TOWN = re.compile(
    r"(?:eur|euros?|km|m|m2|kg|ans|clients?|visiteurs|personnes|rcs|tva|ape|naf|usa?|ca|united|france|rue|avenue)\b"
)
_LETTERS = r"[^\W\d_]{0,30}+"
_PARTICLE = "(?:sur|sous|en|les?|lès|la|de|du|des|aux?|et)"
_JOINT = rf"(?:[-'’]|(?<=\b[Ss][Tt])\. ?| (?:{_PARTICLE} ){{1,2}}| [ld]['’]| (?=[A-ZÉÈÎ]))"
_TOWN = re.compile(rf"[ ,\n–-]{{0,3}}([^\W\d_]{_LETTERS}(?:{_JOINT}[^\W\d_]{_LETTERS}){{0,6}})")
_AFTER_TOWN = re.compile(
    r" (?:cedex|france|t[ée]l|t[ée]l[ée]phone|e-?mail|mail|siret|siren|rcs|et|au capital|contact|fax)\b.*", re.I
)
_END_OF_WORD = re.compile(r"[^\W\d_](?![\w-])")
_LONGEST_TOWN = 50  # characters
_TOWN_BEFORE = re.compile(rf"\b([A-ZÉÈÎ]{_LETTERS}(?:{_JOINT}[^\W\d_]{_LETTERS}){{0,6}}),? \(?$")
_AREA = (
    "voie(?! postale| electro)|lieu[- ]dit|hameau|za|zi|zac|zae|zone(?! d.intervention| desservie| couverte)"
    "|parc|residence|domaine|faubourg|rond[- ]point|lotissement|quartier|cite|clos|centre commercial|rd|rn"
)
_STREET = re.compile(rf"\b(?:{HOUSE_NUMBER}(?:l[ae] )?)?(?:{ADJECTIVE}{WAY}\b|(?:{WAY}|{_AREA})\b\.? )")
_NUMBERED_LINE = re.compile(r"(?<=\n)\d{1,4},? (?!min|km|ans)[a-z' -]{4,40}[,\s-]{0,3}$")  # "4 Les Hauts Prés"
_UK_STREET = re.compile(
    r"\b(?:unit \w{1,4}|\d{1,4}[a-d]?,? [a-z]{2}|(?:[a-z']{2,20} ){1,2}(?:road|street|lane|farm|house|park|estate)\b)"
)
_NOT_IN_A_STREET = re.compile(
    r".*(?:[:@\x11©€]|© ?\d{4}|\d{3} ?\d{3}|(?:\d\d[ .]){4}\d\d|[a-zé]{5}\.\s|\d{5} [^\n]*\n(?=\d)"
    r"|\b(?:[Ss]itu[ée]e?|[Ss]ise?|[Dd]omicili[ée]e?|[Ss]i[èe]ge (?:social|est))\b|\nAdresse\b)",
    re.DOTALL,
)


class Address(NamedTuple):
    postcode: str  # "40220" or "RH10 4NQ"
    town: str  # as written, and maybe with a word too many; for the UK, the last two parts before the postcode
    street: str | None  # None for a bare "Tarnos (40220)", as in a list of towns served
    speaker: Speaker
    zone: Zone
    matched_text: str
    position: int | None = None  # of the postcode, in `page_text(page).text`

    def __str__(self) -> str:
        place = f"{self.postcode} {self.town}" if self.postcode.isdigit() else f"{self.town} {self.postcode}"
        return ", ".join(part.strip() for part in (self.street, place) if part)


def addresses_in(page: Page, country: str) -> list[Address]:
    return uk_addresses(page) if country_of(country) is BRITAIN else addresses(page)


@once_per_page
def addresses(page: Page) -> list[Address]:
    """French addresses, whoever's they are, then those of the structured data."""
    text = page_text(page)
    codes = (code for start, end in text.numbers for code in _FRENCH_CODE.finditer(text.folded, start, end + 3))
    return [address for code in islice(codes, MAX_HITS) if (address := _french(text, code))] + _declared(
        page, _FRENCH_CODE
    )


@once_per_page
def uk_addresses(page: Page) -> list[Address]:
    text, found = page_text(page), []
    for ending in islice(_UK_ENDING.finditer(text.text), MAX_HITS):
        if code := _UK_CODE.search(text.text, max(0, ending.start() - 5), ending.end()):
            street = _street(text, code.start(), _UK_STREET, lines=5)
            parts = re.split(r" ?[,\n] ?", text.text[max(0, code.start() - 60) : code.start()].strip(" ,\n"))
            town = printable(", ".join(part for part in parts[-2:] if not re.search(r"[\d:@]", part)))
            street = street and street.removesuffix(town).strip(" ,")
            found.append(_address(text, code, _uk_spacing(code[0]), town, street))
    return found + _declared(page, _UK_CODE)


def _french(text: PageText, code: re.Match[str]) -> Address | None:
    start, end = code.span()
    if _NOT_A_POSTCODE.search(text.before(start, 22)):
        return None
    after = _TOWN.match(text.text, end)
    named_before = _TOWN_BEFORE.search(text.text[max(0, start - 60) : start])
    street = _street(text, start, _STREET, lines=4) or _street(text, start, _NUMBERED_LINE, lines=2)
    if named_before and text.text[start - 1] + text.text[end : end + 1] == "()":
        after = None
    elif after and _NOT_A_TOWN.match(text.folded, after.start(1)):
        if not (street and after[1].lower() == "france"):
            return None
        after = None
    # "plus de 12 000 visiteurs" is a quantity.
    if " " in code[0] and not (after and after[1][0].isupper() and (street or _is_town_of(after[1], code[0]))):
        return None
    if after and (street or after[1][0].isupper()) and not (named_before and "\n" in after[0]):
        town = _AFTER_TOWN.sub("", after[1])
        if not _is_town_of(town, code[0]):
            town = _known_town(text, after.start(1), code[0]) or town
    elif named_before:
        parts = named_before[1].split(" ")  # "avenue Daumesnil Paris 75012"
        endings = (" ".join(parts[first:]) for first in range(len(parts)))
        town = next((ending for ending in endings if _is_town_of(ending, code[0])), named_before[1])
        if _STREET.match(f"{fold(town)} ") or len(town) < 3:
            return None
        if street and not street_of(street.removesuffix(town)).words:  # "3 rue Victor Hugo 75016" names no town
            town = ""
        street = street and street.removesuffix(town).removesuffix(" à ").strip(" ,")
        if not (street or text.text[end : end + 1] in ")\n"):
            return None
    else:
        return None
    return _address(text, code, code[0].replace(" ", ""), town, street)


def _known_town(text: PageText, start: int, code: str) -> str | None:
    """A town of the postcode, however it is cased and spaced: "L' Arbresle", "Brout vernet"."""
    line = text.text[start : start + _LONGEST_TOWN].partition("\n")[0]
    openings = (line[: word.end()] for word in _END_OF_WORD.finditer(line))
    return next((opening for opening in openings if _is_town_of(opening, code)), None)


def _is_town_of(town: str, code: str) -> bool:
    return town_key(town) in towns_of(code.replace(" ", ""))


def _street(text: PageText, code_start: int, opening: re.Pattern[str], lines: int) -> str | None:
    """From the number or the kind of way, if one comes shortly before the postcode."""
    lead = "\n".join(text.text[max(0, code_start - 110) : code_start].split("\n")[-lines:])
    if other := _NOT_IN_A_STREET.match(lead):
        lead = lead[other.end() :]
    openings = list(opening.finditer(text.folded, code_start - len(lead), code_start))
    # Of several, the first with a house number: "sur place, 3 rue Haute, ZA du Lac".
    start = next((found for found in openings if found[0][0].isdigit()), openings[0] if openings else None)
    street = start and printable(re.sub(r"[ ,]*\n", ", ", text.text[start.start() : code_start]))
    return street.removesuffix("F-").strip(" ,-–—(|·•") if street else None


def _address(text: PageText, code: re.Match[str], postcode: str, town: str, street: str | None) -> Address:
    start = code.start()
    matched = text.excerpt(max(0, start - len(street or "")), code.end())
    return Address(postcode, town, street, speaker_at(text, start), text.zone_at(start), matched, start)


def _declared(page: Page, code: re.Pattern[str]) -> list[Address]:
    found = []
    for thing in organisations(page)[:MAX_HITS]:
        street, postcode, town = (
            printable(" ".join(texts_of(thing, key)))[:120]
            for key in ("streetAddress", "postalCode", "addressLocality")
        )
        whole = printable(" ".join(texts_of(thing, "address")))[:200]
        if not postcode and (within := code.search(whole)):
            street, postcode = whole[: within.start()].strip(" ,"), within[0]
            town = whole[within.end() :].strip(" ,").partition(",")[0]
        if code.fullmatch(postcode):
            postcode = postcode.replace(" ", "") if code is _FRENCH_CODE else _uk_spacing(postcode)
            found.append(
                Address(postcode, town, street or None, Speaker.OWNER, Zone.DATA, f"{street} {postcode} {town}".strip())
            )
    return found


def _uk_spacing(postcode: str) -> str:
    return f"{postcode[:-3].strip()} {postcode[-3:]}"

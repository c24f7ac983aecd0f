"""A company with several shops lists each with its own contacts. A row gets those of its own shop, or none."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from ...schemas.records import Company
from ..matching.place_agreement import same_street
from ..matching.places import postcodes_of, town_key
from ..web.page import Page
from .addresses import Address, addresses_in
from .attribution import Mention, Speaker, Zone
from .email_addresses import email_addresses
from .markup import FOOTER_END, FOOTER_START
from .page_text import PageText, page_text
from .phone_numbers import is_owners_contact, phone_numbers

OTHER_BRANCH = "coordonnée d'un autre établissement"

_REACH, _MOST_PLACES = 300, 150  # in characters on each side of an address
_REGION = re.compile(f"[{FOOTER_START}{FOOTER_END}]")
_TITLE = re.compile(r"\n([\1-\6])(?!(?:nos |nous |notre )?(?:adresse|tel|e-?mail|courriel|horaire|contact|coordon))")
_TOWN_TITLE = re.compile(
    r"[\1-\6]?(?:(?:notre |l[ea] |l')?(?:magasin|agence|boutique|cabinet|atelier|salon|site|siege)[a-z ]{0,12}? "
    r"(?:de |d'|a |- )?)?([a-z][a-z' -]{2,40}?)(?: ?[:(]| -|$)"
)


class _Shop(NamedTuple):
    place: Address
    contacts: frozenset[str]
    is_head_office: bool


class Branches:
    """Give it each page as it is read. `mentions_on` gives the contacts of the one kind that the reader is after."""

    def __init__(self, company: Company, mentions_on: Callable[[Page], Sequence[Mention]]) -> None:
        self._company, self._mentions_on = company, mentions_on
        self._shops: list[_Shop] = []
        self._values: set[str] = set()
        self._pages = 0
        self.may_be_listed = False  # the next page is worth reading, although a contact was found

    def add(self, page: Page) -> None:
        company = self._company
        if not company.has_place:
            return
        self._pages += 1
        places = [
            found for found in addresses_in(page, company.pays) if found.street and found.speaker is Speaker.OWNER
        ]
        own = [mention for mention in self._mentions_on(page) if is_owners_contact(mention)]
        self._values |= {mention.value for mention in own}
        listed = [place for place in places if place.position and place.zone is not Zone.LEGAL]
        if len({place.postcode + (place.street or "") for place in listed}) < 2:
            listed = list(_town_titles(page_text(page), own)) if len({mention.value for mention in own}) > 1 else []
        if len(listed) > 1 and _differ(shops := _shops(page, listed[:_MOST_PLACES], company.pays)):
            self._shops += shops
        is_here = all(map(self._is_in_town, places)) if places else not company.siret
        self.may_be_listed = self._pages == 1 and not is_here and not self._own_contacts()

    def is_own_shops(self, value: str) -> bool:
        return value in self._own_contacts()

    def is_another_shops(self, value: str) -> bool:
        """The head office's contacts too, once the shops are seen to have their own."""
        own = self._own_shops()
        if not self._shops or not (own or self._company.siret) or self.is_own_shops(value):
            return False
        holders = [shop for shop in self._shops if value in shop.contacts]
        if len(self._values) == 1:  # the company's only one, wherever it stands
            return any(shop.is_head_office for shop in holders)
        of_this_kind = [shop for shop in self._shops if shop.contacts & self._values]
        return bool(holders) or bool(self._own_contacts()) or (bool(own) and len(of_this_kind) > 1)

    def _own_contacts(self) -> set[str]:
        return {value for shop in self._own_shops() for value in shop.contacts} & self._values

    def _own_shops(self) -> list[_Shop]:
        company = self._company
        in_town = [shop for shop in self._shops if self._is_in_town(shop.place)]
        on_street = [shop for shop in in_town if same_street(shop.place.street, company.adresse)]
        return on_street or [shop for shop in in_town if shop.place.postcode == company.code_postal] or in_town

    def _is_in_town(self, place: Address) -> bool:
        company = self._company
        if place.postcode == company.code_postal:
            return True
        if not place.postcode and company.code_postal in postcodes_of(place.town):
            return True
        return town_key(place.town) == town_key(company.ville or "") and not (place.postcode and company.code_postal)


def _town_titles(text: PageText, contacts: list[Mention]) -> Iterator[Address]:
    """Shops known by their town alone, as in "Agence de Tarnos : 05 59 64 12 90"."""
    seen = set[int]()
    for at in (mention.position for mention in contacts[:_MOST_PLACES] if mention.position):
        for _ in range(3):
            end, at = at, text.folded.rfind("\n", 0, max(at - 1, 0)) + 1
            title = _TOWN_TITLE.match(text.folded[at:end].rstrip())
            if title and text.text[at + title.start(1)].isupper() and postcodes_of(title[1]):
                if at not in seen and text.zone_at(at) is not Zone.LEGAL:
                    seen.add(at)
                    yield Address("", title[1], None, Speaker.OWNER, text.zone_at(at), title[0], at)
                break


def _shops(page: Page, places: list[Address], country: str) -> list[_Shop]:
    folded = page_text(page).folded
    mentions = filter(is_owners_contact, (*email_addresses(page), *phone_numbers(page, country)))
    contacts = [(mention.position, mention.value) for mention in mentions if mention.position]
    spans = [((place.position or 0) - len(place.street or ""), place.position or 0) for place in places]
    (first, _), (_, last) = spans[0], spans[-1]
    comes_first = any(first - _REACH // 3 < at < first for at, _ in contacts) and not any(
        last < at < last + _REACH // 3 for at, _ in contacts
    )
    opening = max((title.start() for title in _TITLE.finditer(folded, max(0, first - _REACH), first)), default=None)
    cuts = [opening if opening is not None else 0 if comes_first else folded.rfind("\n", 0, first)]
    for (_, end), (start, _) in pairwise(spans):
        title = min(_TITLE.finditer(folded, max(end, start - _REACH), start + 1), key=lambda it: it[1], default=None)
        line = folded.find("\n", end, start) if comes_first else folded.rfind("\n", end, start)
        cuts.append(title.start() if title else line if line >= 0 else end if comes_first else start)
    shops = []
    for place, (start, end), (left, right) in zip(places, spans, pairwise([*cuts, len(folded)]), strict=True):
        left = start - len(_REGION.split(folded[max(left, start - _REACH, 0) : start])[-1])
        right = end + len(_REGION.split(folded[end : min(right, end + _REACH)])[0])
        own = frozenset(value for at, value in contacts if left <= at < right)
        shops.append(_Shop(place, own, "siege" in folded[max(0, min(left, start - 30)) : end + 6]))
    return shops


def _differ(shops: list[_Shop]) -> bool:
    """Whether two places each have a number, or each an address, that the other lacks."""
    return any(
        one.place[:3] != other.place[:3]
        and not (one.place.postcode == other.place.postcode and same_street(one.place.street, other.place.street))
        and {"@" in value for value in one.contacts - other.contacts}
        & {"@" in value for value in other.contacts - one.contacts}
        for one, other in combinations(shops, 2)
    )

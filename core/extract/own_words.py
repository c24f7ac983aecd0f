"""The words and the places that are the company's own, on one of its pages."""

import re
from itertools import islice

from ...schemas.records import Company
from ..matching.places import department_of, town_key
from ..matching.trade_names import from_words, names_of
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import fold, words
from ..values.urls import domain_of, host_of
from ..web.page import Page
from .introduction_words import UK_POSTCODE, introduction_words, stems
from .links import links
from .markup import HEADINGS
from .page_text import page_text

_SHORTEST_PART, _SHORTEST_NAME, _LONGEST_HEADLINE = 4, 7, 80  # in characters
_MOST_ENTRIES = 200
_TAIL = 2000  # where a footer is
_COPYRIGHT = re.compile(r"©[\d ,-]*((?:(?! par | by )[a-z' &]){3,50})")
_POSTCODE = re.compile(r"\b(\d{5}),? [a-z]")


class OwnWords:
    """Its methods take folded text."""

    def __init__(self, page: Page, company: Company, *, with_menus: bool = False) -> None:
        text, names = page_text(page).folded, names_of(company)
        headline = text.partition(f"\n{HEADINGS[0]}")[2][:_LONGEST_HEADLINE].partition("\n")[0]
        signed = _COPYRIGHT.findall(text, max(0, len(text) - _TAIL))[-1:]
        called = " ".join([*(word for name in names for word in name.words), page.title, headline, *signed])
        self._label, self._postcode = site_label(page.url), company.code_postal
        self._town = set(stems(town_key(company.ville or "")))
        self._stems = self._town.union(stems(called)) - introduction_words().neutral
        if with_menus:
            inner = (link.text for link in links(page) if host_of(link.url) == page.host)
            self._stems.update(stems(fold(" ".join(islice(inner, _MOST_ENTRIES)))))
        self._trades = {family for word in words(called) for family in from_words([word]).families}
        whole = [words(self._label), *(spelt for name in names for spelt in (name.words, name.significant))]
        self._names = {name for name in map("".join, whole) if len(name) >= _SHORTEST_NAME}
        self._initials = {"".join(word[0] for word in name.significant) for name in names}
        self.is_placed = bool(self._postcode) and f"{self._postcode} " in text
        self.is_signed = self.is_placed or any(map(self.names_the_company, signed))

    def __contains__(self, stem: str) -> bool:
        """A word of its names or town, or of the page's titles, copyright or domain; or short for one, like "labo"."""
        if len(stem) < _SHORTEST_PART:
            return stem in self._stems
        return stem in self._label or any(word.startswith(stem) for word in self._stems)

    def is_shared(self, stem: str) -> bool:
        """Its town or its trade, which a neighbour's card has too."""
        return stem in self._town or stem in vocabulary().families

    def has_trade(self, stem: str) -> bool:
        return not self._trades.isdisjoint(vocabulary().families.get(stem, ()))

    def names_the_company(self, said: str) -> bool:
        letters = "".join(words(said))
        return any(name in letters for name in self._names)

    def is_in_domain(self, domain: str) -> bool:
        """One of its words is, other than its town; or its initials are the domain."""
        label = "".join(words(domain_of(domain).partition(".")[0]))
        spelt = (stem for stem in self._stems - self._town if len(stem) >= _SHORTEST_PART or stem == label)
        return label in self._initials or any(stem in label for stem in spelt)

    def is_local(self, said: str) -> bool:
        """It gives the row's postcode."""
        return (self._postcode or "").lower() in (*_POSTCODE.findall(said), *re.findall(UK_POSTCODE, said))

    def is_elsewhere(self, said: str) -> bool:
        """It gives only addresses in other departments than the row's."""
        departments = set(map(department_of, _POSTCODE.findall(said)))
        return bool(self._postcode and departments) and department_of(self._postcode) not in departments

"""Sites that are about the company, and not by it: a directory's, a collector's, a protest's. They put its name in
their title, but do not sign with it."""

import re
from itertools import islice

from ...schemas.records import Company
from ..extract.introduction_words import introduction_words
from ..extract.page_text import Zone, page_text
from ..matching.names.forms import FORMS
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import bears_name, match_in_text, parts_of_title
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from ..web.page import Page
from .agreement import has_premises
from .records import SiteFacts
from .signatures import is_signed

_OPENING, _MOST_MENTIONS = 12_000, 200
_COMPLEMENT = re.compile(r"\b(\w*) ?\b(?:d[eu]|des|par|avec|contre|cherchi?ez|client ?:) (?=([^\n,.]{4,80}))")


def is_only_its_subject(home: Page, site: SiteFacts, company: Company) -> bool:
    if not company.has_place or is_signed(site, company):
        return False
    return _has_two_names(home, company) or (not has_premises(site, company) and _speaks_of_it(home, company))


def _has_two_names(home: Page, company: Company) -> bool:
    """Its title gives the company's name, and beside it the site's own, which its domain spells."""
    label, parts = "".join(words(site_label(home.url))), parts_of_title(home.title)
    is_named = {part: any(match_in_text(part, name, company) for name in names_of(company)) for part in parts}
    is_spelt = any(label in _spellings(part) for part in parts if not is_named[part])
    return is_spelt and any(is_named.values()) and not bears_name(home.url, company)


def _spellings(name: str) -> tuple[str, str]:
    return "".join(words(name)), "".join(_significant(name))


def _significant(text: str) -> list[str]:
    return [word for word in words(text) if word not in vocabulary().small]


def _speaks_of_it(home: Page, company: Company) -> bool:
    """As a third person: "nous avons signé avec Maisons Martin"."""
    names = [list(name.significant) for name in names_of(company) if len(name.significant) > 1]
    # An owner writes "le site de", "la gérante de" and "GAEC du".
    text, own = page_text(home), {"site", *introduction_words().purposes, *FORMS, *words(home.title)}
    found = islice(_COMPLEMENT.finditer(text.folded, 0, _OPENING), _MOST_MENTIONS)
    told = (said[2] for said in found if said[1] not in own and text.zone_at(said.start()) is Zone.BODY)
    return any(_significant(said)[: len(name)] == name for said in told for name in names)

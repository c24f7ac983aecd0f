"""Who signs a site, in its footer or legal notice. This holds however its text is worded."""

import re

from ...schemas.records import Company
from ..extract.legal_fields import form_in
from ..matching.names.forms import FORMS
from ..matching.trade_names import TradeName, names_of, town_words
from ..matching.trade_names.matching import bears_name
from ..matching.trade_names.rarity import is_a_word
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from .agreement import (
    SHORTEST_IN_DOMAIN,
    gives_its_siren,
    has_premises,
    locations,
    namings,
    signs_with_its_siren,
)
from .quoting import without_domain
from .records import SMALL_PRINT, NameFact, SiteFacts, Spot
from .ties import is_identified

_FOREIGN_FORM = re.compile(r"\b(?:OÜ|LLC|Inc|GmbH|SRL|BV)\b")
_COPYRIGHT = re.compile(r"©|copyright", re.IGNORECASE)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Ý]\w+")
_RIGHTS = ("reserves", "rights", "reserved")


def is_signed(site: SiteFacts, company: Company) -> bool:
    """Its footer or legal notice gives the row's name, place or SIREN."""
    named = [naming.fact for naming in namings(company, site) if naming.fact.spot is Spot.SMALL_PRINT]
    return (
        _has_its_name(named, site, company)
        or any(place.nearness and place.fact.zone in SMALL_PRINT for place in locations(company, site))
        or signs_with_its_siren(site, company)
    )


def other_signer(site: SiteFacts, company: Company) -> NameFact | None:
    """The line in which someone else signs a site that the company does not."""
    if not (names_of(company) and company.has_place):
        return None
    lines = [*filter(None, [site.publisher]), *(fact for fact in site.names if fact.spot is Spot.SMALL_PRINT)]
    if _has_its_name(lines, site, company) or gives_its_siren(site, company):
        return None
    signers = [line for line in lines if _is_a_signature(line) and _proper_words(line, site, company)]
    is_local = has_premises(site, company) or is_signed(site, company)  # a hamlet has no street
    is_its_domain = bears_name(site.home.url, company)
    if not _has_its_name([fact for fact in site.names if fact.spot is Spot.HEADLINE], site, company):
        if is_identified(site, company):
            return None
        if is_local or not is_its_domain:  # a brand may be unlike the row's legal name, but another legal name may not
            signers = list(filter(_is_a_company, signers))
    elif is_local:
        # A shop may be run by a company of another name, but a directory or a newspaper also has a domain in its own.
        label = "" if is_its_domain else site_label(site.home.url).replace("-", "")
        signers = [line for line in signers if any(word in label for word in _proper_words(line, site, company))]
    return next(iter(signers), None)


def _is_a_company(line: NameFact) -> bool:
    return bool(form_in(line.quote) or _FOREIGN_FORM.search(line.quote))


def _is_a_signature(line: NameFact) -> bool:
    return bool(_COPYRIGHT.search(line.quote)) or _is_a_company(line)


def _has_its_name(lines: list[NameFact], site: SiteFacts, company: Company) -> bool:
    """Other than in its domain, which whoever buys it can sign with."""
    return any(_bears(words(without_domain(line.quote, site.home.url)), n) for n in names_of(company) for line in lines)


def _bears(said: list[str], name: TradeName) -> bool:
    """It has a word that tells the name from others, or most of its words, or all of them run together."""
    own = set(name.core or name.words) - vocabulary().premises
    shared = own.intersection(said)
    return not all(map(is_a_word, shared)) or 2 * len(shared) > len(own) or "".join(name.words) in "".join(said)


def _proper_words(line: NameFact, site: SiteFacts, company: Company) -> set[str]:
    """None in a line that only describes the business, like "© Plombier Alès"."""
    known = vocabulary()
    spelt = _CAPITALISED.findall(without_domain(line.quote, site.home.url))
    proper = {word for word in words(" ".join(spelt)) if len(word) >= SHORTEST_IN_DOMAIN}
    proper -= {word for name in names_of(company) for word in name.words}
    return proper.difference(known.boundaries, known.families, FORMS, _RIGHTS, town_words(company))

"""Who signs a site, in its footer or legal notice. This holds however its text is worded."""

import re

from ...schemas.records import Company
from ..extract.legal_fields import form_in
from ..matching.names.forms import FORMS
from ..matching.places import town_key
from ..matching.trade_names import names_of
from ..matching.trade_names.matching import bears_name
from ..matching.trade_names.vocabulary import vocabulary
from ..values.hosts import site_label
from ..values.text import words
from .agreement import has_premises, locations, namings, siren_of
from .quoting import without_domain
from .records import SMALL_PRINT, NameFact, SiteFacts, Spot
from .ties import is_identified

_FOREIGN_FORM = re.compile(r"\b(?:OÜ|LLC|Inc|GmbH|SRL|BV)\b")


def is_signed(site: SiteFacts, company: Company) -> bool:
    """Its footer or legal notice gives the row's name, place or SIREN."""
    return (
        any(naming.fact.spot is Spot.SMALL_PRINT for naming in namings(company, site))
        or any(place.nearness and place.fact.zone in SMALL_PRINT for place in locations(company, site))
        or any(number.value == siren_of(company) and number.zone in SMALL_PRINT for number in site.sirens)
    )


def other_signer(site: SiteFacts, company: Company) -> NameFact | None:
    """The line in which someone else signs a site that the company does not."""
    if not (names_of(company) and (company.code_postal or company.ville)):
        return None
    lines = [*filter(None, [site.publisher]), *(fact for fact in site.names if fact.spot is Spot.SMALL_PRINT)]
    if _has_its_name(lines, site, company) or any(number.value == siren_of(company) for number in site.sirens):
        return None
    lines = [line for line in lines if _has_a_proper_name(line, site, company)]
    a_company = next((line for line in lines if form_in(line.quote) or _FOREIGN_FORM.search(line.quote)), None)
    if not _has_its_name([fact for fact in site.names if fact.spot is Spot.HEADLINE], site, company):
        return None if is_identified(site, company) else a_company
    if is_signed(site, company):
        return None
    # A shop may be run by a company of another name, but a directory or a newspaper also has a domain in its own.
    label = "".join(words(site_label(site.home.url)))
    like_the_domain = (line for line in lines if label in "".join(_words(line, site)))
    a_publication = None if bears_name(site.home.url, company) else next(like_the_domain, None)
    return a_publication or (None if has_premises(site, company) else a_company)


def _has_its_name(lines: list[NameFact], site: SiteFacts, company: Company) -> bool:
    """A word of it that is not a trade, or all of it run together."""
    said = [_words(line, site) for line in lines]
    return any(
        not (set(name.core or name.words) - vocabulary().premises).isdisjoint(line)
        or "".join(name.words) in "".join(line)
        for name in names_of(company)
        for line in said
    )


def _has_a_proper_name(line: NameFact, site: SiteFacts, company: Company) -> bool:
    """It does not just describe the business, as "© Plombier Alès" does."""
    known = vocabulary()
    ordinary = known.small.union(known.boundaries, known.families, FORMS, town_key(company.ville or "").split())
    return any(word.isalpha() and word not in ordinary for word in _words(line, site))


def _words(line: NameFact, site: SiteFacts) -> list[str]:
    return words(without_domain(line.quote, site.home.url))

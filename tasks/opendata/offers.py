"""The values that a matching entry offers, and what rules each one out."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ...core.values.hosts import site_root
from ...core.values.text import words
from ...core.values.urls import path_of
from .matching import EntryMatch, Join
from .subject import Subject

_GIVES_CONTACTS = (Join.SIRET, Join.SOLE_BRANCH, Join.NAME)
_GIVES_SITE = (*_GIVES_CONTACTS, Join.SIREN)
# What follows a site's root in the address of its own front pages.
_FRONT_PAGE = re.compile(
    r"/?(?:(?:[a-z]{2}(?:[-_][a-z]{2})?|(?:index|accueil|home|contact)(?:\.[a-z]+)?)(?:/|$)){0,3}", re.IGNORECASE
)


class Flaw(StrEnum):
    """The values are written in evidence."""

    UNSURE = "non retenu sans preuve"
    OTHER_COMPANY = "écarté"
    REJECTED = "rejeté par une correction"
    OTHER_BRANCH = "contact d'un autre établissement"
    SHARED = "partagé par plusieurs entreprises"
    NETWORK = "site commun à un réseau"
    INNER_PAGE = "page intérieure d'un site qui ne porte pas son nom"


WORTH_PROVING = (None, Flaw.UNSURE, Flaw.NETWORK, Flaw.INNER_PAGE)


class Offer(NamedTuple):
    column: str
    key: str  # two offers with the same key agree
    value: str
    flaw: Flaw | None
    match: EntryMatch


def offers_of(subject: Subject, match: EntryMatch, shared: frozenset[str]) -> Iterator[Offer]:
    rejects = subject.company.rejects
    for key, url in match.entry.sites:
        flaw = Flaw.REJECTED if rejects(key) else _flaw_of_site(subject, match, key, url, key in shared)
        # Another branch's own page is not this one's.
        yield Offer("site_web", key, site_root(url) if match.join is Join.SIREN and not flaw else url, flaw, match)
    for column, values in (("email", match.entry.emails), ("telephone", match.entry.phones)):
        for value in values:
            is_rejected = rejects(value) or rejects(value.rpartition("@")[2])  # so is a rejected site's mailbox
            flaw = Flaw.REJECTED if is_rejected else _flaw_of_contact(match.join, value in shared)
            yield Offer(column, value, value, flaw, match)


def _flaw_of_contact(join: Join, is_shared: bool) -> Flaw | None:
    if is_shared:
        return Flaw.SHARED
    if join in _GIVES_CONTACTS:
        return None
    return {Join.SIREN: Flaw.OTHER_BRANCH, Join.OTHER_COMPANY: Flaw.OTHER_COMPANY}.get(join, Flaw.UNSURE)


def _flaw_of_site(subject: Subject, match: EntryMatch, key: str, url: str, is_shared: bool) -> Flaw | None:
    if match.join is Join.OTHER_COMPANY:
        return Flaw.OTHER_COMPANY
    if is_shared:
        return Flaw.NETWORK if _bears_the_name(key, subject, match, town_counts=True) else Flaw.SHARED
    if match.join not in _GIVES_SITE:
        return Flaw.UNSURE
    is_front_page = path_of(url) == "/" or _FRONT_PAGE.fullmatch(url.removeprefix(site_root(url)))
    return None if is_front_page or _bears_the_name(key, subject, match, town_counts=False) else Flaw.INNER_PAGE


def _bears_the_name(site_key: str, subject: Subject, match: EntryMatch, town_counts: bool) -> bool:
    """Unless `town_counts`, the town hall's site does not bear the name of "Camping de Charix"."""
    label = "".join(words(site_key if "/" in site_key else site_key.partition(".")[0]))
    town = () if town_counts else words(subject.company.ville or "")
    return any(
        name.exact == label or any(len(word) > 3 and word in label and word not in town for word in name.core.split())
        for name in (*subject.names, match.entry.name_keys)
    )

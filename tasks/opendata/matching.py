"""Which entries of the sets may be a row's business, and how sure that is."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from ...core.matching.names import keys_of, written_names
from ...core.matching.place_agreement import Fit, Place, same_street
from ...core.matching.places import city_of
from ...core.matching.trade_names import from_words
from ...core.matching.trade_names.rarity import is_distinctive
from ...core.matching.trade_names.relation import are_related
from ...core.sources.contacts import Contacts
from ...core.sources.entries import Entry
from .subject import Subject

_MOST_ENTRIES = 20  # looked at for one key of one set; a network has thousands
# Landlords and holdings are often named after the business that they own.
_OWNERS_ACTIVITIES = ("68.20", "68.32B", "68.32G", "64.2", "66.19A", "66.19G")


class Join(StrEnum):
    """Surest first. The values are written in evidence."""

    SIRET = "même SIRET"
    SOLE_BRANCH = "même SIREN, seul établissement possible"
    SIREN = "même SIREN"
    NAME = "nom exact et unique dans la commune"
    NAMESAKES = "plusieurs homonymes dans la commune"
    WEAK = "rapprochement incertain"
    OTHER_COMPANY = "homonyme sous un autre SIREN"


class EntryMatch(NamedTuple):
    join: Join
    source: str
    entry: Entry


Found = list[tuple[str, Entry]]  # each with the name of its set
_RANK = {join: rank for rank, join in enumerate(Join)}


class Matcher:
    """Asks each set once for the whole batch."""

    def __init__(self, sets: dict[str, Contacts], subjects: Sequence[Subject]) -> None:
        keys = sorted({key for subject in subjects for key in subject.keys if key})
        self._found: dict[str | None, Found] = {}
        for name, contacts in sets.items():
            for key, entry in contacts.find(keys):
                self._found.setdefault(key, []).append((name, entry))
        self._set_rank = {name: rank for rank, name in enumerate(sets)}

    def matches(self, subject: Subject) -> list[EntryMatch]:
        """Surest first, then in the order of the sets. Each entry comes once."""
        if self._found.keys().isdisjoint(subject.keys):
            return []
        joins: dict[tuple[str, Entry], Join] = {}
        identified = (_held_against_the_name(subject, match) for match in self._by_identifier(subject))
        for join, source, entry in (*identified, *self._by_name(subject), *self._by_phone(subject)):
            joins.setdefault((source, entry), join)
        matches = [EntryMatch(join, *found) for found, join in joins.items()]
        return sorted(matches, key=lambda match: (_RANK[match.join], self._set_rank[match.source]))

    def _by_identifier(self, subject: Subject) -> Iterator[EntryMatch]:
        siret = subject.company.siret
        yield from (EntryMatch(Join.SIRET, *found) for found in self._found.get(siret, ()))
        branches = self._found.get(subject.siren, [])
        if len(branches) > _MOST_ENTRIES:
            branches = self._found[subject.siren] = _one_for_each_site(branches)
        sole = None if siret else _sole_branch(subject, branches)
        for source, entry in branches:
            if sole and entry.siret == sole:
                yield EntryMatch(Join.SOLE_BRANCH, source, entry)
            else:
                # One company may run two businesses, each under its own sign and with its own site.
                other_sign = siret and entry.name and subject.names and not _named_alike(subject, entry)
                yield EntryMatch(Join.WEAK if other_sign else Join.SIREN, source, entry)

    def _by_name(self, subject: Subject) -> Iterator[EntryMatch]:
        near = dict.fromkeys(found for key in subject.place_keys for found in self._found.get(key, ()))
        near_by = [found for found in near if subject.place.nearest_fit(found[1].communes) is Fit.TOWN]
        exact_names = {name.exact for name in subject.names}
        exact = [found for found in near_by if found[1].name_keys.exact in exact_names]
        unique = all(_one_business(*pair) for pair in combinations(exact, 2))
        for source, entry in (exact + near_by)[:_MOST_ENTRIES]:
            if _is_anothers(subject, entry):
                join = Join.OTHER_COMPANY
            elif entry.name_keys.exact not in exact_names:
                join = Join.WEAK
            elif not unique:
                join = Join.NAMESAKES
            else:
                join = Join.NAME if _name_is_enough(subject, entry) else Join.WEAK
            yield EntryMatch(join, source, entry)

    def _by_phone(self, subject: Subject) -> Iterator[EntryMatch]:
        for source, entry in self._found.get(subject.phone, [])[:_MOST_ENTRIES]:
            if not _is_anothers(subject, entry):
                yield EntryMatch(Join.WEAK, source, entry)


def _held_against_the_name(subject: Subject, match: EntryMatch) -> EntryMatch:
    """An identifier that the register knows by another name may have slipped. The entry's name can confirm it."""
    company, name = subject.company, match.entry.name
    if not company.unconfirmed_names:
        return match
    is_named = name and any(are_related(listed, name, company.ville) for listed in written_names(company))
    return match if is_named else match._replace(join=Join.WEAK)


def _differ(one: str | None, other: str | None) -> bool:
    return bool(one and other and one != other)


def _is_anothers(subject: Subject, entry: Entry) -> bool:
    return _differ(subject.siren, entry.siren) or subject.company.rejects(entry.siren or "")


def _one_for_each_site(branches: Found) -> Found:
    """Without their SIRETs, so that none of the few that are left passes for the only branch."""
    by_site = {(source, entry.sites[0][0]): entry for source, entry in branches if entry.sites}
    return [(source, replace(entry, siret=None)) for (source, _), entry in by_site.items()][:_MOST_ENTRIES]


def _sole_branch(subject: Subject, branches: Found) -> str | None:
    """The one establishment that a row with a SIREN and no SIRET can mean, as far as the sets know."""
    entries = [entry for _, entry in branches if entry.siret]
    company = subject.company
    if company.ville or company.code_postal or company.adresse:
        entries = [entry for entry in entries if _at_same_place(subject, entry)]
    sirets = {entry.siret for entry in entries}
    return sirets.pop() if len(sirets) == 1 else None


def _at_same_place(subject: Subject, entry: Entry) -> bool:
    return (
        len({*subject.place.cities, *map(city_of, entry.communes)}) == 1
        and subject.place.given
        and subject.place.nearest_fit(entry.communes, entry.postcode) is Fit.TOWN
        and same_street(subject.company.adresse, entry.address) is not False
    )


def _named_alike(subject: Subject, entry: Entry) -> bool:
    exact, core = entry.name_keys
    return any(name.exact == exact or not set(name.core.split()).isdisjoint(core.split()) for name in subject.names)


def _one_business(first: tuple[str, Entry], second: tuple[str, Entry]) -> bool:
    """Two sets are expected to list the same business. Two entries of one set must show that they are one."""
    (source, one), (other_source, other) = first, second
    if one.siret and other.siret:
        return one.siret == other.siret
    if (
        _differ(one.siren, other.siren)
        or Place(None, None, communes=one.communes).nearest_fit(other.communes) < Fit.TOWN
    ):
        return False
    if set(one.phones) & set(other.phones):
        return True
    street = same_street(one.address, other.address)
    return source != other_source if street is None else street


def _is_pinpointed(subject: Subject, entry: Entry) -> bool:
    """Closely enough for a common name: the sets list only some of a city's businesses, so one entry proves little."""
    place = subject.place
    if same_street(place.address, entry.address):
        return True
    if place.has_districts:
        is_near = len(place.communes) == 1 and place.communes == entry.communes
    else:
        is_near = not place.is_city or (place.postcode is not None and place.postcode == entry.postcode)
    return is_near or subject.phone in entry.phones


def _name_is_enough(subject: Subject, entry: Entry) -> bool:
    company = subject.company
    if entry.doubtful or not entry.name_keys.core or not _at_same_place(subject, entry):
        return False
    if (company.naf or "").startswith(_OWNERS_ACTIVITIES):
        return False
    name = entry.name or ""
    for keys in subject.spellings:
        if keys.says_property or (keys.bare != keys.compact and keys.has_other_articles(keys_of(name))):
            return False
    return _is_pinpointed(subject, entry) or is_distinctive(from_words(keys_of(name).words, company.ville))

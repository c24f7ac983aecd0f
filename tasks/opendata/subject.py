"""A row, in the terms in which open data is searched."""

from typing import NamedTuple

from ...core.matching.names import written_names
from ...core.matching.place_agreement import Place
from ...core.sources.entries import phones_in
from ...core.sources.keys import NameKeys, name_keys, place_keys
from ...core.values.text import words
from ...schemas.records import Company

_LONGEST_NAME = 300


class Subject(NamedTuple):
    company: Company
    place: Place
    siren: str | None = None
    names: tuple[NameKeys, ...] = ()
    place_keys: tuple[str, ...] = ()
    phone: str | None = None

    @property
    def keys(self) -> tuple[str | None, ...]:
        return self.company.siret, self.siren, self.phone, *self.place_keys


def _names_of(company: Company) -> tuple[NameKeys, ...]:
    names: dict[str, NameKeys] = {}
    for name in written_names(company):
        # Taking names apart is most of the stage's time, and the register usually repeats the row's.
        if "".join(words(name)) not in names:
            keys = name_keys(name[:_LONGEST_NAME], company.ville)
            names[keys.exact] = keys
    return tuple(keys for exact, keys in names.items() if exact)


def subject_of(company: Company) -> Subject:
    if company.pays != "FR":
        return Subject(company, Place(None, None))
    names, place = _names_of(company), Place.of(company)
    return Subject(
        company,
        place,
        siren=company.siret[:9] if company.siret else company.siren,
        names=names,
        place_keys=tuple(sorted(place_keys(place.communes, names))),
        phone=next(phones_in(company.telephone), None) if company.telephone else None,
    )

"""A row, in the terms in which open data is searched."""

from typing import NamedTuple

from ...core.matching.names import Keys, keys_of, written_names
from ...core.matching.names.keys import LONGEST_NAME
from ...core.matching.place_agreement import Place
from ...core.sources.entries import phones_in
from ...core.sources.keys import NameKeys, name_keys, place_keys
from ...core.values.text import words
from ...schemas.records import Company


class Subject(NamedTuple):
    company: Company
    place: Place
    siren: str | None = None
    names: tuple[NameKeys, ...] = ()
    spellings: tuple[Keys, ...] = ()  # with their legal forms and articles
    place_keys: tuple[str, ...] = ()
    phone: str | None = None

    @property
    def keys(self) -> tuple[str | None, ...]:
        return self.company.siret, self.siren, self.phone, *self.place_keys


def _distinct_names(company: Company) -> dict[str, Keys]:
    names: dict[str, Keys] = {}
    for name in written_names(company):
        # Taking names apart is most of the stage's time, and the register usually repeats the row's.
        if not any(keys.bare == "".join(words(name)) for keys in names.values()):
            names[name[:LONGEST_NAME]] = keys_of(name)
    return names


def subject_of(company: Company) -> Subject:
    if company.pays != "FR":
        return Subject(company, Place(None, None))
    written, place = _distinct_names(company), Place.of(company)
    names = tuple(keys for name in written if (keys := name_keys(name, company.ville)).exact)
    return Subject(
        company,
        place,
        siren=company.siret[:9] if company.siret else company.siren,
        names=names,
        spellings=tuple(written.values()),
        place_keys=tuple(sorted(place_keys(place.communes, names))),
        phone=next(phones_in(company.telephone), None) if company.telephone else None,
    )

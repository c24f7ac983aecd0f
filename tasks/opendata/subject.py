"""A row, in the terms in which open data is searched."""

from typing import NamedTuple

from siteproof.schemas.records import Company
from siteproof.tasks.places import communes_for
from siteproof.tasks.sources.entries import phones_in
from siteproof.tasks.sources.keys import NameKeys, name_keys, place_keys


class Subject(NamedTuple):
    company: Company
    siren: str | None = None
    names: tuple[NameKeys, ...] = ()
    communes: tuple[str, ...] = ()
    place_keys: tuple[str, ...] = ()
    phone: str | None = None

    @property
    def keys(self) -> tuple[str | None, ...]:
        return self.company.siret, self.siren, self.phone, *self.place_keys


def subject_of(company: Company) -> Subject:
    if company.pays != "FR":
        return Subject(company)
    written = (company.nom, company.enseigne, company.nom_legal, *(company.other_names or "").split("|"))
    names = tuple({name_keys(name.upper(), company.ville) for name in written if name})
    communes = (company.code_commune,) if company.code_commune else communes_for(company.code_postal, company.ville)
    return Subject(
        company,
        siren=company.siret[:9] if company.siret else company.siren,
        names=names,
        communes=communes,
        place_keys=tuple(sorted(place_keys(communes, names))),
        phone=next(phones_in(company.telephone), None) if company.telephone else None,
    )

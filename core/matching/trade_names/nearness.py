"""How near an address read on a page is to the row's place. Its town is free text, which may run on."""

from enum import IntEnum

from ....schemas.records import Company
from ...values.country import country_of
from ...values.text import words
from ..place_agreement import Fit, Place, same_street
from ..places import communes_for, department_of, town_key, towns_of
from .vocabulary import vocabulary

CITIES = frozenset({"paris", "lyon", "marseille", "london"})  # where names repeat from one district to the next


class Nearness(IntEnum):
    ELSEWHERE = 0
    NEARBY = 1  # perhaps another part of the town, or another commune of that postcode: enough for a distinctive name
    SAME = 2


def _is_same_town(written: str, company: Company) -> bool:
    """`written` may run on past the town, or leave out its end ("Chamonix" for Chamonix-Mont-Blanc)."""
    ours, theirs = town_key(company.ville or ""), town_key(written)
    if not (ours and theirs):
        return False
    if not country_of(company.pays).has_gazetteer:
        return f" {ours} " in f" {theirs} "
    if company.code_postal:
        return f"{theirs} ".startswith(f"{ours} ") or ours.startswith(f"{theirs} ")
    # With no department to check, Saint-Denis must not pass for Saint-Denis-de-l'Hôtel, nor Nogent for Nogent-le-Roi.
    rest = f"{theirs} ".removeprefix(f"{ours} ").split()
    return theirs == ours or (
        f"{theirs} ".startswith(f"{ours} ") and rest[0] not in vocabulary().small and "-" not in written
    )


def nearness(postcode: str | None, town: str, company: Company) -> Nearness:
    ours, theirs = ("".join(words(code or "")) for code in (company.code_postal, postcode))
    same_town = _is_same_town(town, company)
    if ours and ours == theirs:
        is_neighbour = company.ville and not same_town and _is_other_commune(town, company)
        return Nearness.NEARBY if is_neighbour else Nearness.SAME
    if not same_town or (ours and theirs and _area(ours) != _area(theirs)):
        return Nearness.ELSEWHERE
    if not country_of(company.pays).has_gazetteer:
        return Nearness.NEARBY if ours else Nearness.SAME
    place = Place(company.code_postal, company.ville)
    if postcode and place.communes and (communes := communes_for(postcode, town)):
        is_apart = place.nearest_fit(communes, postcode) < Fit.TOWN
    else:
        is_apart = place.has_districts
    return Nearness.NEARBY if is_apart or (place.is_vague and not ours) else Nearness.SAME


def _area(postcode: str) -> str:
    """The department, or the letters that open a UK postcode."""
    return department_of(postcode) or postcode[:2].rstrip("0123456789")


def _is_other_commune(town: str, company: Company) -> bool:
    postcode = company.code_postal
    if town_key(town) not in towns_of(postcode):
        return False
    return set(communes_for(postcode, town)).isdisjoint(communes_for(postcode, company.ville))


def is_same_street(address: str, company: Company) -> bool:
    """False when either is unknown, or when the two give different numbers."""
    return bool(same_street(company.adresse, address))

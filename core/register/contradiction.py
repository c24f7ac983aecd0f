"""Whether a row's identifier is another company's, as when a column has slipped by a line."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...schemas.records import Company
from ..matching.names import keys_of
from ..matching.place_agreement import Fit, Place
from ..matching.trade_names.relation import are_related
from .records import Establishment


def _registered_names(establishment: Establishment) -> list[str]:
    """A sole trader's business often bears the surname alone."""
    legal = [establishment.legal_name, establishment.birth_name]
    surnames = [name.partition(" ")[2] for name in legal if establishment.is_person]
    return [name for name in (*legal, *surnames, *establishment.other_names) if name]


def listed_names(company: Company) -> list[str]:
    # A legal name beside the row's own may have slipped with the identifier, or been filled in from it.
    return [name for name in (company.nom or company.nom_legal, company.enseigne) if name and keys_of(name).bare]


def is_named_otherwise(company: Company, branches: Sequence[Establishment]) -> bool:
    """The row has a name, and no establishment of the identifier's company, open or closed, has one like it."""
    if not (branches and branches[0].legal_name):  # a masked name cannot be compared
        return False
    listed = listed_names(company)
    registered = {name for at in branches for name in _registered_names(at)}
    return bool(listed) and not any(are_related(one, other, company.ville) for one in listed for other in registered)


def unconfirmed_names(company: Company, place: Place, branches: Sequence[Establishment]) -> list[str]:
    """The row's names, if neither they nor its street are those of its identifier's company.

    A sign or a street in the register's very words may have been filled in from the identifier, and confirms nothing.
    """
    if company.nom and any(company.enseigne in at.other_names for at in branches):
        company = replace(company, enseigne=None)
    is_at_its_street = any(at.fit_with(place) >= Fit.STREET and at.street != company.adresse for at in branches)
    return listed_names(company) if is_named_otherwise(company, branches) and not is_at_its_street else []


def was_never_in(place: Place, branches: Sequence[Establishment]) -> bool:
    is_there = (at.fit_with(place) is not Fit.OTHER_TOWN or at.postcode == place.postcode for at in branches)
    return bool(place.communes) and not any(is_there)


def may_trade_as(namesake: Establishment, place: Place, branches: Sequence[Establishment]) -> bool:
    """It is in the row's street or the namesake's, as when it runs a business that the namesake owns or has sold."""
    beside = Place(None, None, namesake.street, (namesake.commune,))
    return any(at.fit_with(where) >= Fit.STREET for at in branches for where in (place, beside))

"""Which establishments bear a row's name, and what speaks against each."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from ..matching.names.keys import Keys, keys_of
from ..matching.place_agreement import Fit, Place
from ..matching.places import postcodes_of
from .name_variants import TRADES, Name, Rank, Variant
from .records import Establishment

# Past this, a name on a list more likely means whoever took the business over.
FORGOTTEN_BEFORE = str(datetime.now(UTC).year - 15)
_PROPERTY_CATEGORIES = ("654", "6534")
_TRADING_FORMS = frozenset({"sarl", "sas", "sa", "snc", "sel", "ei"})
_NAMES_OF_BUILDINGS = ("residence", "domaine")


class Namesake(NamedTuple):
    """An establishment that bears the row's name."""

    establishment: Establishment
    fit: Fit
    name: Name
    variant: Variant
    keys: Keys  # of the registered name
    is_legal: bool  # its legal name, rather than a sign or an acronym
    is_exact: bool

    @property
    def is_sure(self) -> bool:
        """Enough to name the company with no help from the address."""
        return self.is_legal and self.is_exact

    @property
    def is_property(self) -> bool:
        return self.establishment.category.startswith(_PROPERTY_CATEGORIES)


def namesakes(names: Sequence[Name], establishment: Establishment, fit: Fit) -> Iterator[Namesake]:
    legal = [establishment.legal_name, establishment.birth_name]
    for position, registered in enumerate(legal + establishment.other_names):
        if not registered:
            continue
        keys, is_legal = keys_of(registered), position < len(legal)
        is_person = is_legal and establishment.is_person
        for name in names:
            for variant in name.variants:
                same = variant.key in (keys.bare, keys.whole)
                alike = same or (variant.key == keys.compact and not is_person)
                if alike and (variant.for_people if is_person else variant.for_businesses):
                    yield Namesake(establishment, fit, name, variant, keys, is_legal, same and variant.rank < Rank.NEAR)


def _is_landlord_mixup(namesake: Namesake) -> bool:
    """The SCI that owns the walls often bears the name of the business inside them."""
    name, establishment, keys = namesake.name, namesake.establishment, namesake.keys
    if name.keys.says_property:
        return not (keys.says_property or establishment.category.startswith("65"))
    if keys.says_property:
        return namesake.variant.key != keys.whole
    first = name.keys.words[0]
    is_trading = bool(name.forms & _TRADING_FORMS) or ((first,) in TRADES and first not in _NAMES_OF_BUILDINGS)
    return namesake.is_property and namesake.is_legal and (is_trading or not establishment.is_open)


def _is_in_a_city(establishment: Establishment) -> bool:
    return len(postcodes_of(establishment.town)) > 1


def _may_have_moved(namesake: Namesake, place: Place) -> bool:
    """In a small town, the same legal name at another address is the same company. In a city it is another."""
    establishment = namesake.establishment
    is_city = place.has_districts or (place.address is not None and _is_in_a_city(establishment))
    return namesake.is_sure and establishment.is_open and not is_city


def _may_be_called_closed(namesake: Namesake, place: Place) -> bool:
    """This verdict stops every later stage, and closed namesakes outnumber open ones."""
    establishment = namesake.establishment
    is_whole_city = place.has_districts and len(place.communes) > 1
    is_common = is_whole_city or (establishment.is_person and _is_in_a_city(establishment))
    is_long_ago = "" < establishment.closed_on < FORGOTTEN_BEFORE
    return namesake.is_sure and place.given and not is_long_ago and (namesake.fit >= Fit.STREET or not is_common)


def objection_to(namesake: Namesake, place: Place) -> str | None:
    """Written in the evidence."""
    establishment, variant = namesake.establishment, namesake.variant
    if variant.activities and not establishment.naf.startswith(variant.activities):
        return "autre activité"
    if namesake.fit < Fit.STREET and (variant.needs_street or namesake.name.keys.has_other_articles(namesake.keys)):
        return "nom voisin, sans la rue pour le confirmer"
    if _is_landlord_mixup(namesake):
        return "société immobilière et exploitant sont deux entreprises"
    if not (establishment.is_open or _may_be_called_closed(namesake, place)):
        return "fermé, et peut-être un simple homonyme"
    if namesake.fit is Fit.OTHER_ADDRESS and not _may_have_moved(namesake, place):
        return "autre adresse"
    if establishment.is_person and not place.given:
        return "nom de personne, sans lieu pour le confirmer"
    return None

"""Whether a row's identifier is another company's, as when a column has slipped by a line."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from ...schemas.records import Company
from ..matching.names import keys_of, strip_qualifier
from ..matching.place_agreement import Fit, Place
from ..matching.trade_names import from_words
from ..matching.trade_names.rarity import is_rare
from .records import Establishment

_SHORTEST_GLUED, _SHORTEST_MISTYPED = 4, 6


def _own_words(name: str, town: str | None) -> tuple[str, ...]:
    """Less its trade and its town, which strangers share, unless nothing else is left."""
    parts = from_words(keys_of(strip_qualifier(name, town)).words, town)
    return parts.core or parts.significant


def _initials(name: str, own: tuple[str, ...]) -> set[str]:
    words = keys_of(name).words
    return {"".join(word[0] for word in some) for some in (own, words, from_words(words).significant) if len(some) > 1}


def _is_among(word: str, others: tuple[str, ...]) -> bool:
    if word in others or (len(word) >= _SHORTEST_GLUED and word in "".join(others)):
        return True
    return len(word) >= _SHORTEST_MISTYPED and any(OSA.distance(word, other) == 1 for other in others)


def _are_related(listed: str, registered: str, town: str | None) -> bool:
    """One name holds the other, its initials or a rare word of it. Strangers share "Jean" and "Distribution"."""
    if keys_of(listed).compact == keys_of(registered).compact:
        return True
    ours, theirs = _own_words(listed, town), _own_words(registered, town)
    for one, other, whole in ((ours, theirs, registered), (theirs, ours, listed)):
        shared = [word for word in one if _is_among(word, other)]
        if 0 < len(shared) == len(one) or not _initials(whole, other).isdisjoint(one) or any(map(is_rare, shared)):
            return True
    return False


def _registered_names(establishment: Establishment) -> list[str]:
    """A sole trader's business often bears the surname alone."""
    legal = [establishment.legal_name, establishment.birth_name]
    surnames = [name.partition(" ")[2] for name in legal if establishment.is_person]
    return [name for name in (*legal, *surnames, *establishment.other_names) if name]


def is_named_otherwise(company: Company, branches: Sequence[Establishment]) -> bool:
    """The row has a name, and no establishment of the identifier's company, open or closed, has one like it."""
    if not (branches and branches[0].legal_name):  # a masked name cannot be compared
        return False
    # A legal name beside the row's own may have slipped with the identifier, or been filled in from it.
    listed = [name for name in (company.nom or company.nom_legal, company.enseigne) if name and keys_of(name).bare]
    registered = {name for at in branches for name in _registered_names(at)}
    return bool(listed) and not any(_are_related(one, other, company.ville) for one in listed for other in registered)


def was_never_in(place: Place, branches: Sequence[Establishment]) -> bool:
    is_there = (at.fit_with(place) is not Fit.OTHER_TOWN or at.postcode == place.postcode for at in branches)
    return bool(place.communes) and not any(is_there)


def may_trade_as(namesake: Establishment, place: Place, branches: Sequence[Establishment]) -> bool:
    """It is in the row's street or the namesake's, as when it runs a business that the namesake owns or has sold."""
    beside = Place(None, None, namesake.street, (namesake.commune,))
    return any(at.fit_with(where) >= Fit.STREET for at in branches for where in (place, beside))

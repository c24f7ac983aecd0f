"""Whether a row's identifier is another company's, as when a column has slipped by a line."""

from collections.abc import Sequence

from rapidfuzz.distance import OSA

from ...schemas.records import Company
from ..matching.names import keys_of, strip_qualifier
from ..matching.place_agreement import Fit, Place
from ..matching.trade_names import from_words
from .records import Establishment

_SHORTEST_GLUED, _SHORTEST_MISTYPED = 4, 6


def _own_words(name: str, town: str | None) -> tuple[str, ...]:
    """Less its trade and its town, which strangers share, unless nothing else is left."""
    parts = from_words(keys_of(strip_qualifier(name, town)).words, town)
    return parts.core or parts.significant


def _are_related(listed: str, registered: str, town: str | None) -> bool:
    """Generous on purpose: one word in common, or the initials, is enough to leave the identifier alone."""
    ours, theirs = _own_words(listed, town), _own_words(registered, town)
    for one, other, whole in ((ours, theirs, registered), (theirs, ours, listed)):
        spellings = (other, keys_of(whole).words, from_words(keys_of(whole).words).significant)
        initials = {"".join(word[0] for word in words) for words in spellings if len(words) > 1}
        if any(word in initials or (len(word) >= _SHORTEST_GLUED and word in "".join(other)) for word in one):
            return True
    return any(a == b or (len(a) >= _SHORTEST_MISTYPED and OSA.distance(a, b) == 1) for a in ours for b in theirs)


def is_contradicted(company: Company, place: Place, branches: Sequence[Establishment]) -> bool:
    """The row has a name and a town, and no establishment of the identifier's company, open or closed, has either."""
    if not (place.communes and branches and branches[0].legal_name):  # a masked name cannot be compared
        return False
    if any(at.fit_with(place) is not Fit.OTHER_TOWN or at.postcode == place.postcode for at in branches):
        return False
    # A legal name beside the row's own may have slipped with the identifier, or been filled in from it.
    listed = [name for name in (company.nom or company.nom_legal, company.enseigne) if name and keys_of(name).bare]
    registered = {name for at in branches for name in (at.legal_name, at.birth_name, *at.other_names) if name}
    return bool(listed) and not any(_are_related(one, other, company.ville) for one in listed for other in registered)

"""Whether two names, a list's and a data set's, may be those of one business."""

from rapidfuzz.distance import OSA

from ..names import keys_of, strip_qualifier
from . import from_words
from .rarity import is_rare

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


def are_related(listed: str, registered: str, town: str | None) -> bool:
    """One name holds the other, its initials or a rare word of it. Strangers share "Jean" and "Distribution"."""
    if keys_of(listed).compact == keys_of(registered).compact:
        return True
    ours, theirs = _own_words(listed, town), _own_words(registered, town)
    for one, other, whole in ((ours, theirs, registered), (theirs, ours, listed)):
        shared = [word for word in one if _is_among(word, other)]
        if 0 < len(shared) == len(one) or not _initials(whole, other).isdisjoint(one) or any(map(is_rare, shared)):
            return True
    return False

"""Whether a name could belong to many businesses."""

import gzip
from functools import cache, lru_cache
from importlib.resources import files

import msgspec

from ...values.text import fold
from ..places import postcodes_of
from . import NON_PROFIT, TradeName
from .vocabulary import vocabulary

_SHORTEST_RARE_WORD = 5  # shorter ones are acronyms, which many share
_SHORTEST_UNIQUE_NAME = 6
_WORDS_IN_A_UNIQUE_PHRASE = 4


@cache
def _dictionary() -> frozenset[str]:
    """pyspellchecker's word lists, without its counts and tables, which take as long again to build."""
    lists = (files("spellchecker").joinpath(f"resources/{language}.json.gz").read_bytes() for language in ("fr", "en"))
    return frozenset(fold(" ".join(" ".join(msgspec.json.decode(gzip.decompress(packed))) for packed in lists)).split())


def is_a_word(word: str) -> bool:
    """In French or in English."""
    return word in _dictionary()


@lru_cache(maxsize=4096)
def is_rare(word: str) -> bool:
    """Not a French or English word, a frequent first name or surname, or a commune."""
    if len(word) < _SHORTEST_RARE_WORD or word.isdecimal() or word in vocabulary().people:
        return False
    return not is_a_word(word) and not postcodes_of(word)


def is_distinctive(name: TradeName) -> bool:
    """True of "Lablaude Couverture"; not of "Boulangerie Martin" or "Hôtel de la Plage"."""
    return len(name.core) >= _WORDS_IN_A_UNIQUE_PHRASE or (
        len("".join(name.significant)) >= _SHORTEST_UNIQUE_NAME and any(map(is_rare, name.core))
    )


def may_be_anywhere(name: TradeName) -> bool:
    """A firm of a rare name may have moved, or have branches. A shop or a person of that name elsewhere is another."""
    is_local = name.families - {NON_PROFIT} or vocabulary().first_names.intersection(name.core)
    return is_distinctive(name) and not is_local


def rarest_word(name: TradeName) -> str | None:
    """Among equals, a word that is not someone's name, then the longest."""
    return max(name.core, key=lambda word: (is_rare(word), word not in vocabulary().people, len(word)), default=None)

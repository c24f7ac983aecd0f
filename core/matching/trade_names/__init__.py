"""A business name taken apart: its trade, its town, and the words that are its own."""

from dataclasses import dataclass
from functools import lru_cache

from ....schemas.records import Company
from ..names import name_parts, name_words, written_names
from ..places import town_key
from .vocabulary import vocabulary

_MOST_WORDS = 16
_MOST_NAMES = 6
_SHORTEST_PART = 3  # in letters
NON_PROFIT = "non_profit"  # a family that is often left unsaid: "Association X" calls itself X


@dataclass(frozen=True, slots=True)
class TradeName:
    words: tuple[str, ...]  # "hotel de la baie de somme le crotoy"
    trades: tuple[str, ...]  # "hotel"
    phrase: tuple[str, ...]  # less its network, trades and town: "de la baie de somme"
    core: tuple[str, ...]  # less the small words too: "baie somme". Empty for "Hôtel du Crotoy" in Le Crotoy

    @property
    def significant(self) -> tuple[str, ...]:
        return tuple(word for word in self.words if word not in vocabulary().small)

    @property
    def families(self) -> frozenset[str]:
        return frozenset(family for trade in self.trades for family in vocabulary().families[trade])


def _without(words: tuple[str, ...], run: tuple[str, ...]) -> tuple[str, ...]:
    starts = (at for at, word in enumerate(words) if word == run[0] and words[at : at + len(run)] == run)
    return words if not run or (at := next(starts, None)) is None else words[:at] + words[at + len(run) :]


def from_words(spelt: list[str], town: str | None = None) -> TradeName:
    known = vocabulary()
    words = phrase = tuple(spelt[:_MOST_WORDS])
    for network in (network for word in words for network in known.networks.get(word, ())):
        phrase = _without(phrase, network)
    town_words = tuple(town_key(town or "").split())
    phrase = _without(phrase, town_words[1:] if town_words[1:] and town_words[0] in known.articles else town_words)
    meant = [long for word in phrase for long in known.abbreviations.get(word, word).split()]
    own = [word for word in meant if word not in known.families and word not in known.fillers]
    while own and own[-1] in known.small and own[-1] != "s":  # a possessive stays
        own.pop()
    trades = tuple(word for word in meant if word in known.families)
    return TradeName(words, trades, tuple(own), tuple(word for word in own if word not in known.small))


def _stands_alone(part: TradeName, whole: list[TradeName], company: Company) -> bool:
    """Not a place tacked on to a name, as in "Office de Tourisme de Blonville - Benerville"."""
    if len("".join(part.core)) < _SHORTEST_PART or set(part.core) <= set(town_words(company)):
        return False
    if not any(word in name.words for name in whole for word in part.core):  # "Antenne de Pau" only qualifies it
        return False
    return len(part.words) > 1 or not any(name.families - {NON_PROFIT} for name in whole)


@lru_cache(maxsize=1024)
def names_of(company: Company) -> tuple[TradeName, ...]:
    """Every name the row goes by, the list's own first; then the parts of cells that hold two."""
    written = [name[:300] for name in written_names(company)]
    whole = [from_words(name_words(name, company.ville), company.ville) for name in written]
    pieces = [part for name in written if len(parts := name_parts(name)) > 1 for part in parts]
    split = [from_words(name_words(part), company.ville) for part in pieces]
    names = [name for name in whole if name.words] + [name for name in split if _stands_alone(name, whole, company)]
    return tuple(dict.fromkeys(names))[:_MOST_NAMES]


def trade_of(company: Company, name: TradeName) -> str | None:
    """As the name says, else as the register's activity code does."""
    code = company.naf or ""
    by_code = (vocabulary().naf.get(code[:length]) for length in range(len(code), 1, -1))
    return name.trades[0] if name.trades else next(filter(None, by_code), None)


def town_words(company: Company) -> list[str]:
    return town_key(company.ville or "").split()

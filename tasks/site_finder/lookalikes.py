"""Names in the list of .fr domains that hold a company's own words, where no pattern would have guessed them."""

from itertools import combinations

from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.vocabulary import vocabulary
from ...core.sources.afnic import AfnicIndex
from ...schemas.records import Company
from .pieces import pieces_of

MOST_LOOKALIKES = 8
_CROWD = 40  # a word in this many names is too common to search for alone
_PER_PAIR = 8
_MOST_KEYS, _MOST_PAIRS = 5, 3  # each is a query that holds up the other rows
_SHORTEST_KEY = 3
_UNEXPLAINED_COST = 0.4  # of a letter that none of the company's words accounts for


def lookalikes(company: Company, index: AfnicIndex) -> list[str]:
    """Those that the company's name, trade and place explain best come first."""
    known, keys, context = vocabulary(), list[str](), list[str]()
    for name in names_of(company)[:2]:
        pieces = pieces_of(company, name)
        keys += [*sorted(pieces["own"], key=len, reverse=True), *pieces["initials"], *pieces["short_initials"]]
        town = max(pieces["town_short"], key=len, default="")
        context += [town, *name.trades, *pieces["trade"], *pieces["area"], *(set(name.core) & known.premises)]
    context = list(dict.fromkeys(filter(None, context)))
    keys = [_singular(key) for key in dict.fromkeys(keys) if len(key) >= _SHORTEST_KEY][:_MOST_KEYS]
    alone = {key: index.containing(key, _CROWD) for key in (*keys, *context[:1])}
    crowded = [key for key, names in alone.items() if len(names) == _CROWD]
    # Any name that holds a less common word is already among that word's.
    common = [word for word in dict.fromkeys((*crowded, *context)) if word in crowded or word not in alone]
    pairs = [pair for pair in combinations(common, 2) if pair[0] in crowded and len(pair[1]) >= _SHORTEST_KEY]
    found = [name for key, names in alone.items() if key not in crowded for name in names]
    found += [name for pair in pairs[:_MOST_PAIRS] for name in index.containing(pair, _PER_PAIR)]

    def likeness(domain: str) -> float:
        letters, score = domain.partition(".")[0].replace("-", ""), 0.0
        for word in sorted({*keys, *context}, key=len, reverse=True):
            if word in letters:
                letters, score = letters.replace(word, "", 1), score + 2 + len(word) * (1 if word in keys else 0.5)
        return score - _UNEXPLAINED_COST * len(letters)

    return sorted(dict.fromkeys(found), key=likeness, reverse=True)[:MOST_LOOKALIKES]


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 5 else word

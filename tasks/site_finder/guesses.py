"""Domains that a business of this name, in this place, is likely to have registered."""

import re
from functools import cache
from typing import NamedTuple

from ...core.matching.trade_names import TradeName, names_of
from ...core.matching.trade_names.vocabulary import vocabulary
from ...core.sources.afnic import AfnicIndex
from ...schemas.records import Company
from .pieces import kind_of, pieces_of, spellings, table

MOST_LOOK_UPS = 80  # for a row whose site is never found
# A look-up is spent on a guess whose chance is above this. The list of .fr names finds the unlikely ones for free.
_LEAST_CHANCE, _LEAST_CHANCE_WITH_LIST = 0.0002, 0.001
_NEWER_THAN_THE_LIST = 4  # this many of the first guesses are looked up even if the list of .fr names lacks them
_SHORTEST_LABEL, _LONGEST_LABEL = 3, 63
_OTHER_NAME_WEIGHT = 0.7
_SHORTHAND_WEIGHT = 0.3
# Each suffix's rough share of the sites of that kind of business.
_SUFFIXES = {
    "lodging": {"com": 0.66, "fr": 0.31, "net": 0.01, "eu": 0.004},
    "tourism": {"com": 0.62, "fr": 0.32, "org": 0.015, "net": 0.008},
    "non_profit": {"fr": 0.46, "org": 0.27, "com": 0.17, "asso.fr": 0.04, "net": 0.02, "eu": 0.012, "info": 0.012},
    "craft": {"fr": 0.55, "com": 0.42, "net": 0.012, "eu": 0.005},
    "other": {"fr": 0.43, "com": 0.42, "org": 0.06, "net": 0.013, "eu": 0.01, "asso.fr": 0.008, "shop": 0.004},
    "GB": {"co.uk": 0.58, "com": 0.35, "uk": 0.015, "org.uk": 0.015, "net": 0.01},
}
_LOCAL_SUFFIXES = {"75": "paris", "22": "bzh", "29": "bzh", "35": "bzh", "56": "bzh", "67": "alsace", "68": "alsace"}
_LOCAL_SHARE = 0.015


class _Pattern(NamedTuple):
    text: str
    needs: frozenset[str]
    weight: float


@cache
def _patterns(kind: str) -> list[_Pattern]:
    return [
        _Pattern(text, frozenset(re.findall(r"\{([^{}]+)\}", text)), float(weight))
        for whose, text, weight in table("patterns.tsv")
        if whose == kind
    ]


def _suffixes(company: Company, kind: str) -> dict[str, float]:
    local = _LOCAL_SUFFIXES.get((company.code_postal or "")[:2])
    return _SUFFIXES[kind] | ({local: _LOCAL_SHARE} if local else {})


def _labels(company: Company, name: TradeName, kind: str) -> dict[str, float]:
    spelt, labels = spellings(pieces_of(company, name)), dict[str, float]()
    available = frozenset(spelt)
    for text, needs, weight in _patterns(kind):
        # A name of one word is its own first and last word, and nobody registers martin-martin.fr.
        if not needs <= available or len({spelt[piece] for piece in needs}) < len(needs):
            continue
        if _SHORTEST_LABEL <= len(label := text.format_map(spelt)) <= _LONGEST_LABEL:
            labels.setdefault(label, weight)
    for long, short in vocabulary().shorthands.items():
        if long in name.words:
            labels = {
                label.replace(long, short): weight * _SHORTHAND_WEIGHT for label, weight in labels.items()
            } | labels
    return labels


def guessed_domains(company: Company, index: AfnicIndex | None) -> list[str]:
    """Likeliest first. With the list of .fr names, no look-up is spent on an unlikely name that it lacks."""
    odds: dict[str, float] = {}
    least = _LEAST_CHANCE_WITH_LIST if index else _LEAST_CHANCE
    for position, name in enumerate(names_of(company)):
        kind, name_weight = kind_of(company, name), _OTHER_NAME_WEIGHT if position else 1
        labels = _labels(company, name, kind)
        for suffix, share in _suffixes(company, kind).items():
            lightest = 0 if index and suffix == "fr" else least / (share * name_weight)
            odds = {f"{label}.{suffix}": w * share * name_weight for label, w in labels.items() if w > lightest} | odds
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    if index:
        listed = index.exists(domain for domain in ranked if domain.endswith(".fr"))
        first, rest = ranked[:_NEWER_THAN_THE_LIST], ranked[_NEWER_THAN_THE_LIST:]
        ranked = first + [domain for domain in rest if domain in listed or not domain.endswith(".fr")]
    return ranked[:MOST_LOOK_UPS]

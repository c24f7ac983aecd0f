"""Domains that a business of this name, in this place, is likely to have registered."""

import re
from functools import cache
from typing import NamedTuple

from ...core.matching.trade_names import TradeName, names_of
from ...core.matching.trade_names.vocabulary import vocabulary
from ...core.sources.afnic import AfnicIndex
from ...schemas.records import Company
from .pieces import pieces_of, spellings, table

MOST_LOOK_UPS = 80  # for a row whose site is never found; past this, thirty more names find one site in a hundred
_NEWER_THAN_THE_LIST = 6  # this many of the first guesses are looked up even if the list of .fr names lacks them
_SHORTEST_LABEL, _LONGEST_LABEL = 3, 63
_OTHER_NAME_WEIGHT = 0.7
_SHORTHAND_WEIGHT = 0.3
_FAINTEST = 0.0001  # below this a guess never makes the cut, so it is not even spelt out
# Each suffix's rough share of the sites of that kind of business.
_SUFFIXES = {
    "lodging": {"com": 0.65, "fr": 0.32, "net": 0.01, "eu": 0.005},
    "non_profit": {"fr": 0.45, "org": 0.27, "com": 0.18, "asso.fr": 0.04, "net": 0.02, "eu": 0.015},
    "FR": {"com": 0.47, "fr": 0.43, "org": 0.055, "net": 0.015, "eu": 0.007},
    "GB": {"co.uk": 0.58, "com": 0.35, "uk": 0.015, "org.uk": 0.015, "net": 0.01},
}
_KIND_OF_FAMILY = {"hotel": "lodging", "camping": "lodging", "non_profit": "non_profit"}
_LOCAL_SUFFIXES = {"75": "paris", "22": "bzh", "29": "bzh", "35": "bzh", "56": "bzh", "67": "alsace", "68": "alsace"}
_LOCAL_SHARE = 0.015


class _Pattern(NamedTuple):
    text: str
    needs: frozenset[str]
    weight: float


@cache
def _patterns(country: str) -> list[_Pattern]:
    return [
        _Pattern(text, frozenset(re.findall(r"\{([^{}]+)\}", text)), float(weight))
        for where, text, weight in table("patterns.tsv")
        if where == country
    ]


def _suffixes(company: Company, name: TradeName) -> dict[str, float]:
    if company.pays == "GB":
        return _SUFFIXES["GB"]
    kind = next((kind for family, kind in _KIND_OF_FAMILY.items() if family in name.families), "FR")
    local = _LOCAL_SUFFIXES.get((company.code_postal or "")[:2])
    return _SUFFIXES[kind] | ({local: _LOCAL_SHARE} if local else {})


def _labels(company: Company, name: TradeName) -> dict[str, float]:
    spelt, labels = spellings(pieces_of(company, name)), dict[str, float]()
    available = frozenset(spelt)
    for text, needs, weight in _patterns("GB" if company.pays == "GB" else "FR"):
        if needs <= available and _SHORTEST_LABEL <= len(label := text.format_map(spelt)) <= _LONGEST_LABEL:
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
    for position, name in enumerate(names_of(company)):
        suffixes, name_weight = _suffixes(company, name), _OTHER_NAME_WEIGHT if position else 1
        for label, weight in _labels(company, name).items():
            for suffix, share in suffixes.items():
                if (chance := weight * share * name_weight) > _FAINTEST or suffix == "fr":
                    odds.setdefault(f"{label}.{suffix}", chance)
    ranked = sorted(odds, key=odds.__getitem__, reverse=True)
    if index is None:
        return ranked[:MOST_LOOK_UPS]
    listed = index.exists(domain for domain in ranked if domain.endswith(".fr"))
    first, rest = ranked[:_NEWER_THAN_THE_LIST], ranked[_NEWER_THAN_THE_LIST:]
    likely = [domain for domain in rest if domain in listed or not domain.endswith(".fr")]
    kept = (first + likely)[:MOST_LOOK_UPS]
    return kept + [domain for domain in likely[MOST_LOOK_UPS - len(first) :] if domain in listed]

"""Shares measured on a sample, with their 95% intervals."""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

_Z = 1.959964


class Rate(NamedTuple):
    share: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.share:.1%} ({self.low:.1%} to {self.high:.1%})"


def rate(hits: float, trials: float) -> Rate | None:
    """Wilson's interval, which stays honest when every trial is a hit. None with no trial."""
    if not trials:
        return None
    share, pull = hits / trials, _Z**2 / trials
    centre, margin = share + pull / 2, sqrt(pull * share * (1 - share) + pull**2 / 4)
    return Rate(share, max((centre - margin) / (1 + pull), 0), min((centre + margin) / (1 + pull), 1))


def weighted_rate(strata: Sequence[tuple[int, int, int]]) -> Rate | None:
    """Of strata given as (size, hits, trials), over those that were tried. Uses Kish's effective sample size."""
    tried = [(size, hits, trials) for size, hits, trials in strata if size and trials]
    if not (total := sum(size for size, _, _ in tried)):
        return None
    effective = total**2 / sum(size**2 / trials for size, _, trials in tried)
    return rate(min(sum(size * hits / trials for size, hits, trials in tried) / total, 1) * effective, effective)

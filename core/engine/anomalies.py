"""Telling a run that went wrong by how far it departs from the same list's earlier runs."""

import math
from statistics import median

from ...schemas.manifest import Manifest
from ...schemas.stages import STAGES
from ..store.journal import Journal

_RUNS_SEARCHED, _RUNS_COMPARED = 500, 5
# A departure is both this large, as a share of the rows, and this many standard errors: a short list swings by chance.
_SHARP, _STANDARD_ERRORS = 0.15, 3


def anomalies_of(run: Manifest, journal: Journal) -> list[str]:
    earlier = [other for other in journal.manifests(_RUNS_SEARCHED) if _is_comparable(other, run)][:_RUNS_COMPARED]
    found = []
    for stage in run.stages if earlier else ():
        now, usual = _unseen(run, stage), median(_unseen(other, stage) for other in earlier)
        if _departs(now, usual, run.rows):
            found.append(f"{stage} could not look on {now:.0%} of the rows, against {usual:.0%} in earlier runs.")
            continue
        now, usual = _yield(run, stage), median(_yield(other, stage) for other in earlier)
        if _departs(usual, now, run.rows):
            found.append(f"{stage} has a value on {now:.0%} of the rows, against {usual:.0%} in earlier runs.")
    return found


def _is_comparable(other: Manifest, run: Manifest) -> bool:
    """A list keeps its content or its path. Format 1 did not count the rows that could not look."""
    is_same_list = other.input_hash == run.input_hash or (run.input_path and other.input_path == run.input_path)
    is_sound = other.status == "completed" and other.columns and other.number < run.number
    is_alike = other.stages == run.stages and 0.8 * other.rows <= run.rows <= 1.25 * other.rows
    return bool(is_same_list and is_sound and is_alike)


def _unseen(run: Manifest, stage: str) -> float:
    return run.could_not_look.get(stage, 0) / run.rows


def _yield(run: Manifest, stage: str) -> float:
    return max(run.filled.get(name, 0) for name in STAGES[stage].filled) / run.rows


def _departs(high: float, low: float, rows: int) -> bool:
    pooled = (high + low) / 2
    return high - low >= max(_SHARP, _STANDARD_ERRORS * math.sqrt(2 * pooled * (1 - pooled) / rows))

"""A review's score, for a terminal."""

from ..core.evaluation.scores import Score
from .terminal import table_lines


def score_lines(score: Score) -> list[str]:
    rows = []
    for field in dict.fromkeys(one.field for one in score.reasons):
        for one in (reasons := score.of(field)):
            rows.append((field, one.reason, f"{one.values:,}", f"{one.right}/{one.marked}", str(one.precision or "")))
        if len(reasons) > 1:
            rows.append(_weighted(score, field))
    header = ("column", "reason", "values", "right", "precision (95% interval)")
    return table_lines(header, [*rows, _weighted(score, None)], (False, False, True, True, False))


def _weighted(score: Score, field: str | None) -> tuple[str, str, str, str, str]:
    values, marked, right = map(
        sum, zip(*((one.values, one.marked, one.right) for one in score.of(field)), strict=True)
    )
    coverage = score.coverage(field)
    scope = f", for the {coverage:.0%} of values whose reason has a mark" if 0 < coverage < 1 else ""
    return field or "all", "all, weighted", f"{values:,}", f"{right}/{marked}", f"{score.overall(field) or ''}{scope}"

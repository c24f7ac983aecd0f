"""A run's marks, kept in its folder, and the precision that they show. They hold no value and no name."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec
from filelock import FileLock

from ...schemas.errors import SiteproofError
from ...schemas.manifest import Manifest
from ..disk.files import replacing
from ..store.run_files import RunFiles
from .rates import Rate, rate, weighted_rate


class KeptMark(msgspec.Struct):
    row: int
    field: str
    reason: str
    is_right: bool
    checksum: int = 0  # 16 bits of the right value that was typed: enough to notice a change, too few to name anyone
    corrected_at: list[float] = []  # the `made_at` of the corrections that it became


class Review(msgspec.Struct):
    sizes: dict[str, dict[str, int]] = {}  # the values that the run found, by field and reason
    marks: list[KeptMark] = []


class ReasonScore(NamedTuple):
    field: str
    reason: str
    values: int
    marked: int
    right: int

    @property
    def precision(self) -> Rate | None:
        return rate(self.right, self.marked)


class Score(NamedTuple):
    reasons: list[ReasonScore]

    def of(self, field: str | None) -> list[ReasonScore]:
        return [one for one in self.reasons if field in (None, one.field)]

    def overall(self, field: str | None = None) -> Rate | None:
        """Each reason that has a mark counts for its number of values in the run."""
        return weighted_rate([(one.values, one.right, one.marked) for one in self.of(field)])

    def coverage(self, field: str | None = None) -> float:
        """The share of the run's values that `overall` speaks for."""
        scores = self.of(field)
        return sum(one.values for one in scores if one.marked) / (sum(one.values for one in scores) or 1)


def score_of(home: Path, manifest: Manifest) -> Score | None:
    """None if no value of the run is marked."""
    review = review_of(home, manifest)
    marked = Counter((mark.field, mark.reason) for mark in review.marks)
    right = Counter((mark.field, mark.reason) for mark in review.marks if mark.is_right)
    reasons = [
        ReasonScore(field, reason, size, marked[field, reason], right[field, reason])
        for field, sizes in review.sizes.items()
        for reason, size in sizes.items()
    ]
    return Score(reasons) if review.marks else None


def _path(home: Path, manifest: Manifest) -> Path:
    return RunFiles(home, manifest.number).folder / "review.json"


def review_of(home: Path, manifest: Manifest) -> Review:
    path = _path(home, manifest)
    try:
        return msgspec.json.decode(path.read_bytes(), type=Review)
    except FileNotFoundError:
        return Review()
    except msgspec.DecodeError:
        raise SiteproofError(f"{path} is damaged. Delete it, and score the marked file again.") from None


@contextmanager
def changing_review(home: Path, manifest: Manifest) -> Iterator[Review]:
    path = _path(home, manifest)
    with FileLock(path.with_suffix(".lock")):
        review = review_of(home, manifest)
        yield review
        with replacing(path) as draft:
            draft.write_bytes(msgspec.json.encode(review))

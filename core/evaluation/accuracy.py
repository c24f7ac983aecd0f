"""Measuring the site finder against open data, whose sites it is not shown."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import polars as pl
from msgspec.structs import replace

from ...schemas import reasons
from ...schemas.columns import check_column
from ...schemas.errors import InputError, UnreachedRowsError
from ...schemas.records import Check, Verdict
from ...schemas.settings import Settings
from ...schemas.stages import REGISTER, STAGES
from ..engine.enrichment import Enrichment
from ..engine.opening import open_enrichment
from ..proof.reasons import MOVED
from ..values.hosts import site_key
from ..values.opposition import opposition_path
from .rates import Rate, rate
from .reference import Reference, sample_references

Display = Callable[[Enrichment], AbstractContextManager[object]]
LARGEST_SAMPLE = 5000
_FINDER = STAGES["site_finder"]


class Outcome(StrEnum):
    SAME = "the same site as open data"
    OTHER = "another site"
    MISSED = "no site"
    UNSEEN = "could not look, and not counted"
    SKIPPED = "closed or not to be looked up, and not counted"


class Trial(NamedTuple):
    reference: Reference
    outcome: Outcome
    found: Verdict
    check: Verdict | None = None  # of open data's site, where the finder did not give it

    @property
    def is_outdated(self) -> bool:
        """Open data's site is proved to be gone, or someone else's."""
        is_outdated = self.check and self.check.values.get(check_column("site_web")) == Check.OUTDATED
        return bool(is_outdated) and self.outcome is not Outcome.SAME


@dataclass(frozen=True)
class Accuracy:
    trials: list[Trial]
    population: int

    def having(self, *outcomes: Outcome) -> list[Trial]:
        return [trial for trial in self.trials if trial.outcome in outcomes]

    def without_outdated(self) -> "Accuracy":
        return Accuracy([trial for trial in self.trials if not trial.is_outdated], self.population)

    def agreement(self, reason: str | None = None) -> Rate | None:
        """Of the sites found, the share that are open data's."""
        found = self.having(Outcome.SAME, Outcome.OTHER)
        return _share_of_same([trial for trial in found if reason in (None, trial.found.reason)])

    def recall(self) -> Rate | None:
        """Of open data's sites, the share that were found."""
        return _share_of_same(self.having(Outcome.SAME, Outcome.OTHER, Outcome.MISSED))


def _share_of_same(trials: Sequence[Trial]) -> Rate | None:
    return rate(sum(trial.outcome is Outcome.SAME for trial in trials), len(trials))


def measure_accuracy(settings: Settings, size: int = 200, seed: int = 0, display: Display = nullcontext) -> Accuracy:
    if not 1 <= size <= LARGEST_SAMPLE:
        raise InputError(f"A sample has 1 to {LARGEST_SAMPLE:,} companies.")
    if settings.offline:
        raise InputError("Accuracy is measured on the live web. Unset SITEPROOF_OFFLINE.")
    references, population = sample_references(settings, size, seed)
    with _blank_home(settings) as blank:
        found = _verdicts(blank, [reference.cells() for reference in references], display)
        trials = [Trial(one, _outcome(one, verdict), verdict) for one, verdict in zip(references, found, strict=True)]
        # Only now is open data's site opened: to tell a miss from a site that has gone or moved.
        doubted = {n: trial for n, trial in enumerate(trials) if trial.outcome in (Outcome.OTHER, Outcome.MISSED)}
        rows = [one.reference.cells() | {"site_web": one.reference.site} for one in doubted.values()]
        for (number, trial), check in zip(doubted.items(), _verdicts(blank, rows, display, verify=True), strict=True):
            has_moved = check.reason == MOVED and _key(check) is not None and _key(check) == _key(trial.found)
            outcome = Outcome.SAME if has_moved else trial.outcome
            trials[number] = Trial(trial.reference, outcome, trial.found, _of_reference(trial.reference, check))
    return Accuracy(trials, population)


@contextmanager
def _blank_home(settings: Settings) -> Iterator[Settings]:
    """With no results, corrections, cached pages or site index, any of which may have learnt from open data.

    It shares the data sets, the opposition list and the politeness limits. The work stays on this machine.
    """
    with TemporaryDirectory(prefix="siteproof-accuracy-") as folder:
        for path in (settings.home / "sources", settings.home / "limits.lock", opposition_path(settings.home)):
            (Path(folder) / path.name).symlink_to(path)
        yield settings.model_copy(update={"home": Path(folder), "dask_address": None})


def _verdicts(
    settings: Settings, companies: list[dict[str, str | None]], display: Display, *, verify: bool = False
) -> list[Verdict]:
    if not companies:
        return []
    listed, stages = pl.DataFrame(companies, dict.fromkeys(companies[0], pl.String)), (REGISTER.name, _FINDER.name)
    with open_enrichment(settings, listed, stages=stages, verify=verify) as run, display(run):
        for frame in run.batches():
            for group in run.plans:
                try:
                    frame = run.advance(group, frame, may_retry=True)
                except UnreachedRowsError:
                    frame = run.advance(group, frame)
        run.finish()
        return [_verdict(run, row) for batch in run.rows.batches() for row in batch.iter_rows(named=True)]


def _verdict(run: Enrichment, row: dict[str, Any]) -> Verdict:
    values = {name: row[name] for name in ("site_web", check_column("site_web")) if row.get(name)}
    is_conclusive = _FINDER.name not in (row["inconclusive"] or "").split()
    return Verdict(row[_FINDER.match], values, run.rows.evidence(row).get(_FINDER.name, []), is_conclusive)


def _key(verdict: Verdict) -> str | None:
    return site_key(site) if (site := verdict.values.get("site_web")) else None


def _outcome(reference: Reference, found: Verdict) -> Outcome:
    if key := _key(found):
        return Outcome.SAME if key in map(site_key, reference.sites) else Outcome.OTHER
    if found.reason in (*reasons.NO_CONTACT, reasons.UNUSABLE_ROW):
        return Outcome.SKIPPED
    return Outcome.MISSED if found.conclusive else Outcome.UNSEEN


def _of_reference(reference: Reference, check: Verdict) -> Verdict:
    """The verdict on an outdated site is mostly about the search for its replacement, which is left out."""
    values = {name: value for name, value in check.values.items() if name != "site_web"}
    if Check.OUTDATED not in values.values() or check.reason == MOVED:
        return replace(check, values=values)
    key = site_key(reference.site)
    own = [fact for fact in check.evidence if fact.kind != "candidate" and fact.url and site_key(fact.url) == key]
    reason = next((fact.note for fact in reversed(own) if fact.note and not fact.accepted), Check.OUTDATED.value)
    return Verdict(reason, values, own)

"""How this home's earlier runs departed from the default costs."""

import sqlite3
from collections import Counter
from contextlib import closing, suppress
from dataclasses import replace
from typing import NamedTuple

from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ...schemas.stages import REGISTER, STAGES
from ..proof import reasons
from ..register.api import SERVICE as REGISTER_API
from ..store.journal import Journal
from ..web.cache import cache_path
from .costs import FINDER, WORK, Setup, Usage, default_usage, total, working_time
from .workload import Demand

START_S = 5.5  # Prefect's server and the workers
FIRST_START_S = 9  # with Prefect's database to create
_PAGE_BYTES, _PAGES_TO_JUDGE = 8000, 100  # in the cache, for each request: error pages and robots.txt count too
_RUNS_READ, _RUNS_USED = 100, 10
_FOUND_BY_DEFAULT = 0.55
_NO_SITE = (reasons.NOT_FOUND, reasons.NOT_FOUND_WITHOUT_SEARCH, reasons.AMBIGUOUS, reasons.UNFINISHED)
# The defaults weigh as much as a run of about 20 companies, so that a tiny run does not overturn them.
_WEIGHT_IN_ROWS = 20
_WEIGHT = Usage(register_calls=30, searches=15, lookups=1000, requests=150, work_s=4)
_MOST_UNSEEN = 0.2  # a run that could not look on more of its rows says little about a sound one
_PACE_SETTINGS = ("workers", "dask_address", "search", "search_rate", "dns_rate", "sirene_api_rate", "rate_share")


class History(NamedTuple):
    runs: int
    factors: Usage  # what was counted, over what the defaults expected
    found: float  # the share of sites found, among those sought
    joined: float  # the share that open data gave, which are checked and not sought
    page_bytes: float
    register_was_down: bool  # for the last run that asked its API

    def applied_to(self, usage: Usage) -> Usage:
        return Usage(*(amount * factor for amount, factor in zip(usage, self.factors, strict=True)))


def history_of(settings: Settings, journal: Journal, setup: Setup) -> History:
    recent = journal.manifests(_RUNS_READ)
    runs = [run for run in recent if _is_representative(run)][:_RUNS_USED]
    first_indexing = min((run.number for run in recent if run.kind == "index"), default=0)
    expected, counted, current = Counter[str](), Counter[str](), settings.without_secrets()
    for run in runs:
        then = _setup_of(run, setup, first_indexing)
        groups = {g: Demand(asked=n, asked_with_site=run.asked_with_site.get(g, 0)) for g, n in run.asked.items()}
        usages = default_usage(groups, run.stages, run.rows, then)
        defaults, seen = total(usages)._asdict(), _counts(run)
        if all(run.settings.get(name) == current[name] for name in _PACE_SETTINGS):
            seen |= _work(run, usages, seen, then)
        counted.update(seen)
        expected.update({name: defaults[name] for name in seen})
    factors = (
        (counted[name] + weight) / (expected[name] + weight) if weight else 1
        for name, weight in _WEIGHT._asdict().items()
    )
    outcomes = sum((Counter(run.reasons.get(FINDER, {})) for run in runs), Counter[str]())
    found, missed = (sum(outcomes[reason] for reason in some) for some in (reasons.PROOFS, _NO_SITE))
    joining = [run for run in runs if "opendata" in run.stages and not run.verify]
    joined = sum(run.asked_with_site.get(FINDER, 0) for run in joining)
    return History(
        len(runs),
        Usage(*factors),
        (found + _FOUND_BY_DEFAULT * _WEIGHT_IN_ROWS) / (found + missed + _WEIGHT_IN_ROWS),
        joined / (sum(run.asked.get(FINDER, 0) for run in joining) + _WEIGHT_IN_ROWS),
        _page_bytes(settings),
        next((not _was_sound(run, REGISTER.name) for run in runs if REGISTER.group in run.asked), False),
    )


def _page_bytes(settings: Settings) -> float:
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"{cache_path(settings.home).as_uri()}?mode=ro", uri=True)) as sql,
    ):
        # Rows are in order of arrival.
        latest = (
            "SELECT length(url) * 2 + length(headers) + length(body) AS size FROM pages ORDER BY rowid DESC LIMIT 2000"
        )
        pages, size = sql.execute(f"SELECT count(*), avg(size) FROM ({latest})").fetchone()
        if pages >= _PAGES_TO_JUDGE:
            return float(size)
    return _PAGE_BYTES


def _setup_of(run: Manifest, today: Setup, first_indexing: int) -> Setup:
    """With today's rates, which matter only for a run that had them too."""
    has_search = [name.lower() for name in run.settings.get("search", ())] != ["none"]
    return replace(
        today,
        local_register=f"service {REGISTER_API}" not in run.traffic,
        afnic="afnic" in run.source_dates,
        index=today.index and run.number > first_indexing,
        search=(today.search or "another") if has_search else None,
        offline=False,
    )


def _is_representative(run: Manifest) -> bool:
    return run.kind == "enrich" and run.status == "completed" and bool(run.asked) and not run.settings.get("offline")


def _was_sound(run: Manifest, *stages: str) -> bool:
    asked = {stage: run.asked.get(STAGES[stage].group) or run.rows for stage in stages}
    return all(run.could_not_look.get(stage, 0) <= _MOST_UNSEEN * rows for stage, rows in asked.items())


def _count(run: Manifest, prefix: str, counter: str) -> int:
    return sum(counts.get(counter, 0) for name, counts in run.traffic.items() if name.startswith(prefix))


def _counts(run: Manifest) -> dict[str, float]:
    """Those that the run can vouch for."""
    counts: dict[str, float] = {}
    if _was_sound(run, REGISTER.name, "officers"):
        counts["register_calls"] = _count(run, f"service {REGISTER_API}", "calls")
    if _was_sound(run, FINDER):
        lookups, searches = _count(run, "dns", "requests"), _count(run, "search ", "searches")
        counts |= {"lookups": lookups, "searches": searches + (cached := _count(run, "search ", "cached"))}
        if cached <= searches:  # otherwise it went over a recent run's ground, and its pages were cached too
            counts["requests"] = _count(run, "", "requests") - lookups
    return counts


def _work(run: Manifest, usages: list[Usage], seen: dict[str, float], setup: Setup) -> dict[str, float]:
    """The workers' time, if no rate limit and no outage can account for the run's."""
    taken_s = (run.finished_at or 0) - run.started_at - (FIRST_START_S if run.number == 1 else START_S)
    waits = setup.waits(Usage(**seen))
    if (
        taken_s < START_S
        or sum(waits.values()) - waits[WORK] > taken_s / 2
        or "requests" not in seen
        or not _was_sound(run, REGISTER.name)
    ):
        return {}
    work = [Usage(work_s=usage.work_s) for usage in usages]
    return {"work_s": total(work).work_s * taken_s / working_time(work, 1, setup)[0]}

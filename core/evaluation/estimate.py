"""What a run would cost, with these settings and with others. Nothing is sent, and nothing is recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ...schemas.stages import READERS, REGISTER, STAGES, groups_of, stage_names
from ..engine.fed_back import without_outdated_output
from ..engine.opening import batch_rows
from ..engine.summary import LONG_RUN
from ..lists import CompanyList
from ..search import PROVIDERS
from ..sources import current_copy
from ..sources.catalogue import first_use_sets
from ..store.journal import Journal
from .costs import FINDER, Setup, default_usage, sought, total, working_time
from .history import FIRST_START_S, START_S, History, history_of
from .workload import Demand, Workload, workload_of

LONG_RUN_S = 3600
_EMPTY_STORES_BYTES, _RUN_BYTES = 2_500_000, 1_500_000  # the database grows by whole blocks, in each table
_KEYED_SEARCH = "serper"


class Costs(NamedTuple):
    seconds: float
    set_by: str  # the limit that weighs most on the time
    register_calls: int
    searches: int
    lookups: int
    requests: int  # to sites
    disk_bytes: int  # of results
    cache_bytes: int  # of pages, which expire; a guess until some have been fetched


class Alternative(NamedTuple):
    label: str
    costs: Costs
    condition: str  # how to get it, and what that takes besides


class Estimate(NamedTuple):
    rows: int
    known_rows: int  # companies about which nothing is left to look up
    groups: dict[str, Demand]
    costs: Costs
    alternatives: list[Alternative]
    earlier_runs: int  # that the rates come from; with none, they are the defaults
    notes: list[str]


def estimate(
    settings: Settings,
    listing: CompanyList,
    stages: str | Sequence[str] | None = None,
    *,
    verify: bool = False,
    fresh: bool = False,
    quickly: bool = False,
) -> Estimate:
    """`quickly` judges a long list by a sample of its rows."""
    names, setup = stage_names(stages), Setup.of(settings)
    with Journal(settings.home) as journal:
        companies = without_outdated_output(listing, journal, names, fresh, verify).companies
        workload_for = partial(workload_of, settings, journal, companies, verify=verify, fresh=fresh, quickly=quickly)
        workload = workload_for(names)
        expected = _estimate(settings, setup, workload, history := history_of(settings, journal, setup))
        left = tuple(name for name in names if name != REGISTER.name and not STAGES[name].collects_contacts)
        if history.register_was_down and REGISTER.name in names and left and expected.costs.register_calls:
            costs = _costs(settings, setup, workload_for(left), history)
            condition = "it failed the last run. Rows then get a site, and no contact. Try `siteproof doctor`."
            expected.alternatives.append(Alternative("If the register is still down", costs, condition))
    return expected


def long_run_notices(settings: Settings, journal: Journal, manifest: Manifest, listing: CompanyList) -> list[str]:
    """A list too short to take an hour is not even read, and of the others only a sample."""
    setup, stages, rows = Setup.of(settings), manifest.stages, manifest.rows
    history = history_of(settings, journal, setup)
    at_worst = {group: Demand(asked=rows, asked_with_site=rows * (group == READERS)) for group in groups_of(stages)}
    if _costs(settings, setup, Workload(stages, rows, 0, at_worst), history).seconds <= LONG_RUN_S:
        return []
    fresh = bool(manifest.fresh_since)
    workload = workload_of(settings, journal, listing.companies, stages, manifest.verify, fresh, quickly=True)
    expected = _estimate(settings, setup, workload, history)
    if (costs := expected.costs).seconds <= LONG_RUN_S:
        return []
    quicker = (one for one in expected.alternatives if one.costs.seconds < 0.8 * costs.seconds)
    others = "".join(f" {one.label}: {duration(one.costs.seconds)}." for one in quicker)
    return [
        f"{LONG_RUN} about {duration(costs.seconds)}, at the pace of {costs.set_by}.{others} "
        "`siteproof enrich --plan` says more. A run that is stopped carries on with the same command."
    ]


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    if (minutes := round(seconds / 60)) < 60:
        return f"{minutes} min"
    return f"{minutes // 60} h {minutes % 60:02} min" if minutes < 48 * 60 else f"{seconds / 86400:.1f} days"


def _estimate(settings: Settings, setup: Setup, workload: Workload, history: History) -> Estimate:
    alternatives = [
        Alternative(label, _costs(settings, other, work, history), condition)
        for label, other, work, condition in _alternatives(settings, setup, workload)
    ]
    costs, notes = _costs(settings, setup, workload, history), list(_notes(settings, setup, workload, history))
    return Estimate(workload.rows, workload.known_rows, workload.groups, costs, alternatives, history.runs, notes)


def _with_sites_to_come(workload: Workload, history: History) -> dict[str, Demand]:
    """Later stages will get the sites that earlier ones have still to find."""
    groups = dict(workload.groups)
    if (finder := groups.get(FINDER)) is None:
        return groups
    joined = min(sought(finder), groups.get("opendata", Demand()).asked) * history.joined
    groups[FINDER] = finder._replace(asked_with_site=finder.asked_with_site + joined)
    if readers := groups.get(READERS):
        to_come = min(sought(finder), sought(readers)) * history.found
        groups[READERS] = readers._replace(asked_with_site=readers.asked_with_site + to_come)
    return groups


def _costs(settings: Settings, setup: Setup, workload: Workload, history: History) -> Costs:
    defaults = default_usage(_with_sites_to_come(workload, history), workload.stages, workload.rows, setup)
    usages = list(map(history.applied_to, defaults))
    seconds, set_by = working_time(usages, -(-workload.rows // batch_rows(workload.rows)), setup)
    usage, is_first = total(usages), not (settings.home / "results.duckdb").exists()
    start_s = FIRST_START_S if is_first else START_S
    disk_bytes = usage.stored_bytes + _RUN_BYTES + _EMPTY_STORES_BYTES * is_first
    cache_bytes = min(usage.requests * history.page_bytes, settings.page_cache_mb * 1_000_000)
    counts = map(round, (usage.register_calls, usage.searches, usage.lookups, usage.requests, disk_bytes, cache_bytes))
    return Costs._make((start_s + seconds, set_by if seconds > start_s else "starting up", *counts))


def _alternatives(settings: Settings, setup: Setup, workload: Workload) -> Iterator[tuple[str, Setup, Workload, str]]:
    """Each renews the results that rest on what it changes."""
    if setup.offline:
        return
    best, renewed, changes = setup, workload, 0
    if (register := workload.groups.get(REGISTER.group)) and register.asked and not setup.local_register:
        best, renewed = replace(setup, local_register=True), workload.with_group(REGISTER.group, register.forgotten())
        changes += 1
        yield "With the local register", best, renewed, "`siteproof sources sync sirene`: 3 GB to fetch, 5 GB to keep."
    if (finder := workload.groups.get(FINDER)) is None or not sought(finder):
        return
    again = workload.with_group(FINDER, finder.forgotten())
    if not setup.index:
        best, changes = replace(best, index=True), changes + 1
        condition = "`siteproof index`, which is a long job of its own. It is taken to hold 4 companies in 10."
        yield "With the site index", replace(setup, index=True), again, condition
    if not (setup.search and PROVIDERS[setup.search].keyed):
        rate = PROVIDERS[_KEYED_SEARCH].per_second * settings.rate_share
        keyed = replace(setup, search=_KEYED_SEARCH, search_rate=rate)
        if rate > setup.search_rate:
            best, changes = replace(best, search=_KEYED_SEARCH, search_rate=rate), changes + 1
        yield "With a search key", keyed, again, "SITEPROOF_SEARCH=serper and SITEPROOF_SERPER_KEY. Searches are paid."
    if changes > 1:
        yield "With these together", best, renewed.with_group(FINDER, finder.forgotten()), ""
    if setup.search:
        condition = "SITEPROOF_SEARCH=none. Sites whose domain cannot be guessed are missed."
        yield "With no search", replace(setup, search=None, search_rate=0), again, condition


def _notes(settings: Settings, setup: Setup, workload: Workload, history: History) -> Iterator[str]:
    if setup.offline:
        return
    groups = _with_sites_to_come(workload, history)
    if setup.search and PROVIDERS[setup.search].keyed and sought(groups.get(FINDER, Demand())):
        yield f"Each search is a paid call to {setup.search}."
    if settings.places_key and "presence" in workload.stages and (calls := round(sought(groups[READERS]))):
        yield f"About {min(calls, settings.places_max_requests):,} calls would go to Google Places."
    missing = [name for name in first_use_sets(settings) if not current_copy(settings, name)]
    if missing and groups.get("opendata", Demand()).asked:
        yield f"The run would first download {', '.join(missing)}, which is not counted here."
    if settings.dask_address:
        yield "The Dask cluster is not asked for its size: the time is that of this machine, or of earlier runs."

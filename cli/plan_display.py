"""`siteproof enrich --plan`."""

import math
from pathlib import Path

from ..core.evaluation.estimate import Costs, Estimate, duration, estimate
from ..core.lists import CompanyList, read_list
from ..schemas.settings import Settings
from ..schemas.stages import READERS
from .terminal import print_lines, table_lines


def print_plan(
    settings: Settings, path: Path, stages: str | None, mapping: dict[str, str] | None, *, verify: bool, fresh: bool
) -> None:
    listing = read_list(path, mapping)
    print_lines(_lines(listing, estimate(settings, listing, stages, verify=verify, fresh=fresh)))


def _lines(listing: CompanyList, expected: Estimate) -> list[str]:
    groups = [
        ("readers" if group == READERS else group, *(f"{n:,.0f}" for n in (one.skipped, one.known, one.asked)))
        for group, one in expected.groups.items()
    ]
    costs = [
        _row("With these settings", expected.costs),
        *(_row(one.label, one.costs) for one in expected.alternatives),
    ]
    header = ("", "time", "register calls", "searches", "look-ups", "requests", "disk", "page cache", "pace set by")
    runs = expected.earlier_runs
    return [
        *listing.notices,
        "",
        f"{expected.rows:,} rows, of which {expected.known_rows:,} are already known in full.",
        "",
        *table_lines(("stage", "not needed", "remembered", "to look up"), groups, (False, True, True, True)),
        "",
        *table_lines(header, costs, (False, *[True] * 7, False)),
        "",
        *(f"{one.label}: {one.condition}" for one in expected.alternatives if one.condition),
        *(f"Note: {note}" for note in expected.notes),
        f"The rates come from {runs} earlier run{'s' * (runs > 1)} in this home, and from the settings' limits."
        if runs
        else "The rates are defaults and the settings' limits. After a first run, they come from your own runs.",
        "Nothing was sent, and no run was recorded.",
    ]


def _row(label: str, costs: Costs) -> tuple[str, ...]:
    counts = (costs.register_calls, costs.searches, costs.lookups, costs.requests)
    sizes = map(_size, (costs.disk_bytes, costs.cache_bytes))
    return label, duration(costs.seconds), *(f"{count:,}" for count in counts), *sizes, costs.set_by


def _size(size_bytes: int) -> str:
    return f"{math.ceil(size_bytes / 1e6)} MB" if size_bytes < 1e9 else f"{size_bytes / 1e9:.1f} GB"

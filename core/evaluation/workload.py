"""What a run would have to look up: the engine's own plan, held against what the journal remembers."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from ...schemas.settings import Settings
from ...schemas.stages import REGISTER, groups_of
from ..cells import corrections
from ..cells.batch import IS_COMPANY, first_frame
from ..cells.merge import merge, read_findings
from ..cells.plan import open_keys, plans_of
from ..engine.stage import data_version_of
from ..store.corrections import corrections_in
from ..store.identities import company_ids
from ..store.journal import Journal
from ..store.opposed_rows import opposed_rows
from ..values.opposition import Opposition

_ROWS_AT_ONCE, _ROWS_SAMPLED = 20_000, 5000
_NO_RUN = -1


class Demand(NamedTuple):
    """On one group of stages. A company that is listed twice is one question."""

    skipped: float = 0  # rows that need nothing of it
    known: float = 0  # questions whose answers are remembered
    known_with_site: float = 0
    asked: float = 0
    asked_with_site: float = 0  # those that already have a site

    def forgotten(self) -> "Demand":
        return Demand(self.skipped, 0, 0, self.asked + self.known, self.asked_with_site + self.known_with_site)


class Workload(NamedTuple):
    stages: tuple[str, ...]
    rows: int
    known_rows: int  # companies about which nothing is left to ask
    groups: dict[str, Demand]

    def scaled_to(self, rows: int) -> "Workload":
        factor = rows / self.rows
        groups = {group: Demand(*(count * factor for count in demand)) for group, demand in self.groups.items()}
        return Workload(self.stages, rows, round(self.known_rows * factor), groups)

    def with_group(self, group: str, demand: Demand) -> "Workload":
        return self._replace(groups=self.groups | {group: demand})


def workload_of(
    settings: Settings,
    journal: Journal,
    companies: pl.DataFrame,
    stages: tuple[str, ...],
    verify: bool,
    fresh: bool,
    quickly: bool,
) -> Workload:
    """The later stages of a row that the register has still to answer count as due."""
    listed = companies.height
    if quickly and listed > _ROWS_SAMPLED:
        companies = companies.sample(_ROWS_SAMPLED, seed=0)
    parts = list(_questions(settings, journal, companies, stages, verify, fresh))
    rows, groups = pl.concat(parts), {}
    has_site, is_open = pl.col("has_site"), pl.col("is_open")
    for group in groups_of(stages):
        own = rows.filter(group=group)
        questions = own.filter("is_due").sort("is_open").unique("key", keep="last")
        kinds = (~is_open, ~is_open & has_site, is_open, is_open & has_site)
        counts = questions.select(kind.sum().alias(str(place)) for place, kind in enumerate(kinds)).row(0)
        groups[group] = Demand(own.filter(~pl.col("is_due")).height, *counts)
    known_rows = companies.select(IS_COMPANY.sum()).item() - rows.filter(is_open)["row"].n_unique()
    return Workload(stages, companies.height, known_rows, groups).scaled_to(listed)


def _questions(
    settings: Settings, journal: Journal, companies: pl.DataFrame, stages: tuple[str, ...], verify: bool, fresh: bool
) -> Iterator[pl.DataFrame]:
    plans = plans_of(stages, settings, verify)
    versions = {group: data_version_of(plan.specs, settings) for group, plan in plans.items()}
    opposition, made = Opposition(settings.home), corrections_in(journal)
    since = time.time() - (0 if fresh else settings.result_days * 86400)

    def identified(given: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
        if not (made or opposition):  # nothing else goes by a company's ID
            return frame
        return corrections.by_company(frame.with_columns(company_ids(journal, given, frame, remember=False)), made)

    for first_row in range(0, companies.height, _ROWS_AT_ONCE):
        given = first_frame(companies.slice(first_row, _ROWS_AT_ONCE), stages, first_row, verify)
        given = corrections.by_listing(given, made)
        frame = given if REGISTER.name in stages else identified(given, given)
        for group, plan in plans.items():
            awaits_register = REGISTER.name in stages and REGISTER not in plan.specs
            planned = plan.apply(frame, opposed_rows(opposition, frame), versions[group])
            # The register's answer will change how the row is described, and so the questions of later stages.
            settled = planned.filter(pl.col(REGISTER.match).is_not_null()) if awaits_register else planned
            known = journal.known_cells(open_keys(settled), _NO_RUN, since)
            frame = merge(planned, plan.specs, read_findings(known, plan.specs, _NO_RUN))
            yield planned.select(
                "row", "key", group=pl.lit(group), is_due=plan.is_due(), has_site=pl.col("site_web").is_not_null(),
                is_open=frame.select(plan.is_due()).to_series(),
            )  # fmt: skip
            frame = identified(given, frame.drop("key")) if REGISTER in plan.specs else frame.drop("key")

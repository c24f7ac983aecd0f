"""One run over one list: taking each batch through each group of stages."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

import polars as pl

from ...schemas import reasons
from ...schemas.contracts import batch_contract
from ...schemas.errors import NothingReachedError, SiteproofError, UnreachedRowsError
from ...schemas.settings import Settings
from ...schemas.stages import READERS, REGISTER, STAGES, groups_of
from ..cells import corrections
from ..cells.frames import write_parquet
from ..cells.merge import merge, read_findings, with_fallbacks
from ..cells.plan import Plan, open_keys, plans_of
from ..lists import CompanyList, with_chosen_columns
from ..store.corrections import corrections_in
from ..store.identities import company_ids
from ..store.journal import Journal
from ..store.opposed_rows import opposed_rows
from ..store.rows import RunRows
from ..values.opposition import Opposition
from .anomalies import anomalies_of
from .deciding import Job
from .dispatcher import Dispatcher
from .jobs import jobs_of
from .output_file import write_output
from .record import Record
from .stage import SiteStage, TableStage, data_version_of, load_stage
from .tally import tally

MAX_BATCHES_IN_FLIGHT = 24
# These keep every worker fed; a batch left with a few slow hosts holds nothing up.
_OPEN_JOBS_A_WORKER, _OPEN_JOBS_ON_A_CLUSTER = 1_250, 50_000


class Enrichment:
    def __init__(self, settings: Settings, record: Record, listing: CompanyList, columns: Sequence[str]) -> None:
        self.settings, self.record, self.manifest, self.listing = settings, record, record.manifest, listing
        self.plans = plans_of(self.manifest.stages, settings, self.manifest.verify)
        on_sites = [name for name in self.manifest.stages if isinstance(load_stage(name), SiteStage)]
        data_version_of([STAGES[name] for name in on_sites], settings)  # refuses bad settings before any work
        self._first_site_group = next(iter(groups_of(on_sites)), None)
        self.dispatcher = Dispatcher(settings, record)
        self.rows = RunRows(record.journal, self.manifest, listing)
        self._chosen_columns = columns
        self.is_finished = False
        self._opposition, self._corrections = Opposition(settings.home), corrections_in(record.journal)
        self._data_versions: dict[str, str] = {}
        self._preparing = {group: threading.Lock() for group in self.plans}
        self._asked: dict[tuple[str, int], tuple[int, set[int]]] = {}  # by group and batch: its rows, its open keys
        self._left_to_retry: dict[tuple[str, int], int] = {}
        self._finished: set[int] = set()

    @property
    def output(self) -> pl.DataFrame:
        with Journal(self.settings.home) as journal:  # the run's own closes as it ends
            batches = RunRows(journal, self.manifest, self.listing).output_batches()
            return pl.concat(with_chosen_columns(batches, self.listing, self._chosen_columns))

    def start_workers(self) -> None:
        """So that they load while Prefect starts."""
        if self._first_site_group and not self.settings.dask_address:
            self.dispatcher.local_pool.expect(self.manifest.rows)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Each batch, when there is room for it."""
        for number in self.rows.batch_numbers:
            self._wait_for_room(number)
            given = self.rows.input_batch(number)
            frame = corrections.by_listing(given, self._corrections)
            yield frame if REGISTER.name in self.manifest.stages else self._identified(frame, frame)

    def _wait_for_room(self, started: int) -> None:
        settings, dispatcher = self.settings, self.dispatcher
        enough = _OPEN_JOBS_ON_A_CLUSTER if settings.dask_address else _OPEN_JOBS_A_WORKER * settings.workers
        paced_by = self._first_site_group or list(self.plans)[-1]

        def has_room() -> bool:
            dispatcher.check()
            upstream = sum((paced_by, number) not in self._asked for number in range(started))
            is_busy = dispatcher.open_count() >= enough
            return upstream < 2 and not is_busy and started - len(self._finished) < MAX_BATCHES_IN_FLIGHT

        with dispatcher.changed:
            while not dispatcher.changed.wait_for(has_room, timeout=0.05):
                continue

    def advance(self, group: str, frame: pl.DataFrame, *, may_retry: bool = False) -> pl.DataFrame:
        """The batch after this group of stages.

        With `may_retry`, raises UnreachedRowsError if another pass may help. Called again, it asks only those rows.
        """
        plan, number = self.plans[group], int(frame["row"][0]) // self.manifest.batch_rows
        try:
            answered = self._answered(group, number, frame)
            if may_retry and (rows := answered["retry"].count()) and self._is_worth_retrying(group, number, rows):
                raise UnreachedRowsError(f"{rows:,} rows could not look, through no fault of their sites.")
            answered = answered.drop("key", "retry").with_columns(with_fallbacks(plan.specs))
            if REGISTER in plan.specs:
                answered = self._identified(frame, answered)
            answered = batch_contract(tuple(spec.name for spec in plan.specs)).validate(answered)
            if group == list(self.plans)[-1]:
                self._keep(number, answered)
        except UnreachedRowsError:
            raise
        except Exception as error:
            self.dispatcher.stop(error)
            raise
        return answered

    def _answered(self, group: str, number: int, frame: pl.DataFrame) -> pl.DataFrame:
        plan, opposed = self.plans[group], opposed_rows(self._opposition, frame)
        frame = plan.apply(frame, opposed, self._data_version(group)).with_columns(retry=pl.lit(None, pl.String))
        frame = self._recalled(plan, frame, retrying=(group, number) in self._left_to_retry)
        # More than once only if another batch was asking the same company about other stages.
        while jobs := jobs_of(frame, plan):
            write_parquet(frame, self.record.files.waiting_batch(number))
            self._asked[group, number] = (frame.height, {job.key for job in jobs})
            self._count(group, jobs)
            # Readers go first, while the pages that proved the site are still in the cache.
            self.dispatcher.run(jobs, first=group == READERS and group != self._first_site_group)
            frame = self._recalled(plan, frame)
        self._asked[group, number] = (frame.height, set())
        return frame

    def _count(self, group: str, jobs: list[Job]) -> None:
        manifest, with_site = self.manifest, sum(job.company.site_web is not None for job in jobs)
        with self.dispatcher.changed:
            for counts, more in ((manifest.asked, len(jobs)), (manifest.asked_with_site, with_site)):
                counts[group] = counts.get(group, 0) + more

    def _recalled(self, plan: Plan, frame: pl.DataFrame, *, retrying: bool = False) -> pl.DataFrame:
        manifest = self.manifest
        since = max(manifest.fresh_since, manifest.started_at - self.settings.result_days * 86400)
        known = self.record.journal.known_cells(open_keys(frame.filter(plan.is_due())), manifest.number, since)
        return merge(frame, plan.specs, read_findings(known, plan.specs, manifest.number, retrying=retrying))

    def _is_worth_retrying(self, group: str, number: int, rows: int) -> bool:
        """Not if the last pass mended nothing, nor on a machine that has been offline from the start."""
        before, self._left_to_retry[group, number] = self._left_to_retry.get((group, number)), rows
        return (before is None or rows < before) and not self.settings.offline and not self._is_cut_off()

    def _identified(self, given: pl.DataFrame, frame: pl.DataFrame) -> pl.DataFrame:
        frame = frame.with_columns(company_ids(self.record.journal, given, frame))
        return corrections.by_company(frame, self._corrections)

    def _data_version(self, group: str) -> str:
        plan = self.plans[group]
        with self._preparing[group]:
            if group not in self._data_versions:
                if isinstance(stage := load_stage(plan.specs[0].name), TableStage) and (due := self._rows_due(plan)):
                    self.manifest.notices += self.dispatcher.run_with_web(lambda web, _: stage.prepare(due, web))
                self._data_versions[group] = data_version_of(plan.specs, self.settings)
        return self._data_versions[group]

    def _rows_due(self, plan: Plan) -> int:
        given = self.listing.companies
        rows = given.lazy().with_columns(pl.lit(None, pl.String).alias(n) for n in self.rows.schema if n not in given)
        is_due = plan.action(plan.specs[0]).is_not_null() & (pl.col("pays") == "FR")
        return int(rows.select(is_due.sum()).collect().item())

    def _keep(self, number: int, frame: pl.DataFrame) -> None:
        write_parquet(frame.select(list(self.rows.schema)), self.record.files.batch(number))
        self.record.files.waiting_batch(number).unlink(missing_ok=True)
        self._finished.add(number)

    def note_progress(self) -> None:
        done = dict.fromkeys(self.plans, 0)
        for (group, _), (height, keys) in self._asked.copy().items():
            done[group] += height - self.dispatcher.open_count(keys)
        with self.dispatcher.changed:
            self.manifest.traffic = {exit_: dict(counts) for exit_, counts in self.dispatcher.traffic.items()}
        self.manifest.rows_done, self.manifest.paused = done, self.dispatcher.paused

    def save_progress(self) -> None:
        self.note_progress()
        self.record.save()

    def finish(self) -> None:
        manifest = self.manifest
        self.dispatcher.check()
        self.note_progress()
        tally(self.rows, self.settings)
        is_cut_off = (
            bool(manifest.could_not_look and manifest.traffic) and not self.settings.offline and self._is_cut_off()
        )
        self.dispatcher.close()
        if waiting := max(counts.get(reasons.STATUS_UNKNOWN, 0) for counts in manifest.reasons.values()):
            manifest.notices.append(
                f"{waiting:,} rows have no contacts yet: the register could not say whether they may be contacted. "
                "Run again when it answers, or sync it with `siteproof sources sync sirene`."
            )
        manifest.anomalies = anomalies_of(manifest, self.record.journal)
        if manifest.output_path:
            write_output(self.rows, self.record.journal, self._chosen_columns)
        self.is_finished = True
        if is_cut_off:
            raise NothingReachedError("Nothing outside could be reached. `siteproof doctor` says why.")

    def close(self) -> None:
        """Stops whatever is still going on. A run that was cut short is counted as it stands."""
        self.dispatcher.close()
        self.note_progress()
        if not self.manifest.reasons:
            with suppress(SiteproofError, OSError):  # the error that stopped the run is the one to tell
                tally(self.rows, self.settings)

    def _is_cut_off(self) -> bool:
        """Nothing has answered, and not just because every site asked for happens to be down."""
        with self.dispatcher.changed:
            has_answers = any(counts["answers"] for counts in self.dispatcher.traffic.values())
        return not has_answers and not self.dispatcher.run_with_web(lambda web, _: web.is_online())

"""One run over one list: its batches, its progress and its end."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import suppress
from contextvars import copy_context
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from ...schemas.columns import STAGE_COLUMNS, match_column
from ...schemas.contracts import batch_contract
from ...schemas.errors import NothingReachedError, SiteproofError
from ...schemas.settings import Settings
from ..disk.files import replacing
from ..lists import CompanyList, write_list
from ..sources import credits_for, source_dates
from ..store import rows
from ..values.opposition import Opposition
from ..web.gateway import Web
from . import frames
from .dispatcher import Dispatcher
from .frames import StageGroup
from .record import Record, file_hash
from .stage import TableStage

MAX_BATCHES_IN_FLIGHT = 24
# These keep every worker fed; a batch left with a few slow hosts holds nothing up.
_OPEN_QUESTIONS_A_WORKER, _OPEN_QUESTIONS_ON_A_CLUSTER = 1_250, 50_000


class Enrichment:
    def __init__(self, settings: Settings, record: Record, listing: CompanyList) -> None:
        self.settings, self.record, self.manifest, self.listing = settings, record, record.manifest, listing
        self.questions = Dispatcher(settings, record)
        self.output: pl.DataFrame | None = None
        self._legs = frames.legs_of(self.manifest.stages)
        self._opposition = Opposition(settings.home)
        self._bases: dict[str, str] = {}
        self._preparing = {leg.name: threading.Lock() for leg in self._legs}
        self._asked: dict[tuple[str, int], tuple[int, set[int]]] = {}  # by leg and batch: its rows, its open keys
        self._finished: set[int] = set()
        self._flow_began = False
        for stage in self._legs[-1].stages:
            stage.data_version(settings)  # refuses bad settings before any work

    def batches(self) -> Iterator[pl.DataFrame]:
        """Each batch, when there is room for it."""
        for number in range(rows.batch_count(self.manifest)):
            self._wait_for_room(number)
            yield rows.input_batch(self.manifest, self.listing, number)

    def _wait_for_room(self, started: int) -> None:
        settings = self.settings
        enough = _OPEN_QUESTIONS_ON_A_CLUSTER if settings.dask_address else _OPEN_QUESTIONS_A_WORKER * settings.workers

        def has_room() -> bool:
            self.questions.check()
            upstream = sum((self._legs[-1].name, number) not in self._asked for number in range(started))
            busy = self.questions.open_count() >= enough
            return upstream < 2 and not busy and started - len(self._finished) < MAX_BATCHES_IN_FLIGHT

        with self.questions.changed:
            while not self.questions.changed.wait_for(has_room, timeout=0.05):
                continue

    def batch_number(self, frame: pl.DataFrame) -> int:
        return int(frame["row"][0]) // self.manifest.batch_rows

    def advance(self, stage: str, frame: pl.DataFrame) -> pl.DataFrame:
        """The batch after this stage. The first site stage visits for them all, since they share pages."""
        try:
            if leg := next((leg for leg in self._legs if leg.stages[0].name == stage), None):
                frame = self._go_through(leg, frame)
            frame = batch_contract(stage).validate(frame)
            if stage == self.manifest.stages[-1]:
                self._keep(frame)
        except Exception as error:
            self.questions.stop(error)
            raise
        return frame

    def head_start(self) -> None:
        """Start on the first rows while Prefect starts. Their batches will find the answers in the journal."""

        def ask_early() -> None:
            # An error here stops the run through `questions`, or comes again when the batch itself runs.
            with suppress(Exception):
                for frame in self.batches():
                    for leg in self._legs:
                        frame = self._ask(leg, frame)
                        frame = frame if leg is self._legs[-1] else self._answered(leg, frame)
                    if self._flow_began:
                        return

        threading.Thread(target=copy_context().run, args=(ask_early,), daemon=True).start()

    def began(self, run_id: str) -> None:
        self._flow_began, self.manifest.run_id = True, run_id
        self.record.save()

    def _go_through(self, leg: StageGroup, frame: pl.DataFrame) -> pl.DataFrame:
        return frames.with_fallbacks(self._answered(leg, self._ask(leg, frame, keep=True)), leg)

    def _ask(self, leg: StageGroup, frame: pl.DataFrame, *, keep: bool = False) -> pl.DataFrame:
        frame = frames.with_skips(frame, leg, self._opposition)
        frame = self._recalled(leg, frames.with_keys(frame, leg, self._basis(leg)))
        jobs, number = frames.jobs_of(frame, leg), self.batch_number(frame)
        if jobs and keep:
            _write(frame.with_columns(leg=pl.lit(leg.name)), self.record.files.waiting_batch(number))
        self._asked[leg.name, number] = (frame.height, {job.key for job in jobs})
        if jobs:
            self.questions.ask(leg, jobs)
        return frame

    def _answered(self, leg: StageGroup, frame: pl.DataFrame) -> pl.DataFrame:
        self.questions.wait_for(set(frames.open_keys(frame)))
        self._asked[leg.name, self.batch_number(frame)] = (frame.height, set())
        return self._recalled(leg, frame).drop("key")

    def _recalled(self, leg: StageGroup, frame: pl.DataFrame) -> pl.DataFrame:
        since = max(self.manifest.fresh_since, self.manifest.started_at - self.settings.result_days * 86400)
        known = self.record.journal.known_cells(frames.open_keys(frame), self.manifest.number, since)
        return frames.with_findings(frame, leg, known)

    def _basis(self, leg: StageGroup) -> str:
        with self._preparing[leg.name]:
            if leg.name not in self._bases:
                if isinstance(stage := leg.stages[0], TableStage):
                    self._prepare(stage, leg)
                self._bases[leg.name] = "|".join(stage.data_version(self.settings) for stage in leg.stages)
        return self._bases[leg.name]

    def _prepare(self, stage: TableStage, leg: StageGroup) -> None:
        companies = frames.with_columns_of(self.listing.companies, [leg])
        if due := companies.select((~frames.is_filled(stage) & (pl.col("pays") == "FR")).sum()).item():
            self.manifest.notices += self.questions.on_the_web(lambda web, _: stage.prepare(due, web))

    def _keep(self, frame: pl.DataFrame) -> None:
        number = self.batch_number(frame)
        _write(frame, self.record.files.batch(number))
        self.record.files.waiting_batch(number).unlink(missing_ok=True)
        self._finished.add(number)

    def note_progress(self) -> None:
        done = dict.fromkeys((leg.name for leg in self._legs), 0)
        for (leg, _), (height, keys) in self._asked.copy().items():
            done[leg] += height - self.questions.open_count(keys)
        with self.questions.changed:
            self.manifest.traffic = {exit_: dict(counts) for exit_, counts in self.questions.traffic.items()}
        self.manifest.rows_done = done

    def save_progress(self) -> None:
        self.note_progress()
        self.record.save()

    def tally(self) -> pl.DataFrame:
        """Counts reasons and values into the manifest, and returns the rows as they stand."""
        manifest = self.manifest
        state = rows.run_state(self.record.journal, manifest, self.listing)
        self.note_progress()
        manifest.reasons = {
            stage: dict(state[match_column(stage)].value_counts(sort=True).iter_rows()) for stage in manifest.stages
        }
        columns = dict.fromkeys(name for stage in manifest.stages for name in STAGE_COLUMNS[stage])
        manifest.filled = {name: state[name].count() for name in columns}
        manifest.source_dates = self._dates_used()
        return state

    def _dates_used(self) -> dict[str, str]:
        stages, dates = self.manifest.stages, source_dates(self.settings)
        if "sirene" in stages:
            dates.setdefault("sirene", datetime.now(UTC).date().isoformat())
        used_by = {"sirene": "sirene", "afnic": "site_finder"}
        return {name: date for name, date in dates.items() if used_by.get(name, "opendata") in stages}

    def finish(self) -> None:
        self.questions.check()
        self.questions.close()
        manifest = self.manifest
        self.output = rows.run_output(self.record.journal, manifest, self.listing, self.tally())
        if manifest.output_path:
            path, credits = Path(manifest.output_path), credits_for(manifest.source_dates)
            write_list(self.output, path, separator=self.listing.separator, credits=credits)
            manifest.output_hash = file_hash(path)
        if asyncio.run(self._reached_nothing()):
            raise NothingReachedError("Nothing outside could be reached. `siteproof doctor` says why.")

    def close(self) -> None:
        """Stops whatever is still going on. A run that was cut short is counted as it stands."""
        self.questions.close()
        if not self.manifest.reasons:
            with suppress(SiteproofError, OSError):  # the error that stopped the run is the one to tell
                self.tally()

    async def _reached_nothing(self) -> bool:
        answered = any(counts.get("answers") for counts in self.manifest.traffic.values())
        if answered or not self.questions.unanswered or not self.manifest.traffic or self.settings.offline:
            return False
        async with Web(self.settings) as web:  # or every site asked for just happens to be down
            return not await web.is_online()


def _write(frame: pl.DataFrame, path: Path) -> None:
    with replacing(path) as draft:
        frame.write_parquet(draft)

"""The one reader of a run's rows, from its folder and the journal, whether it finished or not. It takes no lock."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import polars as pl

from ...schemas import reasons
from ...schemas.errors import InputError, SiteproofError
from ...schemas.manifest import Manifest
from ...schemas.records import Correction, Evidence
from ...schemas.stages import STAGES
from ..cells.batch import batch_schema, first_frame
from ..cells.corrections import WAS_CORRECTED, in_stored_rows
from ..cells.merge import merge, read_findings, with_fallbacks
from ..cells.output import OutputTable, redacted_finds
from ..cells.plan import open_keys
from ..lists import CompanyList, load_list
from ..values.opposition import Opposition
from . import version_1
from .corrections import corrections_for_stored_rows, was_ever_corrected
from .journal import Journal
from .opposed_rows import redacted_rows
from .run_files import RunFiles

Batches = dict[int, pl.LazyFrame]


class RunRows:
    """Rows have the columns of `batch_schema`, and are numbered from 0 in `row`."""

    def __init__(self, journal: Journal, manifest: Manifest, listing: CompanyList | None = None) -> None:
        self._journal, self.manifest, self._listing = journal, manifest, listing
        self.files = RunFiles(journal.home, manifest.number)
        self.columns = manifest.columns or version_1.columns_of(manifest.stages)  # those that its stages write
        self.batch_numbers = range(-(-manifest.rows // (manifest.batch_rows or 1)))
        self._specs = [STAGES[stage] for stage in manifest.stages]
        self.schema = batch_schema(manifest.stages, manifest.verify)

    def exist(self) -> bool:
        return self.files.input.exists()

    @property
    def listing(self) -> CompanyList:
        if self._listing is None:
            self.check_exist()
            with self._explaining_damage(self.files.input):
                self._listing = load_list(self.files.input)
        return self._listing

    def input_batch(self, number: int) -> pl.DataFrame:
        """Before any stage."""
        first_row = number * self.manifest.batch_rows
        return first_frame(self._given(number).collect(), self.manifest.stages, first_row, self.manifest.verify)

    def batch(self, number: int) -> pl.DataFrame:
        """As the stages left it. Rows that no attempt at the run reached say so in their reasons."""
        stored, is_waiting = self._stored(number)
        if stored is not None and not is_waiting:
            with self._explaining_damage(self.files.batch(number)):
                return stored.select(list(self.schema)).collect()
        frame = self.input_batch(number) if stored is None else self.caught_up(stored.collect())
        frame = frame.select(list(self.schema)).with_columns(with_fallbacks(self._specs))
        if self._earlier_attempt is None:
            return frame
        unreached = pl.sum_horizontal(pl.col(spec.match) == reasons.NOT_PROCESSED for spec in self._specs)
        both = pl.concat([frame, self._earlier_attempt.batch(number)]).sort("row", unreached, maintain_order=True)
        return both.unique("row", keep="first", maintain_order=True)

    def caught_up(self, waiting: pl.DataFrame) -> pl.DataFrame:
        """Rows of a waiting batch, with what the run has found since it was written."""
        run = self.manifest.number
        own_findings = self._journal.known_cells(open_keys(waiting), run, since=math.inf)
        return merge(waiting, self._specs, read_findings(own_findings, self._specs, run))

    def scan(self, catch_up: Callable[[Batches], Batches] | None = None) -> pl.LazyFrame:
        """Every row, corrected, for counting and filtering. While the run goes, a reason still to come is null.

        `catch_up` stands in for `caught_up` on the waiting batches, for a caller that cannot wait for it.
        """
        parts, waiting = {}, {}
        for number in self.batch_numbers:
            parts[number], is_waiting = self._lazy_batch(number)
            if is_waiting:
                waiting[number] = parts[number]
        parts |= catch_up(waiting) if catch_up else {n: self.caught_up(b.collect()).lazy() for n, b in waiting.items()}
        return pl.concat(self._as_shown(part) for part in parts.values())

    def read(self, numbers: Sequence[int]) -> pl.DataFrame:
        """A few rows as a download would have them: corrected, and without what is on the opposition list."""
        parts = [pl.DataFrame(schema=self.schema)]
        for number in sorted({row // self.manifest.batch_rows for row in numbers}):
            batch, is_waiting = self._lazy_batch(number)
            part = batch.filter(pl.col("row").is_in(numbers)).collect()
            part = self._as_shown((self.caught_up(part) if is_waiting else part).lazy()).collect()
            given = self._given(number).collect()[part["row"] - number * self.manifest.batch_rows]
            parts.append(self._redacted(part, given))
        return pl.concat(parts)

    def batches(self) -> Iterator[pl.DataFrame]:
        """Every row, corrected and without what is on the opposition list."""
        for number in self.batch_numbers:
            yield self._redacted(self._corrected(self.batch(number).lazy()).collect(), self._given(number).collect())

    def output_batches(self) -> Iterator[pl.DataFrame]:
        """The user's table, enriched."""
        table = OutputTable(self.listing, self.scan(), self.columns, annotate=bool(self.manifest.columns))
        return table.batches(self.batches())

    def output(self) -> pl.DataFrame:
        return pl.concat(self.output_batches())

    def evidence(self, row: dict[str, Any]) -> dict[str, list[Evidence]]:
        """By stage."""
        findings = {id_: self._journal.evidence_of(id_) for id_ in {row[spec.finding] for spec in self._specs} if id_}
        found = {spec.name: findings.get(row[spec.finding], {}).get(spec.name) for spec in self._specs}
        return {stage: facts for stage, facts in found.items() if facts}

    def _stored(self, number: int) -> tuple[pl.LazyFrame | None, bool]:
        """As last written, and whether it is still waiting for findings."""
        path, source = self.files.waiting_batch(number), None
        with suppress(FileNotFoundError):
            source = path.read_bytes()  # now, because it goes once the finished batch is written
        if is_finished := self.files.batch(number).exists():
            path = self.files.batch(number)
        elif source is None:
            return None, False
        with self._explaining_damage(path):
            rows = pl.scan_parquet(path if is_finished else source or b"", glob=False, hive_partitioning=False)
            return version_1.upgraded(rows, self.schema), not is_finished

    def _lazy_batch(self, number: int) -> tuple[pl.LazyFrame, bool]:
        stored, is_waiting = self._stored(number)
        if (stored is None or is_waiting) and self._earlier_attempt:
            return self.batch(number).lazy(), False
        if stored is None:
            given = self._given(number).with_row_index("row", number * self.manifest.batch_rows)
            return version_1.upgraded(given, self.schema), False
        return stored, is_waiting

    def _as_shown(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        rows = rows.select(list(self.schema))
        if self.manifest.status != "running":
            rows = rows.with_columns(with_fallbacks(self._specs))
        return self._corrected(rows)

    def _corrected(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        """For rows of one batch."""
        if self._corrections is None:
            return rows
        is_concerned = WAS_CORRECTED | pl.col("company_id").is_in([one.company_id for one in self._corrections])
        if not rows.select(is_concerned.any()).collect().item():
            return rows
        frame, size = rows.collect(), self.manifest.batch_rows
        given = self._given(frame["row"][0] // size).collect()[frame["row"] % size]
        return in_stored_rows(frame, self._corrections, given).lazy()

    def _redacted(self, rows: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
        if not self._opposition:
            return rows
        return redacted_finds(rows, given, self.columns, partial(redacted_rows, self._opposition))

    def _given(self, number: int) -> pl.LazyFrame:
        if self._listing:
            companies = self._listing.companies.lazy()
        else:
            self.check_exist()
            with self._explaining_damage(path := self.files.input / "companies.parquet"):
                (companies := pl.scan_parquet(path, glob=False, hive_partitioning=False)).collect_schema()
        return companies.slice(number * self.manifest.batch_rows, self.manifest.batch_rows)

    @cached_property
    def _earlier_attempt(self) -> "RunRows | None":
        """A job that was resumed, and stopped again, has not lost what its earlier attempts finished."""
        this = self.manifest
        for other in self._journal.attempts(this.run_id):
            is_same_work = (other.input_hash, other.stages, other.verify) == (this.input_hash, this.stages, this.verify)
            if other.number < this.number and is_same_work and (rows := RunRows(self._journal, other)).exist():
                return rows
        return None

    @cached_property
    def _corrections(self) -> list[Correction] | None:
        return corrections_for_stored_rows(self._journal) if was_ever_corrected(self._journal) else None

    @cached_property
    def _opposition(self) -> Opposition:
        return Opposition(self._journal.home)

    def check_exist(self) -> None:
        if not self.exist():
            raise InputError(f"Run {self.manifest.run_id} ({self.manifest.kind}) has no rows on record.")

    @contextmanager
    def _explaining_damage(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, OSError, ValueError) as error:
            advice = f"Restore a backup, or delete {self.files.folder} and run the list again: results are remembered."
            raise SiteproofError(f"{path} is damaged. {advice}") from error

"""A run's rows for the pages, read from its files and the journal without a lock, and never all at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl
from msgspec.structs import replace

from ..core.engine import frames
from ..core.store import rows
from ..core.store.journal import Journal
from ..core.store.redaction import redacted_rows
from ..core.store.run_files import RunFiles
from ..core.values.opposition import Opposition
from ..schemas.columns import COMPANY_COLUMNS, match_column, output_columns
from ..schemas.manifest import Manifest
from ..schemas.records import Evidence
from .catch_up import as_of_lately

Row = dict[str, str | int | None]

PAGE_ROWS = 50
_MOST_LIVE_ROWS = 500  # with more in unfinished batches, counts and filters are a few seconds behind
_SEARCHED = ("nom", "enseigne", "nom_legal", "ville", "code_postal", "siret", "siren", "site_web", "email", "telephone")
_ACCENTED = {"a": "àâä", "c": "ç", "e": "éèêë", "i": "îï", "o": "ôö", "u": "ùûü", "y": "ÿ"}
_PLAIN = {letter: plain for plain, accented in _ACCENTED.items() for letter in accented}


@dataclass(frozen=True)
class Selection:
    words: str = ""
    stage: str = ""
    reason: str = ""
    having: str = ""  # a column that must be filled
    lacking: str = ""
    page: int = 1


def rows_in(kept_list: Path) -> int:
    """0 for a user's own file, which is not read until its run begins."""
    return int(_companies(kept_list).select(pl.len()).collect().item()) if (kept_list / "list.json").exists() else 0


def _companies(kept_list: Path) -> pl.LazyFrame:
    return pl.scan_parquet(kept_list / "companies.parquet", glob=False, hive_partitioning=False)


class RunRows:
    def __init__(self, journal: Journal, manifest: Manifest) -> None:
        self._journal, self._manifest = journal, manifest
        self._files = RunFiles(journal.home, manifest.number)
        self._legs = frames.legs_of(manifest.stages)
        self._text_columns = list(dict.fromkeys((*COMPANY_COLUMNS, *output_columns(manifest.stages))))

    def exist(self) -> bool:
        return self._files.input.exists()

    def counted(self, columns: list[str]) -> Manifest:
        """The manifest with its reasons and the counts of these columns, which a run only writes once it stops."""
        manifest = self._manifest
        if manifest.reasons:
            return manifest
        matches = {stage: match_column(stage) for stage in manifest.stages}
        columns = [name for name in columns if name in output_columns(manifest.stages)]
        reasons = (pl.col(name).drop_nulls().value_counts(sort=True).implode() for name in matches.values())
        counts = self._rows.select(*reasons, pl.col(columns).count()).collect().row(0, named=True)
        return replace(
            manifest,
            reasons={stage: {one[name]: one["count"] for one in counts[name]} for stage, name in matches.items()},
            filled={name: counts[name] for name in columns},
        )

    def page(self, selection: Selection) -> tuple[list[Row], int]:
        """The rows of that page, and how many match in all."""
        searchable = self._rows.with_columns(searched=pl.concat_str(_SEARCHED, separator=" ", ignore_nulls=True))
        matching = searchable.filter(True, *self._conditions(selection)).select("row").collect()["row"]
        return self._read(matching.slice((selection.page - 1) * PAGE_ROWS, PAGE_ROWS).to_list()), len(matching)

    def one(self, number: int) -> Row | None:
        found = self._read([number]) if self.exist() and 0 <= number < self._manifest.rows else []
        return found[0] if found else None

    def evidence(self, row: Row) -> dict[str, list[Evidence]]:
        """By stage."""
        findings = (row.get(leg.finding_column) for leg in self._legs)
        return {stage: facts for id_ in findings if id_ for stage, facts in self._journal.evidence_of(int(id_)).items()}

    def _conditions(self, selection: Selection) -> Iterator[pl.Expr]:
        for word in selection.words.lower().split():
            letters = (_PLAIN.get(letter, letter) for letter in word)
            pattern = "".join(f"[{c}{_ACCENTED[c]}]" if c in _ACCENTED else pl.escape_regex(c) for c in letters)
            yield pl.col("searched").str.contains(f"(?i){pattern}")
        if selection.stage in self._manifest.stages:
            yield pl.col(match_column(selection.stage)) == pl.lit(selection.reason)
        if selection.having in self._text_columns:
            yield pl.col(selection.having).is_not_null()
        if selection.lacking in self._text_columns:
            yield pl.col(selection.lacking).is_null()

    @cached_property
    def _rows(self) -> pl.LazyFrame:
        manifest = self._manifest
        batches = {number: self._batch(number) for number in range(rows.batch_count(manifest))}
        waiting = {number: batch for number, (batch, is_waiting) in batches.items() if is_waiting}
        if manifest.status == "running" and len(waiting) * manifest.batch_rows > _MOST_LIVE_ROWS:
            waiting = as_of_lately(self._journal.home, manifest, waiting)
        else:
            waiting = {number: self._caught_up(batch) for number, batch in waiting.items()}
        return self._joined([waiting.get(number, batch) for number, (batch, _) in batches.items()])

    def _read(self, numbers: list[int]) -> list[Row]:
        parts = []
        for number in dict.fromkeys(row // self._manifest.batch_rows for row in numbers):
            batch, waiting = self._batch(number)
            part = batch.filter(pl.col("row").is_in(numbers))
            parts.append(self._caught_up(part) if waiting else part)
        found = self._joined(parts).collect()
        redacted = redacted_rows(Opposition(self._journal.home), found.select(self._text_columns))
        return found.with_columns(redacted).to_dicts()

    def _joined(self, parts: list[pl.LazyFrame]) -> pl.LazyFrame:
        every_column = pl.LazyFrame(schema={"row": pl.UInt32} | dict.fromkeys(self._text_columns, pl.String))
        return pl.concat([every_column, *parts], how="diagonal_relaxed")

    def _batch(self, number: int) -> tuple[pl.LazyFrame, bool]:
        """As last written, and whether it is still waiting for findings."""
        try:
            waiting = self._files.waiting_batch(number).read_bytes()  # now, because it goes when the batch finishes
        except FileNotFoundError:
            waiting = None
        if self._files.batch(number).exists():
            return pl.scan_parquet(self._files.batch(number), glob=False, hive_partitioning=False), False
        if waiting:
            return pl.scan_parquet(waiting), True
        first_row = number * self._manifest.batch_rows
        given = _companies(self._files.input).slice(first_row, self._manifest.batch_rows)
        return given.with_row_index("row", first_row), False

    def _caught_up(self, waiting: pl.LazyFrame) -> pl.LazyFrame:
        return rows.up_to_date(self._journal, self._manifest, waiting.collect()).lazy()

"""Finding the lists that hold expired results."""

import time

import polars as pl

from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ..store.journal import Journal
from ..store.run_files import RunFiles

_Question = tuple[int, tuple[str, ...]]  # which companies, and which stages


def expired_runs(settings: Settings) -> list[Manifest]:
    """The last completed run of each list, if it rests on a finding older than `result_days`.

    A file that was edited and run again counts in its latest version only.
    """
    expiry = time.time() - settings.result_days * 86400
    latest: dict[_Question, tuple[Manifest, int | None]] = {}
    last_asked_of_file: dict[tuple[str, tuple[str, ...]], _Question] = {}
    with Journal(settings.home) as journal:
        for run in reversed(journal.manifests()):
            files = RunFiles(settings.home, run.number)
            if run.kind != "enrich" or run.status != "completed" or not (files.input.exists() and files.batches()):
                continue
            companies, oldest_finding = _companies_and_oldest_finding(files)
            question = (companies, run.stages)
            if run.input_path:
                latest.pop(last_asked_of_file.get((run.input_path, run.stages), question), None)
                last_asked_of_file[run.input_path, run.stages] = question
            latest[question] = (run, oldest_finding)
        return [run for run, finding in latest.values() if finding and _decided_at(journal, finding) < expiry]


def _companies_and_oldest_finding(files: RunFiles) -> tuple[int, int | None]:
    """Findings are numbered in the order they were made."""
    rows = pl.scan_parquet(files.batches(), glob=False)
    oldest = pl.min_horizontal(pl.col("^finding_.*$").min())
    companies, finding = rows.select(pl.col("company_id").unique().hash().bitwise_xor(), oldest=oldest).collect().row(0)
    return companies, finding


def _decided_at(journal: Journal, finding: int) -> float:
    """If that finding has been erased, the next one stands in for it."""
    found = journal.read("SELECT decided_at FROM findings WHERE id >= ? ORDER BY id LIMIT 1", finding)
    return float(found[0][0]) if found else time.time()

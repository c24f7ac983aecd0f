"""Erasing from the results that siteproof wrote in the inbox: each is written again from its erased run."""

import glob
import time
from collections import defaultdict
from pathlib import Path

import polars as pl

from ....schemas.errors import SiteproofError
from ....schemas.manifest import Manifest
from ...disk.files import file_hash
from ...lists import write_list
from ...sources import credits_for
from ..journal import Journal
from ..rows import RunRows
from .plan import Plan

_EMPTIED = "Its result in the inbox was emptied, being past the retention limit."


def erase_from_results(plan: Plan, journal: Journal, manifests: list[Manifest], folder: Path) -> tuple[int, list[Path]]:
    """Returns how many were written again, and the files that may hold erased data and had to be left."""
    runs_by_path = defaultdict(list)
    for run in manifests:
        if run.output_path and (path := Path(run.output_path)).parent.resolve() == folder.resolve():
            runs_by_path[path].append(RunRows(journal, run))
    rewritten, left = 0, []
    for path, runs in runs_by_path.items():
        if not (erased := [run for run in runs if _has_lost_data(plan, run)]):
            continue
        left += sorted(path.parent.glob(glob.escape(path.stem) + ".edited-*" + glob.escape(path.suffix)))
        try:
            if (writer := _writer_of(path, runs)) is None:
                left.append(path)
            elif writer in erased and _EMPTIED not in writer.manifest.notices:
                _write_again(path, writer, journal, is_expired=writer.manifest.started_at < plan.before)
                rewritten += 1
        except FileNotFoundError:  # it has been taken away
            continue
        except (SiteproofError, OSError):  # such as a folder that this account cannot write to
            left.append(path)
    return rewritten, left


def _has_lost_data(plan: Plan, run: RunRows) -> bool:
    """Since it wrote its result. Only an erasure writes to a run that has ended, and it may have been cut short."""
    if run.manifest.started_at < plan.before or not run.exist():
        return True
    written_at = run.manifest.output_erased_at or run.manifest.finished_at or run.manifest.started_at
    return any(path.stat().st_mtime > written_at for path in run.files.folder.rglob("*.parquet"))


def _writer_of(path: Path, runs: list[RunRows]) -> RunRows | None:
    """The latest run that wrote the file as it is now. None if someone has edited it."""
    digest, changed_at = file_hash(path), path.stat().st_mtime

    def wrote_it(run: Manifest) -> bool:
        if run.output_hash:
            return run.output_hash == digest
        # Version 0.1 kept no hash.
        return run.status == "completed" and run.started_at <= changed_at <= (run.finished_at or 0)

    return next((run for run in runs if wrote_it(run.manifest)), None)


def _write_again(path: Path, run: RunRows, journal: Journal, *, is_expired: bool) -> None:
    """An expired result is emptied and not deleted, or its list would be due, and collected again that night."""
    if is_expired:
        write_list(pl.DataFrame(schema=dict.fromkeys(run.columns, pl.String)), path)
    else:
        credits = credits_for(run.manifest.source_dates)
        write_list(run.output_batches(), path, separator=run.listing.separator, credits=credits)
    # Read again, since the erasure may have rewritten it.
    [manifest] = (one for one in journal.attempts(run.manifest.run_id) if one.number == run.manifest.number)
    manifest.output_hash, manifest.output_erased_at = file_hash(path), time.time()
    manifest.notices += [_EMPTIED] * is_expired
    journal.save(manifest)

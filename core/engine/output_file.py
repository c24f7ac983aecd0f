"""Writing a run's output, without losing what its user has typed in an earlier one."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from ..disk.files import file_hash
from ..lists import with_chosen_columns, write_list
from ..sources import credits_for
from ..store.journal import Journal
from ..store.rows import RunRows


def write_output(rows: RunRows, journal: Journal, columns: Sequence[str]) -> None:
    manifest = rows.manifest
    path = Path(manifest.output_path or "")
    if _was_edited(path, journal):
        kept = path.with_stem(f"{path.stem}.edited-{datetime.now(UTC).astimezone():%Y%m%d-%H%M%S}")
        shutil.copy2(path, kept)
        manifest.notices.append(
            f"{path.name} had been edited since siteproof wrote it. That version is now {kept.name}."
        )
    batches = with_chosen_columns(rows.output_batches(), rows.listing, columns)
    write_list(batches, path, separator=rows.listing.separator, credits=credits_for(manifest.source_dates))
    manifest.output_hash = file_hash(path)


def _was_edited(path: Path, journal: Journal) -> bool:
    if not path.is_file():
        return False
    written = {run.output_hash for run in journal.manifests() if run.output_path == str(path) and run.output_hash}
    return bool(written or path.stem.endswith(".enriched")) and file_hash(path) not in written

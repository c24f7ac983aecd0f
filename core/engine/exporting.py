"""Writing the rows of a run that is on record, whether it finished or not."""

from pathlib import Path

from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ..lists import check_output_path, write_list
from ..sources import credits_for, source_dates
from ..store import rows
from ..store.journal import Journal
from ..store.run_files import RunFiles


def export_run(settings: Settings, run_id: str, path: Path) -> Manifest:
    """`run_id` may be the start of one. The format follows the extension of `path`."""
    with Journal(settings.home) as journal:
        manifest = journal.manifest(run_id)
        check_output_path(path, Path(manifest.input_path) if manifest.input_path else None, manifest.rows)
        if path.resolve().is_relative_to(RunFiles(settings.home, manifest.number).folder.parent.resolve()):
            raise InputError(f"Cannot write {path}: that folder is siteproof's record of its runs.")
        listing = rows.run_input(journal, manifest)
        output = rows.run_output(journal, manifest, listing, rows.run_state(journal, manifest, listing))
    # A run notes the sets that it used only as it ends.
    dates = manifest.source_dates if manifest.finished_at else source_dates(settings)
    write_list(output, path, separator=listing.separator, credits=credits_for(dates))
    return manifest

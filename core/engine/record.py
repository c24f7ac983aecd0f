"""Putting a run on record, however it ends."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from ...schemas.errors import CancelledRunError
from ...schemas.manifest import Manifest
from ...schemas.settings import VERSION, Settings
from ..store.journal import Journal
from ..store.run_files import RunFiles


@dataclass(frozen=True)
class Record:
    manifest: Manifest
    journal: Journal
    files: RunFiles

    def save(self) -> None:
        self.journal.save(self.manifest)

    def publish(self) -> str | None:
        """Load DuckDB from the journal, or say why that has to wait."""
        from ..store.database import publish  # DuckDB is slow to load, and not needed until now

        return publish(self.journal.home)


@contextmanager
def recorded_run(settings: Settings, manifest: Manifest) -> Iterator[Record]:
    """Fill in `manifest` as the run goes. It ends completed, failed or cancelled, and is then loaded into DuckDB."""
    manifest.code_version, manifest.settings = VERSION, settings.without_secrets()
    with Journal(settings.home) as journal:
        manifest.number = journal.next_run_number()
        record = Record(manifest, journal, RunFiles(settings.home, manifest.number))
        with record.files.held():
            record.save()
            try:
                yield record
                manifest.status = "completed"
            except BaseException as error:
                # Ctrl-C and Prefect's termination signal are not Exceptions.
                if isinstance(error, CancelledRunError) or not isinstance(error, Exception):
                    manifest.status = "cancelled"
                else:
                    manifest.status, manifest.error = "failed", str(error) or type(error).__name__
                raise
            finally:
                manifest.finished_at = time.time()
                record.save()
                if problem := record.publish():
                    manifest.notices.append(problem)

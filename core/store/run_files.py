"""A run's folder: its input, and its rows batch by batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ..disk.locks import is_locked


class RunFiles:
    def __init__(self, home: Path, number: int) -> None:
        self.folder = home / "runs" / str(number)
        self.input = self.folder / "input"
        self.input_draft = self.folder / "input.draft"  # a half-written or half-deleted input would not load
        self.worker_log = self.folder / "workers.log"

    def batch(self, number: int) -> Path:
        """A finished batch: `row`, `company_id`, every column as the stages left it, and `finding_<group>` IDs."""
        return self.folder / f"batch-{number:05}.parquet"

    def waiting_batch(self, number: int) -> Path:
        """A batch as it stood when it last had to wait. Its `key` column leads to what the journal has since got."""
        return self.folder / f"waiting-{number:05}.parquet"

    def batches(self) -> list[Path]:
        return sorted(self.folder.glob("batch-*.parquet"))

    @contextmanager
    def held(self) -> Iterator[None]:
        """Held for as long as the run lives; the system lets go if its process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "alive.lock"):
            yield

    def is_held(self) -> bool:
        return is_locked(self.folder / "alive.lock")

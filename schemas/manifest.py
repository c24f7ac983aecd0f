"""What is recorded about a run."""

import time
import uuid
from typing import Any, Literal

from msgspec import Struct, field

# "interrupted" is a run whose process died without a word.
Status = Literal["running", "completed", "failed", "cancelled", "interrupted"]


class Manifest(Struct, kw_only=True):
    number: int = 0  # the journal's own key, known before Prefect is up; names the run's folder
    run_id: str = field(default_factory=lambda: str(uuid.uuid4()))  # Prefect's flow run ID, once there is one
    kind: str  # "enrich", "audit" or "index"
    name: str
    status: Status = "running"
    error: str | None = None
    started_at: float = field(default_factory=time.time)
    finished_at: float | None = None
    code_version: str = ""
    rules_version: int = 1  # of the rules by which its rows were decided
    settings: dict[str, Any] = {}
    input_path: str | None = None
    input_hash: str | None = None
    output_path: str | None = None
    output_hash: str | None = None
    output_erased_at: float | None = None  # when an erasure last wrote that file again
    stages: tuple[str, ...] = ()
    verify: bool = False
    columns: tuple[str, ...] = ()  # those that its stages write; a run of format 1 did not record them
    fresh_since: float = 0  # results and pages older than this were not reused
    rows: int = 0
    batch_rows: int = 0
    rows_done: dict[str, int] = {}  # by group of stages
    asked: dict[str, int] = {}  # companies that were looked up, and not recalled, by group of stages
    asked_with_site: dict[str, int] = {}  # those of them whose site was known by then
    usable_rows: int | None = None  # those with a name, an identifier or a site
    could_not_look: dict[str, int] = {}  # rows by stage
    paused: str | None = None  # what a running run is waiting for
    anomalies: list[str] = []  # how it departs from the same list's earlier runs
    reasons: dict[str, dict[str, int]] = {}  # rows by stage and reason
    filled: dict[str, int] = {}  # rows with a value, by column
    source_dates: dict[str, str] = {}
    traffic: dict[str, dict[str, int]] = {}  # requests, answers and rests, by exit
    notices: list[str] = []
    details: dict[str, str] = {}  # particular to the kind, such as an audit's crawl revision

    @property
    def rows_finished(self) -> int:
        return min(self.rows_done.values(), default=0)

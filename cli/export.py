"""`siteproof export`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..core.engine.exporting import export_run
from ..schemas.settings import load_settings


def export(run_id: str, /, *, output: Annotated[Path, Parameter(name=("--output", "-o"))]) -> None:
    """Write a run's rows, finished or not, with the opposition list applied.

    Args:
        run_id: The run's ID, or the start of it, as listed by `siteproof runs`.
        output: The file to write: .csv, .tsv, .xlsx, .parquet, .jsonl or .json.
    """
    manifest = export_run(load_settings(), run_id, output.expanduser())
    print(f"Wrote {manifest.rows:,} rows to {output}")
    if manifest.status != "completed":
        print(f"The run's status is {manifest.status}: rows that it had not reached say so in their _match columns.")

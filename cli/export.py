"""`siteproof export`."""

from ..core.engine.exporting import export_run
from ..schemas.settings import load_settings
from .options import Output


def export(
    run_id: str,
    /,
    *,
    output: Output,
    changed_only: bool = False,
    key: str | None = None,
    columns: str | None = None,
) -> None:
    """Write a run's rows, finished or not, with corrections and the opposition list applied.

    Args:
        run_id: The run's ID, or the start of it, as listed by `siteproof runs`.
        output: The file to write: .csv, .tsv, .xlsx, .parquet, .jsonl or .json.
        changed_only: Write only the rows that gained or changed a value, under your own headers, ready to import.
            The old values and the proofs go to NAME.changes.EXT.
        key: The header by which your CRM knows each row. By default, the first that looks like an ID.
        columns: Add only these to your own columns, separated by commas: columns, stages, or `essential`.
    """
    done = export_run(load_settings(), run_id, output.expanduser(), columns=columns, changed_only=changed_only, key=key)
    print(f"Wrote {done.rows:,} {'row' if done.rows == 1 else 'rows'} to {output}")
    if done.changes_path:
        print(f"Old values, new values and proofs are in {done.changes_path}")
        by_name = "No ID column was found, so rows are told apart by name and place. Name yours with --key HEADER."
        print(f"Import it by the column {done.key!r}." if done.key else by_name)
    if done.manifest.status != "completed":
        unreached = "are left out" if changed_only else "say so in their _match columns"
        print(f"The run's status is {done.manifest.status}: rows that it had not reached {unreached}.")

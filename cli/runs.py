"""`siteproof runs`."""

from datetime import UTC, datetime

from ..core.engine.summary import reason_counts
from ..core.evaluation.scores import score_of
from ..core.store.database import publish
from ..core.store.journal import Journal
from ..schemas.errors import InputError
from ..schemas.manifest import Manifest
from ..schemas.settings import load_settings
from .options import AsJson
from .score_display import score_lines
from .terminal import print_json, print_lines, table_lines


def runs(run_id: str | None = None, /, *, limit: int = 20, as_json: AsJson = False) -> None:
    """List the runs, newest first, or show one's manifest.

    Args:
        run_id: A run's ID, or the start of it.
        limit: How many runs to list.
        as_json: Print whole manifests, settings included, as JSON.
    """
    if limit < 1:
        raise InputError("--limit is 1 or more.")
    home = load_settings().home
    with Journal(home) as journal:
        found = _latest(journal, limit) if run_id is None else journal.manifest(run_id)
    if as_json:
        print_json(found)
    elif isinstance(found, Manifest):
        score = score_of(home, found)
        print_lines([*_details(found), *(["", "Reviewed:", *score_lines(score)] if score else [])])
    else:
        print_lines(_listing(found) if found else ["No runs yet. `siteproof enrich LIST` makes one."])
    if found:
        publish(home)  # so that the database agrees with what was shown; if it is held, the next command will


def _latest(journal: Journal, limit: int) -> list[Manifest]:
    """A resumed job has one manifest for each attempt."""
    by_id: dict[str, Manifest] = {}
    for manifest in journal.manifests(limit):
        by_id.setdefault(manifest.run_id, manifest)
    return list(by_id.values())


def _moment(seconds: float | None) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC).astimezone():%Y-%m-%d %H:%M:%S}" if seconds else ""


def _listing(manifests: list[Manifest]) -> list[str]:
    rows = [
        (
            run.run_id,
            _moment(run.started_at),
            run.status,
            f"{run.rows_finished:,}/{run.rows:,}",
            f"{run.finished_at - run.started_at:.0f}" if run.finished_at else "",
            f"{run.kind} {run.name}",
        )
        for run in manifests
    ]
    header = ("run", "started", "status", "rows", "seconds", "what")
    return table_lines(header, rows, [name in ("rows", "seconds") for name in header])


def _counted(run: Manifest, prefix: str, counter: str) -> str:
    named = ((name.removeprefix(prefix), counts) for name, counts in run.traffic.items() if name.startswith(prefix))
    return ", ".join(f"{name} {counts[counter]:,}" for name, counts in named if counts.get(counter))


def _details(run: Manifest) -> list[str]:
    facts = {
        "Run": run.run_id,
        "What": f"{run.kind} {run.name}",
        "Status": run.status,
        "Error": run.error,
        "Started": _moment(run.started_at),
        "Finished": _moment(run.finished_at),
        "Rows": f"{run.rows_finished:,} of {run.rows:,}",
        "Stages": ", ".join(run.stages),
        "Version": run.code_version,
        "Input": run.input_path,
        "Input hash": run.input_hash,
        "Output": run.output_path,
        "Output hash": run.output_hash,
        "Data sets": ", ".join(f"{name} {date}" for name, date in run.source_dates.items()),
        "Searches": _counted(run, "search ", "searches"),
        "Calls": _counted(run, "service ", "calls"),
    }
    lines = [f"{label:12} {value}" for label, value in (facts | run.details).items() if value]
    if counts := [(stage, f"{rows:,}", reason) for stage, reason, rows in reason_counts(run)]:
        lines += ["", *table_lines(("stage", "rows", "reason"), counts, (False, True, False))]
    return lines + [f"Note: {notice}" for notice in run.notices] + [f"Warning: {text}" for text in run.anomalies]

"""The flows that schedules start: the inbox, the re-check of expired results, and the retention limit."""

from datetime import UTC, datetime
from typing import Any

from prefect import State, flow, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.states import Completed, Failed

from ..core.engine.expiry import expired_runs
from ..core.engine.inbox import due_lists, output_of
from ..core.engine.summary import funnel
from ..core.store import erasure
from ..core.store.journal import Journal
from ..core.store.run_files import RunFiles
from ..schemas.settings import load_settings
from .enrich import enrich_list

_RECHECK = "re-check of "


def _now() -> str:
    return f"{datetime.now(UTC).astimezone():%Y-%m-%d %H:%M}"


@flow(name="inbox", flow_run_name=lambda: f"inbox {_now()}", persist_result=False)
def enrich_inbox() -> State[None]:
    """Enrich each new or changed list of the inbox into its `enriched` folder."""
    due = due_lists(load_settings())
    return _enrich_each(
        "inbox", [{"name": path.name, "list_path": path, "output_path": output_of(path)} for path in due]
    )


@flow(name="recheck", flow_run_name=lambda: f"re-check {_now()}", persist_result=False)
def recheck_expired() -> State[None]:
    """Run each list with expired results again. Only those cost requests, and no file of the user's is rewritten."""
    settings = load_settings()
    return _enrich_each(
        "recheck",
        [
            {
                "name": _RECHECK + run.name.removeprefix(_RECHECK),
                "list_path": RunFiles(settings.home, run.number).input,
                "stages": list(run.stages),
                "verify": run.verify,
            }
            for run in expired_runs(settings)
        ],
    )


# Erasing is refused while a run is going, so it is tried again through the day.
@flow(name="purge", flow_run_name=lambda: f"purge {_now()}", retries=12, retry_delay_seconds=1800, persist_result=False)
def purge_expired() -> State[None]:
    """Erase every company first collected more than SITEPROOF_RETENTION_DAYS ago."""
    settings = load_settings()
    erased = erasure.purge(settings)
    return Completed(message=f"Companies erased, being past {settings.retention_days:g} days: {erased.companies:,}.")


def _enrich_each(key: str, lists: list[dict[str, Any]]) -> State[None]:
    """Each list is a run of its own. One that fails does not stop the rest, and turns the scheduled run red."""
    summary, failures = [], []
    for parameters in lists:
        state = enrich_list(**parameters, return_state=True)
        counts = _counts_of(str(state.state_details.flow_run_id))
        summary.append({"list": parameters["name"], "state": state.name, **counts, "message": state.message or ""})
        get_run_logger().info("; ".join(f"{name}: {value}" for name, value in summary[-1].items() if value != ""))
        if not state.is_completed():
            failures.append(parameters["name"])
    if summary:
        names = dict.fromkeys(name for row in sorted(summary, key=len, reverse=True) for name in row)
        table = [{name: row.get(name) for name in names} for row in summary]
        create_table_artifact(table, key=f"{key}-summary", description="What each list gave")
    if failures:
        return Failed(message=f"Failed or degraded: {', '.join(failures)}. This run's summary says why.")
    return Completed(message=f"Lists enriched: {len(lists)}.")


def _counts_of(run_id: str) -> dict[str, int]:
    """Empty for a list that was refused before its run began."""
    with Journal(load_settings().home) as journal:
        return next((dict(funnel(run)) for run in journal.manifests(50) if run.run_id == run_id), {})

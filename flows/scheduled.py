"""The flows that schedules start: the inbox, and the re-check of expired results."""

from datetime import UTC, datetime
from typing import Any

from prefect import State, flow, get_run_logger
from prefect.states import Completed, Failed

from ..core.engine.expiry import expired_runs
from ..core.engine.inbox import due_lists, output_of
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
    return _enrich_each([{"name": path.name, "list_path": path, "output_path": output_of(path)} for path in due])


@flow(name="recheck", flow_run_name=lambda: f"re-check {_now()}", persist_result=False)
def recheck_expired() -> State[None]:
    """Run each list with expired results again. Only those cost requests, and no file of the user's is rewritten."""
    settings = load_settings()
    return _enrich_each(
        [
            {
                "name": _RECHECK + run.name.removeprefix(_RECHECK),
                "list_path": RunFiles(settings.home, run.number).input,
                "stages": list(run.stages),
            }
            for run in expired_runs(settings)
        ]
    )


def _enrich_each(lists: list[dict[str, Any]]) -> State[None]:
    """Each list is a run of its own. One that fails does not stop the rest, and turns the scheduled run red."""
    failures = []
    for parameters in lists:
        state = enrich_list(**parameters, return_state=True)
        get_run_logger().info("%s: %s", parameters["name"], state.name)
        if not state.is_completed():
            failures.append(parameters["name"])
    if failures:
        return Failed(message=f"Not enriched: {', '.join(failures)}. The run of each says why.")
    return Completed(message=f"Lists enriched: {len(lists)}.")

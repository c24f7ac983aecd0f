"""The main flow: each batch of a list through sirene → opendata → site_finder → the readers."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
from prefect import State, flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.runtime import flow_run, task_run
from prefect.task_runners import ThreadPoolTaskRunner

from ..core.engine.enrichment import MAX_BATCHES_IN_FLIGHT, Enrichment
from ..core.engine.opening import open_enrichment, source_of
from ..core.evaluation.estimate import long_run_notices
from ..core.register import CompanyFilter
from ..schemas.errors import UnreachedRowsError
from ..schemas.settings import load_settings
from ..schemas.stages import STAGES, groups_of
from .runtime.launch import opened_run
from .runtime.monitoring import final_state, log_counts, watched

_RETRY_DELAYS_S = [3.0, 20.0]


def _has_unreached_rows(_: object, __: object, state: State[Any]) -> bool:
    return isinstance(state.data, UnreachedRowsError)


@task(
    retries=len(_RETRY_DELAYS_S),
    retry_delay_seconds=_RETRY_DELAYS_S,
    retry_condition_fn=_has_unreached_rows,
    cache_policy=NO_CACHE,
    persist_result=False,
)
def run_stages(run: Enrichment, group: str, frame: pl.DataFrame) -> pl.DataFrame:
    """A retry takes only the rows that could not look. The last attempt leaves them with their reasons."""
    answered = run.advance(group, frame, may_retry=task_run.get_run_count() <= len(_RETRY_DELAYS_S))
    log_counts(answered, run.plans[group].specs)
    # Prefect holds each task's arguments and result until the flow ends, so spent frames are emptied.
    for column in frame.columns:
        frame.drop_in_place(column)
    return answered.clear() if group == list(run.plans)[-1] else answered


def _run_name() -> str:
    parameters = flow_run.get_parameters()
    return f"enrich {parameters.get('name') or Path(parameters.get('list_path') or 'companies').name}"


@flow(
    name="enrich",
    flow_run_name=_run_name,
    persist_result=False,
    task_runner=ThreadPoolTaskRunner(MAX_BATCHES_IN_FLIGHT * len(groups_of(STAGES))),
)
def enrich_list(
    list_path: Path | None = None,
    companies: CompanyFilter | None = None,
    output_path: Path | None = None,
    stages: list[str] | None = None,
    fresh: bool = False,
    name: str | None = None,
    verify: bool = False,
    mapping: dict[str, str] | None = None,
) -> str | State[Any]:
    """Enrich the list at `list_path` (a file, or a run's kept input) or the register's `companies`.

    Returns the run ID. A run that departs sharply from the list's earlier ones ends in the failed state `Degraded`.
    """
    with ExitStack() as stack:
        if (run := opened_run()) is None:
            settings = load_settings()
            source = source_of(list_path, companies, settings)
            options: dict[str, Any] = {"fresh": fresh, "verify": verify, "mapping": mapping, "name": name}
            run = stack.enter_context(
                open_enrichment(settings, source, output_path, stages, run_id=flow_run.get_id(), **options)
            )
        with watched(run):
            for notice in long_run_notices(run.settings, run.record.journal, run.manifest, run.listing):
                run.manifest.notices.append(notice)
                get_run_logger().warning(notice)
            last_tasks: list[PrefectFuture[pl.DataFrame]] = []
            for batch, first_frame in enumerate(run.batches(), 1):
                frame: Any = first_frame  # then a future, which Prefect resolves
                for group, plan in run.plans.items():
                    names = [spec.name for spec in plan.specs]
                    named = run_stages.with_options(name=names[0], task_run_name=f"{', '.join(names)} · batch {batch}")
                    frame = named.submit(run, group, frame)
                last_tasks.append(frame)
            for future in last_tasks:
                future.wait()
            run.finish()
        return final_state(run.manifest)

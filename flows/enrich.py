"""The main flow: a list through every stage, one task for each stage and batch."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import polars as pl
from prefect import flow, get_run_logger, task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture
from prefect.runtime import flow_run
from prefect.task_runners import ThreadPoolTaskRunner

from ..core.engine.enrichment import MAX_BATCHES_IN_FLIGHT, Enrichment
from ..core.engine.opening import open_enrichment, source_of
from ..core.register import CompanyFilter
from ..schemas.columns import STAGE_COLUMNS, match_column
from ..schemas.settings import load_settings
from .runtime.launch import opened_run
from .runtime.monitoring import watched


@task(cache_policy=NO_CACHE, persist_result=False, task_run_name="{stage} · batch {batch}")
def run_stage(run: Enrichment, stage: str, batch: int, frame: pl.DataFrame) -> pl.DataFrame:
    """The first site stage's task holds the time of them all: a row's stages run together, on shared pages."""
    frame = run.advance(stage, frame)
    counts = frame[match_column(stage)].value_counts(sort=True).iter_rows()
    get_run_logger().info("; ".join(f"{rows:,} × {reason}" for reason, rows in counts))
    return frame


def _run_name() -> str:
    parameters = flow_run.get_parameters()
    return f"enrich {parameters.get('name') or Path(parameters.get('list_path') or 'companies').name}"


@flow(
    name="enrich",
    flow_run_name=_run_name,
    persist_result=False,
    task_runner=ThreadPoolTaskRunner(MAX_BATCHES_IN_FLIGHT * len(STAGE_COLUMNS)),
)
def enrich_list(
    list_path: Path | None = None,
    companies: CompanyFilter | None = None,
    output_path: Path | None = None,
    stages: list[str] | None = None,
    fresh: bool = False,
    name: str | None = None,
) -> str:
    """Enrich the list at `list_path` (a file, or a run's kept input) or the register's `companies`.

    Returns the run ID.
    """
    with ExitStack() as stack:
        if (run := opened_run()) is None:
            settings = load_settings()
            source = source_of(list_path, companies, settings)
            run = stack.enter_context(
                open_enrichment(settings, source, output_path, stages, fresh=fresh, name=name, run_id=flow_run.get_id())
            )
        with watched(run):
            last_stages: list[PrefectFuture[pl.DataFrame]] = []
            for batch, first_frame in enumerate(run.batches(), 1):
                frame: Any = first_frame  # then a future, which Prefect resolves
                for stage in run.manifest.stages:
                    frame = run_stage.with_options(name=stage).submit(run, stage, batch, frame)
                last_stages.append(frame)
            for future in last_stages:
                future.wait()
            run.finish()
        return run.manifest.run_id

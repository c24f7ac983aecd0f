"""Reading deployments/prefect.yaml, which is installed with the package."""

from importlib.resources import files
from typing import Any

import yaml
from prefect.client.schemas.objects import ConcurrencyLimitConfig
from prefect.deployments.runner import RunnerDeployment
from prefect.flows import load_flow_from_entrypoint
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType
from prefect.utilities.templating import apply_values

from ..core.index import index_path
from ..schemas.errors import InputError
from ..schemas.settings import VERSION, load_settings

JOBS_DEPLOYMENT = "enrich/jobs"


def timetable() -> dict[str, str | bool]:
    """The file's build step: the settings that its schedules refer to."""
    settings = load_settings()
    crons = settings.model_dump(include={"inbox_cron", "recheck_cron", "sync_cron", "index_cron"})
    crons["purge_cron"] = settings.purge_cron or "0 6 * * *"  # a paused schedule needs a time all the same
    for name, cron in crons.items():
        try:
            RunnerDeployment(name=name, schedules=[Cron(cron, timezone=settings.timezone)])
        except ValueError:
            raise InputError(
                f"SITEPROOF_{name.upper()}={cron!r} with SITEPROOF_TIMEZONE={settings.timezone!r} is not a schedule. "
                "Give a cron expression such as '0 2 * * *' and a time zone such as Europe/Paris."
            ) from None
    switches = {"purges": settings.purge_cron is not None, "has_index": index_path(settings.home).exists()}
    return crons | switches | {"timezone": settings.timezone}


def served_deployments() -> list[RunnerDeployment]:
    project = yaml.safe_load(files("siteproof").joinpath("deployments/prefect.yaml").read_bytes())
    return [_served(entry) for entry in apply_values(project["deployments"], {"timetable": timetable()})]


def _served(entry: dict[str, Any]) -> RunnerDeployment:
    limit = entry.get("concurrency_limit")
    deployment = RunnerDeployment.from_flow(
        load_flow_from_entrypoint(entry["entrypoint"], use_placeholder_flow=False),
        name=entry["name"],
        description=entry["description"],
        version=VERSION,
        schedules=[Cron(schedule.pop("cron"), **schedule) for schedule in entry.get("schedules", [])],
        concurrency_limit=ConcurrencyLimitConfig(**limit) if limit else None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
    deployment.work_pool_name = deployment.work_queue_name = None  # takes it back from an earlier `prefect deploy`
    return deployment

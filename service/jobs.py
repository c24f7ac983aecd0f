"""Starting, finding, cancelling and resuming jobs. A job is a run of the enrich flow."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from uuid import UUID

import httpx
from fastapi import HTTPException
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowFilterName
from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import SettingsContext, get_settings_context
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings
from prefect.states import Cancelling, Scheduled

from ..core.store.journal import Journal
from ..flows.deployments import JOBS_DEPLOYMENT
from ..schemas.errors import InputError
from ..schemas.manifest import Manifest
from ..schemas.settings import Settings
from .job import JOURNAL_DECIDES, Job, Status, job_from

# By default the client retries for a minute, which suits a change but not a page.
_NO_RETRIES = get_current_settings().copy_with_update({PREFECT_CLIENT_MAX_RETRIES: 0})
_MOST_FROM_PREFECT = 200  # its limit for one reply


class Jobs:
    def __init__(self, settings: Settings, journal: Journal, prefect: SyncPrefectClient) -> None:
        self.settings, self.journal, self._prefect = settings, journal, prefect
        self._created: dict[str, datetime | None] = {}  # the one thing about a job at work that only Prefect knows

    def submit(self, kept_list: Path, name: str, stages: tuple[str, ...], fresh: bool) -> Job:
        parameters = {"list_path": str(kept_list), "name": name, "stages": list(stages), "fresh": fresh}
        with _prefect_errors():
            deployment = self._prefect.read_deployment_by_name(JOBS_DEPLOYMENT)
        with _prefect_errors(retrying=True):
            run = self._prefect.create_flow_run_from_deployment(
                deployment.id, parameters=parameters, name=f"enrich {name}"
            )
        return self._job(None, run)

    def get(self, job_id: UUID) -> Job:
        """A job at work is read from the journal alone: the Prefect server is at its busiest then."""
        manifest = self.manifest(job_id)
        if manifest and manifest.status in JOURNAL_DECIDES and manifest.run_id in self._created:
            return self._job(manifest, None)
        try:
            run = self._flow_run(job_id)
        except HTTPException:  # Prefect is away, or has forgotten the run
            if manifest is None:
                raise
            run = None
        return self._job(self.manifest(job_id), run)  # read again, since the job may have moved on meanwhile

    def latest(self, limit: int, offset: int = 0) -> list[Job]:
        """Newest first, whether the API, a schedule or the command line started them."""
        try:
            with _prefect_errors():
                runs = self._prefect.read_flow_runs(
                    flow_filter=FlowFilter(name=FlowFilterName(any_=["enrich"])),
                    sort=FlowRunSort.EXPECTED_START_TIME_DESC,
                    limit=min(offset + limit, _MOST_FROM_PREFECT),
                )
        except HTTPException:  # the journal has all but those still waiting
            runs = []
        by_id = {str(run.id): run for run in runs}
        manifests = {m.run_id: m for m in reversed(self.journal.manifests()) if m.kind == "enrich"}
        jobs = [self._job(manifests.get(id_), by_id.get(id_)) for id_ in manifests.keys() | by_id.keys()]
        return sorted(jobs, key=lambda job: job.created_at, reverse=True)[offset : offset + limit]

    def cancel(self, job_id: UUID) -> Job:
        """A job that has already stopped is left as it is."""
        if self.get(job_id).status.is_active:
            with _prefect_errors(retrying=True):
                self._prefect.set_flow_run_state(job_id, Cancelling(message="Cancelled through the jobs API."))
        return self.get(job_id)

    def resume(self, job_id: UUID) -> Job:
        """The same flow run again. What it had finished is remembered, and costs no request."""
        job = self.get(job_id)
        if job.status is Status.COMPLETED:
            raise HTTPException(409, "This job is completed. To go over its rows again, give it as `source_job_id`.")
        if job.status.is_active:
            return job
        if self._flow_run(job_id).deployment_id is None:
            raise HTTPException(409, "A command or a schedule started this job. Running that again carries on.")
        with _prefect_errors(retrying=True):
            self._prefect.set_flow_run_state(job_id, Scheduled(message="Resumed through the jobs API."), force=True)
        return self.get(job_id)

    def manifest(self, job_id: UUID) -> Manifest | None:
        """Of its latest attempt."""
        try:
            manifest = self.journal.manifest(str(job_id))
        except InputError:
            return None
        return manifest if manifest.kind == "enrich" else None

    def started(self, job_id: UUID) -> Manifest:
        if manifest := self.manifest(job_id):
            return manifest
        raise HTTPException(409, f"This job is {self.get(job_id).status} and has not begun, so it has no rows.")

    def _flow_run(self, job_id: UUID) -> FlowRun:
        with _prefect_errors():
            run = self._prefect.read_flow_run(job_id)
        if "list_path" not in run.parameters and "companies" not in run.parameters:
            raise HTTPException(404, "No job has this ID.")
        return run

    def _job(self, manifest: Manifest | None, run: FlowRun | None) -> Job:
        if run:
            self._created[str(run.id)] = run.created
            return job_from(manifest, run, run.created)
        return job_from(manifest, None, self._created.get(manifest.run_id) if manifest else None)


@contextmanager
def _prefect_errors(*, retrying: bool = False) -> Iterator[None]:
    try:
        with (
            nullcontext() if retrying else SettingsContext(profile=get_settings_context().profile, settings=_NO_RETRIES)
        ):
            yield
    except ObjectNotFound:
        raise HTTPException(404, "No job has this ID.") from None
    except httpx.HTTPError as error:
        raise HTTPException(503, f"The Prefect server does not answer ({type(error).__name__}).") from None

"""Starting, finding, cancelling and resuming jobs. A job is a run of the enrich flow."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from pathlib import Path
from uuid import UUID, uuid4

import httpx
from fastapi import HTTPException
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.filters import FlowFilter, FlowFilterName, FlowRunFilter
from prefect.client.schemas.objects import FlowRun, StateType
from prefect.client.schemas.sorting import FlowRunSort
from prefect.context import SettingsContext, get_settings_context
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_CLIENT_MAX_RETRIES, get_current_settings
from prefect.states import Cancelling, Scheduled

from ..core.lists import CompanyList, save_list
from ..core.register import CompanyFilter
from ..core.store.erasure import delete_run
from ..core.store.journal import Journal
from ..core.store.rows import RunRows
from ..core.values.text import fold, words
from ..flows.deployments import JOBS_DEPLOYMENT
from ..schemas.manifest import Manifest
from ..schemas.settings import Settings
from .job import JOURNAL_DECIDES, Job, Status, job_from

# By default the client retries for a minute, which suits a change but not a page.
_NO_RETRIES = get_current_settings().copy_with_update({PREFECT_CLIENT_MAX_RETRIES: 0})
_MOST_FROM_PREFECT = 200  # its limit for one reply


class Jobs:
    def __init__(self, settings: Settings, journal: Journal, prefect: SyncPrefectClient) -> None:
        self.settings, self.journal, self._prefect = settings, journal, prefect
        self._lists_folder, self._has_listed = journal.home / "jobs", False
        # The two things about a job at work that the journal does not know.
        self._created: dict[str, datetime | None] = {}
        self._cancelled: set[int] = set()  # the numbers of the attempts that were asked to stop

    def submit(
        self, source: CompanyList | CompanyFilter, name: str, stages: Sequence[str], *, fresh: bool, verify: bool
    ) -> Job:
        parameters: dict[str, object] = {"name": name, "stages": list(stages), "fresh": fresh, "verify": verify}
        folder = self._lists_folder / uuid4().hex
        with _prefect_errors():
            deployment = self._prefect.read_deployment_by_name(JOBS_DEPLOYMENT)
        try:
            if isinstance(source, CompanyList):
                save_list(source, folder)
                parameters["list_path"] = str(folder)
            else:
                parameters["companies"] = source.model_dump(mode="json")
            with _prefect_errors(retrying=True):
                run = self._prefect.create_flow_run_from_deployment(
                    deployment.id, parameters=parameters, name=f"enrich {name}"
                )
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return self._job([], run)

    def get(self, job_id: UUID) -> Job:
        """A job at work is read from the journal alone: the Prefect server is at its busiest then."""
        attempts = self.attempts(job_id)
        if attempts and attempts[0].status in JOURNAL_DECIDES and str(job_id) in self._created:
            return self._job(attempts, None)
        try:
            run = self._flow_run(job_id)
        except HTTPException:  # Prefect is away, or has forgotten the run
            if not attempts:
                raise
            run = None
        return self._job(self.attempts(job_id), run)  # read again, since the job may have moved on meanwhile

    def latest(self, name: str = "") -> list[Job]:
        """Newest first, whether the API, a schedule or the command line started them."""
        runs = {str(run.id): run for run in self._unsettled_runs()}
        attempts = {id_: list[Manifest]() for id_, run in runs.items() if run.state_type is not StateType.COMPLETED}
        for manifest in self.journal.manifests():
            if manifest.kind == "enrich":
                attempts.setdefault(manifest.run_id, []).append(manifest)
        jobs, sought = (self._job(attempts[id_], runs.get(id_)) for id_ in attempts), words(name)
        named = (job for job in jobs if all(word in fold(job.name) for word in sought))
        return sorted(named, key=lambda job: job.created_at, reverse=True)

    def _unsettled_runs(self) -> list[FlowRun]:
        """Completed ones are read once, for when they were created: Prefect is slow to list them."""
        unsettled = {"state": {"type": {"not_any_": ["COMPLETED"]}}} if self._has_listed else {}
        try:
            with _prefect_errors():
                runs = self._prefect.read_flow_runs(
                    flow_filter=FlowFilter(name=FlowFilterName(any_=["enrich"])),
                    flow_run_filter=FlowRunFilter.model_validate(unsettled),
                    sort=FlowRunSort.EXPECTED_START_TIME_DESC,
                    limit=_MOST_FROM_PREFECT,
                )
        except HTTPException:  # the journal has all but those still waiting
            return []
        self._has_listed = True
        return runs

    def cancel(self, job_id: UUID) -> Job:
        """A job that has already stopped is left as it is."""
        if self.get(job_id).status.is_active:
            with _prefect_errors(retrying=True):
                self._prefect.set_flow_run_state(job_id, Cancelling(message="Cancelled through the jobs API."))
            self._cancelled.update(attempt.number for attempt in self.attempts(job_id))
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

    def retry(self, job_id: UUID) -> Job:
        manifest = self.stopped(job_id)
        listing = RunRows(self.journal, manifest).listing
        job = self.submit(listing, manifest.name, manifest.stages, fresh=False, verify=manifest.verify)
        if self.clients_folder(job_id).exists():
            shutil.copytree(self.clients_folder(job_id), self.clients_folder(job.id))
        return job

    def delete(self, job_id: UUID) -> None:
        """From Prefect first: if it is away, nothing is deleted, and the job is not left to come back."""
        self._refuse_if_active(job_id)
        folders = [self.clients_folder(job_id)]
        with _prefect_errors(), suppress(ObjectNotFound):
            folders.append(Path(self._prefect.read_flow_run(job_id).parameters.get("list_path") or ""))
        with _prefect_errors(retrying=True), suppress(ObjectNotFound):  # it refuses while other jobs are writing
            self._prefect.delete_flow_run(job_id)
        if self.attempts(job_id):
            delete_run(self.settings, str(job_id))
        for folder in folders:
            if folder.parent == self._lists_folder:  # never a file of the user's
                shutil.rmtree(folder, ignore_errors=True)

    def clients_folder(self, job_id: UUID) -> Path:
        """The list of those whom its call list leaves out. `forget` and `purge` reach it, like the others here."""
        return self._lists_folder / f"{job_id}-clients"

    def clients_saved_at(self, job_id: UUID) -> int | None:
        details = self.clients_folder(job_id) / "list.json"
        return details.stat().st_mtime_ns if details.exists() else None

    def attempts(self, job_id: UUID) -> list[Manifest]:
        """The latest first."""
        return [attempt for attempt in self.journal.attempts(str(job_id)) if attempt.kind == "enrich"]

    def started(self, job_id: UUID) -> Manifest:
        if self.attempts(job_id):
            return self.journal.manifest(str(job_id))
        self.get(job_id)  # says so if there is none
        raise HTTPException(409, "This job has not begun, so it has no rows.")

    def having_row(self, job_id: UUID, number: int) -> RunRows:
        """Users count rows from 1."""
        run = RunRows(self.journal, self.started(job_id))
        if not (run.exist() and 1 <= number <= run.manifest.rows):
            raise HTTPException(404, f"This job has no row {number}.")
        return run

    def stopped(self, job_id: UUID) -> Manifest:
        self._refuse_if_active(job_id)
        return self.started(job_id)

    def _refuse_if_active(self, job_id: UUID) -> None:
        if self.get(job_id).status.is_active:
            raise HTTPException(409, "This job has not finished. Wait for it, or cancel it.")

    def _flow_run(self, job_id: UUID) -> FlowRun:
        with _prefect_errors():
            run = self._prefect.read_flow_run(job_id)
        if "list_path" not in run.parameters and "companies" not in run.parameters:
            raise HTTPException(404, "No job has this ID.")
        return run

    def _job(self, attempts: list[Manifest], run: FlowRun | None) -> Job:
        if run:
            self._created[str(run.id)] = run.created
        job = job_from(attempts, run, run.created if run else self._created.get(attempts[0].run_id))
        job.cancelling |= any(one.status == "running" and one.number in self._cancelled for one in attempts)
        return job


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

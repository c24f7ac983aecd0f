"""The process that runs the deployments for `serve`, and sees that jobs outlast it."""

import asyncio
import json
import tempfile
import traceback
from contextlib import suppress
from pathlib import Path
from uuid import UUID

from prefect import State, get_client
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.deployments.runner import RunnerDeployment
from prefect.runner import Runner
from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL
from prefect.states import Cancelled, Crashed, Scheduled

from ..core.disk.files import replacing
from ..flows.deployments import JOBS_DEPLOYMENT, served_deployments
from ..flows.runtime.server import served_address_file
from ..schemas.settings import load_settings
from .child_process import STOP_TIMEOUT_S, kill_process_group, on_parent_exit

_POLL_S, _RETRY_S = 1, 5


class Deployments:
    def __init__(self, client: PrefectClient, home: Path) -> None:
        self._client, self._address_file = client, served_address_file(home)
        self._definitions: list[RunnerDeployment] = served_deployments()
        self._ids: dict[str, UUID] = {}
        self._runner: Runner | None = None

    async def serve(self) -> None:
        """For ever. Prefect's runner gives up after three failed polls, so an outage of the server takes a new one."""
        while True:
            while await self._client.api_healthcheck():
                await asyncio.sleep(_POLL_S)
            try:
                await self._start_runner()
            except Exception:
                if not self._address_file.exists():
                    raise
                traceback.print_exc()
            await asyncio.sleep(_RETRY_S)

    async def _start_runner(self) -> None:
        self._runner = Runner("siteproof", query_seconds=_POLL_S, prefetch_seconds=0, pause_on_shutdown=False)
        for deployment in self._definitions:
            self._ids[deployment.full_name] = await self._runner.aadd_deployment(deployment)
        await self._requeue(await self._active_runs())  # left by a machine that lost power, say
        running = asyncio.create_task(self._runner.start())
        while not (self._runner.started or running.done()):
            await asyncio.sleep(0.05)
        if self._runner.started:
            self._write_address_file()
        await running

    def _write_address_file(self) -> None:
        """Tells commands which server to report to, and `serve` that all is ready."""
        with replacing(self._address_file) as draft:
            draft.chmod(0o600)  # before the token is in it
            draft.write_text(json.dumps({"api_url": PREFECT_API_URL.value(), "auth": PREFECT_API_AUTH_STRING.value()}))

    async def stop(self) -> None:
        self._address_file.unlink(missing_ok=True)
        if self._runner and self._runner.started:
            interrupted = await self._active_runs()
            with suppress(TimeoutError):  # runs are asked one by one; any that are left lose only the rows in flight
                await asyncio.wait_for(self._runner.astop(), STOP_TIMEOUT_S / 2)
            await self._requeue(interrupted)

    async def _active_runs(self) -> list[FlowRun]:
        ours = {"deployment_id": {"any_": list(self._ids.values())}}
        begun = {"state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}}}
        return await self._client.read_flow_runs(flow_run_filter=FlowRunFilter.model_validate(ours | begun))

    async def _requeue(self, runs: list[FlowRun]) -> None:
        """A job goes back in the queue. A scheduled flow leaves what it had not done to its next run."""
        for run in runs:
            latest = (await self._client.read_flow_run(run.id)).state
            if run.state and run.state.is_cancelling():
                state: State[None] = Cancelled()
            elif run.deployment_id == self._ids[JOBS_DEPLOYMENT]:
                state = Scheduled(message="The service stopped. This job carries on when it starts again.")
            else:
                state = Crashed(message="The service stopped.")
            if not (latest and latest.is_completed()):
                await self._client.set_flow_run_state(run.id, state, force=True)


async def _serve_until_parent_exits() -> None:
    loop, parent_exited = asyncio.get_running_loop(), asyncio.Event()
    on_parent_exit(lambda: loop.call_soon_threadsafe(parent_exited.set))
    home = load_settings().home
    # The runner makes a folder of a fixed name here. In /tmp it would belong to whichever user came first.
    tempfile.tempdir = str(home / "prefect")
    async with get_client() as client:
        deployments = Deployments(client, home)
        serving, waiting = asyncio.create_task(deployments.serve()), asyncio.create_task(parent_exited.wait())
        await asyncio.wait([serving, waiting], return_when=asyncio.FIRST_COMPLETED)
        try:
            await (serving if serving.done() else deployments.stop())
        except Exception:
            traceback.print_exc()
        kill_process_group()


if __name__ == "__main__":
    asyncio.run(_serve_until_parent_exits())

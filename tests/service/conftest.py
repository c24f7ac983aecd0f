import socket
from contextlib import ExitStack

import httpx
import pytest
from fastapi.testclient import TestClient
from prefect.client.orchestration import SyncPrefectClient

from siteproof.core.engine.opening import open_enrichment
from siteproof.core.store.journal import Journal
from siteproof.demo.world import demo_world
from siteproof.service.app import create_app
from siteproof.service.jobs import Jobs
from tests.service.serving import serving
from tests.support.recording import recorded, work_through

TOKEN = "s3cret:+/="
HOSTILE_NAME = '<script>alert("x")</script> Zinguerie'


@pytest.fixture(scope="session")
def world(tmp_path_factory):
    with demo_world(tmp_path_factory.mktemp("world")) as world:
        yield world


@pytest.fixture(scope="session")
def demo_run(world):
    """The made-up companies, then a row with markup for a name and a script for a site."""
    path = world.list_path.with_name("sociétés.csv")
    hostile = '"{}",Nice,javascript:alert(1)\n'.format(HOSTILE_NAME.replace('"', '""'))
    path.write_text(world.list_path.read_text() + hostile)
    return recorded(world.settings, path)


@pytest.fixture
def client_for(world):
    """The application on the made-up web's home, with a Prefect server that refuses connections."""

    def build(signed_in=True, **settings):
        chosen = world.settings.model_copy(update=settings)
        jobs = Jobs(chosen, stack.enter_context(Journal(chosen.home)), prefect)
        headers = {"authorization": f"Bearer {TOKEN}"} if signed_in else {}
        return TestClient(create_app(jobs, "http://127.0.0.1:4200", TOKEN), "http://127.0.0.1:8420", headers=headers)

    with ExitStack() as stack, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        without_retries = {"transport": httpx.HTTPTransport()}
        prefect = SyncPrefectClient(f"http://127.0.0.1:{deaf.getsockname()[1]}/api", httpx_settings=without_retries)
        yield build


@pytest.fixture
def client(client_for):
    return client_for()


@pytest.fixture
def own_settings(world, tmp_path):
    return world.settings.model_copy(update={"home": tmp_path / "own"})


@pytest.fixture
def own_run(own_settings, client_for):
    """Runs a list in a home of its own. Gives a client, and the path of the run's page."""

    def run(source, stages="emails", verify=False, **settings):
        with open_enrichment(own_settings.model_copy(update=settings), source, None, stages, verify=verify) as run:
            work_through(run)
        return client_for(home=own_settings.home), f"/jobs/{run.manifest.run_id}"

    return run


@pytest.fixture(scope="session")
def served_world(tmp_path_factory):
    with demo_world(tmp_path_factory.mktemp("served")) as world:
        yield world


@pytest.fixture(scope="session")
def service(served_world, tmp_path_factory):
    """One `serve` for the slow tests, started in a folder whose own modules would break whatever imported them."""
    folder = tmp_path_factory.mktemp("project")
    for name in ("flows", "tasks", "prefect"):
        (folder / name).mkdir()
        (folder / name / "__init__.py").write_text("raise SystemExit(1)")
    with serving(served_world, folder, timeout_s=600, outage_wait_s=0) as service:
        yield service

import socket
from contextlib import ExitStack

import httpx
import pytest
from fastapi.testclient import TestClient
from prefect.client.orchestration import SyncPrefectClient

from siteproof.core.store.journal import Journal
from siteproof.demo.world import demo_world
from siteproof.service.app import create_app
from siteproof.service.jobs import Jobs
from tests.support.recording import recorded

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

    def build(**settings):
        chosen = world.settings.model_copy(update=settings)
        jobs = Jobs(chosen, stack.enter_context(Journal(chosen.home)), prefect)
        return TestClient(create_app(jobs, "http://127.0.0.1:4200"), base_url="http://127.0.0.1:8420")

    with ExitStack() as stack, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        without_retries = {"transport": httpx.HTTPTransport()}
        prefect = SyncPrefectClient(f"http://127.0.0.1:{deaf.getsockname()[1]}/api", httpx_settings=without_retries)
        yield build


@pytest.fixture
def client(client_for):
    return client_for()

import asyncio
import os
import tempfile
from pathlib import Path

import httpx
import pytest
from hypothesis import settings as hypothesis_settings

from siteproof.core.engine.stage import load_stage
from siteproof.core.web.gateway import Web
from siteproof.core.web.visit import Visit
from siteproof.demo.web import MadeUpWeb
from siteproof.flows.runtime.server import prefect_environment, start_prefect
from siteproof.schemas.records import Company
from siteproof.schemas.settings import Settings

# Before any test imports Prefect, which would otherwise write to the developer's home.
_prefect_folder = tempfile.TemporaryDirectory()
os.environ.update(prefect_environment(Path(_prefect_folder.name)))

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_home(monkeypatch, tmp_path):
    """No test sees the developer's settings or state."""
    for name in [name for name in os.environ if name.startswith("SITEPROOF_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SITEPROOF_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def made_up_web(tmp_path, monkeypatch, own_home):
    """Also set in the environment, so that commands and subprocesses use it."""
    with MadeUpWeb(tmp_path) as web:
        for name, value in web.environment().items():
            monkeypatch.setenv(name, value)
        yield web


@pytest.fixture
def on_web(made_up_web):
    """on_web(lambda web: web.fetch(url), **settings) gives the result of that coroutine."""

    def run(work, **settings):
        async def main():
            async with Web(made_up_web.settings(**settings)) as web:
                return await work(web)

        return asyncio.run(main())

    return run


@pytest.fixture
def verdict_of(on_web):
    """verdict_of("emails", nom="Martin", site_web="martin.fr") runs one site stage on one company."""

    def run(stage, settings=None, **cells):
        return on_web(lambda web: load_stage(stage).read(Visit(Company(**cells), web)), **settings or {})

    return run


@pytest.fixture(scope="session")
def shared_prefect(tmp_path_factory):
    return start_prefect(Settings(home=tmp_path_factory.mktemp("prefect-home")))


@pytest.fixture
def prefect_server(shared_prefect, monkeypatch):
    """One Prefect server for all the tests that run flows, here or in a subprocess."""
    monkeypatch.setenv("PREFECT_API_URL", shared_prefect.api_url)
    monkeypatch.setenv("PREFECT_API_AUTH_STRING", shared_prefect.auth or "")
    httpx.get(f"{shared_prefect.api_url}/health", timeout=300)
    return shared_prefect

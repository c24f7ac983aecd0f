"""`siteproof serve` from end to end, on the made-up web."""

import asyncio
import json
import os
import shutil
import signal
import subprocess
import threading

import pytest
from aiohttp import web
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from siteproof.core.engine.inbox import inbox_folder, output_of
from siteproof.demo.web import Host
from siteproof.demo.world import demo_world
from siteproof.flows.runtime.server import served_address_file
from tests.service.serving import SITEPROOF, environment_of, eventually, serving

pytestmark = pytest.mark.slow

TOKEN = "a-long-made-up-token"
BAKERY = {"nom": "SARL BOULANGERIE QUILLEVENT", "ville": "Saint-Malo"}
QUICK_AND_STALLED = [{"nom": "Vif", "site_web": "vif.fr"}, {"nom": "Lent", "site_web": "lent.fr"}]


@pytest.fixture
def world(tmp_path, monkeypatch):
    """In a folder whose own modules would break whatever imported them."""
    for name in ("flows", "tasks", "prefect"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text("raise SystemExit(1)")
    with demo_world(tmp_path / "world") as world:
        for name, value in (environment_of(world) | {"SITEPROOF_TIMEOUT_S": "600"}).items():
            monkeypatch.setenv(name, value)
        for name in [name for name in os.environ if name.startswith("PREFECT_")]:
            monkeypatch.delenv(name)
        yield world


@pytest.fixture
def stalled_site(world):
    """lent.fr answers only once this is set; vif.fr at once."""
    released = threading.Event()

    async def answer(request):
        while request.host == "lent.fr" and not released.is_set():
            await asyncio.sleep(0.1)
        return web.Response(text=f"<p>Écrivez-nous : contact@{request.host}</p>", content_type="text/html")

    world.web.hosts |= {"vif.fr": Host(handler=answer), "lent.fr": Host(handler=answer)}
    return released


@pytest.fixture
def page():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(180_000)
        yield page


def test_a_day_of_service(world, stalled_site, monkeypatch):
    monkeypatch.setenv("SITEPROOF_INBOX_CRON", "* * * * *")
    dropped = shutil.copyfile(world.list_path, inbox_folder(world.settings) / "dropped.csv")
    with serving() as service:
        for server, path in ((service.api, "/api/jobs"), (service.prefect, "/api/admin/version")):
            assert server.get(path).status_code == 200
            assert server.get(path, headers={"host": "rebound.example"}).status_code == 403
            assert server.get(path, headers={"origin": "https://elsewhere.example"}).status_code == 403
        with pytest.raises(InvalidStatus, match="403"):
            connect(
                f"ws://{service.prefect.base_url.netloc.decode()}/api/events/in", origin="https://elsewhere.example"
            )

        found, cancelled = service.post("site-finder", items=[BAKERY]), service.post("emails", items=QUICK_AND_STALLED)
        service.wait_for(cancelled, status="running", processed=1)
        assert service.api.post("/api/jobs/phones", json={"source_job_id": cancelled}).status_code == 409
        service.api.post(f"/api/jobs/{cancelled}/cancel").raise_for_status()
        service.wait_for(cancelled, status="cancelled")
        assert service.column(cancelled, "email") == ["contact@vif.fr", None]
        assert [run["id"] for run in service.flow_runs("enrich", "CANCELLED")] == [cancelled]

        stalled_site.set()
        world.web.requests.clear()
        assert service.api.post(f"/api/jobs/{cancelled}/resume").json()["status"] == "pending"
        service.wait_for(found, status="completed")
        chained = service.post("emails", source_job_id=found)
        service.wait_for(cancelled, status="completed")
        assert service.column(cancelled, "email") == ["contact@vif.fr", "contact@lent.fr"]
        assert not [url for url in world.web.requests if "vif.fr" in url]
        service.wait_for(chained, status="completed")
        assert service.column(chained, "email") == ["contact@le-fournil-des-remparts.fr"]

        assert eventually(lambda: service.flow_runs("inbox", "COMPLETED"))[0]["auto_scheduled"]
        assert "le-fournil-des-remparts.fr" in output_of(dropped).read_text()

        subprocess.run([*SITEPROOF, "enrich", world.list_path, "--stages", "sirene"], check=True)
        assert f"enrich {world.list_path.name}" in [run["name"] for run in service.flow_runs("enrich", "COMPLETED")]
        assert subprocess.run([*SITEPROOF, "serve", "--port", "0", "--prefect-port", "0"], check=False).returncode == 2
        assert len(service.api.get("/api/jobs").json()) == 5
        assert service.api.get("/api/jobs/00000000-0000-0000-0000-000000000000").status_code == 404
        assert service.stop(signal.SIGINT) == 0
    assert not served_address_file(world.settings.home).exists()


def test_from_a_dropped_list_to_its_evidence_in_a_browser(world, page):
    asked, errors = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    with serving() as service:
        page.goto(str(service.api.base_url))
        page.set_input_files("[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"prix,stock\n1,2"})
        assert "'prix'" in page.wait_for_selector("#problem").inner_text()
        page.set_input_files("[type=file]", world.list_path)
        page.wait_for_selector("h1 .completed")
        with page.expect_download() as download:
            page.click("text=Download CSV")
        assert "contact@le-fournil-des-remparts.fr" in download.value.path().read_text()
        run_page = page.url
        page.fill("[type=search]", "malo")
        page.press("[type=search]", "Enter")
        page.wait_for_url("**words=malo**")
        page.click("#table a.strong")
        assert page.inner_text("#site_finder blockquote mark") == world.listed[0].siret
        page.wait_for_function("() => document.querySelector('.photos img').naturalWidth > 0")
        assert not errors
        page.goto(run_page)
        page.click("text=open in Prefect")
        page.wait_for_selector(f"text=enrich {world.list_path.name}")
        assert not [url for url in asked if not url.startswith(("http://127.0.0.1:", "data:", "blob:"))]


def test_a_job_outlives_a_killed_service_that_has_a_token(world, stalled_site, monkeypatch):
    monkeypatch.setenv("SITEPROOF_TOKEN", TOKEN)
    address_file = served_address_file(world.settings.home)
    with serving() as service:
        assert service.api.get("/api/jobs").status_code == service.prefect.get("/api/admin/version").status_code == 401
        assert (json.loads(address_file.read_text())["auth"], address_file.stat().st_mode & 0o777) == (TOKEN, 0o600)
        service.api.auth = ("", TOKEN)
        job = service.post("emails", items=QUICK_AND_STALLED)
        service.wait_for(job, status="running", processed=1)
        service.stop(signal.SIGKILL)
    stalled_site.set()
    with serving() as service:
        service.api.auth = ("", TOKEN)
        service.wait_for(job, status="completed")
        assert service.column(job, "email") == ["contact@vif.fr", "contact@lent.fr"]
        assert service.stop(signal.SIGTERM) == 0
    files = [path for path in world.settings.home.rglob("*") if path.is_file()]
    assert not [path for path in files if TOKEN.encode() in path.read_bytes()]

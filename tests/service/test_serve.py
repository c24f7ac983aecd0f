"""`siteproof serve` from end to end, on the made-up web."""

import json
import shutil
import signal
import uuid

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from siteproof.core.engine.inbox import inbox_folder, output_of
from siteproof.demo.world import demo_world
from siteproof.flows.runtime.server import served_address_file
from tests.service.reading import texts
from tests.service.serving import eventually, serving, stalled_list

pytestmark = pytest.mark.slow

BAKERY = {"nom": "SARL BOULANGERIE QUILLEVENT", "ville": "Saint-Malo"}


@pytest.fixture
def own_world(tmp_path):
    with demo_world(tmp_path / "world") as world:
        yield world


@pytest.fixture
def stalled_job(service, served_world):
    """A job with one row done and one waiting, the addresses that it would find, and what lets it finish."""
    items, released = stalled_list(served_world, f"firme{uuid.uuid4().hex[:6]}")
    job = service.post("emails", items=items)
    service.wait_for(job, status="running", processed=1)
    yield job, [f"contact@{item['site_web']}" for item in items], released
    released.set()


@pytest.fixture
def cancelled_job(service, stalled_job):
    job = stalled_job[0]
    reply = service.api.post(f"/api/jobs/{job}/cancel").json()
    assert reply["cancelling"] or reply["status"] == "cancelled"
    service.wait_for(job, status="cancelled", cancelling=False)
    return stalled_job


@pytest.mark.parametrize(("server", "path"), [("api", "/api/jobs"), ("prefect", "/api/admin/version")])
def test_by_default_both_servers_need_the_token_and_refuse_other_sites(service, server, path):
    client = getattr(service, server)
    assert client.get(path).status_code == 200
    assert httpx.get(client.base_url.join(path)).status_code == 401
    assert client.get(path, headers={"host": "rebound.example"}).status_code == 403
    assert client.get(path, headers={"origin": "https://elsewhere.example"}).status_code == 403


def test_prefects_sockets_need_the_token_and_refuse_other_sites(service):
    url = f"ws://{service.prefect.base_url.netloc.decode()}/api/events/out"
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, subprotocols=["prefect"], origin="https://elsewhere.example")
    with connect(url, subprotocols=["prefect"]) as socket, pytest.raises(ConnectionClosed):
        socket.send(json.dumps({"type": "auth", "token": None}))
        socket.recv(30)


def test_a_job_starts_from_the_rows_of_another(service):
    service.wait_for(found := service.post("site-finder", items=[BAKERY]), status="completed")
    service.wait_for(chained := service.post("emails", source_job_id=found), status="completed")
    assert service.column(chained, "email") == ["contact@le-fournil-des-remparts.fr"]


def test_a_job_starts_from_the_rows_chosen_in_another(service):
    items = [{"nom": "Alba", "email": "a@alba.fr"}, {"nom": "Borel"}]
    service.wait_for(first := service.post("emails", items=items), status="completed")
    service.wait_for(second := service.post("phones?lacking=email", source_job_id=first), status="completed")
    assert service.column(second, "nom") == ["Borel"]


def test_a_retry_is_a_new_job_with_the_same_list_and_options(service):
    first = service.post("emails", items=[{"nom": "Alba", "email": "a@alba.fr"}], verify=True, name="encore")
    service.wait_for(first, status="completed")
    second = service.api.post(f"/api/jobs/{first}/retry").json()["id"]
    service.wait_for(second, status="completed", name="encore", stages=["emails"])
    assert second != first
    assert service.column(second, "email_check") == service.column(first, "email_check")


def test_prospects_are_found_around_a_town_without_the_clients(service):
    around = {"naf": "plombier", "ville": "Laval 53", "rayon_km": "5"}
    clients = {"exclude": ("clients.csv", "nom,ville\nPlomberie Jorquin,Laval\n")}
    job = service.api.post("/api/jobs/prospects", data=around, files=clients).raise_for_status().json()["id"]
    service.wait_for(job, status="completed")
    assert "PLOMBERIE JORQUIN" in service.column(job, "nom")
    assert [row["nom"] for row in service.api.get(f"/api/jobs/{job}/calls?format=json").json()] == [
        "AQUATHERM VAUCELIN"
    ]


def test_a_call_list_from_an_enriched_file_looks_at_each_site_again(service):
    row = {"nom": "Salon Ysaline Morvaux", "site_web": "coiffure-ysaline-morvaux.fr", "presence": "weak_site"}
    job = service.post("prospects", items=[row | {"presence_match": "site en ligne"}])
    service.wait_for(job, status="completed")
    assert [row["motifs"] for row in service.api.get(f"/api/jobs/{job}/calls?format=json").json()] == [
        "sans_https;sans_mobile"
    ]


def test_a_trade_that_nobody_has_there_is_said_plainly(service):
    job = f"/api/jobs/{service.post('prospects', naf='plombier', departement='48')}"
    error = eventually(lambda: service.api.get(job).json()["error"])
    assert error == "The register has no open establishment of that trade in that place."


def test_a_running_job_cannot_be_chained_on_or_deleted(service, stalled_job):
    job = stalled_job[0]
    assert service.api.post("/api/jobs/phones", json={"source_job_id": job}).status_code == 409
    assert service.api.delete(f"/api/jobs/{job}").status_code == 409


def test_a_cancelled_job_keeps_its_rows_and_resumes_without_asking_for_them_again(service, served_world, cancelled_job):
    job, addresses, released = cancelled_job
    assert service.column(job, "email") == [addresses[0], None]
    assert job in [run["id"] for run in service.flow_runs("enrich", "CANCELLED")]
    first_attempt_s = service.api.get(f"/api/jobs/{job}").json()["duration_s"]
    released.set()
    served_world.web.requests.clear()
    assert service.api.post(f"/api/jobs/{job}/resume").json()["status"] == "pending"
    service.wait_for(job, status="completed")
    assert service.column(job, "email") == addresses
    assert not [url for url in served_world.web.requests if "-vif.fr" in url]
    assert service.api.get(f"/api/jobs/{job}").json()["duration_s"] > first_attempt_s


def test_resume_then_cancel_loses_no_finished_row(service, cancelled_job):
    job, addresses, _ = cancelled_job
    service.api.post(f"/api/jobs/{job}/resume").raise_for_status()
    service.wait_for(job, status="running")
    service.api.post(f"/api/jobs/{job}/cancel").raise_for_status()
    service.wait_for(job, status="cancelled", processed=1)
    assert service.column(job, "email") == [addresses[0], None]
    assert addresses[0] in texts(service.api.get(f"/jobs/{job}"), "#table")[0]


def test_a_deleted_job_leaves_no_trace_of_its_list(service, served_world):
    job = service.post("emails", items=[{"nom": "A", "email": "a@b.fr", "remarque": "à supprimer"}], name="old")
    service.wait_for(job, status="completed")
    before = set(served_world.settings.home.glob("*/*/**/list.json"))
    assert service.api.delete(f"/api/jobs/{job}").status_code == 204
    assert len(before - set(served_world.settings.home.glob("*/*/**/list.json"))) == 2  # as posted, and the run's
    assert service.api.get(f"/api/jobs/{job}").status_code == 404
    assert service.api.get("/api/jobs", params={"name": "old"}).json() == []


def test_a_command_reports_to_the_service(service, served_world):
    assert service.command("enrich", served_world.list_path, "--stages", "sirene") == 0
    job = service.api.get("/api/jobs", params={"name": served_world.list_path.name}).json()[0]
    assert job["id"] in [run["id"] for run in service.flow_runs("enrich", "COMPLETED")]


def test_a_home_has_one_service(service):
    assert service.command("serve", "--port", "0", "--prefect-port", "0") == 2


def test_the_inbox_is_enriched_on_its_schedule_and_ctrl_c_stops_everything(own_world):
    dropped = shutil.copyfile(own_world.list_path, inbox_folder(own_world.settings) / "dropped.csv")
    with serving(own_world, inbox_cron="* * * * *") as service:
        assert eventually(lambda: service.flow_runs("inbox", "COMPLETED"))[0]["auto_scheduled"]
        assert "le-fournil-des-remparts.fr" in output_of(dropped).read_text()
        assert service.stop(signal.SIGINT) == 0
    assert not served_address_file(own_world.settings.home).exists()


def test_a_job_outlives_a_killed_service_and_a_chosen_token_is_left_nowhere(own_world):
    (items, released), token = stalled_list(own_world, "atelier"), "a-long-made-up-token"
    with serving(own_world, token=token, timeout_s=600) as service:
        assert token not in service.link
        assert served_address_file(own_world.settings.home).stat().st_mode & 0o777 == 0o600
        job = service.post("emails", items=items)
        service.wait_for(job, status="running", processed=1)
        service.stop(signal.SIGKILL)
    released.set()
    with serving(own_world, token=token) as service:
        service.wait_for(job, status="completed")
        assert service.column(job, "email") == ["contact@atelier-vif.fr", "contact@atelier-lent.fr"]
        assert service.stop(signal.SIGTERM) == 0
    files = [path for path in own_world.settings.home.rglob("*") if path.is_file()]
    assert not [path for path in files if token.encode() in path.read_bytes()]

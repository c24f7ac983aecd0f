"""The flow as users start it: in its own process, reporting to a real Prefect server."""

import os
import signal
import subprocess
import sys

import duckdb
import httpx
import polars as pl
import psutil
import pytest

from siteproof.core.store.journal import Journal
from siteproof.demo.web import SEARCH_HOST, Host
from tests.core.engine.test_correcting import bakery
from tests.support.shops import emails_of, publish_shops, start_command, wait_until

ENRICH = ("enrich", "list.csv", "-o", "out.csv", "--stages", "emails")


def last_run(home):
    with Journal(home) as journal:
        return next(iter(journal.manifests(1)), None)


def wait_for_rows(home, count):
    return wait_until(lambda: (run := last_run(home)) and run.rows_finished >= count and run)


def prefect_api(server):
    return httpx.Client(base_url=server.api_url, auth=tuple(server.auth.split(":")), timeout=60)


def test_the_demo_proves_a_site_rejects_a_namesake_and_admits_an_unknown(prefect_server, tmp_path):
    demo = start_command("demo")
    printed = demo.communicate()[0]
    assert demo.returncode == 0, printed
    assert "made up" in printed
    assert "Traceback" not in printed
    with duckdb.connect(tmp_path / "home/demo/home/results.duckdb", read_only=True) as duck:
        ((run_id, status),) = duck.sql("SELECT run_id, status FROM runs").fetchall()
        rejected = duck.sql("SELECT count(*) FROM evidence WHERE url LIKE '%menuiserie-tavernoix.fr%' AND NOT accepted")
        assert rejected.fetchall()[0][0] >= 1
    rows = {row["nom"]: row for row in pl.read_csv(tmp_path / "home/demo/made-up-companies.enriched.csv").to_dicts()}
    assert rows["SARL BOULANGERIE QUILLEVENT"]["site_finder_match"] == "SIREN vérifié sur le site"
    assert rows["MENUISERIE TAVERNOIX"]["site_web"] is None
    assert rows["Garage Brunehilde"]["presence"] == "unknown"
    assert rows["Restaurant L'Aubépierre"]["email"] is None
    with prefect_api(prefect_server) as api:
        assert (status, api.get(f"/flow_runs/{run_id}").json()["state_type"]) == ("completed", "COMPLETED")
        of_run = {"flow_runs": {"id": {"any_": [str(run_id)]}}}
        keys = {artifact["key"] for artifact in api.post("/artifacts/filter", json=of_run).json()}
        assert keys == {"progress", "funnel", "reasons", "exit-health"}
        assert wait_until(lambda: api.post("/task_runs/count", json=of_run).json() == 4)


def test_the_python_api_takes_and_returns_a_frame(made_up_web, prefect_server):
    publish_shops(made_up_web, 2).write_parquet("l.parquet")
    script = (
        "import polars as pl, siteproof as s; print(*s.enrich(pl.read_parquet('l.parquet'), stages='emails')['email'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (done.stdout.split(), done.stderr) == (emails_of(2), "")


@pytest.mark.parametrize(
    ("how", "status", "exit_status"), [(signal.SIGKILL, "interrupted", -9), (signal.SIGINT, "cancelled", 130)]
)
def test_the_same_command_carries_on(made_up_web, prefect_server, tmp_path, monkeypatch, how, status, exit_status):
    monkeypatch.setenv("SITEPROOF_PAGE_CACHE_DAYS", "1e-9")
    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 10, held_back := {7, 8, 9}).write_csv("list.csv")
    victim = start_command(*ENRICH)
    wait_for_rows(tmp_path / "home", 7)
    os.killpg(victim.pid, how)
    assert "Traceback" not in victim.communicate()[0]
    assert (victim.returncode, last_run(tmp_path / "home").status) == (exit_status, status)
    assert not (tmp_path / "out.csv").exists()

    held_back.clear()
    made_up_web.requests.clear()
    assert start_command(*ENRICH).wait() == 0
    assert pl.read_csv("out.csv")["email"].to_list() == emails_of(10)
    assert {httpx.URL(url).host for url in made_up_web.requests} == {"maison-7.fr", "maison-8.fr", "maison-9.fr"}


@pytest.mark.slow
def test_cancelling_in_prefect_stops_the_run(made_up_web, prefect_server, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 3, {2}).write_csv("list.csv")
    command = start_command(*ENRICH)
    path = f"/flow_runs/{wait_for_rows(tmp_path / 'home', 2).run_id}"
    with prefect_api(prefect_server) as api:
        api.post(f"{path}/set_state", json={"state": {"type": "CANCELLING"}}).raise_for_status()
        assert command.wait(60) == 130
        assert api.get(path).json()["state_type"] == "CANCELLED"


@pytest.mark.slow
def test_losing_the_prefect_server_loses_no_row(made_up_web, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 3, held_back := {2}).write_csv("list.csv")
    command = start_command(*ENRICH[:-1], "emails,phones")
    wait_for_rows(tmp_path / "home", 2)
    (server,) = (
        child for child in psutil.Process(command.pid).children() if "temporary_server" in str(child.cmdline())
    )
    server.kill()
    held_back.clear()
    printed = command.communicate(timeout=120)[0]
    assert "Traceback" not in printed
    if command.returncode:  # it was still handing Prefect its tasks
        assert "The same command carries on" in printed
        assert start_command(*ENRICH[:-1], "emails,phones").wait() == 0
    assert pl.read_csv("out.csv")["email"].to_list() == emails_of(3)
    assert made_up_web.requests.count("https://maison-0.fr/") == 1


@pytest.mark.slow
def test_two_overlapping_runs_both_land_under_an_analyst(made_up_web, prefect_server, tmp_path):
    shops = publish_shops(made_up_web, 6)
    shops[:1].write_csv("list.csv")
    assert start_command(*ENRICH).wait() == 0
    shops[1:4].write_csv("a.csv")
    shops[3:].write_csv("b.csv")
    with duckdb.connect(tmp_path / "home/results.duckdb", read_only=True):
        both = [start_command("enrich", name, "--stages", "emails") for name in ("a.csv", "b.csv")]
        assert [command.wait() for command in both] == [0, 0]
    with duckdb.connect(tmp_path / "home/results.duckdb", read_only=True) as duck:
        assert duck.sql("SELECT count(DISTINCT run_id), count(*) FROM verdicts").fetchall() == [(3, 7)]


def task_runs(api, run_id):
    found = api.post("/task_runs/filter", json={"flow_runs": {"id": {"any_": [run_id]}}}).json()
    return {task["name"]: task["run_count"] for task in found if task["state_type"] == "COMPLETED"}


@pytest.mark.slow
def test_a_task_retries_only_the_rows_that_could_not_look(made_up_web, prefect_server, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEPROOF_PAGE_CACHE_DAYS", "1e-9")
    names = pl.DataFrame({"nom": ["Boulangerie Zéphyrin", "Garage Okapi"], "ville": "Dax", "code_postal": "40100"})
    names.write_csv("list.csv")
    made_up_web.hosts["boulangerie-zephyrin.fr"] = bakery("boulangerie-zephyrin.fr")
    search, made_up_web.hosts[SEARCH_HOST] = made_up_web.hosts[SEARCH_HOST], Host()
    command = start_command(*ENRICH[:-1], "site_finder,emails")
    wait_until(lambda: (run := last_run(tmp_path / "home")) and run.rows_done.get("site_finder") == 2)
    made_up_web.hosts[SEARCH_HOST], asked = search, made_up_web.requests.count("https://boulangerie-zephyrin.fr/")
    assert command.wait() == 0
    assert pl.read_csv("out.csv")["site_finder_match"][1] == "aucun site prouvé"
    assert made_up_web.requests.count("https://boulangerie-zephyrin.fr/") == asked + 1  # by the reader
    with prefect_api(prefect_server) as api:
        expected = {"site_finder · batch 1": 2, "emails · batch 1": 1}
        assert wait_until(lambda: task_runs(api, last_run(tmp_path / "home").run_id) == expected, 30)


@pytest.mark.slow
def test_a_run_that_went_wrong_turns_red_and_emits_an_event(made_up_web, prefect_server, tmp_path):
    publish_shops(made_up_web, 12).write_csv("list.csv")
    assert start_command(*ENRICH).wait() == 0
    for number in range(12):
        del made_up_web.hosts[f"maison-{number}.fr"]
    command = start_command(*ENRICH, "--fresh")
    assert "Warning: emails has a value on 0%" in command.communicate()[0]
    assert command.returncode == 0
    with prefect_api(prefect_server) as api:
        state = api.get(f"/flow_runs/{last_run(tmp_path / 'home').run_id}").json()["state"]
        assert (state["type"], state["name"]) == ("FAILED", "Degraded")
        named = {"filter": {"event": {"name": ["siteproof.run.degraded"]}}}
        assert wait_until(lambda: api.post("/events/filter", json=named).json()["total"], 30)


@pytest.mark.slow
def test_pausing_in_prefect_is_refused(made_up_web, prefect_server, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEPROOF_TIMEOUT_S", "200")
    publish_shops(made_up_web, 2, held_back := {1}).write_csv("list.csv")
    command = start_command(*ENRICH)
    path = f"/flow_runs/{wait_for_rows(tmp_path / 'home', 1).run_id}"
    with prefect_api(prefect_server) as api:
        api.post(f"{path}/set_state", json={"state": {"type": "PAUSED"}}).raise_for_status()
        assert wait_until(lambda: "cannot be paused" in (api.get(path).json()["state"]["message"] or ""), 30)
    held_back.clear()
    assert command.wait(60) == 0

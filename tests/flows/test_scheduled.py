import json
import subprocess
import sys

import httpx
import polars as pl
import pytest

from siteproof.core.store.journal import Journal
from tests.core.store.made_up_runs import ask, record_run
from tests.support.shops import publish_shops, run_list


def run_flow(name):
    script = f"from siteproof.flows.scheduled import {name} as f; s = f(return_state=True); "
    script += "print(s.state_details.flow_run_id, s.name, s.message)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    return done.stdout.strip().split(" ", 2)


@pytest.mark.slow
def test_the_inbox_run_shows_what_each_list_gave(made_up_web, prefect_server, tmp_path, monkeypatch):
    monkeypatch.setenv("SITEPROOF_OFFLINE", "1")
    (inbox := tmp_path / "home/inbox").mkdir(parents=True)
    publish_shops(made_up_web, 2).write_csv(inbox / "shops.csv")
    (inbox / "empty.csv").touch()
    run_id, state, message = run_flow("enrich_inbox")
    assert (state, "empty.csv" in message, "shops.csv" in message) == ("Failed", True, False)
    artifacts = httpx.post(
        f"{prefect_server.api_url}/artifacts/filter",
        json={"flow_runs": {"id": {"any_": [run_id]}}},
        auth=tuple(prefect_server.auth.split(":")),
    ).json()
    (artifact,) = (artifact for artifact in artifacts if artifact["key"] == "inbox-summary")
    empty, shops = json.loads(artifact["data"])
    assert (shops["list"], shops["state"], shops["rows"], shops["with a website"]) == ("shops.csv", "Completed", 2, 2)
    assert (empty["state"], empty["rows"], "empty" in empty["message"]) == ("Failed", None, True)


@pytest.mark.slow
def test_a_list_that_was_verified_is_verified_again(made_up_web, prefect_server, monkeypatch):
    settings = made_up_web.settings()
    run_list(settings, publish_shops(made_up_web, 1).with_columns(email=pl.lit("contact@maison-0.fr")), verify=True)
    monkeypatch.setenv("SITEPROOF_RESULT_DAYS", "0.000001")
    assert run_flow("recheck_expired")[1:] == ["Completed", "Lists enriched: 1."]
    with Journal(settings.home) as journal:
        assert [run.verify for run in journal.manifests()] == [True, True]


@pytest.mark.slow
def test_the_scheduled_purge_erases_what_is_past_the_limit(prefect_server, tmp_path):
    record_run(tmp_path / "home", table={"nom": ["Boulangerie Zéphyrin"], "ville": ["Dax"]}, days_ago=1100)
    record_run(tmp_path / "home", table={"nom": ["Garage Okapi"], "ville": ["Pau"]})
    assert run_flow("purge_expired")[1:] == ["Completed", "Companies erased, being past 1095 days: 1."]
    assert ask(tmp_path / "home", "SELECT company FROM companies") == [("Garage Okapi",)]

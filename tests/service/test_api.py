"""What needs no Prefect server. Queueing, cancelling and resuming are in test_serve.py."""

import io
import shutil
import uuid
from contextlib import suppress

import polars as pl
import pytest

from siteproof.core.engine.opening import open_enrichment
from siteproof.core.store.journal import Journal
from siteproof.schemas.errors import CancelledRunError
from siteproof.schemas.manifest import Manifest
from siteproof.service.job import Job
from siteproof.service.jobs import Jobs


def test_a_finished_job_is_read_from_the_journal_alone(client, demo_run):
    job = client.get(f"/api/jobs/{demo_run.run_id}").json()
    assert (job["status"], job["name"], job["total"], job["processed"]) == ("completed", "sociétés.csv", 13, 13)
    assert 0 < job["found"]["site_web"] < 13
    assert job["started_at"] < job["finished_at"]
    assert job in client.get("/api/jobs").json()


def test_a_job_whose_process_died_is_failed_and_listed_once_for_all_its_attempts(client_for, tmp_path):
    job_id = str(uuid.uuid4())
    with Journal(tmp_path) as journal:
        for status in ("cancelled", "running"):
            journal.save(
                Manifest(number=journal.next_run_number(), run_id=job_id, kind="enrich", name="a", status=status)
            )
        journal.save(Manifest(number=journal.next_run_number(), kind="audit", name="b", status="completed"))
    [job] = client_for(home=tmp_path).get("/api/jobs").json()
    assert (job["id"], job["status"]) == (job_id, "failed")
    assert job["error"]


@pytest.mark.parametrize(("format", "read"), [("csv", pl.read_csv), ("xlsx", pl.read_excel), ("json", pl.read_json)])
def test_download(client, demo_run, format, read):
    reply = client.get(f"/api/jobs/{demo_run.run_id}/download", params={"format": format})
    rows = read(io.BytesIO(reply.content))
    assert rows.height == 13
    assert rows["email"][0] == "contact@le-fournil-des-remparts.fr"
    assert reply.headers["content-disposition"].endswith(f".enriched.{format}")


@pytest.mark.parametrize(
    ("kind", "request_", "status", "says"),
    [
        ("site-finder", {"json": {"items": [{"couleur": "bleu", "taille": 3}]}}, 400, "'couleur', 'taille'"),
        ("emails", {"files": {"file": ("a.csv", "prix;stock\n1;2")}}, 400, "'prix', 'stock'"),
        ("emails", {"files": {"file": ("../../notes.pdf", "x")}}, 400, "Cannot read notes.pdf"),
        ("emails", {"json": {}}, 400, "exactly one"),
        ("emails", {"json": {"items": [{"nom": "A"}], "source_job_id": str(uuid.uuid4())}}, 400, "exactly one"),
        ("emails", {"json": {"list_path": "list.csv"}}, 400, "unknown field"),
        ("emails", {"data": {"file": "list.csv"}}, 400, "unknown field"),
        ("emails", {"json": {"source_job_id": "../runs/1"}}, 400, "UUID"),
        ("emails", {"json": {"items": [{"nom": "A"}], "stages": ["phones"]}}, 400, "enrich only"),
        ("enrich", {"json": {"items": [{"nom": "A"}], "stages": ["fax"]}}, 400, "Unknown stage: fax"),
        ("enrich", {"content": "{", "headers": {"content-type": "application/json"}}, 400, "Cannot read the request"),
        ("enrich", {"content": "nom\nA"}, 415, "application/json"),
        ("enrich", {"json": {"items": [{"nom": "A"}], "map": {"ville": "Lieu"}}}, 400, "has no 'Lieu'"),
        ("prospects", {"json": {"naf": "plombier"}}, 400, "a department or a town"),
        ("prospects", {"data": {"naf": "plombier", "departement": "999"}}, 400, "not a department"),
        ("prospects", {"json": {"naf": "plombier", "items": [{"nom": "A"}]}}, 400, "not both"),
        ("fax", {"json": {"items": [{"nom": "A"}]}}, 404, "site-finder"),
        ("enrich", {"files": {"file": ("a.csv", "nom\nA")}}, 503, "Prefect"),
    ],
)
def test_a_refused_job_says_why_and_leaves_nothing(client_for, tmp_path, kind, request_, status, says):
    reply = client_for(home=tmp_path).post(f"/api/jobs/{kind}", **request_)
    assert reply.status_code == status
    assert says in reply.json()["detail"]
    assert str(tmp_path) not in reply.text
    assert not list(tmp_path.glob("jobs/*"))


def test_an_upload_past_the_limit_is_refused_declared_or_not(client_for):
    client, too_much = client_for(max_upload_mb=1), b"nom\n" + b"A\n" * 500_000
    assert client.post("/api/jobs/enrich", files={"file": ("a.csv", too_much)}).status_code == 413
    chunked = client.post("/api/jobs/enrich", content=iter([too_much]), headers={"content-type": "application/json"})
    assert chunked.status_code == 413


def test_a_completed_job_is_left_alone(client, demo_run):
    job = f"/api/jobs/{demo_run.run_id}"
    assert client.post(f"{job}/cancel").json()["status"] == "completed"
    assert client.post(f"{job}/resume").status_code == 409
    assert client.get(f"{job}/download?format=exe").status_code == 400
    assert client.get(job[:-4]).status_code == 404


def test_a_plan_says_what_was_understood_and_keeps_nothing(client_for, tmp_path):
    client, file = client_for(home=tmp_path), {"file": ("a.csv", "Société;Lieu-dit;Notes\nAlba;Dax;à revoir\n")}
    plan = client.post("/api/plan", files=file, data={"map": "ville=Lieu-dit"}).json()
    assert (plan["rows"], plan["columns"]) == (1, {"nom": "Société", "ville": "Lieu-dit"})
    assert (plan["first_rows"], plan["unread_headers"]) == ([{"nom": "Alba", "ville": "Dax"}], ["Notes"])
    assert client.get("/api/jobs").json() == list(tmp_path.glob("jobs/*")) == []


def test_a_download_has_only_the_columns_chosen(client, demo_run):
    rows = client.get(f"/api/jobs/{demo_run.run_id}/download?format=json&columns=email&columns=siren").json()
    assert {"nom", "email", "siren"} <= rows[0].keys() <= {"nom", "ville", "site_web", "email", "siren"}


def test_a_download_of_changes_leaves_out_the_rows_that_gained_nothing(own_run):
    firms = {"id": ["a", "b"], "nom": ["Quillevent", "Muet"], "site_web": ["le-fournil-des-remparts.fr", None]}
    client, job = own_run(pl.DataFrame(firms))
    [row] = client.get(f"/api{job}/download?format=json&changed_only=true&key=id").json()
    assert (row["id"], row["email"]) == ("a", "contact@le-fournil-des-remparts.fr")
    [change] = client.get(f"/api{job}/changes?format=json&key=id&columns=email").json()
    assert {"a", row["email"]} <= set(change.values())


def test_openapi_gives_each_call_an_example_and_the_errors_that_it_really_sends(client):
    description = client.get("/openapi.json").json()
    calls = [call for methods in description["paths"].values() for call in methods.values()]
    assert all("Bearer" in call["x-codeSamples"][0]["source"] and "401" in call["responses"] for call in calls)
    assert not any("422" in call["responses"] for call in calls)
    assert str(client.get("/api/jobs?limit=0").status_code) in description["paths"]["/api/jobs"]["get"]["responses"]
    assert {"bearer": []} in description["security"]


def test_openapis_examples_are_what_the_server_takes_and_gives(client):
    description = client.get("/openapi.json").json()
    bodies = description["paths"]["/api/plan"]["post"]["requestBody"]["content"]
    assert "file" in bodies["multipart/form-data"]["schema"]["properties"]
    plan = client.post("/api/plan", json=bodies["application/json"]["example"]).json()
    schemas = description["components"]["schemas"]
    assert plan.keys() == schemas["Plan"]["examples"][0].keys()
    assert Job.model_validate(schemas["Job"]["examples"][0]).model_fields_set == schemas["Job"]["examples"][0].keys()
    assert all(part in client.get("/docs").text for part in ("source_job_id", "Bearer $TOKEN", "duration_s", "409"))


def test_a_correction_shows_in_the_download_and_can_be_undone(own_run):
    def email():
        return client.get(f"/api{job}/download?format=json").json()[0]["email"]

    client, job = own_run(pl.DataFrame({"nom": ["Quillevent"], "site_web": ["le-fournil-des-remparts.fr"]}))
    corrections, found = f"/api{job}/rows/1/corrections", email()
    made = client.post(corrections, json={"email": "Yann@Quillevent.fr"}).json()
    assert made == client.get(corrections).json() == [{"field": "email", "value": email(), "rejects": False}]
    assert email() == "yann@quillevent.fr"
    assert client.post(corrections, data={"email": "pas une adresse"}).status_code == 400
    assert client.post(corrections.replace("/1/", "/2/"), data={"undo": "true"}).status_code == 404
    assert client.post(corrections, data={"undo": "true"}).json() == made
    assert email() == found


@pytest.mark.parametrize("kept_its_list", [True, False])
def test_an_attempt_that_was_cancelled_at_once_hides_no_row_of_the_one_before(own_run, own_settings, kept_its_list):
    firms = pl.DataFrame({"nom": ["Quillevent"], "site_web": ["le-fournil-des-remparts.fr"]})
    client, job = own_run(firms)
    again = open_enrichment(own_settings, firms, None, "emails", run_id=job.removeprefix("/jobs/"))
    with suppress(CancelledRunError), again as attempt:
        if not kept_its_list:
            shutil.rmtree(attempt.record.files.input)
        raise CancelledRunError
    assert client.get(f"/api{job}").json()["processed"] == 1
    for path in (job, f"{job}/rows/1", f"/api{job}/download"):
        assert "contact@le-fournil-des-remparts.fr" in client.get(path).text


def test_a_marked_sample_gives_a_precision_and_a_wrong_value_is_withdrawn(own_run):
    client, job = own_run(pl.DataFrame({"nom": ["Quillevent"], "site_web": ["le-fournil-des-remparts.fr"]}))
    [item] = client.get(f"/api{job}/review/sample").json()
    assert (item["row"], item["value"], item["is_right"]) == (1, "contact@le-fournil-des-remparts.fr", None)
    [precision] = client.post(f"/api{job}/review", json={"row": 1, "field": "email", "is_right": False}).json()
    assert (precision["marked"], precision["right"], precision["interval"][0]) == (1, 0, 0)
    assert client.get(f"/api{job}/review").json() == [precision]
    assert client.get(f"/api{job}/download?format=json").json()[0]["email"] is None
    assert client.post(f"/api{job}/review", json={"row": 1, "field": "siren", "is_right": True}).status_code == 404


def test_a_plan_counts_the_rows_that_are_known_and_the_time_for_the_others(own_run):
    items = [{"nom": "Quillevent", "site_web": "le-fournil-des-remparts.fr"}]
    client, _ = own_run(pl.DataFrame(items))
    asked = {"items": items, "stages": "emails"}
    known, fresh = (client.post("/api/plan", json=asked | {"fresh": fresh}).json() for fresh in (False, True))
    assert (known["known_rows"], fresh["known_rows"]) == (1, 0)
    longer = client.post("/api/plan", json={"items": [{"nom": f"Firme {n}", "ville": "Dax"} for n in range(600)]})
    assert longer.json()["seconds"] > known["seconds"] + 1


@pytest.mark.parametrize("kind", ["enrich", "prospects"])
def test_filters_choose_the_rows_of_a_source_job_for_its_plan_and_for_any_kind(client, demo_run, kind, monkeypatch):
    def submit(jobs, listing, *_, **__):
        started.append(listing.companies["nom"].to_list())
        return jobs.get(demo_run.run_id)

    monkeypatch.setattr(Jobs, "submit", submit)
    started, body = [], {"source_job_id": demo_run.run_id}
    assert client.post("/api/plan?words=quillevent", json=body).json()["rows"] == 1
    client.post(f"/api/jobs/{kind}?words=quillevent", json=body).raise_for_status()
    assert started == [["SARL BOULANGERIE QUILLEVENT"]]


@pytest.mark.parametrize("column", ["fax", "*", "^.*$"])
def test_a_filter_on_an_unknown_column_is_refused(client, demo_run, column):
    assert client.get(f"/api/jobs/{demo_run.run_id}/download", params={"having": column}).status_code == 400

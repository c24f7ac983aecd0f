import os
import re
import socket

import pytest
from aiohttp.web import Response, json_response

from siteproof.cli import main
from siteproof.demo.web import Host
from tests.core.store.made_up_runs import record_run

REPLIES = {
    "recherche-entreprises.api.gouv.fr": {
        "results": [{"siren": "356000000", "nom_complet": "LA POSTE", "siege": {}}],
        "total_results": 1,
        "total_pages": 1,
    },
    "data.ademe.fr": {"results": [{"siret": "1"}]},
    "query.wikidata.org": {"results": {"bindings": [{"url": {}}]}},
    "api-lannuaire.service-public.gouv.fr": {"results": [{"site_internet": None}]},
    "www.data.gouv.fr": b"PK\x03\x04",
    "model.made-up.fr": {"choices": [{"message": {"content": "OK"}}]},
}


def replying(body):
    async def handler(_):
        return Response(body=body) if isinstance(body, bytes) else json_response(body)

    return Host(handler=handler)


@pytest.fixture
def doctor(made_up_web, monkeypatch, capsys):
    made_up_web.hosts |= {host: replying(body) for host, body in REPLIES.items()}
    made_up_web.search_results["mairie"] = ["https://www.paris.fr/"]
    monkeypatch.setenv("SITEPROOF_MODEL_URL", "https://model.made-up.fr/v1")

    def run():
        status = main(["doctor"])
        lines = [re.split(r"  +", line, maxsplit=2) for line in capsys.readouterr().out.splitlines()]
        return status, {subject: detail for health, subject, detail in lines if health == "FAIL"}

    return run


def test_optional_data_sets_do_not_fail_it(doctor):
    assert doctor() == (0, {})


@pytest.mark.parametrize(
    ("host", "body", "subject"),
    [
        ("recherche-entreprises.api.gouv.fr", {"hits": []}, "register API"),
        ("data.ademe.fr", {"results": [{"id": "1"}]}, "data set rge"),
        ("www.data.gouv.fr", b"<html>Moved</html>", "data set osm"),
        ("model.made-up.fr", {"output": "OK"}, "model"),
    ],
)
def test_a_changed_shape_is_named(made_up_web, doctor, host, body, subject):
    made_up_web.hosts[host] = replying(body)
    status, failures = doctor()
    assert (status, list(failures)) == (1, [subject])
    assert "shape" in failures[subject]


def test_a_dead_exit_is_named_without_its_password_and_no_service_is_blamed(made_up_web, doctor, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = f"127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("SITEPROOF_PROXIES", f"http://jo:secret@{dead},http://127.0.0.1:{made_up_web.exit_port}")
        status, failures = doctor()
    assert (status, list(failures)) == (1, [f"exit http://{dead}"])
    assert "secret" not in str(failures)


def test_a_missing_key_is_one_finding_among_the_others(doctor, monkeypatch):
    monkeypatch.setenv("SITEPROOF_SEARCH", "brave")
    assert "SITEPROOF_BRAVE_KEY" in doctor()[1]["search"]


@pytest.mark.parametrize(
    ("name", "subject"),
    [("journal.sqlite", "journal"), ("runs/1/batch-00000.parquet", "runs"), ("results.duckdb", "database")],
)
def test_a_file_that_was_cut_short_is_named(doctor, tmp_path, monkeypatch, name, subject):
    monkeypatch.setenv("SITEPROOF_OFFLINE", "1")
    record_run(tmp_path / "home")
    assert doctor() == (0, {})
    os.truncate(path := tmp_path / "home" / name, path.stat().st_size // 2)
    status, failures = doctor()
    assert (status, list(failures)) == (1, [subject])
    assert str(path) in failures[subject]


def test_it_says_when_data_is_past_the_retention_limit(tmp_path, monkeypatch, capsys):
    def retention():
        main(["doctor"])
        return next(line for line in capsys.readouterr().out.splitlines() if " retention " in line)

    monkeypatch.setenv("SITEPROOF_OFFLINE", "1")
    record_run(tmp_path / "home", days_ago=1000)
    assert retention().startswith("ok")
    monkeypatch.setenv("SITEPROOF_RETENTION_DAYS", "999")
    assert re.match("warn .* 999 days: 2", retention())
    main(["purge"])
    assert retention().startswith("ok")


def test_a_home_that_everyone_could_read_is_closed_by_the_next_command(tmp_path):
    (home := tmp_path / "home").mkdir()
    home.chmod(0o755)
    main(["runs"])
    assert home.stat().st_mode & 0o777 == 0o700

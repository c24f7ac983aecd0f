import re
import socket

import pytest
from aiohttp.web import Response, json_response

from siteproof.cli import main
from siteproof.demo.web import Host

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

import pytest
from pydantic import SecretStr

from siteproof.cli import main

TOKEN = SecretStr("s3cret:é")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8420", "origin": "http://localhost:8420"}, 200),
        ({"host": "[::1]:8420"}, 200),
        ({"host": "rebound.example:8420"}, 403),
        ({"host": "127.0.0.1.rebound.example"}, 403),
        ({"host": "rebound.example@127.0.0.1"}, 403),
        ({"host": "192.0.2.7:8420"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "https://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:3000"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_loopback_answers_only_to_its_own_name_and_pages(client, headers, status):
    assert client.get("/static/icon.svg", headers=headers).status_code == status


def test_a_listed_name_is_accepted_and_closes_a_public_address_to_others(client_for):
    client = client_for(host="0.0.0.0", allowed_hosts=("Proof.example",))
    assert client.get("/api/jobs", headers={"host": "proof.example"}).status_code == 200
    assert client.get("/api/jobs", headers={"origin": "https://proof.example"}).status_code == 200
    assert client.get("/api/jobs", headers={"host": "192.0.2.7:8420"}).status_code == 200
    assert client.get("/api/jobs", headers={"host": "other.example"}).status_code == 403


@pytest.mark.parametrize("path", ["/", "/api/jobs", "/openapi.json", "/static/pages.js"])
def test_a_token_guards_every_address(client_for, path):
    client, secret = client_for(host="0.0.0.0", token=TOKEN), TOKEN.get_secret_value()
    assert client.get(path).status_code == 401
    assert client.get(path, auth=("anyone", secret)).status_code == 200
    assert client.get(path, auth=("anyone", secret), headers={"origin": "https://elsewhere.example"}).status_code == 403
    for wrong in ("Bearer s3cret", "Bearer ", "Basic !", secret.partition(":")[0]):
        assert client.get(path, headers={"authorization": wrong}).status_code == 401


def test_a_bearer_token_works_under_any_name(client_for):
    client = client_for(host="0.0.0.0", token=SecretStr("s3cret"))
    assert client.get("/api/jobs", headers={"authorization": "Bearer s3cret", "host": "box.lan"}).status_code == 200


def test_serve_refuses_a_public_address_without_a_token(capsys):
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    assert "SITEPROOF_TOKEN" in capsys.readouterr().err

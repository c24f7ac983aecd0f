import pytest
from pydantic import SecretStr

from siteproof.schemas.settings import load_settings
from siteproof.service.sign_in import service_token
from tests.service.conftest import TOKEN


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


def test_every_route_needs_the_token(client_for):
    client = client_for(signed_in=False)
    documented = [(method, path) for path, calls in client.app.openapi()["paths"].items() for method in calls]
    for method, path in [*documented, ("get", "/"), ("post", "/preview"), ("get", "/jobs/1"), ("get", "/openapi.json")]:
        assert client.request(method, path).status_code == 401, path


def test_the_token_is_a_bearer_token_or_a_password_under_any_host_name(client_for):
    client = client_for(signed_in=False, host="0.0.0.0")
    assert client.get("/api/jobs", headers={"authorization": f"Bearer {TOKEN}", "host": "box.lan"}).status_code == 200
    assert client.get("/api/jobs", auth=("anyone", TOKEN)).status_code == 200
    for wrong in ("Bearer s3cret", "Bearer ", "Basic !", "Basic Ov8=", TOKEN):
        assert client.get("/api/jobs", headers={"authorization": wrong}).status_code == 401


def test_the_link_signs_a_browser_in_and_leaves_the_token_nowhere(client_for):
    browser = client_for(signed_in=False)
    browser.headers["accept"] = "text/html"
    refused = browser.get("/", params={"token": "wrong"})
    assert (refused.status_code, "This is not the token." in refused.text, dict(browser.cookies)) == (401, True, {})
    assert str(browser.get("/docs", params={"token": TOKEN, "a": "b"}).url) == "http://127.0.0.1:8420/docs?a=b"
    assert browser.get("/api/jobs").status_code == 200
    [(name, cookie)] = browser.cookies.items()
    other = client_for(signed_in=False)
    assert other.get("/api/jobs", headers={"authorization": f"Bearer {cookie}"}).status_code == 401
    assert other.get("/api/jobs", headers={"cookie": f"{name}=0{cookie}"}).status_code == 401


def test_signing_in_never_leads_to_another_host(client_for):
    link = "http://127.0.0.1:8420//elsewhere.example/"
    reply = client_for(signed_in=False).get(link, params={"token": TOKEN}, follow_redirects=False)
    assert reply.headers["location"] == "/elsewhere.example/"


def test_a_token_is_made_once_for_a_home_and_only_its_owner_can_read_it(tmp_path):
    settings = load_settings()
    token = service_token(settings)
    assert len(token) >= 32
    assert token == service_token(settings) != service_token(load_settings(home=tmp_path / "other"))
    assert (settings.home / "token").stat().st_mode & 0o777 == 0o600
    assert service_token(load_settings(token=SecretStr("chosen"))) == "chosen"

"""A run's call list. Starting one from a trade and a place is in test_serve.py and test_browser.py."""

import polars as pl
import pytest

from siteproof.core.store.erasure import forget
from tests.service.reading import texts

DEAD, WEAK, NOT_FOUND = "Fleurs Castelorme", "Coiffure Ysaline Morvaux", "Garage Brunehilde"


@pytest.fixture
def calls(own_run):
    firms = {
        "nom": [NOT_FOUND, "Quillevent", DEAD, WEAK],
        "ville": ["Saint-Flour", "Saint-Malo", "Cahors", "Auxerre"],
        "site_web": [None, "le-fournil-des-remparts.fr", "fleurs-castelorme.fr", "coiffure-ysaline-morvaux.fr"],
    }
    return own_run(pl.DataFrame(firms), "site_finder,phones,presence")


def listed(client, job):
    """The page, the file and the sheets must agree."""
    in_page = texts(client.get(f"{job}/calls"), "#calls a.strong")
    assert [row["nom"] for row in client.get(f"/api{job}/calls?format=json").json()] == in_page
    assert texts(client.get(f"/api{job}/sheets"), "h1") == in_page
    return in_page


def test_those_with_a_phone_come_first_and_no_site_found_stays_apart(calls):
    client, job = calls
    assert listed(client, job) == [WEAK, DEAD, NOT_FOUND]
    assert texts(client.get(f"{job}/calls"), "#calls tbody:last-child :is(h2, a.strong)") == [
        "No site found",
        NOT_FOUND,
    ]
    assert texts(client.get(f"{job}/sheets?row=3"), "h1") == [DEAD]


@pytest.mark.parametrize("field", ["limit", "rayon_km"])
def test_zero_is_refused_and_not_taken_for_no_limit(client, field):
    reply = client.post("/api/jobs/prospects", json={"naf": "plombier", "ville": "Dax", field: 0})
    assert (reply.status_code, field in reply.json()["detail"]) == (400, True)


def test_clients_leave_the_list_and_come_back(calls):
    client, job = calls
    clients = {"exclude": ("clients.csv", "site\nfleurs-castelorme.fr\n")}
    assert client.put(f"/api{job}/exclude", files=clients).status_code == 204
    assert client.put(f"/api{job}/exclude", files={"exclude": ("notes.pdf", "x")}).status_code == 400
    assert listed(client, job) == [WEAK, NOT_FOUND]
    client.delete(f"/api{job}/exclude")
    assert listed(client, job) == [WEAK, DEAD, NOT_FOUND]


def test_forgetting_reaches_the_kept_list_of_clients(calls, own_settings):
    client, job = calls
    client.put(f"/api{job}/exclude", files={"exclude": ("clients.csv", "nom,email\nAlba,jeanne.alba@orange.fr\n")})
    forget(own_settings, "jeanne.alba@orange.fr")
    [kept] = own_settings.home.glob("jobs/*/table.parquet")
    assert pl.read_parquet(kept).rows() == [("Alba", None)]

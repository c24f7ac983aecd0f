import asyncio
import threading
import time
from contextlib import suppress

import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

from siteproof.core.engine.opening import open_enrichment
from siteproof.demo.web import Host
from siteproof.schemas.errors import CancelledRunError
from siteproof.service import run_rows
from siteproof.service.highlight import highlighted
from tests.service.conftest import HOSTILE_NAME
from tests.service.serving import eventually
from tests.support.recording import recorded, work_through


def texts(reply, selector):
    assert reply.status_code == 200
    return [" ".join(node.text().split()) for node in LexborHTMLParser(reply.text).css(selector)]


def names(reply):
    return texts(reply, "#table a.strong")


def test_the_funnel_is_drawn_to_scale(client, demo_run):
    page = LexborHTMLParser(client.get(f"/jobs/{demo_run.run_id}").text)
    step, emails = page.css_first('.funnel a[href*="having=email"]'), demo_run.filled["email"]
    assert step.css_first("b").text() == str(emails)
    assert step.css("rect")[1].attributes["width"] == f"{100 * emails / 13:.1f}%"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"words": "aubepierre"}, ["Restaurant L'Aubépierre"]),
        ({"words": "MALÔ fournil"}, ["SARL BOULANGERIE QUILLEVENT"]),
        ({"words": ".*["}, []),
        ({"stage": "site_finder", "reason": "entreprise fermée"}, ["IMPRIMERIE SAULNEBOIS"]),
        ({"having": "telephone", "lacking": "email"}, ["Restaurant L'Aubépierre"]),
        ({"having": "site_web", "words": "Tavernoix"}, []),
    ],
)
def test_filters(client, demo_run, query, expected):
    assert names(client.get(f"/jobs/{demo_run.run_id}", params=query)) == expected


def test_pages_and_rows_across_batches(client_for, world, tmp_path):
    settings = world.settings.model_copy(update={"home": tmp_path})
    known = pl.DataFrame({"nom": [f"Firme {n}" for n in range(1, 621)], "site_web": "https://firme.fr/"})
    job, client = f"/jobs/{recorded(settings, known, 'site_finder').run_id}", client_for(home=tmp_path)
    assert names(client.get(job, params={"page": 13})) == [f"Firme {n}" for n in range(601, 621)]
    assert names(client.get(job, params={"words": "Firme 99"})) == [f"Firme {n}99".replace(" 0", " ") for n in range(6)]
    assert texts(client.get(f"{job}/rows/501"), "h1") == ["Firme 501"]
    assert [client.get(f"{job}/rows/{row}").status_code for row in (0, 620, 621)] == [404, 200, 404]


def test_a_company_shows_its_proof_and_why_a_namesake_lost(client, demo_run, world):
    rows = f"/jobs/{demo_run.run_id}/rows"
    assert texts(client.get(f"{rows}/1"), "#site_finder blockquote mark") == [world.listed[0].siret]
    assert any(
        "menuiserie-tavernoix.fr" in lost and "autre entreprise" in lost
        for lost in texts(client.get(f"{rows}/3"), ".lost")
    )


def test_a_value_from_open_data_is_credited_to_it(client, demo_run, world):
    number, firm = next((number, firm) for number, firm in enumerate(world.listed, 1) if firm.in_open_data)
    page = client.get(f"/jobs/{demo_run.run_id}/rows/{number}")
    assert firm.email in texts(page, '.answers [href="#opendata"] strong')
    assert firm.email in texts(page, "#opendata .kept b")
    assert firm.siret in texts(page, "#opendata mark")


def test_text_from_a_list_stays_text_and_nothing_loads_from_elsewhere(client, demo_run):
    job = f"/jobs/{demo_run.run_id}"
    assert HOSTILE_NAME in names(client.get(job))
    for path in ("/", "/docs", f"{job}?words=<script>&stage=emails&reason=<script>", f"{job}/rows/1", f"{job}/rows/13"):
        reply = client.get(path)
        page = LexborHTMLParser(reply.text)
        assert [script.attributes["src"] for script in page.css("script")] == ["/static/pages.js"]
        assert all(node.attributes["src"].startswith("/") for node in page.css("[src]"))
        assert not page.css('[href^="javascript"]')
        assert reply.headers["content-security-policy"].startswith("default-src 'self' ;")


def test_a_row_shows_as_soon_as_it_is_decided_while_its_batch_waits(client_for, world, tmp_path, monkeypatch):
    def work():
        with suppress(CancelledRunError):
            work_through(run)

    world.web.hosts["sans-reponse.fr"] = Host(handler=lambda _: asyncio.sleep(60))
    firms = pl.DataFrame({"nom": ["Quillevent", "Muet"], "site_web": ["le-fournil-des-remparts.fr", "sans-reponse.fr"]})
    client = client_for(home=tmp_path)
    with open_enrichment(
        world.settings.model_copy(update={"home": tmp_path, "timeout_s": 60}), firms, None, "emails"
    ) as run:
        working = threading.Thread(target=work)
        working.start()
        while run.manifest.rows_finished < 1 and working.is_alive():
            time.sleep(0.05)
            run.save_progress()
        job = f"/jobs/{run.manifest.run_id}"
        assert client.get(f"/api{job}").json()["status"] == "running"
        assert texts(client.get(job), ".funnel b") == ["2", "1"]
        assert names(client.get(job, params={"having": "email"})) == ["Quillevent"]
        monkeypatch.setattr(run_rows, "_MOST_LIVE_ROWS", 1)  # as in a large run
        assert "contact@le-fournil-des-remparts.fr" in client.get(job).text
        eventually(lambda: texts(client.get(job), ".funnel b") == ["2", "1"])
        assert "contact@le-fournil-des-remparts.fr" in texts(client.get(f"{job}/rows/1"), "#emails mark")
        assert "not reached" in client.get(f"{job}/rows/2").text
        run.questions.close()
        working.join()


@pytest.mark.parametrize(
    ("text", "value", "marked"),
    [
        ("RCS 123 456 789 <b>", "123456789", "RCS <mark>123 456 789</mark> &lt;b&gt;"),
        ("SIRET 12345678900012", "123456789", "SIRET <mark>123456789</mark>00012"),
        ("Tél. 02.61.91.40.12", "+33261914012", "Tél. <mark>02.61.91.40.12</mark>"),
        ("Œuvre du CŒUR d'Évry", "coeur d evry", "Œuvre du <mark>CŒUR d&#39;Évry</mark>"),
        ("Nicéphore, à Venice", "Nice", "Nicéphore, à Venice"),
        ("Nice", None, "Nice"),
    ],
)
def test_highlighting(text, value, marked):
    assert highlighted(text, [value]) == marked

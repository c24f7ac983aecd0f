import asyncio
import io
import threading
from contextlib import suppress

import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

from siteproof.core.engine.opening import open_enrichment
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.demo.web import Host
from siteproof.schemas.errors import CancelledRunError
from siteproof.schemas.manifest import Manifest
from siteproof.service.highlight import highlighted
from tests.service.conftest import HOSTILE_NAME
from tests.service.reading import names, texts
from tests.service.serving import eventually
from tests.support.recording import work_through

BAKERY_SITE, BAKERY_EMAIL = "le-fournil-des-remparts.fr", "contact@le-fournil-des-remparts.fr"


def downloaded(client, job, **query):
    return pl.read_csv(io.BytesIO(client.get(f"/api{job}/download", params=query).content), infer_schema=False)


def test_the_funnel_is_drawn_to_scale(client, demo_run):
    page = LexborHTMLParser(client.get(f"/jobs/{demo_run.run_id}").text)
    step, emails = page.css_first('.funnel a[href*="having=email"]'), demo_run.filled["email"]
    assert (step.css_first("b").text(), step.css_first("i").text()) == (str(emails), f"{emails / 13:.0%}")
    assert step.css("rect")[1].attributes["width"] == f"{100 * emails / 13:.1f}%"


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({"words": "aubepierre"}, ["Restaurant L'Aubépierre"]),
        ({"words": "L’Aubépierre"}, ["Restaurant L'Aubépierre"]),
        ({"words": "MALÔ fournil"}, ["SARL BOULANGERIE QUILLEVENT"]),
        ({"words": "0261914012"}, ["SARL BOULANGERIE QUILLEVENT"]),
        ({"words": "+33 2 61 91 40 12"}, ["SARL BOULANGERIE QUILLEVENT"]),
        ({"words": "027 182 815"}, ["SARL BOULANGERIE QUILLEVENT"]),
        ({"words": ".*["}, []),
        ({"stage": "site_finder", "reason": "entreprise fermée"}, ["IMPRIMERIE SAULNEBOIS"]),
        ({"having": "telephone", "lacking": "email"}, ["Restaurant L'Aubépierre"]),
        ({"having": "site_web", "words": "Tavernoix"}, []),
    ],
)
def test_the_page_and_its_download_are_filtered_alike(client, demo_run, query, expected):
    page = client.get(f"/jobs/{demo_run.run_id}", params=query)
    assert names(page) == expected
    link = LexborHTMLParser(page.text).css_first("#download").attributes["href"]
    assert [row["nom"] for row in client.get(link.replace("xlsx", "json")).json()] == expected


@pytest.mark.parametrize(("typed", "found"), [("oeuf", [0, 1]), ("Œuf", [0, 1]), ("l’œuf", [0]), ("noel", [2])])
def test_ligatures_and_apostrophes_are_found_either_way(own_run, typed, found):
    listed = ["L'Œuf d'Or", "Oeufs frais", "Chez Noël"]
    client, job = own_run(pl.DataFrame({"nom": listed}))
    assert names(client.get(job, params={"words": typed})) == [listed[position] for position in found]


def test_pages_and_rows_across_the_batches_of_a_large_run(own_run):
    client, job = own_run(pl.DataFrame({"nom": [f"Firme {n}" for n in range(1, 621)]}))
    last_page = [f"Firme {n}" for n in range(601, 621)]
    assert eventually(lambda: names(client.get(job, params={"page": 13}))) == last_page
    assert names(client.get(job, params={"page": 99})) == last_page
    assert names(client.get(job, params={"words": "Firme 99"})) == [f"Firme {n}99".replace(" 0", " ") for n in range(6)]
    assert texts(client.get(f"{job}/rows/501"), "h1") == ["Firme 501"]
    assert [client.get(f"{job}/rows/{row}").status_code for row in (0, 620, 621)] == [404, 200, 404]


def test_rows_are_numbered_as_in_the_file_and_only_companies_are_counted(own_run, tmp_path):
    (path := tmp_path / "a.csv").write_text("Export\nnom,email,notes\nAlba,a@alba.fr,\n,,à revoir\nBorel,,\n")
    client, job = own_run(path)
    page = client.get(job)
    assert texts(page, "#table .line") == ["3", "4", "5"]
    assert texts(page, ".funnel b") + texts(page, ".funnel i") == ["2", "1", "50%"]


def test_a_duplicate_names_the_line_of_the_first(own_run, world):
    client, job = own_run(
        pl.DataFrame({"nom": ["A", "B", "A bis"], "siret": [world.listed[n].siret for n in (0, 1, 0)]})
    )
    assert names(client.get(job, params={"having": "doublon_de"})) == ["A bis"]
    assert texts(client.get(f"{job}/rows/3"), "main .notice") == ["Duplicate of line 1"]


def test_old_runs_are_found_by_name_and_the_last_page_is_the_last(client_for, tmp_path):
    with Journal(tmp_path) as journal:
        for name in ["Hôtels 2026", *(f"list {n}" for n in range(30))]:
            journal.save(Manifest(number=journal.next_run_number(), kind="enrich", name=name, status="completed"))
    client = client_for(home=tmp_path)
    assert texts(client.get("/", params={"name": "hotel"}), "#jobs a.strong") == ["Hôtels 2026"]
    assert texts(client.get("/", params={"page": 7}), "#jobs a.strong") == ["Hôtels 2026"]


def test_a_company_shows_its_proof_and_why_a_namesake_lost(client, demo_run, world):
    rows = f"/jobs/{demo_run.run_id}/rows"
    assert texts(client.get(f"{rows}/1"), "#site_finder blockquote mark") == [world.listed[0].siret]
    lost = texts(client.get(f"{rows}/3"), ".lost")
    assert any("menuiserie-tavernoix.fr" in one and "autre entreprise" in one for one in lost)


def test_a_dead_site_does_not_look_like_a_proved_one(client, demo_run, world):
    def site_card(name, tone):
        number = next(number for number, firm in enumerate(world.listed, 1) if name in firm.nom)
        return texts(client.get(f"/jobs/{demo_run.run_id}/rows/{number}"), f"#answer-site_web.{tone}")

    assert "Dead site" in site_card("Castelorme", "bad")[0]
    assert BAKERY_SITE in site_card("QUILLEVENT", "good")[0]


def test_the_kind_of_an_email_is_shown(client, demo_run):
    assert texts(client.get(f"/jobs/{demo_run.run_id}/rows/1"), "#answer-email .pill") == ["general mailbox"]


def test_a_value_from_open_data_is_credited_to_it(client, demo_run, world):
    number, firm = next((number, firm) for number, firm in enumerate(world.listed, 1) if firm.in_open_data)
    page = client.get(f"/jobs/{demo_run.run_id}/rows/{number}")
    assert texts(page, '#answer-email:has([href="#opendata"]) strong') == [firm.email]
    assert firm.email in texts(page, "#opendata .kept b")
    assert firm.siret in texts(page, "#opendata mark")


def test_a_verified_row_shows_what_was_outdated_and_its_replacement(own_run, world):
    firm = world.listed[0]
    given = pl.DataFrame({"nom": [firm.nom], "ville": [firm.ville], "site_web": ["ancien-fournil.fr"]})
    client, job = own_run(given, "sirene,site_finder", verify=True)
    for page in (client.get(job), client.get(f"{job}/rows/1")):
        assert texts(page, ".replaced") == ["ancien-fournil.fr Outdated"]
    assert texts(page, "#answer-site_web.good strong") == [BAKERY_SITE]


def test_the_page_and_the_download_agree_about_a_forgotten_address(own_run, own_settings):
    forget(own_settings, BAKERY_EMAIL)
    firms = pl.DataFrame(
        {"nom": ["Given", "Quillevent"], "site_web": [None, BAKERY_SITE], "email": [BAKERY_EMAIL, None]}
    )
    client, job = own_run(firms)
    assert downloaded(client, job)["email"].to_list() == [BAKERY_EMAIL, None]
    cards = [texts(client.get(f"{job}/rows/{number}"), "#answer-email")[0] for number in (1, 2)]
    assert [(BAKERY_EMAIL in card, "opposition" in card) for card in cards] == [(True, False), (False, True)]


def test_a_search_that_was_down_is_said_with_a_way_to_try_again(own_run, world):
    firms = pl.DataFrame(
        {"nom": ["Garage Brunehilde", "Quillevent"], "ville": "Saint-Flour", "site_web": [None, BAKERY_SITE]}
    )
    client, job = own_run(firms, "site_finder", searxng_url="https://moteur-en-panne.fr", outage_wait_s=0)
    page = client.get(job)
    assert texts(page, "h1 .pill") == ["Incomplete"]
    assert texts(page, "#retry")[0].startswith("1 row could not be looked up")
    assert texts(page, f'[data-api="POST /api{job}/retry"]') == ["Try them again"]
    assert names(client.get(job, params={"could_not_look": True})) == ["Garage Brunehilde"]


def test_a_paused_run_says_what_it_waits_for(client_for, own_settings):
    with open_enrichment(own_settings, pl.DataFrame({"nom": ["Alba"]}), None, "emails") as run:
        run.manifest.paused = "Paused: waiting for the network."
        run.record.save()
        page = client_for(home=own_settings.home).get(f"/jobs/{run.manifest.run_id}", headers={"accept-language": "fr"})
    assert texts(page, "h1 .pill") == ["En pause"]
    assert "le réseau ne répond plus" in texts(page, "#notices .notice")[0]


def test_text_from_a_list_stays_text_and_nothing_loads_from_elsewhere(client, demo_run):
    job = f"/jobs/{demo_run.run_id}"
    assert HOSTILE_NAME in names(client.get(job))
    filtered = f"{job}?words=<script>&stage=emails&reason=<script>"
    for path in ("/?name=<script>", "/docs", filtered, f"{job}/calls", f"{job}/rows/1", f"{job}/rows/13"):
        reply = client.get(path)
        page = LexborHTMLParser(reply.text)
        assert [script.attributes["src"] for script in page.css("script")] == ["/static/pages.js"]
        assert all(node.attributes["src"].startswith("/") for node in page.css("[src]"))
        assert not page.css('[href^="javascript"]')
        assert reply.headers["content-security-policy"].startswith("default-src 'self' ;")


@pytest.mark.parametrize("others", [0, 500])
def test_rows_show_as_they_are_decided_and_those_never_reached_say_so(client_for, world, own_settings, others):
    def work():
        with suppress(CancelledRunError):
            work_through(run)

    world.web.hosts["sans-reponse.fr"] = Host(handler=lambda _: asyncio.sleep(60))
    sites = [BAKERY_SITE, "sans-reponse.fr", *[None] * others]
    firms = pl.DataFrame({"nom": ["Quillevent", "Muet", *(f"Firme {n}" for n in range(others))], "site_web": sites})
    client, settings = client_for(home=own_settings.home), own_settings.model_copy(update={"timeout_s": 60})
    with suppress(CancelledRunError), open_enrichment(settings, firms, None, "emails") as run:
        (working := threading.Thread(target=work)).start()
        job = f"/jobs/{run.manifest.run_id}"
        try:
            assert eventually(lambda: names(client.get(job, params={"having": "email"})), 40) == ["Quillevent"]
            assert client.get(f"/api{job}").json()["status"] == "running"
            assert BAKERY_EMAIL in texts(client.get(f"{job}/rows/1"), "#emails mark")
        finally:
            run.close()
            working.join()
        raise CancelledRunError
    unreached = {"stage": "emails", "reason": "non traité (exécution interrompue)", "having": "site_web"}
    assert eventually(lambda: names(client.get(job, params=unreached)), 40) == ["Muet"]
    assert texts(client.get(f"{job}/rows/2"), "#emails .verdict span") == [unreached["reason"]]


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


@pytest.mark.parametrize(
    ("content", "cause", "offers_columns"),
    [("nom;ville\n", "a header and no rows", False), ("siret;ville\n4,43E+13;Dax\n", "scientific notation", True)],
)
def test_the_preview_of_a_list_with_no_usable_row_gives_the_cause(client, content, cause, offers_columns):
    page = client.post("/preview", files={"file": ("a.csv", content)})
    assert cause in texts(page, ".notice")[-1]
    assert bool(texts(page, "details:not([hidden]) select")) == offers_columns

"""A site whose publisher is not the company that the register identified."""

import asyncio

import polars as pl
import pytest
from aiohttp.web import Response

from siteproof.core.engine.opening import open_enrichment
from siteproof.core.engine.single import decide_one
from siteproof.core.extract.page_discovery import PAGES_UNREAD
from siteproof.core.index.entries import pack
from siteproof.core.register import api as register_api
from siteproof.core.register.statuses import statuses_of
from siteproof.core.sources.sync import refresh
from siteproof.core.store.indexed_sites import IndexWriter
from siteproof.core.values.opposition import Opposition
from siteproof.demo.web import Host
from siteproof.schemas.errors import UnreachedRowsError
from siteproof.schemas.reasons import CLOSED, NOT_DIFFUSIBLE, STATUS_UNKNOWN
from siteproof.schemas.records import Company
from siteproof.tasks.opendata.deciding import BY_NAME
from tests.core.register.made_up import Firm, MadeUpApi, site, write_stock
from tests.core.sources.samples import osm_csv
from tests.support.cluster import dask_cluster
from tests.support.publishers import entry_of, pages_of
from tests.support.shops import run_list, start_command

HIDDEN, OPEN = Firm(("Anne", "Petit"), status="P"), Firm("HOLDING DU SUD")
CEASED = Firm("ANCIENNE MAISON", site(closed_on="2024-03-01"), state="C")
PUBLISHERS = {"brindoux": HIDDEN.siren, "zoe": OPEN.siren, "kalvorix": CEASED.siren, "okapi": None}
READERS = "emails,phones,legal_mentions"
BRINDOUX = {"nom": ["Brindoux"], "code_postal": ["40220"], "ville": ["Tarnos"]}


class Register(MadeUpApi):
    """With `refusal`, it still answers searches by name."""

    refusal = None

    async def __call__(self, request):
        reply = await super().__call__(request)
        return Response(status=self.refusal) if self.refusal and request.query["q"].isdecimal() else reply

    @property
    def numbers_asked(self):
        return sorted(query["q"] for query in self.queries if query["q"].isdecimal())


def publish(made_up_web, name, siren, body=""):
    body += f"<p>Écrivez-nous : contact@{name}.fr</p>"
    made_up_web.hosts[f"{name}.fr"] = Host(pages_of(name.title(), siren=siren, body=body))


@pytest.fixture
def api(made_up_web):
    for name, siren in PUBLISHERS.items():
        publish(made_up_web, name, siren)
    made_up_web.hosts["register.made-up.fr"] = Host(handler=(register := Register([HIDDEN, OPEN, CEASED])))
    return register


@pytest.fixture
def by_api(made_up_web, api):
    return made_up_web.settings(sirene_api_url="https://register.made-up.fr", sirene_api_rate=500, workers=1)


@pytest.fixture(params=["API", "local"])
def settings(request, by_api, api, tmp_path):
    if request.param == "local":
        refresh(by_api, "sirene", write_stock(tmp_path, [*api.firms, Firm("ZEPHYRIN")]))
    else:
        api.firms.append(Firm("ZEPHYRIN"))
    yield by_api
    assert request.param == "API" or not api.queries


def rows_of(settings, table, stages=f"sirene,{READERS}"):
    return run_list(settings, pl.DataFrame(table), stages).output.to_dicts()


def sites(*names):
    return {"site_web": [f"{name}.fr" for name in names]}


def sync_open_data(settings, folder, **about):
    shop = {"name": "Brindoux", "com_insee": "40312", "phone": "+33 6 71 82 93 14", "email": "anne.petit@orange.fr"}
    (path := folder / "data.csv").write_bytes(osm_csv([shop | about]))
    refresh(settings, "osm", [path])


@pytest.mark.parametrize("place", [{}, {"nom": [name.title() for name in PUBLISHERS], "ville": "Tarnos"}])
def test_an_unmatched_row_gets_no_contact_if_its_sites_publisher_is_closed_or_not_diffusible(settings, place):
    hidden, shown, closed, unnumbered = rows_of(settings, sites(*PUBLISHERS) | place)
    for row, reason in ((hidden, NOT_DIFFUSIBLE), (closed, CLOSED)):
        assert [row[name] for name in ("email", "telephone", "adresse_postale")] == [None] * 3
        assert row["emails_match"] == row["phones_match"] == reason
    assert (shown["email"], shown["telephone"]) == ("contact@zoe.fr", "+33536491234")
    assert unnumbered["email"] == "contact@okapi.fr"


@pytest.mark.parametrize(("publisher", "email"), [(HIDDEN, None), (CEASED, "contact@zephyrin.fr")])
def test_an_identified_row_is_not_given_a_hidden_namesakes_contacts_but_may_have_a_predecessor(
    made_up_web, settings, publisher, email
):
    publish(made_up_web, "zephyrin", publisher.siren)
    [row] = rows_of(settings, sites("zephyrin") | {"nom": "Zephyrin", "ville": "Tarnos"})
    assert (row["nom_legal"], row["email"]) == ("ZEPHYRIN", email)
    assert email or row["emails_match"] == NOT_DIFFUSIBLE


@pytest.mark.parametrize("website", [{"website": "https://brindoux.fr/"}, {}], ids=["joined", "found"])
@pytest.mark.parametrize("readers", ["", ",phones", ",emails,phones"])
def test_nor_does_a_row_keep_the_contacts_of_open_data(settings, tmp_path, website, readers):
    sync_open_data(settings, tmp_path, **website)
    [joined] = rows_of(settings, BRINDOUX, "sirene,opendata")
    [read] = rows_of(settings, BRINDOUX, f"sirene,opendata,site_finder{readers}")
    assert (joined["email"], joined["telephone"]) == ("anne.petit@orange.fr", "+33671829314")
    assert (read["site_web"], read["email"], read["telephone"]) == ("https://brindoux.fr/", None, None)


@pytest.mark.parametrize(
    ("firm", "reason", "phone"),
    [(HIDDEN, NOT_DIFFUSIBLE, None), (CEASED, CLOSED, None), (OPEN, BY_NAME, "+33671829314")],
)
def test_an_entry_joined_by_name_has_its_siren_looked_up(settings, tmp_path, firm, reason, phone):
    sync_open_data(settings, tmp_path, siret=firm.sirets[0])
    [row] = rows_of(settings, BRINDOUX, "sirene,opendata")
    assert (row["opendata_match"], row["telephone"]) == (reason, phone)


def test_nor_is_a_forgotten_sirens_entry_joined_by_name(by_api, tmp_path):
    Opposition(by_api.home).add("siren", OPEN.siren)
    sync_open_data(by_api, tmp_path, siret=OPEN.sirets[0])
    assert rows_of(by_api, BRINDOUX, "opendata")[0]["telephone"] is None


@pytest.mark.parametrize("stages", ["sirene,emails", "emails"])
def test_contacts_wait_while_the_legal_notice_is_down(made_up_web, by_api, stages):
    if "sirene" not in stages:
        Opposition(by_api.home).add("siren", HIDDEN.siren)
    pages = made_up_web.hosts["brindoux.fr"].pages

    async def without_its_notice(request):
        status = 503 if "mentions" in request.path else 200 if request.path in pages else 404
        return Response(status=status, text=pages[request.path] if status == 200 else "", content_type="text/html")

    made_up_web.hosts["brindoux.fr"] = Host(handler=without_its_notice)
    [row] = rows_of(by_api, sites("brindoux"), stages)
    assert (row["email"], row["emails_match"]) == (None, PAGES_UNREAD)


def test_the_api_is_asked_once_for_each_siren_that_a_site_gives_and_that_is_not_the_rows(made_up_web, by_api, api):
    api.firms.append(own := Firm("ZEPHYRIN"))
    publish(made_up_web, "zephyrin", own.siren)
    publish(made_up_web, "pixelune", HIDDEN.siren)
    names = ["brindoux", "pixelune", "zoe", "okapi", "zephyrin"]
    rows = rows_of(by_api, sites(*names) | {"nom": [name.title() for name in names], "ville": "Tarnos"})
    assert [bool(row["email"]) for row in rows] == [False, False, True, True, True]
    assert rows_of(by_api, sites("brindoux"))[0]["emails_match"] == NOT_DIFFUSIBLE  # another row, in another worker
    assert api.numbers_asked == sorted([HIDDEN.siren, OPEN.siren])


def test_a_run_without_a_register_asks_nothing_and_its_results_serve_no_run_that_has_one(by_api, api, tmp_path):
    assert rows_of(by_api, sites("brindoux"), READERS)[0]["email"] == "contact@brindoux.fr"
    assert not api.queries
    assert rows_of(by_api, sites("brindoux"))[0]["email"] is None
    assert rows_of(by_api, sites("kalvorix"), READERS)[0]["email"] == "contact@kalvorix.fr"
    refresh(by_api, "sirene", write_stock(tmp_path, api.firms))
    assert rows_of(by_api, sites("kalvorix"), READERS)[0]["email"] is None


@pytest.mark.parametrize("refusal", [503, 403])
def test_contacts_wait_while_the_register_cannot_say_and_that_is_not_remembered(
    made_up_web, by_api, api, tmp_path, refusal
):
    publish(made_up_web, "brindoux", OPEN.siren)
    sync_open_data(by_api, tmp_path, website="https://brindoux.fr/")
    table, stages = pl.DataFrame(BRINDOUX), "sirene,opendata,site_finder,emails,phones"
    api.refusal = refusal
    run = run_list(by_api, table, stages)
    assert run.output.select("email", "telephone", "emails_match").row(0) == (None, None, STATUS_UNKNOWN)
    assert any("no contacts yet" in notice for notice in run.manifest.notices)
    assert rows_of(by_api, sites("brindoux"))[0]["emails_match"] == STATUS_UNKNOWN
    api.refusal = None
    assert run_list(by_api, table, stages).output.select("email", "telephone").row(0) == (
        "anne.petit@orange.fr",
        "+33671829314",
    )
    assert rows_of(by_api, sites("brindoux"))[0]["email"] == "contact@brindoux.fr"


def test_rows_that_waited_get_another_pass_in_the_same_run(by_api, api):
    api.refusal = 403
    with open_enrichment(by_api, pl.DataFrame(sites("zoe")), stages="sirene,emails") as run:
        frame = run.advance("sirene", next(run.batches()))
        with pytest.raises(UnreachedRowsError):
            run.advance("sites", frame, may_retry=True)
        api.refusal = None
        assert run.advance("sites", frame)["email"][0] == "contact@zoe.fr"


def test_an_api_that_refuses_is_left_alone_for_a_while_and_not_for_the_workers_life(on_web, api, monkeypatch):
    monkeypatch.setattr(register_api, "_GIVEN_UP_FOR_S", 2)

    async def ask(web):
        api.refusal, statuses = 403, statuses_of(web)
        assert {await statuses.objection(HIDDEN.siren) for _ in range(20)} == {STATUS_UNKNOWN}
        assert len(api.queries) == 6
        api.refusal = None
        await asyncio.sleep(2)
        return await statuses.objection(HIDDEN.siren)

    assert on_web(ask, sirene_api_url="https://register.made-up.fr", sirene_api_rate=500) == NOT_DIFFUSIBLE


def test_it_holds_for_a_site_that_was_indexed_with_no_register(made_up_web, by_api):
    about = {"title": "Hôtel du Lac", "publisher": "Brindoux", "siren": HIDDEN.siren}
    made_up_web.hosts["hotel-du-lac.fr"] = Host(pages_of(**about))
    del made_up_web.hosts["brindoux.fr"]
    with IndexWriter(by_api) as writer:
        writer.add([pack(entry_of("hotel-du-lac.fr", **about))])
    [row] = rows_of(by_api, BRINDOUX, "sirene,site_finder,phones")
    assert (row["site_web"], row["telephone"]) == ("https://hotel-du-lac.fr/", None)
    assert row["phones_match"] == NOT_DIFFUSIBLE


def test_it_holds_for_one_company(settings):
    answer = decide_one(Company("Brindoux", ville="Tarnos"), ("sirene", "site_finder", "emails"), settings)
    assert (answer.row["site_web"], answer.row["email"]) == ("https://brindoux.fr/", None)
    assert [(fact.value, fact.accepted) for fact in answer.verdicts["emails"].evidence] == [(HIDDEN.siren, False)]


@pytest.mark.slow
def test_it_holds_on_a_cluster_through_the_api_or_the_flows_own_register(
    by_api, api, prefect_server, tmp_path, monkeypatch
):
    monkeypatch.setenv("SITEPROOF_SIRENE_API_URL", by_api.sirene_api_url)
    pl.DataFrame(sites("brindoux", "zoe")).write_csv("list.csv")

    def emails(stages):
        command = start_command("enrich", "list.csv", "--stages", stages, "--fresh", "-o", "out.csv")
        printed = command.communicate(timeout=180)[0]
        assert command.returncode == 0, printed
        return pl.read_csv("out.csv")["email"].to_list()

    with dask_cluster(tmp_path, 1) as (address, _):
        monkeypatch.setenv("SITEPROOF_DASK_ADDRESS", address)
        assert emails("sirene,emails") == [None, "contact@zoe.fr"]
        assert api.numbers_asked == sorted([HIDDEN.siren, OPEN.siren])
        refresh(by_api, "sirene", write_stock(tmp_path, api.firms))
        api.queries.clear()
        assert emails("emails") == [None, "contact@zoe.fr"]
        assert not api.queries

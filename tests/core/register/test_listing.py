import polars as pl
import pytest
from aiohttp import web

from siteproof.cli import main
from siteproof.core.register import CompanyFilter, api_listing
from siteproof.core.register.listing import list_companies
from siteproof.core.sources.sync import refresh
from siteproof.core.store.erasure import forget
from siteproof.schemas.errors import InputError
from siteproof.schemas.settings import Settings
from tests.core.register.made_up import BAYONNE, RENNES, RENNES_NORTH, Firm, MadeUpApi, site, write_stock

FIRMS = [
    Firm("BIG", site(RENNES), site(), site(closed_on="2026-01-01"), site(naf="70.10Z"), site(status="P"), staff="12"),
    Firm("YOUNG", site(naf25="43.21G"), born="2024-06-01"),
    Firm("UNDATED", born="1900-01-01", staff="NN"),
    Firm("BAKER", site(BAYONNE, naf="10.71C")),
    Firm("CEASED", site(closed_on="2026-01-01"), state="C"),
    Firm(("PAUL", "SECRET"), status="P"),
]
CASES = [
    ({"naf": "4321a", "departement": 40}, ["BIG", "YOUNG", "UNDATED"]),
    ({"naf": "43.21A,10.71C", "code_postal": ["64100", "35000"]}, ["BIG", "BAKER"]),
    ({"departement": "35", "headcount": "10-50"}, ["BIG"]),
    ({"departement": "40", "headcount": "1-9"}, ["YOUNG"]),
    ({"departement": "40", "created_from": "2024-06-01"}, ["YOUNG"]),
    ({"naf": "43.21A", "created_to": "2024-05-31"}, ["BIG", "BIG"]),
    ({"naf": "43.21A", "limit": 1}, ["BIG"]),
    ({"departement": "2A"}, []),
    ({"naf": "43.21G"}, ["BIG", "BIG", "YOUNG", "UNDATED"]),
    ({"naf": "Électriciens", "departement": "35"}, ["BIG"]),
    ({"naf": "boulangerie, électricien", "ville": "Bayonne"}, ["BAKER"]),
    ({"naf": "10.71C 43.21A", "ville": "Bayonne", "rayon_km": 10}, ["BIG", "YOUNG", "UNDATED", "BAKER"]),
    ({"naf": "10.71C 43.21A", "ville": "Bayonne", "rayon_km": 3}, ["BAKER"]),
]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("register")
    refresh(Settings(home=folder / "home"), "sirene", write_stock(folder, FIRMS))
    return Settings(home=folder / "home")


def listed(settings, **criteria):
    return list_companies(CompanyFilter.parse(**criteria), settings)


@pytest.mark.parametrize(("criteria", "names"), CASES)
def test_both_sources_list_the_same_open_diffusible_establishments(local, serve, criteria, names):
    rows = listed(local, **criteria)
    assert rows["nom"].to_list() == names
    assert set(rows.dtypes) == {pl.String}
    assert listed(serve(MadeUpApi(FIRMS)), **criteria).equals(rows)


def test_the_local_register_takes_the_start_of_a_code(local):
    assert listed(local, naf="10")["nom"].to_list() == ["BAKER"]


ROOFS_AND_WALLS = [
    Firm("OLD ROOFER", site(naf="43.91B")),
    Firm("NEW ROOFER", site(naf="43.41H")),
    Firm("OLD MASON", site(naf="43.99C")),
    Firm("NEW MASON", site(naf="43.91Y")),
    Firm("TAXI", site(naf="49.32Z", naf25="49.33G")),
    Firm("COACH", site(naf="49.32Y")),
]


@pytest.mark.parametrize(
    ("naf", "names"),
    [
        *((naf, ["OLD ROOFER", "NEW ROOFER"]) for naf in ("couvreur", "43.91B", "43.41H")),
        *((naf, ["OLD MASON", "NEW MASON"]) for naf in ("maçons", "43.99C", "43.91Y")),
        ("taxi", ["TAXI"]),
        ("49.33H", []),
    ],
)
def test_a_trade_is_found_under_both_versions_of_the_naf(tmp_path, serve, naf, names):
    refresh(Settings(), "sirene", write_stock(tmp_path, ROOFS_AND_WALLS))
    assert listed(Settings(), naf=naf)["nom"].to_list() == names
    before, after = (MadeUpApi(ROOFS_AND_WALLS, letters) for letters in ("ABCDEFZ", "GHJKLY"))
    assert [name for api in (before, after) for name in listed(serve(api), naf=naf)["nom"]] == names


def test_a_code_that_the_api_cannot_be_asked_for_is_not_passed_over(serve):
    with pytest.raises(InputError, match="version of the NAF"):
        listed(serve(MadeUpApi(FIRMS)), naf="boulanger, 01.48G")


def test_mistakes_come_with_what_to_type_instead():
    for criteria, advice in [
        ({"naf": "plonbier"}, "Did you mean plombier"),
        ({"naf": "43.91"}, r"43.91B \(couvreur\) or 43.91Y \(maçon\)"),
        ({"ville": "St-Denis"}, "Saint Denis 97400"),
    ]:
        with pytest.raises(InputError, match=advice):
            CompanyFilter.parse(**criteria)


def test_towns_of_one_name_are_told_apart():
    for criteria in (
        {"ville": "Saint-Denis (93)"},
        {"ville": "93200 St Denis"},
        {"ville": "St-Denis", "departement": 93},
    ):
        assert CompanyFilter(**criteria).communes() == ["93066"]
    assert CompanyFilter(ville="Paris 11e").communes() == ["75111"]
    assert len(CompanyFilter(ville="Lyon").communes()) == 9


def test_a_filter_survives_prefects_serialisation():
    wanted = CompanyFilter(naf="Auto-écoles, 56", ville="Saint-Denis 93", rayon_km=5)
    assert CompanyFilter.model_validate_json(wanted.model_dump_json()) == wanted


def test_the_api_is_told_no_partial_code_and_its_refusal_is_shown(serve):
    with pytest.raises(InputError, match="sources sync sirene"):
        listed(serve(MadeUpApi([])), naf="43")
    with pytest.raises(InputError, match="non valide"):
        listed(serve(MadeUpApi([])), naf="00.00Z")


@pytest.fixture
def capped(serve, monkeypatch):
    """An API that stops at 25 results rather than 10,000."""
    monkeypatch.setattr(api_listing, "MOST_RESULTS", 25)

    def start(firms):
        api = MadeUpApi(firms)
        api.cap = 25
        return serve(api)

    return start


def test_queries_are_split_past_the_cap(capped):
    firms = [
        Firm(name, site(place)) for name in ("SOCIETE", ("A", "B")) for place in (RENNES, BAYONNE) for _ in range(20)
    ]
    assert listed(capped(firms), naf="43.21A")["siren"].to_list() == [firm.siren for firm in firms]


def test_a_list_that_cannot_be_whole_is_refused(capped):
    with pytest.raises(InputError, match="sources sync sirene"):
        listed(capped([Firm("SOCIETE") for _ in range(30)]), code_postal="40220")


SPREAD = [Firm("SOCIETE", site(place)) for place in (RENNES, BAYONNE) for _ in range(20)]


@pytest.mark.parametrize("trouble", ["fails", "repeats the first"])
def test_a_page_that_is_lost_is_made_up_for(serve, trouble):
    api = MadeUpApi(SPREAD)

    async def spoilt(request):
        if request.query["page"] == "1":
            return await api(request)
        if trouble == "fails":
            return web.Response(text="<h1>Erreur</h1>")
        return await api(request.clone(rel_url=request.rel_url.update_query(page=1)))

    assert listed(serve(spoilt), departement="35,64").height == 40


def test_an_outage_keeps_what_was_listed_and_says_so(serve, monkeypatch, tmp_path, capsys):
    api = MadeUpApi(SPREAD)

    async def stops(request):
        return web.Response(status=403) if api.queries else await api(request)

    monkeypatch.setenv("SITEPROOF_SIRENE_API_URL", serve(stops).sirene_api_url)
    assert main(["companies", "--departement", "35", "64", "-o", "part.csv"]) == 1
    assert pl.read_csv(tmp_path / "part.csv").height == 25
    assert "incomplete" in capsys.readouterr().err


def test_a_chain_is_listed_past_its_first_hundred_establishments(serve):
    chain = Firm("CHAINE", *[site(RENNES)] * 70, *[site(RENNES_NORTH)] * 70)
    assert listed(serve(MadeUpApi([chain])), code_postal="35000,35700").height == 140


@pytest.mark.parametrize(
    "criteria",
    [{}, {"limit": 5}, {"naf": "pizza"}, {"departement": "96"}, {"code_postal": "7500000"}, {"headcount": "4"},
     {"created_from": "2024-02-30"}, {"created_from": "2024-01-02", "created_to": "2024-01-01"}, {"ville": "Bruxelles"},
     {"naf": "43.91"}, {"naf": "4671"}, {"naf": "47.81"}, {"departement": "40", "rayon_km": 5},
     {"ville": "Pau", "rayon_km": 0}, {"ville": "Pau", "rayon_km": "nan"}, {"town": "Pau"}],
)  # fmt: skip
def test_bad_filters_are_refused(criteria):
    with pytest.raises(InputError):
        CompanyFilter.parse(**criteria)


def test_lost_leading_zeros_are_restored():
    wanted = CompanyFilter(departement=[1, "20"], code_postal=1400)
    assert (wanted.departement, wanted.code_postal) == (("01", "2A", "2B"), ("01400",))


def test_the_command_writes_the_list_with_its_credit(local, monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("SITEPROOF_HOME", str(local.home))
    assert main(["companies", "--naf", "10.71C", "--departement", "40", "64", "-o", "bakers.csv"]) == 0
    assert pl.read_csv(tmp_path / "bakers.csv", infer_schema=False)["siret"].to_list() == FIRMS[3].sirets
    assert "INSEE" in (tmp_path / "bakers.csv.sources.txt").read_text()
    assert capsys.readouterr().out.startswith("1 establishment from the local register")
    assert main(["companies", "-o", "all.csv"]) == 2


@pytest.mark.parametrize("source", ["api", "local copy"])
def test_a_forgotten_company_is_not_listed_and_takes_no_place_under_the_limit(tmp_path, serve, source):
    settings = serve(MadeUpApi(FIRMS))
    if source == "local copy":
        refresh(settings, "sirene", write_stock(tmp_path, FIRMS))
    forget(settings, f"siren {FIRMS[0].siren}")
    assert listed(settings, naf="43.21A")["nom"].to_list() == ["YOUNG", "UNDATED"]
    assert listed(settings, naf="43.21A", limit=1)["nom"].to_list() == ["YOUNG"]

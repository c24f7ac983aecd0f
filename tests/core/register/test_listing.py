import polars as pl
import pytest

from siteproof.cli import main
from siteproof.core.register import CompanyFilter, api_listing, list_companies
from siteproof.core.sources.sync import refresh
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


def test_the_local_register_takes_naf_2025_and_the_start_of_a_code(local):
    assert listed(local, naf="43.21G")["nom"].to_list() == ["YOUNG"]
    assert listed(local, naf="10")["nom"].to_list() == ["BAKER"]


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


def test_a_chain_is_listed_past_its_first_hundred_establishments(serve):
    chain = Firm("CHAINE", *[site(RENNES)] * 70, *[site(RENNES_NORTH)] * 70)
    assert listed(serve(MadeUpApi([chain])), code_postal="35000,35700").height == 140


@pytest.mark.parametrize(
    "criteria",
    [{}, {"limit": 5}, {"naf": "pizza"}, {"departement": "96"}, {"code_postal": "7500000"}, {"headcount": "4"},
     {"created_from": "2024-02-30"}, {"created_from": "2024-01-02", "created_to": "2024-01-01"}, {"ville": "Pau"}],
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

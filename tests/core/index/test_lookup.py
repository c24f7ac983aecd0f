import pytest
from msgspec.structs import replace

from siteproof.core.index.lookup import look_up
from siteproof.core.index.storage import SiteIndex
from siteproof.core.proof import reasons
from siteproof.demo.web import Host
from siteproof.schemas.records import Company
from tests.support.publishers import FAR, HERE, entry_of, pages_of, siren

IN_TARNOS = {"code_postal": "40220", "ville": "Tarnos"}
OTHER_STREET = "71 avenue Foch, 40220 Tarnos"


@pytest.fixture
def index(tmp_path):
    (tmp_path / "home").mkdir(exist_ok=True)
    with SiteIndex(tmp_path / "home") as index:
        yield index


def found(index, **cells):
    return [hit.entry.domain for hit in look_up(index, Company(**cells))]


def lake(**about):
    return entry_of("hotel-du-lac.fr", "Hôtel du Lac", **{"publisher": "SARL 2MJ", "siren": siren(1)} | about)


@pytest.mark.parametrize(
    ("cells", "is_found"),
    [
        ({"siren": siren(1)}, True),
        ({"nom": "2MJ", **IN_TARNOS}, True),
        ({"nom": "HOTEL DU LAC", "ville": "Tarnos"}, True),
        ({"nom": "Hôtel du Lac", "code_postal": "40220"}, True),
        ({"nom": "Hôtel du Lac", "telephone": "05 36 49 12 34"}, True),
        ({"nom": "Hôtel du Lac", "ville": "Lille", "code_postal": "59000"}, False),
        ({"nom": "Hôtel du Lac", "siren": siren(2), **IN_TARNOS}, False),
        ({"nom": "Garage du Lac", **IN_TARNOS}, False),
        ({"nom": "Garage Martin", "telephone": "05 36 49 12 34"}, False),
        ({"nom": "Octelia", "siren": "500009998", "ville": "Roubaix", "code_postal": "59100"}, False),
        ({"nom": "2MJ", "rejected": "hotel-du-lac.fr", **IN_TARNOS}, False),
        ({"nom": 'NOT "AND" (OR) NEAR * ^ : Ω', "siren": '1" OR', "code_postal": "4 *", "ville": "()"}, False),
    ],
)
def test_a_company_is_found_by_siren_phone_or_name_and_place(index, cells, is_found):
    index.add([lake(), entry_of("garage-zoe.fr", "Garage Zoé", phone="05 36 49 00 00")])
    assert found(index, **cells) == ["hotel-du-lac.fr"] * is_found


@pytest.mark.parametrize(
    ("cells", "is_found"),
    [
        ({"nom": "Lablaude", "adresse": "71 avenue Foch"}, False),
        ({"nom": "Lablaude", "adresse": "3 rue Haute"}, True),
        ({"nom": "Lablaude Zéphyrin"}, False),
        ({"nom": "Lablaude", "adresse": "71 rue Haute"}, False),
        ({"nom": "2MJ", "adresse": "71 rue Haute"}, True),
        ({"nom": "Hôtel du Lac", "adresse": "Lieu-dit Les Pins"}, True),
        ({"nom": "Hôtel du Lac", "adresse": "71 avenue Foch"}, False),
    ],
)
def test_a_neighbour_that_has_the_companys_words_in_its_title_is_not_its_site(index, cells, is_found):
    index.add([entry_of("hotel-du-lac.fr", "Hôtel du Lac - Lablaude", publisher="SARL 2MJ")])
    assert found(index, **cells | IN_TARNOS) == ["hotel-du-lac.fr"] * is_found


def test_a_rare_name_in_another_street_is_left_to_the_other_sources(index):
    index.add([entry_of("naldeo.fr", "Naldeo")])
    assert found(index, nom="Naldeo", adresse="71 avenue Foch", **IN_TARNOS) == []
    assert found(index, nom="Naldeo", adresse="3 rue Haute", **IN_TARNOS) == ["naldeo.fr"]


def test_a_cedex_code_is_filed_under_its_town(index):
    index.add([lake(address="3 rue Haute, 64109 Bayonne Cedex")])
    assert found(index, nom="Hôtel du Lac", ville="Bayonne") == ["hotel-du-lac.fr"]


@pytest.mark.parametrize("clients", [2, 30])
@pytest.mark.parametrize("has_own_site", [True, False])
def test_an_agency_that_signs_as_its_clients_publisher_gets_none_of_their_sites(index, clients, has_own_site):
    signed = {"publisher": "SAS Pixelune", "siren": siren(7), "seat": FAR}
    index.add(entry_of(f"maison-{n}.fr", f"Maison {n}", **signed) for n in range(clients))
    index.add([entry_of("pixelune.fr", "Pixelune", address=FAR, **signed)] * has_own_site)
    agency = {"nom": "Pixelune", "adresse": "8 rue Basse", "code_postal": "59000", "ville": "Lille"}
    for row in (agency | {"siren": siren(7)}, agency):
        assert found(index, **row) == ["pixelune.fr"] * has_own_site


def test_the_trade_tells_an_agency_with_one_client_from_a_company_with_another_sign(index):
    index.add([lake()])
    for number in (siren(1), None):
        assert found(index, nom="2MJ", siren=number, naf="55.10Z", **IN_TARNOS) == ["hotel-du-lac.fr"]
        assert found(index, nom="2MJ", siren=number, naf="62.01Z", **IN_TARNOS) == []


def test_a_publisher_that_is_credited_as_the_builder_does_not_get_the_site(index):
    index.add([replace(lake(), builder="2MJ (agence-2mj.fr)")])
    assert found(index, nom="2MJ", **IN_TARNOS) == []


def test_a_franchisee_does_not_get_the_site_that_lists_it(index):
    body = f"<p>Notre boutique : {HERE}</p>"
    index.add([entry_of("floralix.fr", "Floralix", address=FAR, siren=siren(3), body=body)])
    assert found(index, nom="Floralix", siren=siren(4), adresse="3 rue Haute", **IN_TARNOS) == []
    assert found(index, nom="Floralix", siren=siren(3), ville="Lille") == ["floralix.fr"]


def test_namesakes_in_one_town_are_told_apart_by_the_street_or_not_at_all(index):
    index.add([
        entry_of("boulangerie-martin.fr", "Boulangerie Martin"),
        entry_of("boulangerie-martin.com", "Boulangerie Martin", address=OTHER_STREET, phone="05 36 49 00 00"),
    ])  # fmt: skip
    assert found(index, nom="Boulangerie Martin", **IN_TARNOS) == []
    assert found(index, nom="Boulangerie Martin", adresse="71 av Foch", **IN_TARNOS) == ["boulangerie-martin.com"]


def test_a_site_that_changed_hands_is_no_longer_found_by_its_former_owner(index):
    index.add([lake(age_days=100)])
    index.add([lake(publisher="SAS Nova", siren=siren(2))])
    assert (found(index, siren=siren(1)), found(index, siren=siren(2))) == ([], ["hotel-du-lac.fr"])
    assert list(index.sirens()) == [siren(2)]


def test_a_site_met_in_passing_stays_due_and_replaces_no_whole_reading(index):
    index.add([lake(age_days=10)])
    index.add([replace(e, is_whole=False) for e in (lake(siren=None), entry_of("zoe.fr", "Zoé"))], in_passing=True)
    assert found(index, siren=siren(1)) == ["hotel-du-lac.fr"]
    assert [entry.domain for entry in index.due(keep_s=90 * 86400)] == ["zoe.fr"]


@pytest.mark.parametrize(
    ("age_days", "offline", "site", "is_opened", "conclusive"),
    [
        (1, False, "https://hotel-du-lac.fr/", False, True),
        (20, False, None, True, True),
        (20, True, "https://hotel-du-lac.fr/", False, False),
    ],
)
def test_a_hit_is_confirmed_live_unless_fresh_or_offline(
    index, made_up_web, verdict_of, age_days, offline, site, is_opened, conclusive
):
    index.add([lake(age_days=age_days)])
    made_up_web.hosts["hotel-du-lac.fr"] = Host(pages_of("Hôtel du Lac", publisher="SAS Nova", siren=siren(2)))
    verdict = verdict_of("site_finder", {"offline": offline, "search": "none"}, nom="2MJ", siren=siren(1), **IN_TARNOS)
    assert (verdict.values.get("site_web"), verdict.conclusive) == (site, conclusive)
    assert ("https://hotel-du-lac.fr/" in made_up_web.requests) == is_opened
    assert verdict.reason == (reasons.BY_SIREN if site else reasons.NOT_FOUND_WITHOUT_SEARCH)

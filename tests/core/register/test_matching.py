"""The same questions, put to the local copy and to the API."""

from contextlib import closing

import pytest

from siteproof.core.register import lookup
from siteproof.core.register.local import open_register
from siteproof.core.register.scorer import Found
from siteproof.core.sources.sync import refresh
from siteproof.schemas import reasons
from siteproof.schemas.settings import Settings
from tests.core.register.made_up import (  # fmt: skip
    BAYONNE,
    PARIS_8,
    PARIS_15,
    RENNES,
    RENNES_NORTH,
    TARNOS,
    Firm,
    MadeUpApi,
    decide,
    site,
    write_stock,
)

LATELY, LONG_AGO = "2026-03-01", "1994-03-01"
FIRMS = {
    "naldeo": Firm("NALDEO", site(PARIS_8), site(TARNOS, closed_on=LATELY), site(TARNOS, "4 AV DU LAC", "NALDEO SUD")),
    "lablaude": Firm("SAS LABLAUDE ET FILS", category=5710),
    "saint": Firm("MENUISERIE ST MARTIN"),
    "acronym": Firm("COMITE DES FETES LANDAISES", acronym="CFL"),
    "person": Firm(("CHRISTIAN", "LARRIEU")),
    "married": Firm(("ANNE", "DUCASSE", "ETCHEGARAY")),
    "sign": Firm("GDH", site(sign="LES PRATEAUX", naf="55.10Z")),
    "branches": Firm("CHRONOPAIN", site(RENNES, "2 RUE HUGO"), site(RENNES, "80 BD DE METZ"), site(RENNES_NORTH)),
    "twin 1": Firm("LE BALTO", site(PARIS_8, "3 RUE DE ROME")),
    "twin 2": Firm("BALTO EXPLOITATION", site(PARIS_15, "9 RUE DUTOT", "LE BALTO")),
    "sas": Firm("ORMEAU", site(BAYONNE), category=5710),
    "sarl": Firm("ORMEAU", site(BAYONNE)),
    "landlord": Firm("SCI DU LION D'OR", category=6540),
    "quiet landlord": Firm("LA PALOMBIERE", category=6540),
    "tenant": Firm("JPB", site(sign="LA PALOMBIERE", naf="56.10A")),
    "closed": Firm("TISSAGES DARRIGADE", site(sign="AU FIL D'OR", closed_on=LATELY), state="C"),
    "forgotten": Firm("HOTEL DU LAC", site(closed_on=LONG_AGO), state="C"),
    "seller": Firm("GARAGE OCEAN", site(closed_on=LATELY), state="C"),
    "buyer": Firm("GARAGE OCEAN"),
    "moved": Firm("VOILERIE ADOUR", site(BAYONNE), site(TARNOS, closed_on=LATELY)),
    "hidden person": Firm(("PAUL", "SECRET"), status="P"),
    "hidden branch": Firm("DISCRETIS", site(BAYONNE), site(status="P")),
    "long": Firm("CHARPENTES CAZENAVE"),
    "gauthier": Firm(("MARIE", "GAUTHIER")),
    "gautier": Firm(("LUC", "GAUTIER"), site(BAYONNE)),
    "order": Firm("AUTO LANDES"),
    "retired": Firm(("JEAN", "PETIT"), site(RENNES, closed_on=LATELY), state="C"),
    "common": Firm("LE PETIT CAFE", site(RENNES)),
    "shop closed": Firm("OPTIKA", site(PARIS_8), site(BAYONNE), site(closed_on=LATELY)),
    "merged": Firm("ALPINA BOIS", site(("73500", "TERMIGNON", "73290"))),
    "village bar": Firm("LE PETIT BAR"),
    "closed cafe": Firm("LE PETIT PORT", site(closed_on=LATELY), state="C"),
    "franchisor": Firm("VELORIX", site(PARIS_8), staff="22"),
    "franchisee": Firm("BCD", site(RENNES, sign="PIZZORAMA")),
    "lessor": Firm("AUBERGE ITHURRIA", site(street="5 RUE DU FRONTON")),
    "walls": Firm("ETXE ZURIA", category=6540),
    "lessee": Firm("MLP", site(street="5 RUE DU FRONTON")),
}  # fmt: skip
BARS = [Firm(f"PETIT BAR DU PORT {number}", site(BAYONNE)) for number in range(6)]  # make the words common ones
CROWD = [Firm(("JEAN", "MARTIN"), site(PARIS_15, f"{number} RUE LECOURBE")) for number in range(1, 46)]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("register")
    settings = Settings(home=folder / "home", offline=True)
    refresh(settings, "sirene", write_stock(folder, [*FIRMS.values(), *BARS, *CROWD]))
    return settings


@pytest.fixture(params=["local", "api"])
def ask(request, serve):
    settings = (
        request.getfixturevalue("local")
        if request.param == "local"
        else serve(MadeUpApi([*FIRMS.values(), *BARS, *CROWD]))
    )
    return lambda *rows: decide(settings, *rows)


def in_tarnos(name, **cells):
    return {"nom": name, "ville": "Tarnos"} | cells


def firms_of(verdicts):
    labels = {firm.siren: label for label, firm in FIRMS.items()}
    return [labels.get(verdict.values.get("siren")) for verdict in verdicts]


def test_names_as_people_write_them(ask):
    expected = {
        "NALDEO - SITE DE TARNOS": "naldeo", "Lablaude & Fils (S.A.S.)": "lablaude",
        "Menuiserie Saint-Martin": "saint", "CFL": "acronym", "Comité des Fêtes Landaises": "acronym",
        "Larrieu Christian": "person", "M. Christian Larrieu": "person", "Anne Etchegaray": "married",
        "Ducasse Anne": "married", "Les Prateaux": "sign", "Hôtel Les Prateaux": "sign",
        "Chez Nous (LARRIEU Christian)": "person", "SCI du Lion d'Or": "landlord", "La Palombière": "tenant",
        "SCI La Palombière": "quiet landlord", "Garage Océan": "buyer",
        "La Palombière/SCI": "quiet landlord",
    }  # fmt: skip
    assert dict(zip(expected, firms_of(ask(*map(in_tarnos, expected))), strict=True)) == expected


def test_near_names_that_are_someone_else(ask):
    names = [
        "Christiane Larrieu", "Paul Larrieu", "Larrieu", "Etchegaray", "Landes Auto", "Pharmacie Les Prateaux",
        "Le Lion d'Or", "SCI Lablaude et Fils", "Au Fil d'Or", "Hôtel du Lac", "Marie Gautier", "Naldeo 2", "Ormeau",
        "Grand Prix - Auto Landes", "Aux Prateaux", "Naldeo, Martin et associés", "Paul Secret",
    ]  # fmt: skip
    verdicts = ask(*map(in_tarnos, names))
    assert {name: verdict.values for name, verdict in zip(names, verdicts, strict=True) if verdict.values} == {}
    assert all(verdict.conclusive and verdict.reason.startswith("non trouvé") for verdict in verdicts)


def test_the_local_copy_forgives_joined_words_and_one_typo(local):
    expected = {
        "Charpentes Cazenve": "long", "Charpentes Czaenave": "long", "Charpantes Cazenave": "long",
        "Charpentes Cazennave": "long", "Charpente Cazenave": "long", "CharpentesCazenave": "long",
        "Larieu Christian": "person", "SCIDU LION D'OR": "landlord", "C.F.L.": "acronym", "Prateaux": "sign",
        "Charpantes Cazenve": None, "Charpentes Mazenave": None, "Naldo": None, "Christian Larrieux": None,
    }  # fmt: skip
    assert dict(zip(expected, firms_of(decide(local, *map(in_tarnos, expected))), strict=True)) == expected


def test_the_open_establishment_in_the_place_is_written_not_the_head_office(ask):
    (verdict,) = ask({"nom": "Naldeo", "code_postal": "40220"})
    firm = FIRMS["naldeo"]
    assert verdict.reason == Found.NAME_AND_TOWN
    assert verdict.values == {
        "siren": firm.siren, "siret": firm.sirets[2], "nom_legal": "NALDEO", "enseigne": "NALDEO SUD", "naf": "43.21A",
        "effectif": "3 à 5 salariés", "date_creation": "2011-04-01", "etat": "actif", "adresse": "4 AV DU LAC",
        "code_postal": "40220", "ville": "TARNOS", "code_commune": "40312", "other_names": "NALDEO SUD",
    }  # fmt: skip


def test_street_and_postcode_separate_branches(ask):
    row, sirets = {"nom": "Chronopain", "ville": "Rennes"}, FIRMS["branches"].sirets
    street, postcode, neither = ask(
        row | {"adresse": "80, boulevard de Metz"}, row | {"code_postal": "35700"}, row | {"code_postal": "35000"}
    )
    assert (street.reason, street.values["siret"]) == (Found.NAME_AND_STREET, sirets[1])
    assert postcode.values["siret"] == sirets[2]
    assert (neither.reason, neither.values["siren"]) == (Found.SEVERAL_BRANCHES, FIRMS["branches"].siren)
    assert not neither.values.keys() & {"siret", "adresse", "code_postal"}


def test_two_equal_companies_are_ambiguous_until_something_tells_them_apart(ask):
    balto, ormeau = {"nom": "Le Balto", "ville": "Paris"}, {"ville": "Bayonne"}
    verdicts = ask(
        balto, ormeau | {"nom": "Ormeau"}, balto | {"ville": "Paris 15e"}, balto | {"adresse": "3 r. de Rome"},
        balto | {"ville": "PARIS CEDEX 08", "code_postal": "75381"}, ormeau | {"nom": "Ormeau SAS"},
    )  # fmt: skip
    assert firms_of(verdicts) == [None, None, "twin 2", "twin 1", None, "sas"]
    assert verdicts[0].reason == verdicts[1].reason == Found.AMBIGUOUS
    assert {e.value for e in verdicts[0].evidence} == {FIRMS["twin 1"].sirets[0], FIRMS["twin 2"].sirets[0]}


def test_a_crowd_of_namesakes_needs_the_street_number(ask):
    row = {"nom": "Jean Martin", "code_postal": "75015"}
    crowd, one = ask(row, row | {"adresse": "44 rue Lecourbe"})
    assert (crowd.reason, one.values["siren"]) == (Found.AMBIGUOUS, CROWD[43].siren)


def test_no_address_is_written_against_the_one_given(ask):
    naldeo = FIRMS["naldeo"]
    village, by_siret, by_siren, city, sign = ask(
        in_tarnos("Charpentes Cazenave", adresse="7 avenue Basse"),
        in_tarnos(None, siret=naldeo.sirets[0]),
        {"siren": naldeo.siren, "ville": "Bayonne"},
        {"nom": "Naldeo", "code_postal": "75015"},
        in_tarnos("Les Prateaux", adresse="7 avenue Basse"),
    )
    for verdict in (village, by_siret, by_siren):
        assert verdict.reason == Found.ELSEWHERE
        assert verdict.values.keys() - {"siret_check"} == {
            "siren",
            "nom_legal",
            "naf",
            "effectif",
            "date_creation",
            "etat",
        }
    assert city.values == sign.values == {}


def test_identifiers(ask):
    firm = FIRMS["naldeo"]
    verdicts = ask(
        {"siret": firm.sirets[2]}, {"siren": firm.siren}, {"siren": firm.siren, "ville": "Tarnos"},
        {"siret": firm.sirets[1]}, {"siret": f"{firm.siren}99999"}, {"siren": "552032534"}, {"siren": "552032535"},
        {"siren": "552032534", "siret": firm.sirets[0]}, {"siren": "0"},
    )  # fmt: skip
    assert [(verdict.reason, verdict.values.get("siret")) for verdict in verdicts] == [
        (Found.SIRET, firm.sirets[2]), (Found.SIREN, firm.sirets[0]), (Found.SIREN, firm.sirets[2]),
        (Found.BRANCH_CLOSED, None), (Found.UNKNOWN_SIRET, None), (Found.NOTHING, None), (lookup.BAD_IDENTIFIER, None),
        (lookup.IDENTIFIERS_DISAGREE, None), (lookup.BAD_IDENTIFIER, None),
    ]  # fmt: skip


def test_a_cedex_code_alone_is_checked_by_its_department(ask):
    siret = FIRMS["naldeo"].sirets[0]
    verdicts = ask({"siret": siret, "code_postal": "75381"}, {"siret": siret, "code_postal": "21078"})
    assert [verdict.reason for verdict in verdicts] == [Found.SIRET, Found.ELSEWHERE]


def test_closed_companies_and_closed_branches(ask):
    by_name, by_siren, moved = ask(
        in_tarnos("Tissages Darrigade"), {"siren": FIRMS["forgotten"].siren}, in_tarnos("Voilerie Adour")
    )
    assert (by_name.reason, by_siren.reason, by_name.values["etat"]) == (reasons.CLOSED, reasons.CLOSED, "fermé")
    assert (moved.reason, moved.values["siren"]) == (Found.BRANCH_CLOSED, FIRMS["moved"].siren)
    assert "adresse" not in moved.values


def test_a_person_in_a_city_is_called_closed_only_at_their_address(ask):
    row = {"nom": "Jean Petit", "ville": "Rennes"}
    verdicts = ask(row, row | {"adresse": "1 rue Haute"})
    assert [verdict.reason for verdict in verdicts] == [Found.NAMESAKES_ONLY, reasons.CLOSED]


def test_masked_values_are_null_and_the_status_is_tested_on_both_levels(ask):
    person, branch, head = ask(
        {"siren": FIRMS["hidden person"].siren}, in_tarnos("Discretis"), {"nom": "Discretis", "ville": "Bayonne"}
    )
    assert (person.reason, branch.reason, head.reason) == (reasons.NOT_DIFFUSIBLE,) * 2 + (Found.NAME_AND_TOWN,)
    assert not person.values.keys() & {"nom_legal", "adresse", "code_postal", "enseigne"}
    assert "ND]" not in repr([person, branch]) and "NON-DIFFUSIBLE" not in repr([person, branch])


def test_with_no_place_only_a_company_unique_in_france_is_named(ask):
    verdicts = ask(*({"nom": name} for name in ("Naldeo", "Ormeau", "Christian Larrieu", "Les Prateaux")))
    assert firms_of(verdicts) == ["naldeo", None, None, None]
    assert (verdicts[0].reason, verdicts[0].values["code_postal"]) == (Found.ONLY_IN_FRANCE, "75008")


def test_a_merged_commune_answers_to_both_names(ask):
    assert firms_of(ask(*({"nom": "Alpina Bois", "ville": v} for v in ("Val-Cenis", "Termignon")))) == ["merged"] * 2


def test_a_common_name_needs_more_than_a_city(ask):
    row = {"nom": "Le Petit Café", "ville": "Rennes"}
    verdicts = ask(row, row | {"code_postal": "35000"}, row | {"adresse": "rue Haute"}, row | {"nom": "Chronopain"})
    assert firms_of(verdicts) == [None, "common", "common", "branches"]
    assert verdicts[0].reason == Found.COMMON_NAME


def test_a_common_name_needs_its_street_to_have_moved_or_closed_and_a_place_to_be_named(ask):
    bar, closed = in_tarnos("Le Petit Bar"), in_tarnos("Le Petit Port")
    doubtful = ask(bar | {"adresse": "7 avenue Basse"}, closed, {"nom": "Le Petit Bar"})
    assert [(verdict.reason, verdict.values) for verdict in doubtful] == [
        (Found.NAMESAKES_ONLY, {}), (Found.NAMESAKES_ONLY, {}), (Found.COMMON_NAME, {})
    ]  # fmt: skip
    assert firms_of(ask(bar, closed | {"adresse": "rue Haute"})) == ["village bar", "closed cafe"]


def test_an_identifier_is_withdrawn_when_the_row_surely_names_another_company(ask):
    slipped = {"siren": FIRMS["lessee"].siren}
    verdicts = ask(
        in_tarnos("Charpentes Cazenave", **slipped),
        in_tarnos("Charpentes Cazenave", siret=FIRMS["lessee"].sirets[0], nom_legal="MLP"),
        {"nom": "Charpentes Cazenave"} | slipped,
        in_tarnos("Les Prateaux", **slipped),
    )
    assert firms_of(verdicts) == ["long", "long", "long", "sign"]
    assert {verdict.reason for verdict in verdicts} == {lookup.STRANGERS_SIREN_MENDED}


def test_a_brand_keeps_its_identifier_though_another_company_bears_it(ask):
    operator = {"siren": FIRMS["lessee"].siren}
    verdicts = ask(
        in_tarnos("Auberge Ithurria", **operator),
        in_tarnos("Charpentes Cazenave", adresse="rue du Fronton", **operator),
        in_tarnos("Le Petit Bar", **operator),
        in_tarnos("Tissages Darrigade", **operator),
        in_tarnos("Etxe Zuria", **operator),
        {"nom": "Velorix"} | operator,
        {"nom": "Pizzorama", "code_postal": "35000", "siren": FIRMS["common"].siren},
    )
    assert firms_of(verdicts) == [*["lessee"] * 6, "common"]


def test_an_identifier_that_both_name_and_town_contradict_is_withdrawn(ask):
    slipped, own = FIRMS["twin 1"], FIRMS["long"]
    by_siret, fed_back, unknown, closed = ask(
        in_tarnos("Charpentes Cazenave", siren=slipped.siren, siret=slipped.sirets[0]),
        in_tarnos("Charpentes Cazenave", siren=slipped.siren, nom_legal="LE BALTO"),
        in_tarnos("Boulangerie Inconnue", siren=FIRMS["retired"].siren),
        in_tarnos("Tissages Darrigade", siren=slipped.siren),
    )
    assert (by_siret.reason, by_siret.withdrawn) == (lookup.STRANGERS_SIREN_MENDED, ("siren", "siret"))
    assert [by_siret.values[c] for c in ("siren", "siret_check", "siret_new")] == [own.siren, "outdated", *own.sirets]
    assert (by_siret.evidence[0].value, by_siret.evidence[0].accepted) == (slipped.sirets[0], False)
    assert (fed_back.withdrawn, fed_back.values["nom_legal"]) == (("siren", "nom_legal"), "CHARPENTES CAZENAVE")
    assert (unknown.reason, unknown.values, unknown.withdrawn) == (lookup.STRANGERS_SIREN, {}, ("siren",))
    assert (closed.reason, closed.withdrawn) == (reasons.CLOSED, ("siren",))


def test_a_first_name_in_common_does_not_save_an_identifier(ask):
    row = {"ville": "Rennes", "siren": FIRMS["gauthier"].siren}
    stranger, herself = ask(row | {"nom": "Marie Lefort"}, row | {"nom": "Gauthier Petits Travaux"})
    assert (stranger.withdrawn, herself.withdrawn) == (("siren",), ())


def test_an_identifier_stands_when_either_the_name_or_the_town_agrees(ask):
    siren = FIRMS["twin 1"].siren
    verdicts = ask(
        {"nom": "Bar Tabac Le Balto", "ville": "Rennes", "siren": siren},
        {"nom": "Chez Dédé", "ville": "Paris", "siren": siren},
        {"nom": "Chez Dédé", "siren": siren},
        in_tarnos("Chez Dédé", siren=siren, corrected="siren"),
        in_tarnos("Chez Dédé", siret=FIRMS["moved"].sirets[0]),  # it was there once
        {"nom": "C.F.L.", "ville": "Rennes", "siren": FIRMS["acronym"].siren},
        {"nom": "VA", "ville": "Rennes", "siren": FIRMS["moved"].siren},
    )
    assert firms_of(verdicts) == [*["twin 1"] * 4, "moved", "acronym", "moved"]
    assert not any(verdict.withdrawn for verdict in verdicts)


def test_a_rejected_company_is_passed_over(ask):
    row = {"nom": "Ormeau", "ville": "Bayonne", "rejected": FIRMS["sas"].siren}
    found, given = ask(row, row | {"siren": FIRMS["sas"].siren})
    assert (firms_of([found, given]), given.withdrawn) == (["sarl", "sarl"], ("siren",))


def test_a_siret_is_checked_and_a_closed_one_followed_to_its_successor(ask):
    naldeo, moved = FIRMS["naldeo"].sirets, FIRMS["moved"].sirets
    rows = {
        naldeo[2]: ("confirmed", None, None),
        naldeo[1]: ("outdated", LATELY, naldeo[2]),  # across town
        moved[1]: ("outdated", LATELY, moved[0]),  # to another town
        FIRMS["shop closed"].sirets[2]: ("outdated", LATELY, None),  # the others are other shops
        FIRMS["closed"].sirets[0]: ("outdated", LATELY, None),
        f"{naldeo[0][:9]}99999": ("unverified", None, None),  # it may be newer than the copy
    }
    verdicts = ask(*({"siret": siret} for siret in rows))
    assert [tuple(map(v.values.get, ("siret_check", "date_fermeture", "siret_new"))) for v in verdicts] == [
        *rows.values()
    ]


def test_rows_that_cannot_be_looked_up_say_why(ask):
    verdicts = ask(in_tarnos("Naldeo", pays="GB"), in_tarnos("?!"), {"nom": "Naldeo", "ville": "Bruxelles"})
    assert [verdict.reason for verdict in verdicts] == [lookup.NOT_FRENCH, lookup.NO_NAME, lookup.UNKNOWN_PLACE]
    assert not any(verdict.values for verdict in verdicts)


def test_a_company_is_told_by_its_siren_alone(local):
    with closing(open_register(local)) as register:
        naldeo, hidden, discreet = (
            register.company(FIRMS[n].siren) for n in ("naldeo", "hidden person", "hidden branch")
        )
        assert (naldeo.legal_name, naldeo.postcode, naldeo.naf) == ("NALDEO", "75008", "43.21A")
        assert (hidden.is_diffusible, discreet.is_diffusible) == (False, True)
        assert register.company("552032534") is register.company("0000") is None

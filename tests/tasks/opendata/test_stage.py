import asyncio
import json
import sqlite3
from contextlib import closing

import pytest

from siteproof.core.sources.sync import refresh
from siteproof.core.values.opposition import Opposition
from siteproof.core.web.gateway import Web
from siteproof.schemas.records import Company
from siteproof.schemas.settings import Settings
from siteproof.tasks.opendata import STAGE, deciding
from tests.core.sources.samples import osm_csv, overture_parquet, rge_json, service_public_json, wikidata_json

RENNES = {"ville": "Rennes", "code_postal": "35000"}


def siret(company, branch=1):
    return f"{company:09}{branch:05}"


def trade(number, name, site="", email="", phone="", postcode="35000", town="RENNES"):
    cells = {"site_internet": site, "email": email, "telephone": phone, "code_postal": postcode, "commune": town}
    return {"siret": number, "nom_entreprise": name} | cells


def shop(name, website="", commune="35238", **cells):
    return {"name": name, "website": website, "com_insee": commune} | cells


SETS = {
    "rge": rge_json([
        trade(siret(1), "LABLAUDE", "www.lablaude.fr", "contact@lablaude.fr", "02 99 00 00 01"),
        trade(siret(2), "NALDEO", "https://naldeo.fr/agences/rennes", "rennes@naldeo.fr", "02 99 00 00 02"),
        trade(siret(3), "KERBRAT", phone="02 99 00 00 03"),
        trade(siret(3, 2), "KERBRAT", phone="02 98 00 00 03", postcode="29200", town="BREST"),
        *(trade(siret(n), f"BRUN {n}", "https://label-pro.fr/", "rge@bureau.fr") for n in (10, 11, 12)),
        trade(siret(21), "LE GOFF", "https://www.toits-bretons.fr/fr/accueil.html"),
        trade(siret(20), "GUIVARCH", "https://www.commerces-du-coin.fr/fiche/12"),
        *(trade(siret(30, n), "POSTALIA", f"postalia.fr/b/{n}", phone=f"02990001{n:02}") for n in range(1, 30)),
    ]),
    "osm": osm_csv([
        shop("Lablaude", "https://lablaude-bois.fr", siret=siret(1), phone="+33 2 99 00 00 01"),
        shop("Le Petit Zinc", "petitzinc.fr", phone="0299000010", address="3 rue Vasselot"),
        shop("Chez Paulo", "chezpaulo.fr"),
        shop("Chez Paulo"),
        shop("Boulangerie", "pain.fr"),
        shop("Boulangerie Tanguy", "tanguy-pain.fr", phone="0299000011"),
        shop("Quéré", email="info@quere.fr"),
        shop("Marcelline", "marcelline.fr", "75111"),
        shop("Ourcq", "ourcq-a.fr", siret=siret(40), phone="0299000040"),
        shop("Ourcq Express", "ourcq-b.fr", siret=siret(40), phone="0299000040"),
        shop("Les Glycines", "glycines.fr", siret=siret(41)),
        shop("Le Balto", "balto.fr", "75111", phone="0199000012"),
        shop("Café du Port", commune="40312", phone="0559000013"),
        shop("Ty Coz", "tycoz.fr", "93066"),
        *(shop("Burgerix", f"https://burgerix.fr/r/{code}", code) for code in ("35238", "29019", "44109")),
    ]),
    "wikidata": wikidata_json([{"item": "http://www.wikidata.org/entity/Q1", "id": siret(50)[:9], "url": "https://acme.fr/"}]),
    "service-public": service_public_json([{"nom": "Mairie - Rennes", "siret": siret(60), "email": "maire@ville.fr"}]),
    "overture": overture_parquet([
        {"name": "Le Petit Zinc", "emails": ["zinc@orange.fr"]},
        {"name": "Fantomas", "websites": ["fantomas.fr"], "phones": ["+33299000020"], "confidence": 0.3},
        *[{"name": "Doublon", "websites": ["doublon.fr"], "street": street} for street in ("2 rue Hoche", "Rue Hoche")],
    ]),
}  # fmt: skip


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    settings = Settings(home=tmp_path_factory.mktemp("home"), offline=True)
    for name, content in SETS.items():
        (settings.home / name).write_bytes(content)
        refresh(settings, name, [settings.home / name])
    return settings


def decide(settings, *rows, opposition=None):
    async def run():
        async with Web(settings) as web:
            web.opposition = opposition or web.opposition
            return dict([pair async for pair in STAGE.decide([Company(**row) for row in rows], web)])

    verdicts = asyncio.run(run())
    return [verdicts[position] for position in range(len(rows))]


LABLAUDE = {"site_web": "https://www.lablaude.fr/", "email": "contact@lablaude.fr", "telephone": "+33299000001"}
ZINC = {"site_web": "https://petitzinc.fr/", "email": "zinc@orange.fr", "telephone": "+33299000010"}
ZINC_HINT = {"site_hints": "https://petitzinc.fr/"}
PORT = {"telephone": "+33559000013"}
CASES = {
    "a SIRET": ({"siret": siret(1)}, deciding.BY_SIRET, LABLAUDE),
    "a town hall": (
        {"siret": siret(60)},
        deciding.BY_SIRET,
        {"email": "maire@ville.fr", "site_hints": "https://ville.fr/"},
    ),
    "another branch gets the home page and no contact": (
        {"nom": "NALDEO - SITE DE RENNES", "siret": siret(2, 2), **RENNES},
        deciding.BY_SIREN,
        {"site_web": "https://naldeo.fr/"},
    ),
    "a SIREN in another town gets no contact": (
        {"siren": siret(2)[:9], "ville": "Brest"},
        deciding.BY_SIREN,
        {"site_web": "https://naldeo.fr/"},
    ),
    "a SIREN and a town pick the branch": (
        {"siren": siret(3)[:9], "ville": "Brest"},
        deciding.BY_SIREN,
        {"telephone": "+33298000003"},
    ),
    "a SIREN alone picks none of two": ({"siren": siret(3)[:9]}, deciding.NOTHING_NEW, {}),
    "a SIREN alone with one branch": ({"siren": siret(1)[:9]}, deciding.BY_SIREN, LABLAUDE),
    "a network's branch": (
        {"siret": siret(30, 7)},
        deciding.BY_SIRET,
        {"site_web": "https://postalia.fr/b/7", "telephone": "+33299000107"},
    ),
    "a network's SIREN": ({"siren": siret(30)[:9], **RENNES}, deciding.BY_SIREN, {"site_web": "https://postalia.fr/"}),
    "a company's site": ({"nom": "Acme", "siret": siret(50, 9)}, deciding.BY_SIREN, {"site_web": "https://acme.fr/"}),
    "the same company under another sign": (
        {"nom": "Le Relais Vert", "siret": siret(41, 2)},
        deciding.HINT_ONLY,
        {"site_hints": "https://glycines.fr/"},
    ),
    "a host and an e-mail shared by strangers": ({"siret": siret(10)}, deciding.NOTHING_NEW, {}),
    "a front page under a brand": (
        {"siret": siret(21)},
        deciding.BY_SIRET,
        {"site_web": "https://www.toits-bretons.fr/fr/accueil.html"},
    ),
    "a page on someone else's site": (
        {"siret": siret(20)},
        deciding.HINT_ONLY,
        {"site_hints": "https://www.commerces-du-coin.fr/fiche/12"},
    ),
    "two entries of one SIRET give what they agree on": (
        {"siret": siret(40)},
        deciding.BY_SIRET,
        {"telephone": "+33299000040", "site_hints": "https://ourcq-a.fr/ https://ourcq-b.fr/"},
    ),
    "unless one bears the name": (
        {"nom": "Ourcq Express", "siret": siret(40)},
        deciding.BY_SIRET,
        {"telephone": "+33299000040", "site_web": "https://ourcq-b.fr/"},
    ),
    "a name": ({"nom": "SARL PETIT ZINC", "adresse": "3 r. Vasselot", **RENNES}, deciding.BY_NAME, ZINC),
    "a sign from the register": (
        {"nom": "JPL", "other_names": "X|LE PETIT ZINC", "code_commune": "35238", "adresse": "rue Vasselot", **RENNES},
        deciding.BY_NAME,
        ZINC,
    ),
    "duplicates of one place": ({"nom": "Doublon", **RENNES}, deciding.BY_NAME, {"site_web": "https://doublon.fr/"}),
    "another town": ({"nom": "Le Petit Zinc", "ville": "Brest"}, deciding.NOT_FOUND, {}),
    "another street": (
        {"nom": "Le Petit Zinc", "adresse": "9 rue de Fougères", "email": "a@b.fr", **RENNES},
        deciding.HINT_ONLY,
        ZINC_HINT,
    ),
    "the landlord": ({"nom": "SCI LE PETIT ZINC", **RENNES}, deciding.HINT_ONLY, ZINC_HINT),
    "the holding": ({"nom": "LE PETIT ZINC", "naf": "64.20Z", **RENNES}, deciding.HINT_ONLY, ZINC_HINT),
    "a namesake with no contact": (
        {"nom": "Chez Paulo", **RENNES},
        deciding.NAMESAKES,
        {"site_hints": "https://chezpaulo.fr/"},
    ),
    "a namesake under another SIREN": ({"nom": "Naldeo", "siret": siret(99), **RENNES}, deciding.NOT_FOUND, {}),
    "a mere trade": ({"nom": "Boulangerie", **RENNES}, deciding.HINT_ONLY, {"site_hints": "https://pain.fr/"}),
    "a near name": ({"nom": "Ets Tanguy", **RENNES}, deciding.HINT_ONLY, {"site_hints": "https://tanguy-pain.fr/"}),
    "an e-mail's domain": ({"nom": "Garage Quéré", **RENNES}, deciding.HINT_ONLY, {"site_hints": "https://quere.fr/"}),
    "a phone": ({"nom": "JPL", "telephone": "02 99 00 00 10"}, deciding.HINT_ONLY, ZINC_HINT),
    "a doubtful place": ({"nom": "Fantomas", **RENNES}, deciding.HINT_ONLY, {"site_hints": "https://fantomas.fr/"}),
    "a chain": ({"nom": "Burgerix", **RENNES}, deciding.HINT_ONLY, {"site_hints": "https://burgerix.fr/r/35238"}),
    "Paris": ({"nom": "Marcelline", "code_postal": "75011"}, deciding.BY_NAME, {"site_web": "https://marcelline.fr/"}),
    "another arrondissement": ({"nom": "Marcelline", "code_postal": "75015"}, deciding.NOT_FOUND, {}),
    "a town with namesakes": (
        {"nom": "Ty Coz", "ville": "Saint-Denis"},
        deciding.HINT_ONLY,
        {"site_hints": "https://tycoz.fr/"},
    ),
    "a common name, with only a city": ({"nom": "Le Petit Zinc", "ville": "Rennes"}, deciding.HINT_ONLY, ZINC_HINT),
    "a common name at another postcode of the city": (
        {"nom": "Doublon", "ville": "Rennes", "code_postal": "35700"},
        deciding.HINT_ONLY,
        {"site_hints": "https://doublon.fr/"},
    ),
    "a common name, with only Paris": (
        {"nom": "Le Balto", "ville": "Paris"},
        deciding.HINT_ONLY,
        {"site_hints": "https://balto.fr/"},
    ),
    "a common name in a village": ({"nom": "Café du Port", "ville": "Tarnos"}, deciding.BY_NAME, PORT),
    "another article": ({"nom": "Café Le Port", "ville": "Tarnos"}, deciding.NOT_FOUND, {}),
    "a rare name, with only a city": (
        {"nom": "Kerbrat", "ville": "Rennes"},
        deciding.BY_NAME,
        {"telephone": "+33299000003"},
    ),
    "a rejected site gives way to the next, and takes its mailbox with it": (
        {"siret": siret(1), "rejected": "lablaude.fr +33299000001"},
        deciding.BY_SIRET,
        {"site_web": "https://lablaude-bois.fr/"},
    ),
    "a rejected company": ({"nom": "Kerbrat", "rejected": siret(3)[:9], **RENNES}, deciding.NOT_FOUND, {}),
    "no place": ({"nom": "Le Petit Zinc"}, deciding.NOTHING_TO_JOIN_ON, {}),
    "abroad": ({"nom": "Le Petit Zinc", "pays": "GB", **RENNES}, deciding.ABROAD, {}),
}


@pytest.mark.parametrize(("row", "reason", "values"), CASES.values(), ids=CASES)
def test_a_row(settings, row, reason, values):
    (verdict,) = decide(settings, row)
    by_name = verdict.values.pop("joined_by_name", "").split()
    assert (verdict.reason, verdict.values, verdict.conclusive) == (reason, values, True)
    assert by_name == [column for column in values if column != "site_hints" and reason == deciding.BY_NAME]


def test_a_batch_gives_each_row_what_it_gets_alone(settings):
    verdicts = decide(settings, *[row for row, _, _ in CASES.values()] * 2)
    for verdict in verdicts:
        verdict.values.pop("joined_by_name", None)
    assert [(verdict.reason, verdict.values) for verdict in verdicts] == [case[1:] for case in CASES.values()] * 2


def test_evidence_names_the_set_and_its_date_and_keeps_disagreements(settings):
    (verdict,) = decide(settings, {"siret": siret(1)})
    won, lost = (fact for fact in verdict.evidence if fact.kind == "site_web")
    assert won.accepted and won.note.startswith("rge du 20") and siret(1) in won.matched_text
    assert (lost.accepted, lost.value) == (False, "https://lablaude-bois.fr/")
    assert lost.note.startswith("osm du 20") and "désaccord" in lost.note


def test_a_filled_cell_is_left_and_the_disagreement_kept(settings):
    (verdict,) = decide(settings, {"siret": siret(1), "site_web": "https://autre.fr/", "telephone": "02 99 00 00 01"})
    assert verdict.values == {"email": "contact@lablaude.fr"}
    assert {(fact.kind, fact.accepted) for fact in verdict.evidence} == {
        ("site_web", False),
        ("email", True),
        ("telephone", True),
    }


def test_opposed_values_reach_neither_cells_nor_evidence(settings, tmp_path):
    opposition = Opposition(tmp_path)
    opposition.add("domain", "lablaude.fr")
    opposition.add("phone", "+33299000001")
    (verdict,) = decide(settings, {"siret": siret(1)}, opposition=opposition)
    assert [*verdict.values.values()] == [fact.value for fact in verdict.evidence] == ["https://lablaude-bois.fr/"]


def test_a_copy_keyed_by_the_first_release_rebuilds_itself(tmp_path):
    settings, folder = Settings(home=tmp_path, offline=True), tmp_path / "sources/osm/copy-1"
    folder.mkdir(parents=True)
    pointer = {"folder": folder.name, "date": "2026-05-04", "rows": 1, "size_bytes": 1}
    (folder.parent / "current.json").write_text(json.dumps(pointer))
    entry = [
        None,
        None,
        "Asso Les Lucioles",
        ["assoleslucioles", "lucioles"],
        None,
        ["40312"],
        [],
        [],
        ["+33559000001"],
    ]
    with closing(sqlite3.connect(folder / "contacts.sqlite")) as database, database:
        database.execute("CREATE TABLE entries (id INTEGER PRIMARY KEY, entry TEXT NOT NULL)")
        database.execute("INSERT INTO entries VALUES (0, ?)", [json.dumps([*entry, None, False])])
    (verdict,) = decide(settings, {"nom": "Association Les Lucioles", "ville": "Tarnos"})
    assert verdict.values == {"telephone": "+33559000001", "joined_by_name": "telephone"}
    assert "2026-05-04" in verdict.evidence[0].note

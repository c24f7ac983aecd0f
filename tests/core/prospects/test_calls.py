import re

import polars as pl
import pytest

from siteproof.core.lists import read_list
from siteproof.core.prospects import CallList, sheets_html
from siteproof.core.prospects.calls import ranked
from siteproof.core.values.opposition import Opposition
from siteproof.schemas.call_reasons import CallReason
from siteproof.schemas.manifest import Manifest

PHONE = "+33261914012"
WEAK = {"motif_rang": "4", "motifs": "sans_https", "motif_appel": "Faible.", "presence": "weak_site"}
DEAD = {"motif_rang": "1", "motifs": "domaine_inexistant", "motif_appel": "Mort.", "presence": "broken"}


def state(**rows):
    blank = dict.fromkeys(("siren", "siret", "site_web", "email", "telephone", "sirene_match"))
    cells = [blank | {"nom": name, "company_id": name} | row for name, row in rows.items()]
    return pl.DataFrame(cells, infer_schema_length=None).cast(pl.String).with_row_index("row")


@pytest.fixture
def opposition(tmp_path):
    return Opposition(tmp_path)


def test_those_who_can_be_rung_come_first_and_no_site_found_stays_apart(opposition):
    rows, _ = ranked(
        state(
            unfound={"site_finder_match": "aucun site prouvé", "telephone": PHONE},
            dead_and_silent=DEAD,
            weak=WEAK | {"telephone": PHONE, "sirene_match": "aucune correspondance"},
            weaker=WEAK | {"telephone": PHONE, "motifs": "sans_https;sans_mobile"},
            dead=DEAD | {"telephone": PHONE},
            old_number=DEAD | {"telephone": PHONE, "telephone_check": "outdated", "telephone_origin": "given"},
        ),
        opposition,
    )
    assert rows["nom"].to_list() == ["dead", "weaker", "weak", "dead_and_silent", "old_number", "unfound"]
    assert rows["rang"].to_list() == [1, 2, 3, 4, 5, None]
    assert rows["ligne"].to_list() == [4, 3, 2, 1, 5, 0]
    assert rows["groupe"][-1] == "aucun site trouvé"


def test_whoever_must_not_be_rung_is_counted_and_never_listed(opposition):
    opposition.add("siren", "552032534")
    opposition.add("phone", PHONE)
    rows, left_out = ranked(
        state(
            closed=DEAD | {"etat": "fermé"},
            branch_closed=DEAD | {"etat": "établissement fermé"},
            hidden=DEAD | {"sirene_match": "entreprise non diffusible"},
            forgotten=DEAD | {"siren": "552032534"},
            forgotten_number=DEAD | {"telephone": "02 61 91 40 12"},
            unchecked=DEAD | {"sirene_match": "registre indisponible"},
            register_failed=DEAD | {"sirene_match": "échec après deux essais"},
            search_down={"site_finder_match": "recherche indisponible", "presence": "unknown"},
            fine={"presence": "has_site", "site_web": "https://a.fr/"},
            kept=DEAD,
            again=DEAD | {"company_id": "kept"},
        ),
        opposition,
    )
    assert rows["nom"].to_list() == ["kept"]
    assert left_out == {
        "entreprise fermée": 2,
        "entreprise non diffusible": 1,
        "opposition enregistrée": 2,
        "n'a pas pu être examinée": 3,
        "site en ligne, rien à signaler": 1,
        "doublon": 1,
    }


@pytest.mark.parametrize(
    ("client", "is_left_out"),
    [
        ({"siret": "55203253400646"}, True),
        ({"nom": "Autre", "telephone": "02.61.91.40.12"}, True),
        ({"site_web": "https://facebook.com/martin/"}, True),
        ({"site_web": "facebook.com/durand"}, False),
        ({"nom": "SARL MARTIN", "ville": "St Malo"}, True),
        ({"nom": "Martin"}, True),
        ({"nom": "Martin", "ville": "Lille"}, False),
        ({"nom": "Martin", "ville": "Saint-Malo", "siren": "424761419"}, False),
    ],
)
def test_a_client_is_recognised_and_its_namesake_is_not(opposition, client, is_left_out):
    martin = {"siren": "552032534", "ville": "Saint-Malo", "telephone": PHONE}
    companies = state(Martin=DEAD | martin | {"site_web": "https://www.facebook.com/martin"})
    rows, _ = ranked(companies, opposition, read_list(pl.DataFrame([client])).companies)
    assert rows.is_empty() == is_left_out


def sheets(opposition, **rows):
    return "".join(sheets_html(CallList(*ranked(state(**rows), opposition), Manifest(kind="enrich", name="l"), [])))


def test_a_sheet_keeps_a_sites_words_as_text_and_shows_the_number_as_dialled(opposition):
    page = sheets(opposition, **{"<script>A": WEAK | {"telephone": PHONE, "motif_preuve": "« <img src=x> » | B"}})
    assert "<script" not in page
    assert "<li>« &lt;img src=x&gt; »</li><li>B</li>" in page
    assert "02 61 91 40 12" in page


def test_each_reason_to_call_has_a_question_of_its_own_among_three(opposition):
    page = sheets(opposition, **{code: WEAK | {"motifs": code} for code in map(str, CallReason)})
    asked = [re.findall("<li>(.*?)</li>", questions) for questions in re.findall("<ol>(.*?)</ol>", page)]
    assert [len(questions) for questions in asked] == [3] * len(CallReason)
    assert not any("nouveaux clients" in questions[0] for questions in asked)

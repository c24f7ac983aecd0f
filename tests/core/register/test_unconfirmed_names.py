"""A SIREN that the register knows by another name is the brand's operator's, or has slipped from the next line."""

import polars as pl
import pytest

from siteproof.core.proof import reasons
from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from tests.core.register.made_up import Firm, site, write_stock
from tests.core.sources.samples import rge_json
from tests.support.shops import run_list

FIRM = Firm("LABLAUDE", site(street="12 RUE DU FRONTON", sign="TOITURES LABLAUDE"))
ROW = {"nom": "Auberge Ithurria", "ville": "Tarnos", "siret": FIRM.sirets[0]}
FILLED_IN = {"nom_legal": "LABLAUDE", "enseigne": "TOITURES LABLAUDE", "adresse": "12 RUE DU FRONTON"}
PHONE = "+33559641120"


def published(name):
    foot = f"{name}, 12 rue du Fronton, 40220 Tarnos. Tél. 05 59 64 11 20. SIREN {FIRM.siren}"
    return Host({"/": f"<title>{name}</title><h1>{name}</h1><p>Bienvenue chez nous.</p><footer>{foot}</footer>"})


@pytest.fixture
def enrich(made_up_web, tmp_path):
    def run(row, stages, **entry):
        settings = made_up_web.settings(search="none")
        refresh(settings, "sirene", write_stock(tmp_path, [FIRM]))
        if entry:
            (path := tmp_path / "rge.json").write_bytes(rge_json([{"siret": FIRM.sirets[0]} | entry]))
            refresh(settings, "rge", [path])
        return run_list(settings, pl.DataFrame([row]), f"sirene,{stages}").output.row(0, named=True)

    return run


@pytest.mark.parametrize("cells", [{}, {"ville": None}, FILLED_IN])
def test_its_companys_site_and_contacts_are_not_the_rows(made_up_web, enrich, cells):
    made_up_web.hosts["lablaude.fr"] = published("Toitures Lablaude")
    entry = {"nom_entreprise": "LABLAUDE", "telephone": PHONE, "site_internet": "lablaude.fr"}
    row = enrich(ROW | cells, "opendata,site_finder,phones", **entry)
    assert (row["nom_legal"], row["site_web"], row["telephone"]) == ("LABLAUDE", None, None)


@pytest.mark.parametrize(
    "cells", [{"nom": "Lablaude"}, {"enseigne": "Lablaude Couverture"}, {"adresse": "12, rue du Fronton"}]
)
def test_a_name_or_a_street_of_the_rows_own_confirms_it(made_up_web, enrich, cells):
    made_up_web.hosts["lablaude.fr"] = published("Toitures Lablaude")
    row = enrich(ROW | cells, "site_finder,phones")
    assert (row["site_finder_match"], row["telephone"]) == (reasons.BY_SIREN, PHONE)


def test_a_site_that_bears_the_brand_and_the_siren_confirms_it(made_up_web, enrich):
    made_up_web.hosts |= {"lablaude.fr": published("Lablaude"), "auberge-ithurria.fr": published("Auberge Ithurria")}
    row = enrich(ROW, "site_finder,phones")
    assert (row["site_web"], row["site_finder_match"]) == ("https://auberge-ithurria.fr/", reasons.BY_SIREN)
    assert row["telephone"] == PHONE


def test_so_does_an_entry_of_open_data(enrich):
    assert enrich(ROW, "opendata", nom_entreprise="ITHURRIA", telephone=PHONE)["telephone"] == PHONE


def test_a_hint_that_gives_only_the_siren_loses(made_up_web, verdict_of):
    made_up_web.hosts["lablaude.fr"] = published("Toitures Lablaude")
    row = ROW | FILLED_IN | {"unconfirmed_names": ROW["nom"], "site_hints": "lablaude.fr"}
    verdict = verdict_of("site_finder", **row)
    assert verdict.values == {}
    assert reasons.SIREN_WITHOUT_NAME in [fact.note for fact in verdict.evidence]

"""What becomes of an open data entry's values when its site does not hold."""

import polars as pl
import pytest

from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from tests.core.sources.samples import osm_csv
from tests.support.shops import run_list

SIRET, PHONE, EMAIL = "55203253400646", "+33299000010", "zinc@orange.fr"
FOR_SALE = Host({"/": "<title>zinc.fr</title><p>Ce domaine est à vendre.</p>"})


def business(name, phone="04 78 00 00 20"):
    foot = f"{name}, 8 rue Mercière, 69002 Lyon. Tél. {phone}. SIREN 443 061 841"
    return Host({"/": f"<title>{name}</title><h1>{name}</h1><p>Bienvenue chez nous.</p><footer>{foot}</footer>"})


@pytest.fixture
def enrich(made_up_web, tmp_path):
    def run(domain, host, stages="opendata,site_finder,presence", **entry):
        made_up_web.hosts |= {domain: host} if host else {}
        settings = made_up_web.settings(search="none")
        entry |= {"name": "Le Petit Zinc", "com_insee": "35238", "website": domain, "phone": PHONE, "email": EMAIL}
        (path := tmp_path / "data.csv").write_bytes(osm_csv([entry | {"address": "3 rue Vasselot"}]))
        refresh(settings, "osm", [path])
        row = {"nom": "Le Petit Zinc", "adresse": "3 rue Vasselot", "ville": "Rennes", "siret": SIRET}
        return run_list(settings, pl.DataFrame([row]), stages).output.row(0, named=True)

    return run


@pytest.mark.parametrize("host", [business("Le Petit Zinc"), business("Bouchon Morel", "02 99 00 00 10")])
def test_contacts_joined_by_name_go_with_a_site_that_shows_the_entry_to_be_anothers(enrich, host):
    row = enrich("petit-zinc.fr", host)
    assert [row[name] for name in ("site_web", "telephone", "email", "motif_appel")] == [None] * 4


@pytest.mark.parametrize(
    ("host", "entry"),
    [(None, {}), (FOR_SALE, {}), (business("Toitures Morel"), {}), (business("Le Petit Zinc"), {"siret": SIRET})],
)
def test_a_lapsed_domain_or_a_sure_join_leaves_the_contacts(enrich, host, entry):
    row = enrich("petit-zinc.fr", host, **entry)
    assert (row["site_web"], row["telephone"], row["email"]) == (None, PHONE, EMAIL)


@pytest.mark.parametrize("stages", ["opendata,site_finder,presence", "opendata,presence"])
@pytest.mark.parametrize(
    ("domain", "entry", "reason"),
    [
        ("bistrots-bretons.fr", {}, None),
        ("bistrots-bretons.fr", {"siret": SIRET}, "domaine_inexistant"),
        ("petit-zinc.fr", {}, "domaine_inexistant"),
    ],
)
def test_a_dead_site_is_a_reason_to_call_only_if_it_was_surely_the_companys(enrich, stages, domain, entry, reason):
    assert enrich(domain, None, stages, **entry)["motifs"] == reason

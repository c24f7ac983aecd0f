import polars as pl
import pytest

from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from siteproof.schemas.reasons import NOT_DIFFUSIBLE
from tests.core.register.made_up import Firm, write_stock
from tests.core.sources.samples import osm_csv
from tests.core.store.test_erasure import exported
from tests.support.publishers import pages_of
from tests.support.recording import recorded


@pytest.fixture
def settings(made_up_web, tmp_path):
    firms = {"brindoux": Firm(("Anne", "Petit"), status="P"), "zoe": Firm("HOLDING DU SUD")}
    for name, firm in firms.items():
        contact = f"<p>Écrivez-nous : contact@{name}.fr</p>"
        made_up_web.hosts[f"{name}.fr"] = Host(pages_of(name.title(), siren=firm.siren, body=contact))
    refresh(settings := made_up_web.settings(), "sirene", write_stock(tmp_path, firms.values()))
    return settings


@pytest.mark.parametrize("place", [{}, {"nom": ["Brindoux", "Zoe"], "ville": "Tarnos"}])
def test_an_unmatched_row_gets_no_contact_from_a_site_whose_publisher_is_not_diffusible(settings, place):
    table = pl.DataFrame({"site_web": ["brindoux.fr", "zoe.fr"], **place})
    hidden, shown = exported(settings.home, recorded(settings, table, "sirene,emails,phones,legal_mentions"))
    assert [hidden[name] for name in ("email", "telephone", "adresse_postale")] == [None] * 3
    assert hidden["emails_match"] == hidden["phones_match"] == NOT_DIFFUSIBLE
    assert (shown["email"], shown["telephone"]) == ("contact@zoe.fr", "+33536491234")


def test_nor_does_it_keep_those_of_open_data(settings, tmp_path):
    shop = {"name": "Brindoux", "com_insee": "40312", "website": "https://brindoux.fr/", "phone": "+33 6 71 82 93 14"}
    (path := tmp_path / "data.csv").write_bytes(osm_csv([shop | {"email": "anne.petit@orange.fr"}]))
    refresh(settings, "osm", [path])
    table = pl.DataFrame({"nom": ["Brindoux"], "code_postal": ["40220"], "ville": ["Tarnos"]})
    [joined] = exported(settings.home, recorded(settings, table, "sirene,opendata"))
    [read] = exported(settings.home, recorded(settings, table, "sirene,opendata,site_finder,emails,phones"))
    assert (joined["email"], joined["telephone"]) == ("anne.petit@orange.fr", "+33671829314")
    assert (read["email"], read["telephone"]) == (None, None)

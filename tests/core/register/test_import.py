import gzip
import zipfile
from functools import partial
from io import BytesIO

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.matching.names.forms import FORMS
from siteproof.core.matching.names.keys import keys_of
from siteproof.core.register import build, stock
from siteproof.core.register.build import with_keys
from siteproof.core.register.sorted_index import SortedIndex, write_sorted_index
from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from siteproof.schemas.errors import InputError
from siteproof.schemas.settings import Settings
from siteproof.tasks.sirene import STAGE
from tests.core.register.made_up import PARIS_8, Firm, decide, site, stock_tables, write_stock

FIRMS = [Firm('CAFÉ "L\'ÉTÉ",\tBAR\nTABAC'), Firm("NALDEO", site(PARIS_8)), Firm(("LUC", "ROY"))]
ROWS = [{"nom": "Café L'Été Bar Tabac", "ville": "Tarnos"}, {"nom": "Naldeo"}, {"nom": "Roy Luc", "ville": "Tarnos"}]


def finds_them_all(settings):
    return [verdict.values.get("siret") for verdict in decide(settings, *ROWS)] == [firm.sirets[0] for firm in FIRMS]


def write(folder, sites, units):
    sites.write_parquet(folder / "a")
    units.write_parquet(folder / "b")
    return [folder / "a", folder / "b"]


def test_csv_files_packed_in_any_way_and_in_any_order(tmp_path):
    sites, units = stock_tables(FIRMS)
    (tmp_path / "one").write_bytes(gzip.compress(units.write_csv().encode()))
    with zipfile.ZipFile(tmp_path / "two", "w") as archive:
        archive.writestr("stock.csv", sites.drop("activitePrincipaleNAF25Etablissement").write_csv())
    assert STAGE.data_version(Settings()).endswith("API")
    copy = refresh(Settings(), "sirene", [tmp_path / "one", tmp_path / "two"])
    assert finds_them_all(Settings())
    assert copy.date in STAGE.data_version(Settings())


def test_the_published_files_are_downloaded(made_up_web, tmp_path):
    sites, units = (path.read_bytes() for path in write_stock(tmp_path, FIRMS))
    root = "/api/1/datasets/r"
    made_up_web.hosts["www.data.gouv.fr"] = Host(
        {f"{root}/a29c1297-1f92-4e2a-8f6b-8c902ce96c5f": sites, f"{root}/350182c9-148a-46e0-8389-76c2ec1374a3": units}
    )
    refresh(made_up_web.settings(), "sirene")
    assert finds_them_all(made_up_web.settings())


def test_unsorted_files_are_whole_across_slices(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "slices", partial(stock.slices, slice_rows=1))
    far = Firm("LOINTAINE")
    far.siren, far.sites[0]["siret"] = "912345678", "91234567800015"
    assert refresh(Settings(), "sirene", write_stock(tmp_path, [far, *FIRMS[::-1]])).rows == 4
    assert finds_them_all(Settings())
    assert decide(Settings(), {"nom": "Lointaine", "ville": "Tarnos"})[0].values["siren"] == far.siren


def test_bad_files_name_their_fault_and_the_last_copy_stays(tmp_path):
    refresh(Settings(), "sirene", write_stock(tmp_path, FIRMS))
    sites, units = stock_tables([Firm("AUTRE") for _ in range(1100)])
    faults = {
        "StockEtablissement looks truncated": (sites.head(10), units),
        "StockUniteLegale looks truncated": (sites, units.head(10)),
        "StockUniteLegale is empty": (sites, units.clear()),
        "StockUniteLegale is missing": (sites, sites),
        "no column codeCommuneEtablissement": (sites.drop("codeCommuneEtablissement"), units),
        "not of the expected shape": (sites, pl.DataFrame({"x": [1]})),
    }
    for cause, tables in faults.items():
        with pytest.raises(InputError, match=cause):
            refresh(Settings(), "sirene", write(tmp_path, *tables))
    assert finds_them_all(Settings())


PIECES = st.sampled_from([*FORMS, "St", "STE", "Marie", "ass", "l'", "de", "S.A.", "&", "é", "Œ", "_", "a", "Lac", "2"])
NAMES = st.lists(PIECES | st.sampled_from(" .-") | st.text(max_size=2), max_size=8).flatmap(
    lambda pieces: st.sampled_from([" ".join(pieces), "".join(pieces)])
)


@given(st.lists(NAMES, min_size=10, max_size=20))
def test_the_import_and_the_scorer_compute_the_same_keys(names):
    imported = with_keys(pl.DataFrame({"name": names})).select("name", "whole", "bare", "compact")
    assert sorted(imported.rows()) == sorted((name, *keys_of(name)[2:]) for name in names)


def test_a_shelf_finds_lines_across_blocks_and_beyond_the_indexed_length(tmp_path):
    lines = sorted(f"{start}{number % 40}\t{number}" for start in ("a", "b" * 50, "d") for number in range(3000))
    for part in (lines[:5000], lines[5000:]):
        write_sorted_index(tmp_path / "shelf.blocks", BytesIO("".join(f"{line}\n" for line in part).encode()))
    shelf = SortedIndex(tmp_path / "shelf.blocks")
    for prefix in ("0", "a", "a0\t", "a3\t", "b" * 50 + "39\t", "b" * 51, "c", "d9\t999", "e"):
        assert shelf.lines(prefix) == [line for line in lines if line.startswith(prefix)]
    shelf.close()

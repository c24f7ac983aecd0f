import polars as pl
import pytest

from siteproof.core.cells.batch import first_frame
from siteproof.core.cells.output import OutputTable
from siteproof.core.lists import load_list, read_list, save_list, write_list
from siteproof.schemas.columns import TRACKED_COLUMNS, output_columns
from siteproof.schemas.errors import SiteproofError
from siteproof.schemas.stages import DEFAULT_STAGES


def merged(listing, stages, **values):
    """The output of a run whose stages offered these values, written two rows at a time."""
    rows = first_frame(listing.companies, stages).with_columns(
        pl.coalesce(*[name, pl.Series(name, cells, pl.String)][:: -1 if name.endswith("_match") else 1])
        for name, cells in values.items()
    )
    return pl.concat(
        OutputTable(listing, rows.lazy(), output_columns(stages), annotate=True).batches(rows.iter_slices(2))
    )


def test_text_that_is_no_such_value_stays_and_the_proved_one_goes_beside_it():
    listing = read_list(
        pl.DataFrame({"nom": list("ABC"), "site": ["à trouver", None, "c.fr"], "siren": ["123", "", ""]})
    )
    sites, sirens = ["https://a.fr/", "https://b.fr/", "https://x.fr/"], ["552032534", "443061841", None]
    result = merged(listing, ("sirene", "site_finder"), site_web=sites, siren=sirens)
    assert result.select("site", "site_web_new", "siren", "siren_new").rows() == [
        ("à trouver", "https://a.fr/", "123", "552032534"),
        ("https://b.fr/", None, "443061841", None),
        ("c.fr", None, "", None),
    ]


def test_only_empty_cells_are_filled_and_under_the_users_header():
    listing = read_list(pl.DataFrame({"Site": ["MINE.FR", "N/A", "-", None], "Société": list("ABCD")}))
    result = merged(listing, ("site_finder",), site_web=["a", "b", None, "d"], site_finder_match=list("wxyz"))
    assert result.columns == ["Site", "Société", "site_finder_match"]
    assert result["Site"].to_list() == ["MINE.FR", "b", "-", "d"]


def test_a_new_reason_replaces_the_old_one_and_no_reason_keeps_it():
    listing = read_list(pl.DataFrame({"nom": ["A", "B"], "phones_match": ["old", "old"]}))
    assert merged(listing, ("phones",), phones_match=["new", None])["phones_match"].to_list() == ["new", "old"]


def test_derived_values_go_to_usable_rows_only():
    table = pl.DataFrame({"siret": ["443 061 841 00047", None], "adresse": ["1 rue X, 21000 Dijon"] * 2, "ville": None})
    result = merged(read_list(table), ("sirene",)).select("siret", "siren", "ville")
    assert result.rows() == [("443 061 841 00047", "443061841", "Dijon"), (None, None, None)]


def test_a_column_of_numbers_becomes_text_only_when_filled():
    listing = read_list(pl.DataFrame({"nom": ["A", "B"], "cp": [75001.0, float("nan")], "effectif": [3, None]}))
    result = merged(listing, ("sirene",), code_postal=[None, "01100"])
    assert result.select("cp", "effectif").rows() == [("75001", 3), ("01100", None)]


@pytest.mark.parametrize(
    "headers",
    [
        "nom",
        "Name",
        "Raison sociale",
        "raison_sociale",
        "nom_legal",
        "Prénom;Nom;Société",
        "enseigne;adresse_postale",
        "nom;;nom",
    ],
)
def test_an_output_fed_back_in_is_read_and_written_the_same(tmp_path, headers):
    source, first, second = (tmp_path / f"{name}.csv" for name in ("source", "first", "second"))
    source.write_text(f"{headers}\n" + ";".join(["=Mine"] * len(headers.split(";"))), encoding="utf-8")
    names = []
    for read_from, write_to, value in ((source, first, "found"), (first, second, "other")):
        listing = read_list(read_from)
        names.append(listing.companies["nom"][0] or listing.companies["enseigne"][0])
        values = {
            name: [value]
            for name in output_columns(DEFAULT_STAGES)
            if not name.endswith(("_match", "legal", *TRACKED_COLUMNS))
        }
        write_list(merged(listing, DEFAULT_STAGES, **values), write_to, separator=listing.separator)
    assert names == ["=Mine", "=Mine"]
    assert second.read_bytes() == first.read_bytes()


def test_a_saved_list_loads_as_it_was(tmp_path):
    listing = read_list(pl.DataFrame({"Société": ["É"], "siret": ["4,4E+13"], "n": [[1, 2]]}))
    save_list(listing, tmp_path / "kept")
    loaded = load_list(tmp_path / "kept")
    assert loaded.table.equals(listing.table)
    assert loaded.companies.equals(listing.companies)
    assert (loaded.headers, loaded.separator, loaded.notices) == (listing.headers, ",", listing.notices)
    (tmp_path / "kept/list.json").write_text('{"format": 1, "headers": {"nom": "x"}, "separator": ";", "notices": []}')
    assert load_list(tmp_path / "kept").separator == ";"
    (tmp_path / "kept/list.json").write_text('{"format": 2}')
    with pytest.raises(SiteproofError, match="newer"):
        load_list(tmp_path / "kept")

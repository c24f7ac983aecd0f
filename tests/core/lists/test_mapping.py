import pandas as pd
import polars as pl
import pytest

from siteproof.core.lists import load_list, parse_mapping, read_list, save_list
from siteproof.schemas.errors import InputError

FRAME = pl.DataFrame({"Nom": ["Durand"], "Boîte": ["Le Zinc"], "Ville": ["Dijon"], "Site": ["a.fr"]})


def test_a_mapping_overrules_the_headers():
    listing = read_list(FRAME, parse_mapping(["nom=boite", "site_web="]))
    assert listing.companies.select("nom", "ville", "site_web").row(0) == ("Le Zinc", "Dijon", None)
    assert listing.notices == ["Columns taken: nom from 'Boîte', ville from 'Ville'. Left as they are: 'Nom', 'Site'."]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        (["nom"], "write COLUMN=HEADER"),
        (["Boîte=nom"], "Your header goes on the right"),
        (["nom=Firme"], "no 'Firme'. Columns read: 'Nom', 'Boîte'"),
        (["nom=Nom", "nom=Boîte"], "twice"),
    ],
)
def test_a_wrong_mapping_is_refused(pairs, message):
    with pytest.raises(InputError, match=message):
        read_list(FRAME, parse_mapping(pairs))


def test_lines_are_those_of_the_file_and_are_kept(tmp_path):
    (path := tmp_path / "list.csv").write_text("Clients 2026\n\nnom;ville\nA;Dijon\n\nB;Brest\n")
    save_list(read_list(path), tmp_path / "kept")
    assert load_list(tmp_path / "kept").lines.to_list() == [4, 6]
    (tmp_path / "kept/lines.parquet").unlink()  # as version 0.1 kept it
    assert load_list(tmp_path / "kept").lines.to_list() == [2, 3]


def test_a_pandas_frame():
    frame = pd.DataFrame({"nom": ["A", None, 1664], "cp": [1100, None, 75001], 7: pd.to_datetime(["2020-03-14"] * 3)})
    listing = read_list(frame)
    assert listing.companies.select("nom", "code_postal").rows() == [("A", "01100"), (None, None), ("1664", "75001")]
    assert dict(listing.table.schema) == {"nom": pl.String, "cp": pl.Float64, "7": pl.Datetime}

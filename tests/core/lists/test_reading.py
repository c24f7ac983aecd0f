from datetime import date
from uuid import UUID

import pandas as pd
import polars as pl
import pytest

from siteproof.core.lists import load_list, read_list, save_list
from siteproof.schemas.columns import INPUT_COLUMNS
from siteproof.schemas.errors import InputError

CLEAN = "Société;CP;Ville\nCœur d'Été, SARL;01100;Oyonnax\nLe Zinc;21000;Dijon\n"
ASSOCIATION = "Association pour la sauvegarde de l'enfance et de l'adolescence du Jura"
ROWS = [("Cœur d'Été, SARL", "01100", "Oyonnax"), ("Le Zinc", "21000", "Dijon")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_list(tmp_path / name)

    return read


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN.replace(";", "\t").encode("utf-16"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "sep line": "sep=|\n" + CLEAN.replace(";", "|"),
    "title": "Export du 2 mai, région Est, v2\n\n" + CLEAN,
    "title that is a header word": "Entreprises;;\n;;\n" + CLEAN,
    "title with a label": "Société;Acme\n" + CLEAN,
    "title of several cells": "Liste des entreprises;Ville : toutes;2 mai 2026;Page 1\n" + CLEAN,
    "lines with labels": "Société : Acme\nVille :;Dijon\nSIRET :;44306184100047\n\n" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + ";;\n;;",
    "a sheet's worth of empty columns": CLEAN.replace("\n", ";" * 16_000 + "\n"),
    "all quoted": "".join('"' + line.replace(";", '"; "') + '"\n' for line in CLEAN.splitlines()),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(read, how):
    listing = read(SAVED[how])
    assert listing.table.columns == ["Société", "CP", "Ville"]
    assert listing.table.rows() == listing.companies.select("nom", "code_postal", "ville").rows() == ROWS
    assert listing.companies.schema == dict.fromkeys(INPUT_COLUMNS, pl.String)


def test_the_separator_is_kept(read):
    assert [read(text).separator for text in (CLEAN, "nom\tville\nA, B\tC", "nom\nA; B")] == [";", "\t", ","]


def test_a_stray_quote_swallows_no_row(read):
    listing = read('nom;note\n"Le Zinc" bar;a\n"Ouvert;b\nÉcran 15" HD;"two\r\nlines; ""ok"""\n')
    assert listing.table.rows() == [('"Le Zinc" bar', "a"), ('"Ouvert', "b"), ('Écran 15" HD', 'two\r\nlines; "ok"')]


def test_ragged_and_empty_rows_keep_their_place(read):
    listing = read("nom,ville\nA\n,\nB,Dijon,extra\n")
    assert listing.table.rows() == [("A", None, None), (None, None, None), ("B", "Dijon", "extra")]
    assert any("past the last header" in notice and "(line 4)" in notice for notice in listing.notices)


def test_a_repeated_header_is_not_a_company(read):
    assert read("nom,ville\nA,B\nnom,ville\nC,D").companies["nom"].to_list() == ["A", None, "C"]


@pytest.mark.parametrize(
    ("text", "column", "values"),
    [
        ("Dupont, Père et Fils\nLe Zinc\n", "nom", ["Dupont, Père et Fils", "Le Zinc"]),
        ("nom\nA, B\nC, D\n", "nom", ["A, B", "C, D"]),
        ("Ma liste\n\nnom\nA\n", "nom", ["A"]),
        ("A\nB\nC\nD\nStructure\nE", "nom", ["A", "B", "C", "D", "Structure", "E"]),
        (";A;\n;B;\n", "nom", ["A", "B"]),
        ("443 061 841 00047\n552032534\n", "siren", ["443061841", "552032534"]),
        (f"{ASSOCIATION}\nLe Zinc\n", "nom", [ASSOCIATION, "Le Zinc"]),
        ("Nom du restaurant\nLe Zinc\nChez Lulu\n", "nom", ["Le Zinc", "Chez Lulu"]),
        ("www.a.fr\nb.com\n", "site_web", ["https://www.a.fr/", "https://b.com/"]),
    ],
)
def test_a_bare_column(read, text, column, values):
    assert read(text).companies[column].to_list() == values


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        (["NOM DE L'ENTREPRISE *", "E-mail", "Tél."], {"nom": 0, "email": 1, "telephone": 2}),
        (["Raison sociale", "N° SIRET (14 chiffres)"], {"nom": 0, "siret": 1}),
        (["Prénom", "Nom", "Société"], {"nom": 2}),
        (["Name", "Company"], {"nom": 1}),
        (["Raison sociale", "nom"], {"nom": 1, "raison_sociale": 0}),
        (["raison_sociale"], {"nom": 0, "raison_sociale": 0}),
        (["Nom légal"], {"nom": 0, "nom_legal": 0}),
        (["Site", "Site internet", "emails_match"], {"site_web": 1, "emails_match": 2}),
    ],
)
def test_headers(headers, expected):
    listing = read_list(pl.DataFrame({header: ["a.fr"] for header in headers}))
    assert listing.headers == {column: headers[place] for column, place in expected.items()}


def test_a_choice_between_two_name_columns_is_reported(read):
    assert read("Nom;Société\nA;B").notices == ["Columns taken: nom from 'Société'. Left as they are: 'Nom'."]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "list.csv", "empty"),
        ("\n;;\n", "list.csv", "empty"),
        ("nom;ville\n", "list.csv", "a header and no rows"),
        ("couleur;taille\nrouge;4\n", "list.csv", "Columns read: 'couleur', 'taille'"),
        ("libellé;type\nA;Client\nB;Client\n", "list.csv", "Columns read: 'libellé', 'type'"),
        ("nom;ville\nN/A;Paris\n-;Lyon\n", "list.csv", "Columns read: 'nom', 'ville'"),
        ("email\na@b.fr\n", "list.csv", "Columns read: 'email'"),
        ("siret\n4,43E+13\n", "list.csv", "scientific notation"),
        (b"PK\x03\x04\x00\x00\x81", "list.csv", "not text"),
        ("<!DOCTYPE html>\n<html><body>\n<p>Le Zinc</p>", "list.csv", "a web page"),
        (
            "Madame,\n\nNous vous remercions de votre commande du 3 mai.\n\nCordialement,\nNoé",
            "list.txt",
            "running text",
        ),
        ("nom," + ",".join(f"c{n}" for n in range(1000)) + "\nA" + ",x" * 1000, "list.csv", "1,001 columns"),
        (",".join(f"c{n}" for n in range(1001)) + "\nA" + ",x" * 1000, "list.csv", "1,001 columns"),
        ("Le Zinc;;Dijon\nA;a.fr;Brest\nB;b.fr;Nantua", "list.csv", "Columns read: 'Le Zinc'"),
        (CLEAN, "list.pdf", "save it as one of .csv"),
        ('{"nom": "A"}\n{"nom": \n', "list.jsonl", "Line 2 is not a JSON object"),
        (CLEAN, "list.xlsx", "is not .xlsx"),
    ],
)
def test_a_refusal_names_its_cause(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_list(tmp_path / "missing.csv")
    with pytest.raises(InputError, match="not a regular file"):
        read_list(tmp_path)


def test_json_lines_with_a_mark_and_values_of_no_common_type(read):
    listing = read('\ufeff{"nom": "A", "cp": 1100}\r\n\r\n{"nom": "B", "cp": false, "x": 1.5}\r\n', "list.jsonl")
    assert listing.companies.select("nom", "code_postal").rows() == [("A", "01100"), ("B", None)]
    assert listing.table.columns == ["nom", "cp", "x"]


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
def test_another_8_bit_encoding_is_refused_rather_than_garbled(read, encoding):
    with pytest.raises(InputError, match="Save it as CSV UTF-8"):
        read("nom;ville\nSociété Générale;Orléans\n".encode(encoding))


def test_utf_8_is_never_taken_for_windows_1252(read):
    assert read("nom,note\nA,\x80\n").table["note"][0] == "\x80"


def test_a_sum_under_the_list_is_not_a_company(read):
    listing = read("nom;ville;ca\nTotal;Courbevoie;3\nTOTAL;;3\n")
    assert listing.companies["nom"].to_list() == ["Total", None]
    assert listing.notices[0].endswith("(line 3).")
    assert read("id;nom;siren\n1;A;443061841\nTotal;;443061841\n").companies["siren"].to_list() == ["443061841", None]


def test_a_column_of_small_numbers_is_refused_under_its_own_header(tmp_path):
    (path := tmp_path / "list.csv").write_text("prix\n1\n25\n")
    with pytest.raises(InputError, match="Columns read: 'prix'"):
        read_list(path)


@pytest.mark.parametrize(
    ("end", "names"),
    [
        ("\n\nComptes à relancer\nGénéré par Noé le 12/11/2026\nNégoce Tarvelin\n", [None] * 3),
        ("Chez Lulu\n;;\nSource : CCI\n", ["Chez Lulu", None, None]),
        ("Chez Lulu\nExporté le 3 mai\n", ["Chez Lulu", None]),
        ("\nChez Lulu\nCopyright Studio\n", ["Chez Lulu", "Copyright Studio"]),
        ("Grand Totals (2 records);;\n", [None]),
    ],
)
def test_a_footer_passes_through_and_is_no_company(read, end, names):
    assert read(CLEAN + end).companies["nom"].to_list()[2:] == names


def test_a_mapped_header_is_found_under_a_title(tmp_path):
    (path := tmp_path / "list.csv").write_text("Mes clients\nBoîte;Lieu\nLe Zinc;Dijon\n")
    listing = read_list(path, {"nom": "Boîte", "ville": "Lieu"})
    assert listing.companies.select("nom", "ville").rows() == [("Le Zinc", "Dijon")]


def test_columns_that_parquet_cannot_hold_are_kept_as_text(read, tmp_path):
    save_list(read('[{"nom": "A", "extra": {}, "deep": [{"a": {}}]}]', "list.json"), tmp_path / "json")
    assert load_list(tmp_path / "json").table.rows() == [("A", "{}", '[{"a": {}}]')]
    save_list(read_list(pd.DataFrame({"nom": ["A"], "id": [UUID(int=1)]})), tmp_path / "frame")
    assert load_list(tmp_path / "frame").table.rows() == [("A", str(UUID(int=1)))]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ([date(2020, 1, 2), 15, None], ["2020-01-02", "15", None]),
        ([True, 15, None], ["True", "15", None]),
        ([1.5, 15, None], [1.5, 15, None]),
    ],
)
def test_a_pandas_column_of_several_kinds_keeps_each_value(given, kept):
    frame = pd.DataFrame({"nom": "A", "note": pd.Series(given, dtype=object)})
    assert read_list(frame).table["note"].to_list() == kept

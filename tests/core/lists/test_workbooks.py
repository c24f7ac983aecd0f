import zipfile
from datetime import date, time

import pytest
import xlsxwriter

from siteproof.core.lists import read_list
from siteproof.schemas.errors import InputError


def test_numbers_come_back_as_they_were_shown(tmp_path):
    shown = {
        "CP": (1100, "00000", "01100"),
        "Tél": (145000002, '0#" "##" "##" "##" "##', "01 45 00 00 02"),
        "Mobile": (612345678, r"0#\.##\.##\.##\.##", "06.12.34.56.78"),
        "SIRET": (572078400012, r"000\ 000\ 000\ 00000", "005 720 784 00012"),
        "Code client": (42, "000000", "000042"),
        "CA": (1500, r"#,##0.00\ €", 1500),
        "Salariés": (7, "0", 7),
    }
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("C2", ["nom", *shown, "Marge", "Taux"])
        sheet.write_column("C3", ["A", "B"])
        for place, (number, mask, _) in enumerate(shown.values(), 3):
            sheet.write(2, place, number, book.add_format({"num_format": mask}))
        sheet.write_formula("K3", "=1/0", None, "#DIV/0!")
        sheet.write_column("L3", [1.123456789012, "à voir"])
    listing = read_list(path)
    assert listing.table.row(0) == ("A", *(text for *_, text in shown.values()), "#DIV/0!", "1.123456789012")
    assert listing.companies.select("code_postal", "telephone").row(0) == ("01100", "+33145000002")


def test_a_link_keeps_its_label_and_gives_its_target(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("B1", ["Société", "Site", "E-mail"])
        sheet.write_column("B2", ["A", "B"])
        sheet.write_url("C2", "https://a.fr/", string="Voir le site")
        sheet.write_formula("C3", '=HYPERLINK("https://b.fr/","Voir le site")', None, "Voir le site")
        sheet.write_url("D2", "mailto:contact@a.fr")
    listing = read_list(path)
    assert listing.table.columns == ["Société", "Site", "E-mail", "Site (lien)"]
    assert listing.table["Site"].to_list() == ["Voir le site"] * 2
    assert listing.companies["site_web"].to_list() == ["https://a.fr/", "https://b.fr/"]


def test_an_open_document_spreadsheet(tmp_path):
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, row))}</table:table-row>"
        for row in (["Société", "CP", "Tél", "Salariés"], ["Le Zinc", 1100, 145000002, 1200])
    )
    with zipfile.ZipFile(path := tmp_path / "in.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:spreadsheet><table:table table:name="A">{rows}</table:table></office:spreadsheet>'
        )
    assert read_list(path).table.rows() == [("Le Zinc", "01100", "0145000002", 1200)]


@pytest.mark.parametrize("name", ["in.xlsx", "in.xls", "in.parquet", "in.json"])
def test_a_damaged_file_is_refused_in_our_own_words(tmp_path, name):
    (path := tmp_path / name).write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=r"(save it as XLSX or CSV|objects in UTF-8)\.$"):
        read_list(path)


def test_a_time_among_words_or_dates_gains_no_date(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "in.xlsx", {"default_date_format": "dd/mm/yyyy"}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["nom", "Ouverture", "Rappel"])
        sheet.write_row(1, 0, ["A", "fermé", date(2020, 3, 14)])
        sheet.write_row(2, 0, ["B", time(9, 30), time(14)], book.add_format({"num_format": "hh:mm"}))
    assert read_list(path).table.rows() == [("A", "fermé", "2020-03-14"), ("B", "09:30:00", "14:00:00")]

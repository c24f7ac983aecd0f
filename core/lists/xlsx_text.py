"""Writing text with XlsxWriter, for workbooks that are laid out cell by cell."""

from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet


def write_text(sheet: Worksheet, line: int, place: int, text: str, style: Format) -> None:
    """Text stays text: never a formula, a link or a number."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:])
    else:
        sheet.write_string(line, place, text, style)

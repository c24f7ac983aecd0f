"""A sample as a file for a person to mark, and reading it back however it was saved."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl
from xlsxwriter import Workbook

from ...schemas.errors import InputError
from ..disk.files import replacing
from ..lists import check_output_path, write_list
from ..lists.cells import as_text
from ..lists.mapping import header_named
from ..lists.reading import read_sheet
from ..lists.xlsx_text import write_text
from ..values.urls import web_url
from .marking import Mark
from .sampling import FIELDS, Item

_WIDTHS = {
    "entreprise": 28, "adresse": 28, "siren": 11, "colonne": 10, "valeur": 34, "juste": 7, "faux": 7,
    "bonne_valeur": 26, "lien": 34, "citation": 60, "raison": 30, "ref": 24,
}  # fmt: skip
_ADVICE = {
    "juste": "x si la valeur est bien celle de cette entreprise. Dans le doute, laissez vide.",
    "faux": "x si la valeur n'est pas celle de cette entreprise. Elle sera rejetée.",
    "bonne_valeur": "Facultatif : la valeur qui doit remplacer celle qui est fausse.",
}
_REFERENCE = re.compile(rf"(.+):([0-9]{{1,9}}):({'|'.join(FIELDS)})")
_RUN_ID_LENGTH = 13
_LONGEST_LINK = 2000  # that a spreadsheet opens
_YES = {"x", "oui", "o", "yes", "y", "ok", "1", "1.0", "true", "vrai", "v", "juste", "correct", "✓", "✔", "✅"}
_NO = {"non", "n", "no", "ko", "0", "0.0", "false", "faux", "f", "incorrect", "❌"}
_UNSURE = {"?", "-", "nsp", "je ne sais pas", "unsure"}


def write_sample(items: Sequence[Item], run_id: str, path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists, and may hold marks. Choose another name.")
    check_output_path(path, None, len(items))
    rows = [
        (
            item.company, item.place, item.siren, item.field, item.value, "x" if item.is_right else None,
            "x" if item.is_right is False else None, item.right_value, item.link, item.quote, item.reason,
            f"{run_id[:_RUN_ID_LENGTH]}:{item.row + 1}:{item.field}",
        )
        for item in items
    ]  # fmt: skip
    table = pl.DataFrame(rows, dict.fromkeys(_WIDTHS, pl.String), orient="row")
    if path.suffix.lower() != ".xlsx":
        write_list(table, path, separator=";")
        return
    with replacing(path) as draft, Workbook(draft) as book:
        _fill(book, table)


def _fill(book: Workbook, table: pl.DataFrame) -> None:
    sheet, text = book.add_worksheet("Relecture"), {"num_format": "@", "valign": "top"}
    plain, link = (book.add_format(text | more) for more in ({"text_wrap": True}, {"color": "blue", "underline": 1}))
    to_fill = book.add_format(text | {"bg_color": "#FFF8DC", "border": 1, "border_color": "#CCCCCC"})
    sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, table.height, table.width - 1)
    for place, column in enumerate(table):
        style = to_fill if column.name in _ADVICE else plain
        sheet.set_column(place, place, _WIDTHS[column.name])
        if advice := _ADVICE.get(column.name):
            sheet.data_validation(1, place, table.height, place, {"validate": "any", "input_message": advice})
        for line, cell in enumerate(column, 1):
            url = cell and column.name in ("valeur", "lien") and cell.startswith("http") and web_url(cell)
            if url and url == cell and len(url) < _LONGEST_LINK:
                sheet.write_url(line, place, url, link)
            elif cell:
                write_text(sheet, line, place, cell, style)
            else:
                sheet.write_blank(line, place, None, style)


def read_marks(path: Path) -> tuple[str, list[Mark], int]:
    """The start of the run's ID, the marks, and how many values have none. Rows and columns may be in any order."""
    sheet = read_sheet(path, ["ref", "juste", "faux"])
    headers = {name: header for name in _WIDTHS if (header := header_named(name, sheet.table.columns))}
    if "ref" not in headers or headers.keys().isdisjoint(("juste", "faux")):
        raise InputError(f"{path} needs the columns ref, and juste or faux, as `siteproof review` wrote them.")
    table = pl.DataFrame({name: as_text(sheet.table[header]) for name, header in headers.items()})
    run_ids: set[str] = set()
    marks: dict[tuple[int, str], Mark] = {}
    unmarked = 0
    for line, row in zip(sheet.lines, table.iter_rows(named=True), strict=True):
        label, cells = f"Line {line} of {path.name}", {name: (row.get(name) or "").strip() for name in _WIDTHS}
        is_marked = any(cells[name] for name in _ADVICE)
        if not (reference := _REFERENCE.fullmatch(cells["ref"])):
            if is_marked and cells["valeur"]:  # otherwise a total or a remark
                raise InputError(f"{label} has lost its ref. Nothing was recorded.")
            continue
        run_ids.add(reference[1])
        is_right = _is_right(cells, label)
        unmarked += is_right is None
        if is_marked:
            one = Mark(int(reference[2]) - 1, reference[3], is_right, cells["bonne_valeur"], cells["valeur"], label)
            if (twin := marks.setdefault((one.row, one.field), one))[:4] != one[:4]:
                raise InputError(f"{label} contradicts {twin.label}. Nothing was recorded.")
    if len(run_ids) != 1:
        raise InputError(f"{path} must hold the sample of one run, with its ref column.")
    return run_ids.pop(), list(marks.values()), unmarked


def _is_right(cells: Mapping[str, str], label: str) -> bool | None:
    right, wrong = (_ticked(cells[name], f"{label}, column {name}") for name in ("juste", "faux"))
    if wrong and not right:
        return False
    if right and not wrong:
        return True
    if right is False and wrong is None:
        return False
    # Two noes are check boxes that nobody has ticked. One under `faux` alone could mean either.
    if right == wrong and not right:
        return False if cells["bonne_valeur"] else None
    raise InputError(f"{label} is unclear: put x under juste or under faux. Nothing was recorded.")


def _ticked(cell: str, label: str) -> bool | None:
    if not cell or (word := cell.lower().rstrip(".!\ufe0f")) in _UNSURE:
        return None
    if word not in _YES | _NO:
        raise InputError(f"{label}: {cell!r} is not x, oui, non or ?. Nothing was recorded.")
    return word in _YES

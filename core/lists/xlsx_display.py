"""What an XLSX sheet shows and the workbook library leaves out: leading zeros, errors, and the targets of links.

openpyxl has these, but gives links only once it holds every cell of every sheet in memory.
"""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

from xlsxwriter.utility import xl_cell_to_rowcol

Cells = defaultdict[int, dict[int, str]]  # by column, then by row, from 0
_LITERAL = r'"[^"]*"|\\.|[ ()+-]'
_PIECE = re.compile(rf"{_LITERAL}|[0#]")
_DIGIT_MASK = re.compile(rf"(?:{_PIECE.pattern})+")
_CONDITION = re.compile(r"\[(<=|<|>=|>)(\d+)\]")
_PADS = re.compile(r'^(?:\[[<>=\d]+\])?[ "\\(]*(?:0(?:[ "\\)]|\\\.|"\.)*[0#]|\+|#+\\ #+\\ #+\\ #)')
_LINK_FORMULA = re.compile(r'(?i)HYPERLINK\(\s*"([^"]+)"\s*[,;)]')
_MARKS = (b"hyperlink ", b"HYPERLINK(", b't="e"')
_CHUNK_BYTES = 1 << 22


@dataclass
class Display:
    texts: Cells = field(default_factory=lambda: defaultdict(dict))
    links: Cells = field(default_factory=lambda: defaultdict(dict))


def read_display(archive: ZipFile, sheet_name: str) -> Display | None:
    """None for a workbook of another format."""
    book = next((target for target in _relations(archive, "").values() if target.endswith("workbook.xml")), None)
    if book is None:
        return None
    sheets = ElementTree.fromstring(archive.read(book)).iterfind(".//{*}sheet")
    sheet_id = next(_relation_id(sheet) for sheet in sheets if sheet.get("name") == sheet_name)
    parts = _relations(archive, book)
    part, display = parts[sheet_id], Display()
    masks = next((_digit_masks(archive.read(name)) for name in parts.values() if name.endswith("styles.xml")), {})
    if not masks and not _mentions_any(archive, part):
        return display
    targets = _relations(archive, part)
    with archive.open(part) as file:
        for _, element in ElementTree.iterparse(file):
            tag = element.tag.rpartition("}")[2]
            if tag == "c" and element.get("r"):
                _note_cell(display, element, masks)
            elif tag == "hyperlink" and (target := targets.get(_relation_id(element))):
                row, column = xl_cell_to_rowcol(element.attrib["ref"].partition(":")[0])
                display.links[column][row] = target
            elif tag == "row":
                element.clear()
    return display


def _note_cell(display: Display, cell: ElementTree.Element, masks: dict[str, str]) -> None:
    kind, mask = cell.get("t", "n"), masks.get(cell.get("s", "0"))
    if kind not in ("e", "str") and not mask and len(cell) < 2:
        return
    row, column = xl_cell_to_rowcol(cell.attrib["r"])
    value = cell.findtext("{*}v") or ""
    if link := _LINK_FORMULA.search(cell.findtext("{*}f") or ""):
        display.links[column][row] = link[1]
    if kind == "e":
        display.texts[column][row] = value
    elif kind == "n" and mask and value and (number := float(value)).is_integer() and number >= 0:
        display.texts[column][row] = _shown(int(number), mask)


def _shown(number: int, number_format: str) -> str:
    """`145000002` under `0#" "##" "##" "##" "##` is `01 45 00 00 02`."""
    mask = next((_CONDITION.sub("", part) for part in number_format.split(";") if _applies(part, number)), "")
    if not _DIGIT_MASK.fullmatch(mask):
        return str(number)
    digits, pieces = list(str(number)), _PIECE.findall(mask)
    places = [index for index, piece in enumerate(pieces) if piece in ("0", "#")]
    shown = [piece[1:] if piece[0] == "\\" else piece.strip('"') for piece in pieces]
    for index in reversed(places):
        shown[index] = digits.pop() if digits else pieces[index].strip("#")
    shown.insert(places[0] if places else 0, "".join(digits))
    return "".join(shown).strip()


def _applies(section: str, number: int) -> bool:
    if not (condition := _CONDITION.match(section)):
        return True
    sign = "=" if number == int(condition[2]) else "<" if number < int(condition[2]) else ">"
    return sign in condition[1]


def _digit_masks(styles: bytes) -> dict[str, str]:
    """By style number, the formats of postcodes, phones and codes. Those of amounts leave a number a number."""
    root = ElementTree.fromstring(styles)
    formats = {each.get("numFmtId"): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    used = (formats.get(style.get("numFmtId"), "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {
        str(number): code
        for number, code in enumerate(used)
        if _PADS.match(code) and _DIGIT_MASK.fullmatch(_CONDITION.sub("", code.partition(";")[0]))
    }


def _mentions_any(archive: ZipFile, part: str) -> bool:
    """Searching the bytes is far quicker than parsing them."""
    with archive.open(part) as file:
        text = b""
        while chunk := file.read(_CHUNK_BYTES):
            text = text[-16:] + chunk
            if any(mark in text for mark in _MARKS):
                return True
    return False


def _relations(archive: ZipFile, part: str) -> dict[str, str]:
    """By ID, the parts and the web addresses that a part refers to."""
    folder, name = posixpath.split(part)
    if (listed := posixpath.join(folder, "_rels", f"{name}.rels")) not in archive.namelist():
        return {}
    return {
        each.attrib["Id"]: each.attrib["Target"]
        if each.get("TargetMode") == "External"
        else posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/")
        for each in ElementTree.fromstring(archive.read(listed))
    }


def _relation_id(element: ElementTree.Element) -> str:
    return next((value for name, value in element.items() if name.endswith("}id")), "")

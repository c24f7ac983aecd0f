"""Legal forms: French and British."""

import re
from pathlib import Path

from ...values.text import words

# Spaced initials ("S. A. R. L.") are one token.
_TOKEN = re.compile(r"\w\.?(?: \w\.?){1,7}(?![^\s)\],])|[^\s()\[\],]+")
_EMPTY_BRACKETS = re.compile(r"\( ?\)|\[ ?\]")
_LOOSE_ENDS = " ,-–—/&:"
# After these, "Ste" is a saint and not a société.
SAINTS = frozenset({
    "agathe", "agnes", "anne", "apolline", "barbe", "baume", "bernadette", "catherine", "cecile", "claire", "clotilde",
    "colombe", "croix", "elisabeth", "eulalie", "famille", "foy", "genevieve", "helene", "jeanne", "lucie",
    "madeleine", "marguerite", "marie", "marine", "marthe", "maxime", "odile", "rita", "rose", "sophie", "suzanne",
    "therese", "ursule", "victoire",
})  # fmt: skip

_TABLE = [
    line.split("\t")
    for line in Path(__file__).with_name("legal_forms.tsv").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
]
FORMS = {spelling: form for spelling, form, _ in _TABLE}
ANYWHERE = {spelling for spelling, _, where in _TABLE if where == "anywhere"}
AT_START = {spelling for spelling, _, where in _TABLE if where != "end"}
AT_END = {spelling for spelling, _, where in _TABLE if where != "start"}
_LONGEST = max(len(spelling.split()) for spelling in FORMS)


def _spelling(token: str) -> str:
    parts = words(token)
    return "".join(parts) if all(len(part) == 1 for part in parts) else " ".join(parts)


def _forms_in(name: str) -> list[tuple[int, int, str]]:
    """(start, end, form), in order. A name that is nothing but forms keeps the last one as its name."""
    tokens = [(token.span(), spelling) for token in _TOKEN.finditer(name) if (spelling := _spelling(token[0]))]
    spellings = [spelling for _, spelling in tokens]
    first, last, found = 0, len(tokens), []

    def take(start: int, end: int) -> int:
        found.append((tokens[start][0][0], tokens[end - 1][0][1], FORMS[" ".join(spellings[start:end])]))
        return end - start

    def sizes() -> range:
        return range(min(_LONGEST, last - first - 1), 0, -1)

    while size := next((n for n in sizes() if " ".join(spellings[first : first + n]) in AT_START), 0):
        if spellings[first] == "ste" and spellings[first + 1] in SAINTS:
            break
        first += take(first, first + size)
    while size := next((n for n in sizes() if " ".join(spellings[last - n : last]) in AT_END), 0):
        last -= take(last - size, last)
    for position in range(first + 1, last - 1):
        if spellings[position] in ANYWHERE:
            take(position, position + 1)
    return sorted(found)


def strip_legal_form(name: str) -> str:
    """The name as written, less its legal form: "S.A.R.L. Dupont (Ets)" is "Dupont"."""
    name = " ".join(name.split())
    forms = _forms_in(name)
    if not forms:
        return name
    starts, ends = [0, *(end for _, end, _ in forms)], [*(start for start, _, _ in forms), len(name)]
    kept = " ".join("".join(name[start:end] for start, end in zip(starts, ends, strict=True)).split())
    return " ".join(_EMPTY_BRACKETS.sub("", kept).split()).strip(_LOOSE_ENDS)


def legal_forms(name: str) -> frozenset[str]:
    """The forms that a name states, each under one spelling: EURL is "sarl", SASU is "sas"."""
    return frozenset(form for _, _, form in _forms_in(" ".join(name.split()))) - {"house"}

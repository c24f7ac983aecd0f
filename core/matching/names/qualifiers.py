"""What lists add to a name to tell one establishment from another."""

import re

from ...values.text import fold, words
from ..places import town_key
from .forms import strip_legal_form

_SEPARATOR = re.compile(r" [-–—/|:] ?|[-–—|:,;] | ?[(\[]")
_BRANCH = "agence|antenne|site|etablissement|ets|succursale|bureau|depot|usine|magasin|delegation|direction|secteur"
_QUALIFIER = re.compile(rf"(?:{_BRANCH}|siege|unite|point de vente|branch|head office)\b")
# With no separator, only "<branch> de <the row's town>" is safe to drop: "Grande Agence de Voyages" is a name.
_BRANCH_OF = re.compile(rf" (?:{_BRANCH}|établissement|dépôt|délégation) (?:de |du |des |d['’ ])?", re.IGNORECASE)
_LONGEST_TOWN = 80


def _is_town(text: str, town: str | None) -> bool:
    return bool(town) and len(text) <= _LONGEST_TOWN and town_key(text) == town_key(town or "") != ""


def strip_qualifier(name: str, town: str | None = None) -> str:
    """The name as written, less its branch: "NALDEO - SITE DE TARNOS" is "NALDEO"."""
    name = " ".join(name.split())
    separators = list(_SEPARATOR.finditer(name))
    ends = [*(separator.start() for separator in separators[1:]), len(name)]
    for separator, end in zip(separators, ends, strict=False):
        part = name[separator.end() : end].strip(" )]")
        is_department = part.isdecimal() and len(part) in (2, 5)
        if _QUALIFIER.match(fold(part)) or is_department or _is_town(part, town):
            head = name[: separator.start()].strip()
            if words(head) and not _is_town(strip_legal_form(head), town):
                return head
    for branch in _BRANCH_OF.finditer(name, max(0, len(name) - _LONGEST_TOWN)) if town else ():
        if _is_town(name[branch.end() :], town) and len("".join(words(name[: branch.start()]))) > 3:
            return name[: branch.start()]
    return name


def name_parts(name: str) -> list[str]:
    """The names within one cell: "AUBERGE DU DETOUR (DUPONT Yannick)" holds two."""
    return [part for piece in _SEPARATOR.split(" ".join(name.split())) if words(part := piece.strip(" )]"))]

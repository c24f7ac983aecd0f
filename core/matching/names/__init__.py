"""Company names as lists write them: with legal forms, branch qualifiers and abbreviations."""

from ....schemas.records import Company
from ...values.text import words
from ..places import SAINT
from .forms import legal_forms, strip_legal_form
from .keys import Keys, keys_of
from .qualifiers import name_parts, strip_qualifier

__all__ = [
    "Keys", "is_named_in", "keys_of", "legal_forms", "name_key", "name_parts", "name_words", "strip_legal_form",
    "strip_qualifier", "written_names",
]  # fmt: skip


def written_names(company: Company) -> list[str]:
    """Every name that the row goes by, the list's own first."""
    names = (company.nom, company.enseigne, company.nom_legal, *(company.other_names or "").split("|"))
    return list(dict.fromkeys(filter(None, names)))


def name_words(name: str, town: str | None = None) -> list[str]:
    """For spelling a name, as in a domain: folded, without legal form or qualifier, and with "St" spelt out."""
    return [SAINT.get(word, word) for word in words(strip_legal_form(strip_qualifier(name, town)))]


def name_key(name: str, town: str | None = None) -> str:
    """For comparing names: equal for "Asso Les Lucioles" and "ASSOCIATION LES LUCIOLES - Antenne de Pau"."""
    return keys_of(strip_qualifier(name, town)).bare


def is_named_in(text: str, name: str) -> bool:
    """Whether a short text, such as a title, holds the whole name."""
    wanted = keys_of(name).words
    return bool(wanted) and f" {' '.join(wanted)} " in f" {' '.join(keys_of(text).words)} "

"""Company names as lists write them: with legal forms, branch qualifiers and abbreviations."""

from ...values.text import words
from ..places import SAINT
from .forms import legal_forms, strip_legal_form
from .qualifiers import name_parts, strip_qualifier

__all__ = ["legal_forms", "name_parts", "name_words", "strip_legal_form", "strip_qualifier"]


def name_words(name: str, town: str | None = None) -> list[str]:
    """Folded, without legal form or qualifier, and with "St" spelt out."""
    return [SAINT.get(word, word) for word in words(strip_legal_form(strip_qualifier(name, town)))]

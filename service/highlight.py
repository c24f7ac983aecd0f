"""Marking, in an excerpt, the values that it was quoted for."""

from collections.abc import Iterable
from itertools import groupby

from markupsafe import Markup, escape

from ..core.values.text import words

_SHORTEST, _SIREN_DIGITS = 3, 9


def highlighted(text: str, values: Iterable[object]) -> Markup:
    """Case, accents, spaces and punctuation are ignored, so `123456789` marks `123 456 789`."""
    spelled = [(letter, position) for position, char in enumerate(text) for letter in "".join(words(char))]
    squashed, marked = "".join(letter for letter, _ in spelled), set[int]()
    for needle in {needle for value in values if value for needle in _spellings(str(value))}:
        at = squashed.find(needle) if len(needle) >= _SHORTEST else -1
        while at >= 0:
            start, end = spelled[at][1], spelled[at + len(needle) - 1][1] + 1
            may_run_on = len(needle) == _SIREN_DIGITS and needle.isdecimal()  # into the rest of a SIRET
            if not text[start - 1 : start].isalnum() and (may_run_on or not text[end : end + 1].isalnum()):
                marked.update(range(start, end))
            at = squashed.find(needle, at + 1)
    runs = groupby(enumerate(text), key=lambda placed: placed[0] in marked)
    pieces = ((is_marked, "".join(char for _, char in run)) for is_marked, run in runs)
    return Markup().join(
        Markup("<mark>{}</mark>").format(piece) if is_marked else escape(piece) for is_marked, piece in pieces
    )


def _spellings(value: str) -> list[str]:
    """A phone number is stored in international form, and usually printed in national form."""
    squashed = "".join(words(value))
    if value.startswith("+") and squashed.isdecimal():
        national = squashed[2:]
        return [squashed, f"0{national}", f"{squashed[:2]}0{national}"]
    return [squashed]

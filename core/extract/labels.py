"""Reading the value that follows a label, on the same line, in the next cell or under a heading."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from stringzilla import find

from .attribution import Speaker, speaker_at
from .markup import HEADINGS
from .page_text import PageText, Zone

_MOST_TRIES = 8  # for each label
# Under a title, a table may put a label of its own before the value.
_VALUE = re.compile(rf"[ :\n{HEADINGS}«\"“–-]{{0,8}}+(?:(?i:raison sociale|nom|société) ?[:\n] ?)?([^\n]{{1,200}})")
_UNFILLED = re.compile(
    r"[\[{<_*(?]|\.\.\.|x{3}|a (?:completer|renseigner|definir|preciser|venir)|votre |vos |nom (?:de|du|et|prenom)\b"
    r"|prenom\b|non (?:renseigne|communique|applicable)|en cours|n/?[ac]\b|lorem|your "
)


class Field(NamedTuple):
    value: str
    matched_text: str


class Label:
    """`stem` is looked for at C speed; the patterns must then match just after and just before it, in folded text."""

    def __init__(self, stem: str, after: str = "", before: str = r"\b") -> None:
        self._stem, self._after, self._before = (
            stem.encode("latin-1"),
            re.compile(after),
            re.compile(f"(?:{before}){re.escape(stem)}$"),
        )

    def spans(self, text: PageText) -> Iterator[tuple[int, int]]:
        folded, end = text.folded, 0
        for _ in range(10 * _MOST_TRIES):
            if (start := find(text.folded_bytes, self._stem, end)) < 0:
                return
            end = start + len(self._stem)
            if (rest := self._after.match(folded, end)) and self._before.search(folded, max(0, start - 30), end):
                yield start, rest.end()


def values_after(text: PageText, labels: tuple[Label, ...], speaker: Speaker = Speaker.OWNER) -> Iterator[Field]:
    """The rest of the line after each label, surest label first, in that speaker's small print."""
    for label in labels:
        for start, end in islice(label.spans(text), _MOST_TRIES):
            value = _VALUE.match(text.text, end)
            if not value or _UNFILLED.match(text.folded, value.start(1)) or text.zone_at(start) is Zone.BODY:
                continue
            if speaker_at(text, value.start(1)) is speaker:
                yield Field(value[1].strip(), text.excerpt(start, min(value.end(), value.start(1) + 60)))

"""The sentences around a contact, each with its sense."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .introduction_words import UK_POSTCODE
from .markup import FOOTER_END, FOOTER_START, HEADINGS, TARGET_END, TARGET_START
from .own_words import OwnWords
from .page_text import PageText
from .wording import Sense, sense_of

_REACH, _ENTRY = 500, 60  # in characters
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}|.\d\d\d|. \d\d|.\.fr|...\)|[ .'][a-zà-ÿ]{3})\. (?=[A-ZÀ-Ý])|[!?] | [|·•] ")
_CONTACT, _POSTCODE = re.compile(r"@|(?:\d[ .-]?){9}"), re.compile(rf"\b\d{{5}} [a-z]|{UK_POSTCODE}")
_REST_OF_CLAUSE = re.compile(
    rf"(?:[^{TARGET_START}{TARGET_END}\n]{{0,200}}{TARGET_END} ?)?(?:[\w.+-]+@[\w.-]*\w|[+(\d][\d ().+-]*\d)?"
    rf"((?:(?! ou | et | - |\. )[^\n|·©!?@\d{TARGET_START}]){{0,100}})"
)
_ABOUT_IT = re.compile(
    r"[^a-z\1-\6]{1,40}(?:ce numero|ces coordonnees|cette (?:adresse|ligne)|il sonne|c'est|il s'agit)([^\n.!?]{0,100})"
)


class Sentence(NamedTuple):
    said: str  # folded
    sense: Sense
    is_its_own: bool  # it runs up to the contact
    is_above: bool  # it is on an earlier line

    @property
    def is_heading(self) -> bool:
        return self.said.startswith(tuple(HEADINGS))

    @property
    def is_entry(self) -> bool:
        """A line of a menu or a card, rather than prose or a label."""
        return self.is_above and len(self.said) < _ENTRY and not self.said.endswith((":", ".", "!", "?"))

    @property
    def has_a_contact(self) -> bool:
        return bool(_CONTACT.search(self.said))

    @property
    def has_postcode(self) -> bool:
        return bool(_POSTCODE.search(self.said))


class Sentences:
    """Of one page, for one company."""

    def __init__(self, text: PageText, own: OwnWords) -> None:
        self._text, self._own = text, own
        self._senses: dict[tuple[int, int], Sense] = {}

    def before(self, at: int) -> Iterator[Sentence]:
        """Nearest first, up to the footer's edge."""
        text, end = self._text.text, at
        while end > max(0, at - _REACH):
            line = max(0, end - _REACH, text.rfind("\n", max(0, end - _REACH), end) + 1)
            if text[line] in (FOOTER_START, FOOTER_END):
                return
            starts = [line, *(stop.end() for stop in _SENTENCE_END.finditer(text, line, end))]
            for span in reversed(list(zip(starts, [*starts[1:], end], strict=True))):
                said = self._text.folded[slice(*span)].strip(" ")
                yield Sentence(said, self._sense(*span), is_its_own=span[1] == at, is_above=end < at)
            end = line - 1

    def sense_after(self, at: int) -> Sense:
        """That of the rest of the contact's clause, or of the next sentence if that is about the contact."""
        if not (rest := _REST_OF_CLAUSE.match(self._text.folded, at)):
            return Sense.LABEL
        about_it = _ABOUT_IT.match(self._text.folded, rest.end())
        return self._sense(*(about_it or rest).span(1))

    def _sense(self, start: int, end: int) -> Sense:
        if (start, end) not in self._senses:
            self._senses[start, end] = sense_of(self._text.text[start:end], self._text.folded[start:end], self._own)
        return self._senses[start, end]

"""Whose is this? A page names the business, its host, its agency and a mediator, each with an address and a number.

The owner speaks until a cue ("Hébergeur", "Site réalisé par") introduces someone else. A cue that is a title
holds for its section; one within a line holds for that line and the contact details just below it.
"""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ...schemas.records import Evidence
from ..web.page import Page, once_per_page
from .attribution_keywords import Cue, cues_in
from .markup import FOOTER_END, FOOTER_START, HEADINGS
from .page_text import PageText, Zone, page_text, printable
from .parties import Speaker

__all__ = ["Mention", "Passage", "Speaker", "Zone", "passages", "speaker_at", "turns"]

MAX_PASSAGES = 5000
# In characters after the cue.
_SECTION_REACH, _LINE_REACH, _REACH_OUTSIDE_LEGAL_TEXT = 900, 450, 250
_TITLE_LENGTH, _DETAIL_LENGTH = 70, 160
_NUMBERED_TITLE = re.compile(r"(?:article )?(?:\d{1,2}|[ivx]{1,4}) ?[.):-] ?[a-z][^\d\n]{3,60}\n")
_DETAIL = re.compile(r"(?:siege|adresse|tel|dont|situe|societe|sa[sr]|rcs|sire|immatricul|address)")
_END_OF_CREDIT = re.compile(r"[|·©]")
_END_OF_SENTENCE = re.compile(r"(?<=[a-z\d)]{4})\. (?!tel|adresse|site|mail|e-mail|courriel|siege)")
# These are often named in passing, in the middle of the owner's own details ("déclaré à la CNIL").
_PASSING = (Speaker.REGULATOR, Speaker.OTHER)


class Mention(NamedTuple):
    """A value that a page shows."""

    value: str
    speaker: Speaker
    zone: Zone
    matched_text: str
    form: str  # how it was written: "mailto", "JSON-LD", "TVA"...
    position: int | None = None  # in `page_text(page).text`
    is_withdrawn: bool = False  # the page says not to use it

    def evidence(self, kind: str, page: Page, rejected_as: str | None = None) -> Evidence:
        if self.speaker is not Speaker.OWNER:
            rejected_as = f"appartient à {self.speaker}".replace("à le ", "au ")
        note = rejected_as or f"{self.form}, {self.zone}{', script du site' * page.is_from_script}"
        return Evidence(
            kind, self.value, page.url, page.status, self.matched_text, not rejected_as, note, page.fetched_at
        )


class Passage(NamedTuple):
    """A line, or the part of one that has a single speaker."""

    text: str
    speaker: Speaker
    zone: Zone
    is_heading: bool
    start: int  # in `page_text(page).text`


class Turn(NamedTuple):
    start: int
    end: int
    speaker: Speaker


@dataclass(slots=True)
class _Scope:
    """Whom a cue introduced, and how far that holds."""

    speaker: Speaker = Speaker.OWNER
    until: int = 0
    is_section: bool = False
    heading: str = ""  # the mark of the heading that gave it
    awaits_name: bool = False  # the cue ended its line

    def covers(self, line: str, start: int, zone: Zone) -> bool:
        if start > self.until or line[0] in (FOOTER_START, FOOTER_END, "©"):
            return False
        if line[0] in HEADINGS:
            return self.awaits_name or "" < self.heading < line[0]
        if _NUMBERED_TITLE.match(line):
            return False
        if self.awaits_name or self.is_section:
            return True
        if (
            line.strip() == "contact"
            or self.speaker in _PASSING
            or (zone is not Zone.LEGAL and self.speaker is Speaker.AGENCY)
        ):
            return False
        return len(line) <= _DETAIL_LENGTH or bool(_DETAIL.match(line))


def speaker_at(text: PageText, position: int) -> Speaker:
    """Reads only the few lines that lead up to the position."""
    reach = _SECTION_REACH if position >= text.legal_from else _REACH_OUTSIDE_LEGAL_TEXT
    start = max(0, position - reach - _TITLE_LENGTH)
    start = max(start, text.text.rfind(FOOTER_START, start, position))
    line_end = text.folded.find("\n", position, position + _TITLE_LENGTH)
    end = line_end + 1 if line_end >= 0 else position + _TITLE_LENGTH
    return next((turn.speaker for turn in turns(text, start, end) if turn.end > position), Speaker.OWNER)


@once_per_page
def passages(page: Page) -> list[Passage]:
    """The whole page, in order. Costly on long pages: for one hit, use `speaker_at`."""
    text = page_text(page)
    return [
        Passage(said, speaker, text.zone_at(start), text.text[start] in HEADINGS, start)
        for start, end, speaker in islice(turns(text, 0, len(text.text)), MAX_PASSAGES)
        if (said := printable(text.text[start:end]))
    ]


def turns(text: PageText, start: int, end: int) -> Iterator[Turn]:
    """Splits a stretch of the text into lines, and lines where the speaker changes. The owner speaks first."""
    scope, zone = _Scope(), text.zone_at(start)
    for line in text.folded[start:end].splitlines(keepends=True):
        line_end = start + len(line)
        if line[0] in (FOOTER_START, FOOTER_END) or start - 1 <= text.legal_from < line_end:
            zone = text.zone_at(line_end)
        if scope.speaker is not Speaker.OWNER and not scope.covers(line, start, zone):
            scope = _Scope()
        scope.awaits_name = False
        cues = cues_in(line, zone)
        if cues and zone is not Zone.BODY and (taken := text.builders_titles):
            cues = tuple(c._replace(speaker=Speaker.AGENCY) if line.startswith(taken, c.start) else c for c in cues)
        if cues and _is_title(line, cues):
            scope = _scope_of_title(line, cues, line_end, zone)
            yield Turn(start, line_end, scope.speaker)
        elif cues or scope.speaker is not Speaker.OWNER:
            scope = yield from _split_line(text.folded, Turn(start, line_end, scope.speaker), cues, scope, zone)
        else:
            yield Turn(start, line_end, Speaker.OWNER)
        start = line_end


def _is_title(line: str, cues: Sequence[Cue]) -> bool:
    """A heading, or a short line that is little more than its cue."""
    if len(line) > _TITLE_LENGTH:
        return False
    return line[0] in HEADINGS or (not line[cues[-1].end :].strip(" :\n") and cues[0].start < 25)


def _scope_of_title(line: str, cues: Sequence[Cue], end: int, zone: Zone) -> _Scope:
    # Under "Éditeur et hébergeur", the owner comes first.
    if any(cue.speaker is Speaker.OWNER for cue in cues):
        return _Scope()
    is_legal = zone is Zone.LEGAL
    heading = line[0] if line[0] in HEADINGS else ""
    reach = (_SECTION_REACH if heading else _LINE_REACH) if is_legal else _REACH_OUTSIDE_LEGAL_TEXT
    if not (is_legal or heading) and cues[0].speaker is Speaker.OTHER and ":" not in line:
        return _Scope()  # an entry of a menu
    is_section = is_legal or (bool(heading) and cues[0].speaker is not Speaker.AGENCY)
    return _Scope(cues[0].speaker, end + reach, is_section, heading, awaits_name=True)


def _split_line(
    folded: str, line: Turn, cues: Sequence[Cue], scope: _Scope, zone: Zone
) -> Generator[Turn, None, _Scope]:
    start = line.start
    for cue in [*cues, None]:
        end = line.start + cue.start if cue else line.end
        if scope.speaker is not Speaker.OWNER and (stop := _end_of_scope(folded, start, end, scope, zone)) < end:
            yield Turn(start, stop, scope.speaker)
            start, scope = stop, _Scope()
        if cue and cue.speaker is not scope.speaker:
            if end > start:
                yield Turn(start, end, scope.speaker)
            reach = _LINE_REACH if zone is Zone.LEGAL else _REACH_OUTSIDE_LEGAL_TEXT
            start, scope = (
                end,
                _Scope(
                    cue.speaker, line.start + cue.end + reach, scope.is_section and cue.speaker is not Speaker.OWNER
                ),
            )
        elif cue:
            scope.until = max(scope.until, line.start + cue.end + _REACH_OUTSIDE_LEGAL_TEXT)
    yield Turn(start, line.end, scope.speaker)
    if cues and folded[start : line.end].rstrip().endswith(":"):
        scope.is_section = scope.awaits_name = zone is Zone.LEGAL
    return scope


def _end_of_scope(folded: str, start: int, end: int, scope: _Scope, zone: Zone) -> int:
    """Where, within a line, a third party stops speaking."""
    end = min(end, max(start, scope.until))
    if scope.is_section:
        return end
    if zone is not Zone.LEGAL and (stop := _END_OF_CREDIT.search(folded, start, end)):
        return stop.start()
    if scope.speaker in _PASSING and (stop := _END_OF_SENTENCE.search(folded, start, end)):
        return stop.end()
    return end

"""The lines in which a site may give its owner's name."""

import re
from collections.abc import Iterator
from itertools import islice

from ..extract.attribution import Speaker, speaker_at, turns
from ..extract.json_ld import organisations, texts_of, types_of
from ..extract.legal_fields import company_name
from ..extract.markup import FOOTER_START
from ..extract.page_text import PageText, Zone, page_text
from ..extract.scanning import Scanner, scanner
from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import fold, words
from ..web.page import Page, once_per_page
from .quoting import quote, source_of
from .records import NameFact, Spot

_MOST_HITS, _MOST_LINES = 12, 8  # of each kind of cue, and kept, on one page
_REACH = 160  # characters between a cue and a name
_TAIL = 2000  # the end of a page, where a footer is even if no markup says so
_LEGAL_OPENING = 8000  # the publisher is named before the clauses
_COPYRIGHT = scanner(r"©|copyright|droits reserves|rights reserved")
# Menus and lists of partners are on legal pages too: the publisher's name is the one next to these.
_PUBLISHER = scanner(
    r"\b(?:edit(?:eu|r|e|ion)|proprieta|propriete(?:[^ ]| [^i])|raison sociale|denomination|exploite"
    r"|owned|operated|trading)"
)
_COMPANY = scanner(r"\b(?:responsable|publication|societe|entreprise)\b")
_DETAILS = scanner(r"\b(?:\d{5}|sire[nt]|rcs|capital|siege|loi 1901|registered|[a-z]{1,2}\d\w? \d[a-z]{2})\b")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Ý][\w&]*")
# With the word on each side, which tells "rue Martin" and "Martin couverture" from "Martin".
_RUN = re.compile(
    r"(?<!\S)(?:© )?[^\s.]{1,20}+ [A-ZÀ-Ý][^\s,]*+(?: (?:[^\s,]{1,3} ){0,2}[A-ZÀ-Ý][^\s,]*+){0,9}+(?: \w+)?"
)
_LINE = re.compile(r"[^\n]+")
_LABELS = frozenset({
    "edition", "site", "informations", "directeur", "directrice", "responsable", "publication", "societe", "forme",
    "presentation", "identification", "identite", "article", "numero", "n", "code", "ape", "naf", "ce", "fax", "e",
    "courriel", "social", "legal", "conformement", "cedex", "politique", "conditions",
})  # fmt: skip
_NOT_OWNERS = frozenset({"ListItem", "ImageObject", "WebPage", "Place", "Question", "Service", "SiteNavigationElement"})


@once_per_page
def headlines(home: Page) -> list[NameFact]:
    headings = [node.text(separator=" ") for node in home.tree.css("h1")[:2]]
    site_names = [node.attrs.get("content") or "" for node in home.tree.css('meta[property="og:site_name"]')[:1]]
    owners = [thing for thing in organisations(home) if _NOT_OWNERS.isdisjoint(types_of(thing))][:4]
    declared = [name for thing in owners for key in ("name", "legalName") for name in texts_of(thing, key)[:1]]
    texts = dict.fromkeys(quote(text[:300]) for text in (home.title, *headings, *site_names, *declared))
    return [NameFact(source_of(home), text, Spot.HEADLINE) for text in texts if text]


@once_per_page
def publisher(page: Page) -> NameFact | None:
    text = page_text(page)
    name = company_name(text) if text.has_legal_text else None
    return NameFact(source_of(page), quote(name.value), Spot.SMALL_PRINT) if name else None


@once_per_page
def small_print(page: Page) -> list[NameFact]:
    """What the owner signs: a copyright, the head of an address, a legal notice's publisher."""
    text, found, seen = page_text(page), dict[str, None](), set[int]()
    for start, end, is_copyright in _signed_clauses(text):
        if start in seen or not (is_copyright or _holds_name(text.text[start:end])):
            continue
        seen.add(start)
        if speaker_at(text, start) is not Speaker.OWNER:
            continue
        # A copyright line often ends with the agency's credit.
        said = " | ".join(text.text[t.start : t.end] for t in turns(text, start, end) if t.speaker is Speaker.OWNER)
        found[quote(said)] = None
        if len(found) == _MOST_LINES:
            break
    return [NameFact(source_of(page), said, Spot.SMALL_PRINT) for said in found if said]


def _signed_clauses(text: PageText) -> Iterator[tuple[int, int, bool]]:
    """Surest first, each with whether it is a copyright, where a name may lack its capital."""
    folded, legal = text.folded, text.legal_from
    footer = at if (at := text.text.find(FOOTER_START)) >= 0 else len(folded)

    def hits(cue: Scanner, start: int, length: int = len(folded), most: int = _MOST_HITS) -> list[int]:
        return [hit.start() for hit in islice(cue.finditer(text.folded_bytes, start, start + length), most)]

    def within(start: int, end: int) -> list[tuple[int, int, bool]]:
        return [(*span, False) for span in _clauses(text.text, start, end) if text.zone_at(span[1]) is not Zone.BODY]

    for at in hits(_PUBLISHER, legal, _LEGAL_OPENING, 3):
        yield from within(at, at + _REACH)[:3]
    for at in hits(_COPYRIGHT, max(0, min(footer, len(folded) - _TAIL)))[-3:]:
        yield from ((*span, True) for span in _clauses(text.text, at, at + 1))
    for at in hits(_DETAILS, legal, _LEGAL_OPENING, 4) + hits(_DETAILS, footer):
        yield from within(max(0, at - _REACH), at)[:-6:-1]
    for at in hits(_COMPANY, legal, _LEGAL_OPENING):
        yield from within(at, at + _REACH)[:2]


def _clauses(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The short lines that overlap a stretch of text, whole; of long lines, the runs of capitalised words in it."""
    first = max(text.rfind("\n", 0, start), start - _REACH, 0)
    for line in _LINE.finditer(text, first, end + _REACH):
        spans = [line.span()] if len(line[0]) < _REACH else [run.span() for run in _RUN.finditer(text, *line.span())]
        yield from (span for span in spans if span[1] > start and span[0] < end)


def _holds_name(line: str) -> bool:
    known = vocabulary()
    if not known.ways.isdisjoint(words(line[:20])[:2]):
        return False
    capitalised = set(map(fold, _CAPITALISED.findall(line)))
    return bool(capitalised - _LABELS - known.boundaries - known.small)

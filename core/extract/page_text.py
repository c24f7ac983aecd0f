"""A page's visible text as one string, so that readers find their rare hits without visiting every block."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from ..values.text import fold
from ..values.urls import path_of
from ..web.page import AS_HTML, Page, once_per_page
from .editors import director_is_builder, editor_is_builder
from .embedded import embedded_markup
from .limits import both_ends
from .markup import FOOTER_END, FOOTER_START, HEADINGS, TARGET_END, TARGET_START, visible_text
from .scanning import scanner

MAX_TEXT_LENGTH = 400_000  # past this, the start and the end are kept
MAX_HITS = 300  # of one kind on a page: more is a directory or an attack, and the rest are not looked at
SHELL_TEXT_LENGTH = 200

_LATIN_1 = {letter: fold(chr(letter))[:1] for letter in range(256) if chr(letter).isalpha()}
_FOLD = bytes(ord(_LATIN_1.get(code) or chr(code)) for code in range(256))
_TYPOGRAPHY = {"’": "'", "–": "-", "—": "-", "‑": "-", "•": "·", "∙": "·"}
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_NUMBER = re.compile(rb"0(?:[ .()/\xb7-]{0,3}+0){4,60}+")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_TARGET = re.compile(rf"{TARGET_START}\w+: ?([^{TARGET_END}]*){TARGET_END}(?= ?(.{{0,80}}))")
_LEGAL_PATH = re.compile(
    r"mention|l(?:e|%c3%a9)gal|cg[uv]|conditions|terms|confidentialit|privacy|rgpd|gdpr|imprint|impressum|cookie"
    r"|credits"
    r"|donnees-perso|vie-privee"
)
_LEGAL_TITLE = scanner(
    r"\n(?:[\x01-\x06][^\n]{0,20}?(?:mentions? legal|informations legales|legal notice|privacy|conditions gen"
    r"|politique de conf)"
    r"|[\x01-\x06]?[\d .)-]{0,6}(?:editeur|edition du site|proprietaire du site|(?:direct"
    r"|responsable)\w* (?:de )?(?:la )?publi))"
)


class Zone(StrEnum):
    BODY = "corps de page"
    FOOTER = "pied de page"
    LEGAL = "mentions légales"  # the body of a legal page, or what follows a legal title on another page
    DATA = "données structurées"


@dataclass(eq=False)
class PageText:
    text: str  # one line a block, with the marks that `markup` describes
    url: str
    # Set when the page shows next to nothing until scripts run: the data they carry follows, from this position.
    scripts_from: int | None = None

    @property
    def from_scripts(self) -> bool:
        return self.scripts_from is not None

    @cached_property
    def folded_bytes(self) -> bytes:
        text = self.text
        for typographic, plain in _TYPOGRAPHY.items():
            text = text.replace(typographic, plain)
        return text.encode("latin-1", "replace").translate(_FOLD)

    @cached_property
    def folded(self) -> str:
        """Lower case without accents, position for position. What Latin-1 lacks (€, œ) is `?`."""
        return self.folded_bytes.decode("latin-1")

    @cached_property
    def numbers(self) -> list[tuple[int, int]]:
        """The span of each run of five digits or more, which spaces, dots, dashes or brackets may part."""
        runs = _NUMBER.finditer(self.folded_bytes.translate(_DIGITS_AS_ZERO))
        return both_ends([run.span() for run in runs], 5 * MAX_HITS)

    @cached_property
    def legal_from(self) -> int:
        """Where legal text starts; the text's length if there is none."""
        title = _LEGAL_TITLE.search(self.folded_bytes)
        if _LEGAL_PATH.search(path_of(self.url).lower()):
            # The menu above the page's title is not legal text.
            return title.start() if title and self.text[title.start() + 1] == HEADINGS[0] else 0
        return title.start() if title else len(self.text)

    @property
    def has_legal_text(self) -> bool:
        return self.legal_from < len(self.text)

    @cached_property
    def builders_titles(self) -> tuple[str, ...]:
        """How those of the owner's titles start that the legal notice gives to the site's builder."""
        if not self.has_legal_text:
            return ()
        notice = self.folded, self.legal_from, self.url
        editors = ("edit",) if editor_is_builder(*notice) else ()
        directors = ("responsable", "direct", "delegue") if director_is_builder(*notice) else ()
        return (*editors, *directors)

    def zone_at(self, position: int) -> Zone:
        start = self.text.rfind(FOOTER_START, 0, position)
        if start >= 0 and self.text.find(FOOTER_END, start, position) < 0 and not start < self.legal_from <= position:
            return Zone.FOOTER
        return Zone.LEGAL if position >= self.legal_from else Zone.BODY

    def before(self, position: int, length: int = 60) -> str:
        """The folded text that leads up to a hit."""
        return self.folded[max(0, position - length) : position]

    def excerpt(self, start: int, end: int) -> str:
        """A hit with a little of its line on each side, for evidence."""
        left = self.text[max(0, start - 70) : start].rpartition("\n")[2]
        right = self.text[end : end + 50].partition("\n")[0]
        return printable(_TARGET.sub(_unless_shown, left + self.text[start:end] + right))


def _unless_shown(target: re.Match[str]) -> str:
    return "" if target[2].lower().startswith(target[1].lower()) else target[0]


def printable(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


@once_per_page
def may_be_shell(page: Page) -> bool:
    """A quick test. A page with a title and a footer of its own is whole, however short."""
    tree = page.tree
    return bool(tree.tags("script")) and not (tree.css_first("h1") and tree.css_first("footer > *"))


@once_per_page
def page_text(page: Page) -> PageText:
    text = visible_text(page.tree)
    scripts_from = None
    if len(text) < SHELL_TEXT_LENGTH and may_be_shell(page):
        scripts_from = len(text)
        text += visible_text(Page(page.url, embedded_markup(page).encode(), headers=AS_HTML).tree)[1:]
    if len(text) > MAX_TEXT_LENGTH:
        text = f"{text[: MAX_TEXT_LENGTH // 2]}\n{text[-MAX_TEXT_LENGTH // 2 :]}"
    return PageText(text, page.url, scripts_from)

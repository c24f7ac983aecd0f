"""Name keys: two names are the same when they share one.

The register's import computes them in Polars from the same rewrites, so the patterns keep to the syntax that both
regex engines read alike. Synced data sets store keys: a change here needs a new version of their formats.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ...values.text import fold
from ..places import SAINT
from .forms import ANYWHERE, AT_END, AT_START, FORMS, SAINTS

Rewrites = tuple[tuple[str, str], ...]
LONGEST_NAME = 200  # the register allows 120 characters
ABBREVIATIONS = SAINT | {"ass": "association", "asso": "association", "assoc": "association"}
SHORTEST_COMPACT = 4
_ARTICLES = ("les", "le", "la", "des", "de", "du", "et", "aux", "au")


def _any_of(spellings: Iterable[str]) -> str:
    spaced = {" ".join(form) for form in spellings if form in ("sarl", "eurl", "earl", "sas", "sci")}
    return f"(?:{'|'.join(sorted({*spellings, *spaced}, key=lambda form: (-len(form), form)))})"


# From folded text to words with single spaces.
TO_WORDS: Rewrites = (
    (r"\b([a-z])\.", r"\1"),
    (r"&", " et "),
    (r"[^a-z0-9 ][^a-z0-9]*| [^a-z0-9]+", " "),  # whatever is not a word or a single space
    (rf"^ ?ste ({_any_of(SAINTS)})\b", r"sainte \1"),
)
WITHOUT_FORMS: Rewrites = (
    (rf"^(?:{_any_of(AT_START)} ){{1,3}}", ""),
    (rf"(?: {_any_of(AT_END)}){{1,3}}$", ""),
    (rf" {_any_of(ANYWHERE)} ", " "),
)
# A lone L or D is an initial unless it is elided before a vowel.
WITHOUT_ARTICLES: Rewrites = (
    (rf"\b(?:{'|'.join(_ARTICLES)}) ", ""),
    (r"\b[ld] ([aeiouyh][a-z])", r"\1"),
)

# Most names need few of the rewrites, and these tell which.
_PLAIN_WORDS = re.compile(r"(?!ste )[a-z0-9]+(?: [a-z0-9]+)*")
_FORM_WORDS = frozenset({*(form.split()[0] for form in FORMS), "s", "e"})  # the last two open "s a r l" and its like
_ARTICLE_WORDS = frozenset({*_ARTICLES, "l", "d"})
_PROPERTY_FORM = re.compile(
    rf"\b{_any_of([spelt for spelt, form in FORMS.items() if form in ('sci', 'sccv', 'gfa')])}\b"
)
_TO_WORDS, _WITHOUT_FORMS, _WITHOUT_ARTICLES = (
    [(re.compile(pattern), replacement) for pattern, replacement in rewrites]
    for rewrites in (TO_WORDS, WITHOUT_FORMS, WITHOUT_ARTICLES)
)


def _rewritten(text: str, rewrites: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rewrites:
        if pattern.search(text):  # quicker than a `sub` that finds nothing
            text = pattern.sub(replacement, text)
    return text.strip()


class Keys(NamedTuple):
    """Keys have no spaces, so joined and split words compare equal."""

    text: str  # folded, with its spaces and its legal form
    words: list[str]  # without the legal form
    whole: str  # with the legal form, which may be glued to the name: "SCIDU LAC"
    bare: str
    compact: str  # without articles either

    @property
    def says_property(self) -> bool:
        """Its legal form is a landlord's, such as SCI."""
        return bool(self.whole != self.bare and _PROPERTY_FORM.search(self.text))

    def has_other_articles(self, other: "Keys") -> bool:
        """An article may be left out, but "Le Port" is not "Du Port"."""
        if self.compact != other.compact or len({self.bare, other.bare, self.compact}) < 3:
            return False
        return bool(set(self.words) - set(other.words) and set(other.words) - set(self.words))


@lru_cache(maxsize=4096)  # a row's names are compared many times
def keys_of(name: str) -> Keys:
    text = fold(name[:LONGEST_NAME])
    return _keys_of_words(text if _PLAIN_WORDS.fullmatch(text) else _rewritten(text, _TO_WORDS))


@lru_cache(maxsize=4096)  # the register's name is most often the one just asked for
def _keys_of_words(text: str) -> Keys:
    if not _FORM_WORDS.isdisjoint(words := text.split()):
        words = _rewritten(text, _WITHOUT_FORMS).split()
    words = [ABBREVIATIONS.get(word, word) for word in words]
    bare = compact = "".join(words)
    if not _ARTICLE_WORDS.isdisjoint(words):
        compact = _rewritten(" ".join(words), _WITHOUT_ARTICLES).replace(" ", "")
    return Keys(text, words, text.replace(" ", ""), bare, compact if len(compact) >= SHORTEST_COMPACT else bare)

"""Whether a title, a line of text or a domain names a business, rather than another with some of its words."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from ....schemas.records import Company
from ...values.hosts import site_label
from ...values.text import fold, words
from ..names.forms import FORMS
from ..places import SAINT, postcodes_of, town_key, towns_of
from . import NON_PROFIT, TradeName, names_of, town_words, trade_of
from .rarity import is_distinctive, is_rare
from .vocabulary import vocabulary

_TOKEN = re.compile(r"([^\W_]+)|[|,:;·•()\[\]«»\"“”!?/©®–—\n]|[-.] | -")
_PARTS_OF_A_TITLE = re.compile(r"[|,:;·•()©–—]| - |\. ")
_MOST_CHARACTERS = 500
_SHORTEST_STEM, _FEWEST_WORDS_WITH_STEMS = 4, 3
_INSTITUTIONS = frozenset({"council", "tourism", "school"})  # never the business whose name they carry
# Their rare words are often a street or a hill, which their neighbours are named after too.
_NAMED_AFTER_PLACES = frozenset({"hotel", "camping", "holidays", "food"})


class NameMatch(IntEnum):
    NONE = 0
    PARTIAL = 1  # a distinctive name, with a word more or a word less
    WITHOUT_TRADE = 2  # "Le Chastellan" for "Hôtel Le Chastellan"
    FULL = 3


class _Token(NamedTuple):
    word: str  # empty for punctuation
    capitalised: bool


@cache
def _in_full() -> dict[str, str]:
    return SAINT | vocabulary().abbreviations


@lru_cache(maxsize=512)
def _tokens(text: str) -> list[_Token]:
    in_full = _in_full()
    spelt = ((fold(written), written[:1].isupper()) for written in _TOKEN.findall(text[:_MOST_CHARACTERS]))
    return [_Token(long, capitalised) for word, capitalised in spelt for long in in_full.get(word, word).split(" ")]


@lru_cache(maxsize=1024)
def _optional_words(name: TradeName, town: str | None) -> frozenset[str]:
    """What may stand in or around the name without making it another, besides trades."""
    known = vocabulary()
    networks = (word for networks in known.networks.values() for network in networks for word in network[:1])
    premises = () if name.trades else known.premises  # "Hôtel Maison Pigalle" is not "Hôtel Pigalle"
    return known.small.union(known.fillers, premises, FORMS, networks, name.words, town_key(town or "").split())


@lru_cache(maxsize=1024)
def _own_words(name: TradeName, company: Company) -> tuple[str, ...]:
    """None when they only name the town or one nearby ("Hôtel des Bains" in Aix-les-Bains), as every neighbour does."""
    if set(name.core) <= set(town_words(company)):
        return ()
    area = (company.code_postal or "")[:2]
    is_town = name.core != name.words and any(postcode[:2] == area for postcode in postcodes_of(" ".join(name.core)))
    return () if is_town else name.core


def _end_of(core: Sequence[str], tokens: list[_Token], at: int, skipped: frozenset[str]) -> int | None:
    """Where the words end if they start at that token. Spaces, plurals and a register's cut words are forgiven."""
    known, pending, stems = vocabulary(), list(core), len(core) >= _FEWEST_WORDS_WITH_STEMS
    for position in range(at, len(tokens)):
        word, wanted = tokens[position].word, pending[0]
        is_same = word in (wanted, known.shorthands.get(wanted)) or wanted == known.shorthands.get(word)
        is_longer = len(wanted) >= _SHORTEST_STEM and (word.startswith(wanted) if stems else word == f"{wanted}s")
        glued = next((n for n in range(2, len(pending) + 1) if word == "".join(pending[:n])), 0)
        if glued or is_same or is_longer or (len(word) >= _SHORTEST_STEM and wanted == f"{word}s"):
            del pending[: glued or 1]
        elif position > at and (not word or word in skipped or word in known.families) and word != wanted[:1]:
            continue
        elif word and wanted.startswith(word):
            pending[0] = wanted[len(word) :]
        else:
            return None
        if not pending:
            return position + 1
    return None


def _spans(core: Sequence[str], tokens: list[_Token], skipped: frozenset[str]) -> Iterator[tuple[int, int]]:
    initials = (core[0][0], vocabulary().shorthands.get(core[0], core[0])[0])
    for at, token in enumerate(tokens):
        could_start = token.word[:1] in initials or core[0].isdecimal()
        if could_start and (end := _end_of(core, tokens, at, skipped)):
            yield at, end


def _is_other_trade(shown: set[str], name: TradeName, company: Company) -> bool:
    families = vocabulary().families
    theirs = {family for trade in shown for family in families[trade]} - {NON_PROFIT}
    ours = set(name.families).union(families.get(trade_of(company, name) or "", []))
    return bool(theirs & _INSTITUTIONS - ours) or bool(theirs and ours - {NON_PROFIT} and not theirs & ours)


def names_another_trade(text: str, company: Company) -> bool:
    shown = vocabulary().families.keys() & words(text)
    return bool(shown) and all(_is_other_trade(shown, name, company) for name in names_of(company))


def _match_at(tokens: list[_Token], start: int, end: int, name: TradeName, company: Company) -> NameMatch:
    """Widens the span over the words that any name may take, and judges by what is left on each side."""
    known, optional = vocabulary(), _optional_words(name, company.ville)

    def belongs(at: int) -> bool:
        return 0 <= at < len(tokens) and (tokens[at].word in optional or tokens[at].word in known.families)

    left, right = start, end
    while belongs(left - 1):
        left -= 1
    while belongs(right):
        right += 1
    beside = [tokens[at] for at in (left - 1, right) if 0 <= at < len(tokens)]
    beside = [token for token in beside if token.word.isalpha() and token.word not in known.boundaries]
    lead = {token.word for token in tokens[left:start]} - set(name.words)
    shown = {token.word for token in tokens[left:right] if token.word in known.families}
    if (left and tokens[left - 1].word in known.ways) or _is_other_trade(shown, name, company):
        return NameMatch.NONE
    if start and any(tokens[start].word in town.split() for town in towns_of(tokens[start - 1].word)):
        return NameMatch.NONE  # the town of an address
    lacks_trade = bool(name.families - {NON_PROFIT}) and not shown
    if any(token.capitalised for token in beside):
        return (
            NameMatch.PARTIAL
            if _may_vary(name, company) and not lacks_trade and is_distinctive(name)
            else NameMatch.NONE
        )
    # "au bord du lac" and "hôtel à la plage" describe; they do not name.
    is_described = bool(shown and lead & known.locatives)
    is_in_prose = bool(beside) and (lacks_trade or not any(token.capitalised for token in tokens[start:end]))
    if (is_described or is_in_prose) and not is_distinctive(name):
        return NameMatch.NONE
    return NameMatch.WITHOUT_TRADE if lacks_trade else NameMatch.FULL


def is_named_after_places(name: TradeName) -> bool:
    return not name.families.isdisjoint(_NAMED_AFTER_PLACES)


def _may_vary(name: TradeName, company: Company) -> bool:
    return bool(_own_words(name, company)) and not is_named_after_places(name)


def match_in_text(text: str, name: TradeName, company: Company) -> NameMatch:
    tokens, optional = _tokens(text), _optional_words(name, company.ville)
    # With no word of its own ("Hôtel de Paris"), only the whole name will do. People's names come in either order.
    own = _own_words(name, company)
    wanted = [own, own[::-1]][: 1 + (len(own) == 2)] if own else []
    spans = [span for core in wanted for span in _spans(core, tokens, optional)]
    spans += _spans([token.word for token in _tokens(" ".join(name.words))], tokens, frozenset())
    best = max((_match_at(tokens, *span, name, company) for span in spans), default=NameMatch.NONE)
    if best or len(own) != 2 or not _may_vary(name, company):
        return best
    # "Lablaude Couverture" for "Lablaude Diégo", but not "Lablaude Pierre".
    for word, other in wanted:
        is_alone = any(
            _match_at(tokens, *span, name, company) is NameMatch.FULL for span in _spans([word], tokens, optional)
        )
        if is_alone and is_rare(word) and not is_rare(other) and not postcodes_of(f"{word}s"):
            return NameMatch.PARTIAL
    return NameMatch.NONE


def parts_of_title(title: str) -> list[str]:
    return _PARTS_OF_A_TITLE.split(title)


def is_the_name(title: str, name: TradeName, company: Company) -> bool:
    """One of its parts is, with no other words than any name may take, and trades."""
    known, optional, spelt = vocabulary(), _optional_words(name, company.ville), "".join(name.words)

    def is_alone(part: str) -> bool:
        extra = (t.word for t in _tokens(part) if t.word.isalpha() and t.word.removesuffix("s") not in spelt)
        is_a_family = words(part)[:1] == ["les"] and name.words[0] != "les"  # "Les Lablaude"
        return not is_a_family and all(
            word in optional or word in known.families or word in known.boundaries for word in extra
        )

    return any(is_alone(part) and match_in_text(part, name, company) for part in parts_of_title(title))


def is_exact_label(label: str, name: TradeName) -> bool:
    """The whole name and nothing else, with or without its small words."""
    return "".join(words(label)) in ("".join(name.words), "".join(name.significant))


def match_in_label(label: str, name: TradeName, company: Company) -> NameMatch:
    """For the label of a domain, where spaces and capitals are lost."""
    if is_exact_label(label, name):
        return NameMatch.FULL
    known, letters = vocabulary(), "".join(words(label))
    own = next((text for text in ("".join(name.phrase), "".join(name.core)) if text and text in letters), None)
    if own is None or not _own_words(name, company):
        return NameMatch.NONE
    parts = _optional_words(name, company.ville).union(known.families)
    sides = [_split(side.strip("0123456789"), parts) for side in letters.split(own, 1)]
    if sides[0] is None or sides[1] is None:
        return NameMatch.NONE
    shown = {word for word in sides[0] + sides[1] if word in known.families}
    if _is_other_trade(shown, name, company):
        return NameMatch.NONE
    if shown or not name.families - {NON_PROFIT}:
        return NameMatch.FULL
    return NameMatch.WITHOUT_TRADE if is_distinctive(name) else NameMatch.NONE


def bears_name(url: str, company: Company) -> bool:
    return any(match_in_label(site_label(url), name, company) for name in names_of(company))


def _split(letters: str, parts: frozenset[str]) -> list[str] | None:
    """The letters as a run of known words, or None."""
    reached: dict[int, list[str]] = {0: []}
    for end in range(1, len(letters) + 1):
        if (start := next((start for start in reached if letters[start:end] in parts), None)) is not None:
            reached[end] = [*reached[start], letters[start:end]]
    return reached.get(len(letters))

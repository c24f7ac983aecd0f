"""The ways in which a row's name may be written in the register, best first."""

from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ...schemas.records import Company
from ..matching.names import legal_forms, name_parts, strip_legal_form, strip_qualifier
from ..matching.names.keys import ABBREVIATIONS, LONGEST_NAME, Keys, keys_of
from ..matching.places import town_key

_TITLES = frozenset({"m", "mr", "mme", "mlle", "monsieur", "madame", "mademoiselle", "dr", "docteur", "me", "maitre"})
_SPELT_TWO_WAYS = frozenset({"et", *ABBREVIATIONS.values(), *_TITLES})
_MOST_WORDS_IN_A_PERSON = 6
_MOST_PARTS = 4
_SHORTEST_REST = 4
_SHORTEST_MISTYPED_WORD, _SHORTEST_MISTYPED_NAME = 5, 7
TRADES = {
    tuple(trade.split()): tuple(codes.split())
    for line in Path(__file__).with_name("trade_prefixes.tsv").read_text(encoding="utf-8").splitlines()
    if not line.startswith("#")
    for trade, codes in [line.split("\t")]
}


class Rank(IntEnum):
    WHOLE = 0
    UNQUALIFIED = 1  # less its branch qualifier
    NEAR = 2  # less its articles, trade, town or title; or one of several names in the cell
    MISTYPED = 3


class Variant(NamedTuple):
    key: str
    rank: Rank
    for_people: bool = True
    for_businesses: bool = True
    activities: tuple[str, ...] = ()  # if any, the establishment must have one of them
    needs_street: bool = False


def _of_people(words: list[str], rank: Rank) -> Iterator[Variant]:
    """Surname first. Only a person's name may be turned round: "Auto Paris" is not "Paris Auto"."""
    if len(words) <= _MOST_WORDS_IN_A_PERSON:
        for cut in range(1, len(words)):
            yield Variant("".join(words[cut:] + words[:cut]), rank, for_businesses=False)


def _trade_length(words: list[str]) -> int:
    return next((size for size in (3, 2, 1) if size < len(words) and tuple(words[:size]) in TRADES), 0)


def _without_trade(words: list[str]) -> Iterator[Variant]:
    size = _trade_length(words)
    if size and len((rest := keys_of(" ".join(words[size:]))).bare) >= _SHORTEST_REST:
        for variant in _as_written(rest, Rank.NEAR):
            yield variant._replace(activities=TRADES[tuple(words[:size])])
        yield Variant(rest.bare + "".join(words[:size]), Rank.NEAR, for_people=False)  # "Bellevue Hôtel"


def _without_town(words: list[str], town: str) -> Iterator[Variant]:
    """ "Ibis Amiens" may be the sign "IBIS", but "Taxi Amiens" is not the company "TAXI": the street must tell."""
    town_words = town_key(town).split()
    if 0 < len(town_words) < len(words) and words[-len(town_words) :] == town_words:
        yield Variant("".join(words[: -len(town_words)]), Rank.NEAR, for_people=False, needs_street=True)


def _as_written(keys: Keys, rank: Rank) -> Iterator[Variant]:
    yield Variant(keys.bare, rank)
    yield from _of_people(keys.words, rank)
    if keys.compact != keys.bare:
        yield Variant(keys.compact, Rank.NEAR, for_people=False)


def _loosely(keys: Keys, town: str | None) -> Iterator[Variant]:
    yield from _without_trade(keys.words)
    if town:
        yield from _without_town(keys.words, town)
    if len(keys.words) > 2 and keys.words[0] in _TITLES:
        yield Variant("".join(keys.words[1:]), Rank.NEAR, for_businesses=False)
        yield from _of_people(keys.words[1:], Rank.NEAR)


def _of_parts(name: str, town: str | None) -> Iterator[Variant]:
    """Any part of "Brand - Slogan" may be some other business's name, unless it is a person or has a legal form."""
    parts = name_parts(name)
    for position, part in enumerate(parts[:_MOST_PARTS] if len(parts) > 1 else ()):
        keys = keys_of(part)
        is_common = tuple(keys.words) in TRADES or town_key(part) == town_key(town or "")
        leads = position == 0 and not name.startswith(f"{part},")  # "Dupont, Martin et associés" is one name
        is_a_name = bool(legal_forms(part)) or (leads and not is_common and len(keys.bare) >= _SHORTEST_REST)
        for variant in (*_as_written(keys, Rank.NEAR), *_loosely(keys, town)):
            yield variant._replace(needs_street=variant.needs_street or not is_a_name)
            if variant.for_people and not is_a_name:
                yield variant._replace(for_businesses=False)


class Name:
    """One cell: the row's `nom` or its `enseigne`."""

    def __init__(self, cell: str, town: str | None) -> None:
        cell = " ".join(cell.split())[:LONGEST_NAME]
        self.text = strip_qualifier(cell, town)
        self.keys = keys_of(self.text)
        qualified = self.text != cell
        variants = [
            *([Variant(keys_of(cell).bare, Rank.WHOLE)] if qualified else ()),
            *_as_written(self.keys, Rank.UNQUALIFIED if qualified else Rank.WHOLE),
            *_loosely(self.keys, town),
            *_of_parts(self.text, town),
        ]
        self.variants = [variant for variant in variants if variant.key]

    @cached_property
    def forms(self) -> frozenset[str]:
        return legal_forms(self.keys.text) if self.keys.whole != self.keys.bare else frozenset()

    def search_terms(self) -> Iterator[str]:
        """For a search engine that wants every word: ever fewer of them."""
        yield strip_legal_form(self.text)
        parts = name_parts(self.text) or [""]
        for words in (keys_of(text).words for text in (self.text, parts[0], parts[-1])):
            rest = words[_trade_length(words) :] or words
            yield " ".join(word for word in rest if word not in _SPELT_TWO_WAYS)

    def allow_one_typo(self, corrections_of: Callable[[str], list[str]]) -> None:
        """Short words are left alone, and so is the last letter of a person's: Christian is not Christiane."""
        words = self.keys.text.split() if len(self.keys.bare) >= _SHORTEST_MISTYPED_NAME else []
        self.variants = []
        for position, word in enumerate(words):
            if len(word) < _SHORTEST_MISTYPED_WORD or not word.isalpha():
                continue
            plural = [word.removesuffix("s") if word.endswith("s") else f"{word}s"] if len(self.keys.words) > 1 else []
            for correction in dict.fromkeys(corrections_of(word) + plural):
                keys = keys_of(" ".join([*words[:position], correction, *words[position + 1 :]]))
                same_ending = correction[-1] == word[-1] and not (word in correction or correction in word)
                self.variants.append(Variant(keys.bare, Rank.MISTYPED, for_people=same_ending))
                if same_ending:
                    self.variants += _of_people(keys.words, Rank.MISTYPED)


def names_of(company: Company) -> list[Name]:
    """In order of trust."""
    cells = dict.fromkeys(cell for cell in (company.nom_legal, company.nom, company.enseigne) if cell)
    return [name for cell in cells if (name := Name(cell, company.ville)).variants]

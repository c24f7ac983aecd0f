"""What a header's words say of its column. The vocabulary is in headers.toml."""

import re
import tomllib
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ..values.text import fold

Words = frozenset[str]
VOCABULARY = tomllib.loads(Path(__file__).with_name("headers.toml").read_text(encoding="utf-8"))
_LONGEST_HEADER = 100
_LONGEST_PREFIX = 2  # in letters: the table that a column comes from, as in `CT_Intitule`
_WORD = re.compile(r"[a-z]+|[0-9]+")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_BRACKETED = re.compile(r"\(.*?\)|\[column \d+\]")
_PARENT = re.compile(r"^.*(?: - | > |: |\w\.(?=\w{3}))")  # `Organisation - Nom`, `adresse.ville`
_VALUE = re.compile(r"@\w+\.|://|^www\.|\d{4}.*\d{4}|^\W*\d{3}|\w\.(?:fr|com)\b")
_SALESPERSON = re.compile(r"(?i)\bdu commercial")  # `Nom du commercial` is not `Nom commercial`
_IGNORED = frozenset(VOCABULARY["ignored"].split())


def _stems(text: str) -> Words:
    return frozenset(word.removesuffix("s") for word in _WORD.findall(fold(text)) if word not in _IGNORED)


COMPANY, _PARTY, PERSON, _SECONDARY, _NEUTRAL = map(_stems, VOCABULARY["qualifiers"].values())
_EXCLUDED, _ABOUT_TEXT = map(_stems, VOCABULARY["exclusions"].values())
_QUALIFIERS = COMPANY | _PARTY | PERSON | _SECONDARY | _NEUTRAL
_TELLS_WHOSE = PERSON | COMPANY | _SECONDARY | _EXCLUDED
_KEY_WORDS, _BESIDE_KEY = map(_stems, VOCABULARY["key"].values())
_PEOPLE = {sign: list(map(_stems, phrases)) for sign, phrases in VOCABULARY["people"].items()}
_NAME = _stems("nom name")
_NAMING_WORDS = _NAME | _stems("raison dénomination enseigne")
_TEXT_COLUMNS = ("nom", "enseigne", "ville")


class Certainty(IntEnum):
    SURE = 0
    LIKELY = 1  # unless the cells say otherwise
    POSSIBLE = 2  # only if the cells agree


_PHRASES = {
    column: [(level, _stems(phrase)) for level in Certainty for phrase in spec.get(level.name.lower(), ())]
    for column, spec in VOCABULARY["columns"].items()
}
_OWN_WORDS = {
    column: _stems(VOCABULARY["columns"][column].get("with", "")).union(*(phrase for _, phrase in phrases))
    for column, phrases in _PHRASES.items()
}
_KNOWN = _QUALIFIERS.union(_EXCLUDED, *_OWN_WORDS.values(), *(p for phrases in _PEOPLE.values() for p in phrases))
_KNOWN_WORD = re.compile("|".join(sorted((word for word in _KNOWN if len(word) > 2), key=len, reverse=True)))


class Claim(NamedTuple):
    """How well a header names one column. Lower sorts first."""

    certainty: Certainty
    remoteness: int  # one for a second value, and one for a person's
    rank: int
    length: int


@lru_cache(maxsize=4096)
def header_words(header: str) -> Words:
    """A remark in brackets counts only when it says whose the column is. `codepostal` is two words."""
    text = _SALESPERSON.sub("vendeur", _CAMEL_CASE.sub(" ", header[:_LONGEST_HEADER]).replace("_", " "))
    found = _stems(_BRACKETED.sub(" ", text)) | (_stems(text.partition("[column ")[0]) & _TELLS_WHOSE)
    return frozenset(part for word in found for part in _unglued(word))


def _unglued(word: str) -> list[str]:
    is_glued = word not in _KNOWN and _KNOWN_WORD.sub(" ", word).replace(" s", " ").isspace()
    return _KNOWN_WORD.findall(word) if is_glued else [word]


def may_be_ours(header: str) -> bool:
    """False for another party's column, and for a value in the place of a header."""
    return not (_VALUE.search(header[:_LONGEST_HEADER]) or header_words(header) & _EXCLUDED)


@lru_cache(maxsize=4096)
def claims(header: str) -> dict[str, Claim]:
    """By each of our columns that the header may name."""
    found, words = {}, header_words(header)
    if _VALUE.search(header[:_LONGEST_HEADER]):
        return {}
    for column, phrases in _PHRASES.items():
        rank = next((rank for rank, (_, phrase) in enumerate(phrases) if phrase <= words), None)
        if rank is None:
            continue
        certainty, phrase = phrases[rank]
        unknown = words - _OWN_WORDS[column] - _QUALIFIERS
        if (words - phrase) & _EXCLUDED or (column in _TEXT_COLUMNS and unknown & _ABOUT_TEXT):
            continue
        # "Company size" and "Marque du véhicule" are no names, but "Nom du restaurant" may be one.
        is_about_else = any(len(word) > _LONGEST_PREFIX for word in unknown) and not phrase & _NAMING_WORDS
        if column in ("nom", "enseigne") and (names_a_person(header) or is_about_else):
            continue
        remoteness = bool(words & _SECONDARY) + (bool(words & PERSON) and not words & COMPANY)
        found[column] = Claim(Certainty.POSSIBLE if unknown else certainty, remoteness, rank, len(words))
    return found


def named_columns(header: str, worst: Certainty = Certainty.LIKELY) -> set[str]:
    """For when there are no cells to go by."""
    return {column for column, claim in claims(header).items() if claim.certainty <= worst}


def has_only_known_words(header: str, column: str) -> bool:
    return header_words(header) <= _OWN_WORDS[column] | _QUALIFIERS


def names_a_person(header: str) -> bool:
    """`Nom du contact` does, and `Contact - Société` does not."""
    words, last_part = header_words(header), header_words(_PARENT.sub("", header[:_LONGEST_HEADER]))
    if last_part & COMPANY and not last_part & PERSON:
        return False
    is_about_a_person = bool(words & PERSON) and words <= _QUALIFIERS | _NAME
    return (
        is_about_a_person
        or bool(words & PERSON and words & _NAME)
        or person_sign(header) in ("first_name", "last_name")
    )


def person_sign(header: str) -> str | None:
    """A key of `[people]`, for a header that is about the row itself: `Prénom`, and not `Prénom du gérant`."""
    words = header_words(header)
    rest = words - _PARTY - _NAME - _NEUTRAL
    return next(
        (sign for sign, phrases in _PEOPLE.items() for phrase in phrases if phrase <= words and rest <= phrase), None
    )


def is_bare_name(header: str) -> bool:
    """Whether it could as well head a column of surnames."""
    return (
        bool((words := header_words(header)) & _NAME) and words <= _NAME | _PARTY | _NEUTRAL and "compte" not in words
    )


def may_be_key(header: str) -> bool:
    words = _stems(_CAMEL_CASE.sub(" ", header[:_LONGEST_HEADER]))
    return bool(words & _KEY_WORDS) and words <= _KEY_WORDS | _BESIDE_KEY | COMPANY | _PARTY | PERSON

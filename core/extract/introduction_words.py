"""The words that lead up to a contact, read from introduction_words.toml on first use."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..matching.trade_names.vocabulary import vocabulary
from ..values.text import words
from .markup import TARGET_END, TARGET_START

_CONTACT_OR_NUMBER = re.compile(
    rf"{TARGET_START}[^{TARGET_END}]*(?:{TARGET_END}|$)|(?<![\w.+-])[\w.+-]++@[\w.-]+|\b\d\w*(?:/\w+)?"
)
_ANYONE = re.compile(r"\bl'on\b")
_ELIDED_ME = re.compile(r"\bm'(?=[aeé])")


class IntroductionWords(NamedTuple):
    neutral: frozenset[str]
    inviting: frozenset[str]
    purposes: frozenset[str]
    first_person: frozenset[str]
    others: frozenset[str]
    about_others: re.Pattern[str]


def stems(text: str) -> list[str]:
    """Its words in the singular, without contacts or numbers."""
    plain = _CONTACT_OR_NUMBER.sub(" ", _ELIDED_ME.sub("me ", _ANYONE.sub("", text)))
    return [word.removesuffix("s") if len(word) > 3 else word for word in words(plain)]


@cache
def introduction_words() -> IntroductionWords:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    listed = {name: frozenset(stems(text)) for name, text in table["words"].items()}
    listed["neutral"] |= frozenset(stems(" ".join(vocabulary().small))) - listed["first_person"]
    return IntroductionWords(**listed, about_others=re.compile(rf"\b(?:{'|'.join(table['about_others'])})\b"))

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
UK_POSTCODE = r"\b[a-z]{1,2}\d[a-z\d]? \d[a-z]{2}\b"  # folded
_ANYONE = re.compile(r"\bl'on\b")
_ELIDED_ME = re.compile(r"\bm'(?=[aeé])")
# "Un seul numéro", a question put to the visitor, or the text of the button next to it.
_CALL_TO_ACTION = re.compile(
    r"\b(?:seule?|ce|le|par) (?:numero|telephone|adresse|e?-?mail|courriel)\b(?! d)"
    rf"|\?$|[a-z]{{4}} {TARGET_START}\w+:(?:[^{TARGET_END}]*{TARGET_END})?[^a-z]*$"
)


class IntroductionWords(NamedTuple):
    neutral: frozenset[str]
    inviting: frozenset[str]
    purposes: frozenset[str]
    first_person: frozenset[str]
    others: frozenset[str]
    parties: frozenset[str]
    things: frozenset[str]
    ways: frozenset[str]
    familiar: frozenset[str]  # those that any business uses around its own contacts
    about_others: re.Pattern[str]


def blanked(written: str, folded: str) -> tuple[str, str]:
    """The same stretch of text in both forms, without its postal addresses, contacts and numbers."""
    for pattern in (_postal_address(), _CONTACT_OR_NUMBER):
        for start, end in [found.span() for found in pattern.finditer(folded)]:
            written, folded = (f"{text[:start]}{',' * (end - start)}{text[end:]}" for text in (written, folded))
    return written, folded


@cache
def _postal_address() -> re.Pattern[str]:
    """A street or a building, whose name is no one's on the page; or a postcode and its town."""
    ways = "|".join((*sorted(introduction_words().ways), "centre commercial"))
    number, to_a_postcode = r"\b\d{1,4}(?: ?(?:bis|ter|[a-d]))?,? ", r"[^:.]{0,70}?(?=\b\d{5}\b)"
    street = rf"(?:{number}|^\W*|(?<=[,:-] ))(?:{ways})\b(?:{to_a_postcode}|[^,:(]{{0,40}})"
    town = r"\b\d\d ?\d{3},? [a-z]+(?:[-'][a-z]+| (?:sur|en|l[ea]s?) [a-z]+){0,6}"
    british = (
        rf"\b(?:unit |\d)[^:.|]{{0,80}}?{UK_POSTCODE}|{UK_POSTCODE}|{number}[a-z' ]{{2,30}} (?:street|road|lane)\b"
    )
    return re.compile(f"{british}|{street}|{town}")


def addresses_customers(said: str) -> bool:
    known, spelt = introduction_words(), set(stems(said))
    return bool(spelt & known.inviting or spelt & known.purposes or _CALL_TO_ACTION.search(said))


def stems(text: str) -> list[str]:
    """Its words in the singular, without contacts or numbers."""
    plain = _CONTACT_OR_NUMBER.sub(" ", _ELIDED_ME.sub("me ", _ANYONE.sub("", text)))
    return [word.removesuffix("s") if len(word) > 3 else word for word in words(plain)]


@cache
def introduction_words() -> IntroductionWords:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    listed = {name: frozenset(stems(text)) for name, text in table["words"].items()}
    listed["neutral"] |= frozenset(stems(" ".join(vocabulary().small))) - listed["first_person"]
    listed["ways"] = frozenset(table["words"]["ways"].split())
    listed["familiar"] = listed["neutral"] | listed["inviting"] | listed["purposes"] | listed["first_person"]
    return IntroductionWords(**listed, about_others=re.compile(rf"\b(?:{'|'.join(table['about_others'])})\b"))

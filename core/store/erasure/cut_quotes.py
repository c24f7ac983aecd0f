"""Trimming a quote that begins or ends inside an address or a number. A hash cannot tell whose piece that is."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec.structs import replace

from ...values.opposition import NATIONAL_DIGITS, Opposition
from ..journal import EvidenceByStage
from ..mentions import AT, DOT, DOT_SIGN, DOT_WORDS, ERASED, GAP, SHORTEST_CUT_QUOTE, is_telling
from .selection import SITE_STAGES

_TRIMMED = "…"
_ADDRESS = rf"(?:[\w+'’-]| ?(?:{AT}) ?|{DOT})++"
_CUT_DISGUISE = rf" ?[\[({{] ?\w{{0,7}} ?| a\w{{0,6}}| (?:{DOT_WORDS})"
_CUT_OPENING = r"(?:\w{0,7} ?[\])}] ?)?"
_NUMBER = rf"\+?[0-9](?:{GAP}[0-9])*+"
_SPACED_AT = re.compile(rf" ?(?:{AT}) ?", re.IGNORECASE)
_ADDRESS_ENDS = (
    re.compile(rf"^(?!{_TRIMMED}){_CUT_OPENING}\W{{0,2}}?({_ADDRESS})", re.IGNORECASE),
    re.compile(rf"({_ADDRESS})(?:{_CUT_DISGUISE})?$", re.IGNORECASE),
)
_NUMBER_ENDS = (
    re.compile(rf"^(?!{_TRIMMED})\W{{0,2}}({_NUMBER})"),
    re.compile(rf"({_NUMBER})\W{{0,2}}(?<!{_TRIMMED})$"),
)

Held = dict[str, set[str]]  # by company, its values in lower case


def held_values(findings: Iterable[tuple[str, dict[str, str | None], EvidenceByStage]]) -> Held:
    """From findings that have lost what is opposed."""
    held: Held = defaultdict(set)
    for company, cells, evidence in findings:
        values = (*cells.values(), *(fact.value for facts in evidence.values() for fact in facts))
        held[company].update(value.lower() for value in values if value)
    return held


def with_trimmed_quotes(opposition: Opposition, evidence: EvidenceByStage, held: set[str]) -> EvidenceByStage:
    """Only pages are quoted by excerpts."""
    return evidence | {
        spec.name: [
            replace(fact, matched_text=fact.matched_text and trimmed(opposition, fact.matched_text, held))
            for fact in evidence[spec.name]
        ]
        for spec in SITE_STAGES
        if spec.name in evidence
    }


def trimmed(opposition: Opposition, quote: str, held: set[str]) -> str:
    """A piece stays if it is part of a value that is `held`, or if no value of its kind is opposed."""
    if len(quote) < SHORTEST_CUT_QUOTE and ERASED not in quote:
        return quote
    numbers = {digits for value in held if len(digits := re.sub(r"\D", "", value)) >= NATIONAL_DIGITS}
    numbers |= {f"0{number[-NATIONAL_DIGITS:]}" for number in numbers}
    for end in () if opposition.kinds.isdisjoint(("email", "domain")) else _ADDRESS_ENDS:
        if (found := end.search(_without(numbers, quote))) and _is_loose(_as_address(found[1]), held):
            quote = _cut(quote, found)
    for end in () if opposition.kinds.isdisjoint(("phone", "siren")) else _NUMBER_ENDS:
        # Numbers side by side are one run of digits.
        if (found := end.search(_without(numbers, quote))) and _is_loose(re.sub(r"\D", "", found[1]), numbers):
            quote = _cut(quote, found)
    return quote


def _without(numbers: set[str], quote: str) -> str:
    """Of the same length."""
    digits = re.sub(r"\D", "", quote)
    for number in sorted((number for number in numbers if number in digits), key=len, reverse=True):
        quote = re.sub(GAP.join(number), lambda found: "|" * len(found[0]), quote)
    return quote


def _as_address(written: str) -> str:
    """Empty if it has no letter: numbers are judged apart."""
    address = DOT_SIGN.sub(".", _SPACED_AT.sub("@", written)).lower().lstrip(" .-'’")
    return address if any(map(str.isalpha, address)) else ""


def _is_loose(piece: str, held: set[str]) -> bool:
    return is_telling(piece) and not any(piece.rstrip(".") in value for value in held)


def _cut(quote: str, found: re.Match[str]) -> str:
    if found.re.pattern.startswith("^"):
        return _TRIMMED + quote[found.end(1) :]
    return quote[: found.start(1)] + _TRIMMED

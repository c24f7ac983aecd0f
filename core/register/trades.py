"""Activities as users ask for them: a trade in words, or a code of either version of the NAF.

NAF 2025 replaced rev. 2 on 1 January 2027. They share no whole code, but the register holds both for years to come.
"""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from ..values.text import words

_LETTERS_OF_2025 = "GHJKLY"  # the last letter of a code tells its version
_CODE = re.compile(r"([0-9]{2})\.?([0-9]{2}[A-Z]?|[0-9])?")
# Starts of codes that NAF 2025 gave to another trade: 43.91 was roofing, and is masonry.
_REUSED = frozenset({
    "20.51", "22.23", "25.3", "25.30", "25.4", "25.40", "25.6", "25.61", "25.62", "35.12", "35.13", "35.14", "38.2",
    "38.21", "38.22", "38.3", "38.31", "38.32", "43.91", "46.7", "46.71", "46.72", "46.73", "47.63", "47.64", "47.8",
    "47.81", "47.82", "47.9", "47.91", "49.32", "58.12", "58.13", "61.2", "61.20", "63.91", "77.22",
})  # fmt: skip
_SMALL_WORDS = frozenset({"de", "d", "du", "des", "en", "et", "a", "le", "la", "les", "l"})


class Trade(NamedTuple):
    names: list[str]
    codes: list[str]  # of both versions


class Activity(NamedTuple):
    codes: list[str]  # whole, or the start of one
    # Codes of the other version, which count for an establishment that has no code in this one.
    counterparts: list[str]


@cache
def all_trades() -> list[Trade]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [Trade(names.split(", "), f"{old} {new}".split()) for names, old, new in rows]


def _key(name: str) -> str:
    return "".join(word.rstrip("sx") for word in words(name) if word not in _SMALL_WORDS)


@cache
def _by_key() -> dict[str, Trade]:
    return {_key(name): trade for trade in all_trades() for name in trade.names}


def trade_names() -> list[str]:
    return sorted((name for trade in all_trades() for name in trade.names), key=words)


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text.upper()))


def is_2025(code: str) -> bool:
    return code[-1] in _LETTERS_OF_2025


def normal_activity(asked: str) -> str:
    """A dotted code, or a trade's first name. Raises ValueError, which says what to ask for instead."""
    if is_code(asked):
        code = _CODE.sub(r"\1.\2", asked.upper())
        if code in _REUSED:
            known = [f"{own} ({t.names[0]})" for t in all_trades() for own in t.codes if own.startswith(code)]
            examples = f", such as {' or '.join(sorted(known)[:4])}" if known else ""
            raise ValueError(f"{code} is one trade in NAF rev. 2 and another in NAF 2025: give whole codes{examples}")
        return code
    if trade := _by_key().get(_key(asked)):
        return trade.names[0]
    near = process.extract(_key(asked[:100]), list(_by_key()), scorer=fuzz.ratio, score_cutoff=70, limit=3)
    guesses = " or ".join(dict.fromkeys(_by_key()[key].names[0] for key, _, _ in near))
    advice = f"Did you mean {guesses}?" if guesses else "`siteproof companies --trades` lists the trades."
    raise ValueError(f"{asked[:100]!r} is neither a known trade nor an activity code such as 56.10A. {advice}")


def activity_of(normal: str) -> Activity:
    if not is_code(normal):
        return Activity(_by_key()[_key(normal)].codes, [])
    known = {code for trade in all_trades() for code in trade.codes if code.startswith(normal)}
    counterparts = {other for code in known for other in _counterparts(code) if not other.startswith(normal)}
    if not known and normal[-1] in "YZ" and normal[:5] not in _REUSED:  # a class that was never split kept its digits
        counterparts = {normal[:5] + ("Z" if is_2025(normal) else "Y")}
    return Activity([normal], sorted(counterparts))


def _counterparts(code: str) -> list[str]:
    """From the narrowest trades that have the code."""
    trades = [trade for trade in all_trades() if code in trade.codes]
    fewest = min(len(trade.codes) for trade in trades)
    codes = [own for trade in trades if len(trade.codes) == fewest for own in trade.codes]
    return [other for other in codes if is_2025(other) != is_2025(code)]

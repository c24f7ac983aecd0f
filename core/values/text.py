"""Comparing French text without regard to case, accents or punctuation."""

import re
import unicodedata

_WORD = re.compile(r"[a-z0-9]+")
# What decomposition leaves alone, and dropping non-ASCII would lose or glue together.
_SPELLED_OUT = {"œ": "oe", "æ": "ae", "ß": "ss", "ø": "o", "’": "'", "‘": "'", "–": "-", "—": "-", "‐": "-", "‑": "-"}
_NEEDS_SPELLING = re.compile(f"[{''.join(_SPELLED_OUT)}·•«»]")


def fold(text: str) -> str:
    """Lower-case ASCII. The length may change, so positions do not carry over."""
    text = text.lower()
    if text.isascii():
        return text
    text = _NEEDS_SPELLING.sub(lambda match: _SPELLED_OUT.get(match[0], " "), text)
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))

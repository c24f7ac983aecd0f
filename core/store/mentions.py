"""Finding opposed values in free text. The list holds only hashes, so every candidate is read out and tried."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..values.opposition import NATIONAL_DIGITS, Opposition

ERASED = "[effacé]"
AT_WORDS, DOT_WORDS = "at|ar?robase?|chez|a", "dot|point"

_AT = re.compile(rf" ?(?:@|%40|&#0?64;|[\[({{] ?(?:{AT_WORDS}|@) ?[\])}}]) ?| (?:at|ar?robase?) ", re.IGNORECASE)
_DOT = re.compile(rf" ?[\[({{] ?(?:{DOT_WORDS}|\.) ?[\])}}] ?| (?:{DOT_WORDS}) |\.", re.IGNORECASE)
_DOTTED = rf"[\w+'-]{{1,64}}+(?:(?:{_DOT.pattern})[\w+-]{{1,64}}+){{0,8}}"
_EMAIL = re.compile(rf"(?<![\w+-])(?=\w)({_DOTTED})(?:{_AT.pattern})({_DOTTED})", re.IGNORECASE)
_HOST = re.compile(r"(?:(?<![\w%-])|(?<=%2[Ff]))(?:[\w-]{1,63}+\.){1,10}[^\W\d_][\w-]{1,62}+")
_NEXT_SENTENCE = re.compile(r"(?<=[a-z]{2})\.?[A-Z]")  # "a@b.fr.Horaires"
_GAP = r"(?:[\s.()/\-‐‑–·]|%20){0,4}+"
_DIGIT_RUN = re.compile(rf"[0-9](?:{_GAP}[0-9]){{8,}}+")
_GROUP = re.compile(r"%20|([0-9]+)")
_MOST_DIGITS, _MOST_BARE_DIGITS = 15, 12

_Span = tuple[int, int]


def scrubbed(opposition: Opposition, text: str) -> str:
    """With a mark in place of each opposed value."""
    pieces, kept_from = [], 0
    for start, end in sorted([*_emails(opposition, text), *_hosts(opposition, text), *_numbers(opposition, text)]):
        if start >= kept_from:
            pieces += [text[kept_from:start], ERASED]
        kept_from = max(kept_from, end)
    return "".join([*pieces, text[kept_from:]])


def mentions(opposition: Opposition, text: str | None) -> bool:
    return text is not None and scrubbed(opposition, text) != text


def scrubbed_json(opposition: Opposition, data: Any) -> Any:
    if isinstance(data, dict):
        return {scrubbed(opposition, key): scrubbed_json(opposition, value) for key, value in data.items()}
    if isinstance(data, list):
        return [scrubbed_json(opposition, value) for value in data]
    return scrubbed(opposition, data) if isinstance(data, str) else data


def _emails(opposition: Opposition, text: str) -> Iterator[_Span]:
    if opposition.kinds.isdisjoint(("email", "domain")) or not _AT.search(text):
        return
    position = 0
    while found := _EMAIL.search(text, position):
        local, domain = (_DOT.sub(".", part) for part in found.groups())
        # A word before it may have been taken for a part of it: "notre point contact@..." or "l'accueil@...".
        locals_ = {local, re.split("[ ']", found[1])[-1]}
        if any(opposition.bars_email(f"{name}@{host}") for name in locals_ for host in _spellings(domain)):
            yield found.span()
        position = found.start(2)  # "reach us at a@b.fr"


def _hosts(opposition: Opposition, text: str) -> Iterator[_Span]:
    if "domain" in opposition.kinds:
        yield from (
            found.span() for found in _HOST.finditer(text) if any(map(opposition.bars_host, _spellings(found[0])))
        )


def _spellings(host: str) -> set[str]:
    """As written, without a sentence glued to its end, and in ASCII."""
    ending = _NEXT_SENTENCE.search(host, host.find(".") + 1)
    readings = {host.lower(), host[: ending.start()].lower() if ending else host.lower()}
    if not host.isascii():
        with suppress(UnicodeError):  # then it is not a host name
            readings |= {reading.encode("idna").decode() for reading in readings}
    return readings


def _numbers(opposition: Opposition, text: str) -> Iterator[_Span]:
    """A run of digits may hold several numbers side by side, so each stretch of whole groups is tried."""
    if opposition.kinds.isdisjoint(("phone", "siren")):
        return
    for run in _DIGIT_RUN.finditer(text):
        groups = [group for group in _GROUP.finditer(text, *run.span()) if group[1]]
        for first, start in enumerate(groups):
            digits = ""
            for end in groups[first : first + _MOST_DIGITS]:
                if len(digits := digits + end[0]) > _MOST_DIGITS:
                    break
                is_vat = len(digits) == 11 and text[max(start.start() - 3, 0) : start.start()].upper().count("FR")
                siren = digits[2:] if is_vat else digits[:9] if len(digits) in (9, 14) else None
                has_prefix = digits.startswith("00") or text.endswith("+", 0, start.start())
                may_be_phone = NATIONAL_DIGITS <= len(digits) <= (_MOST_DIGITS if has_prefix else _MOST_BARE_DIGITS)
                is_phone = may_be_phone and opposition.bars("phone", digits)
                if is_phone or (siren and opposition.bars("siren", siren)):
                    yield start.start(), end.end()

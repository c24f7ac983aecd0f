"""Finding opposed values in free text. The list holds only hashes, so every candidate is read out and tried."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from ..values.opposition import NATIONAL_DIGITS, Kind, Opposition

ERASED = "[effacé]"
AT_WORDS, DOT_WORDS = "at|ar?robase?|chez|a|à", "dot|point"

AT = rf"@|%40|\\u0040|&#0*64;|[\[({{] ?(?:{AT_WORDS}|@) ?[\])}}]| (?:at|ar?robase?) "
DOT = rf" ?[\[({{] ?(?:{DOT_WORDS}|\.) ?[\])}}] ?| (?:{DOT_WORDS}) |\."
_AT_SIGN, DOT_SIGN = re.compile(AT, re.IGNORECASE), re.compile(DOT, re.IGNORECASE)
_BEFORE_AT = re.compile(rf"(?<![\w+'’-])(?:[\w+'’-]|{DOT})++ ?$", re.IGNORECASE)
_AFTER_AT = re.compile(rf" ?(?:[\w-]|{DOT}){{4,253}}+", re.IGNORECASE)
_LONGEST_MAILBOX = 90  # as written
# What a missing space glues to the front of an address. A word and a hyphen are not: `jean-paul@` is not `paul@`.
_END_OF_PHONE = r"(?:(?<=\d[ .-]\d\d)|(?<=\d{10}))(?![.-]?\d)"
_GLUED = re.compile(rf"(?:^|[._+-]{{2}}|['’]|{_END_OF_PHONE}| (?:{DOT_WORDS}) )[._+-]*")
# Where a host name may end: "b.fr", "b.fr-Tél", "b.fr05 58", "b.fr.Horaires", but not "b.fr.be".
_HOST_END = re.compile(r"(?<=[^\W\d_]{2})(?:(?![^\W\d_]|\.\w)|(?=\.\d)|(?<=[a-z])(?=\.?[A-ZÉ]))")
_HOST = re.compile(r"(?:(?<![\w%-])-*+|(?<=%2[Ff]))((?:[\w-]{1,63}+\.){1,10}[^\W\d_][\w-]{1,62}+)")
GAP = r"(?:[\s.()/\-‐‑–—·]|%20){0,4}+"
_DIGIT_RUN = re.compile(rf"[0-9](?:{GAP}[0-9]){{8,}}+")
_GROUP = re.compile(r"%20|([0-9]+)")
_MOST_DIGITS, _MOST_BARE_DIGITS = 15, 12
SHORTEST_CUT_QUOTE, _SHORTEST_PIECE, _SHORTEST_WORD = 40, 6, 10

_Span = tuple[int, int]


def scrubbed(opposition: Opposition, text: str) -> str:
    """With a mark in place of each opposed value."""
    return _marked(text, _spans(opposition, text))


def scrubbed_quote(opposition: Opposition, quote: str) -> str:
    """An excerpt may also begin or end inside a value."""
    return _marked(quote, [*_spans(opposition, quote), *cut_mentions(opposition, quote)])


def mentions(opposition: Opposition, text: str | None) -> bool:
    return text is not None and any(_spans(opposition, text))


def scrubbed_json(opposition: Opposition, data: Any) -> Any:
    if isinstance(data, dict):
        return {scrubbed(opposition, key): scrubbed_json(opposition, value) for key, value in data.items()}
    if isinstance(data, list):
        return [scrubbed_json(opposition, value) for value in data]
    return scrubbed(opposition, data) if isinstance(data, str) else data


def _spans(opposition: Opposition, text: str) -> Iterator[_Span]:
    for find in (_emails, _hosts, _numbers):
        yield from find(opposition, text)


def _marked(text: str, spans: Iterable[_Span]) -> str:
    pieces, kept_from = [], 0
    for start, end in sorted(spans):
        if start >= kept_from:
            pieces += [text[kept_from:start], ERASED]
        kept_from = max(kept_from, end)
    return "".join([*pieces, text[kept_from:]])


def _emails(opposition: Opposition, text: str) -> Iterator[_Span]:
    if opposition.kinds.isdisjoint(("email", "domain")):
        return
    for sign in _AT_SIGN.finditer(text):
        offset = max(sign.start() - _LONGEST_MAILBOX, 0)
        left = text[offset : sign.start()]
        if not ((after := _AFTER_AT.match(text, sign.end())) and (before := _BEFORE_AT.search(left))):
            continue
        first = before.start()
        starts = {first, *(first + glued.end() for glued in _GLUED.finditer(before[0]))}
        starts |= {glued.end() for glued in _GLUED.finditer(left) if glued.end() > first}  # a phone has spaces
        for start in starts:
            mailbox = DOT_SIGN.sub(".", left[start:]).strip().replace("’", "'")
            for host, length in _host_spellings(after[0]) if mailbox else ():
                if opposition.bars_email(f"{mailbox}@{host}"):
                    yield offset + start, sign.end() + length


def _hosts(opposition: Opposition, text: str) -> Iterator[_Span]:
    for found in _HOST.finditer(text) if "domain" in opposition.kinds else ():
        for host, length in _host_spellings(found[1]):
            if opposition.bars_host(host):
                yield found.start(1), found.start(1) + length


def _host_spellings(written: str) -> Iterator[tuple[str, int]]:
    """Each host name that this text may start with, in ASCII, and how much of the text it takes."""
    for end in _HOST_END.finditer(written):
        if "." in (host := DOT_SIGN.sub(".", written[: end.start()]).strip().lower()):
            with suppress(UnicodeError):  # then it is not a host name
                yield host if host.isascii() else host.encode("idna").decode(), end.start()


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
                is_vat = len(digits) == 11 and text[max(start.start() - 4, 0) : start.start()].upper().count("FR")
                siren = digits[2:] if is_vat else digits[:9] if len(digits) in (9, 14) else None
                has_prefix = digits.startswith("00") or text.endswith("+", 0, start.start())
                may_be_phone = NATIONAL_DIGITS <= len(digits) <= (_MOST_DIGITS if has_prefix else _MOST_BARE_DIGITS)
                is_phone = may_be_phone and opposition.bars("phone", digits)
                if is_phone or (siren and opposition.bars("siren", siren)):
                    yield start.start(), end.end()


def cut_mentions(opposition: Opposition, quote: str) -> Iterator[_Span]:
    """A piece cannot be tried against a hash, but it was cut from a page where the whole value has been met."""
    for kind, value in list(opposition.recognised) if len(quote) >= SHORTEST_CUT_QUOTE else ():
        ending, beginning = _piece_patterns(kind, value)
        if found := ending.match(quote):
            yield found.span()
        if found := beginning.search(quote, max(len(quote) - _LONGEST_MAILBOX, 0)):
            yield found.span()


def is_telling(piece: str) -> bool:
    return len(piece) >= (_SHORTEST_WORD if piece.isalpha() else _SHORTEST_PIECE)


@lru_cache(maxsize=1024)
def _piece_patterns(kind: Kind, value: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For the end of a value at the start of a quote, and for its beginning at the end of one.

    A piece counts if it could point to someone: not a few characters, a plain word, or an address's bare domain.
    """

    def either(pieces: Iterable[str]) -> str:
        return "|".join(map(spelled, filter(is_telling, pieces))) or "(?!)"

    def spelled(piece: str) -> str:
        signs = {"@": f" ?(?:{AT}) ?", ".": f"(?:{DOT})"}
        return GAP.join(piece) if value.isdigit() else "".join(signs.get(c) or re.escape(c) for c in piece)

    endings = either(value[cut:] for cut in range(1, value.find("@") if kind == "email" else len(value)))
    beginnings = either(value[:cut] for cut in range(len(value) - 1, 0, -1))
    lead = "0?" if value.isdigit() else r"(?<![^\W\d_])"
    return (
        re.compile(rf"\W{{0,2}}(?:{endings})", re.IGNORECASE),
        re.compile(rf"{lead}(?:{beginnings})(?: ?[\[({{] ?\w{{0,7}} ?| a\w{{0,6}}|\W{{0,2}})$", re.IGNORECASE),
    )

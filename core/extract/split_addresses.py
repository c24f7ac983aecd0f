"""Putting back together an e-mail address that tags cut in pieces.

Editors cut words at random (`<b>con</b>tact@martin.fr`), while a style sheet may set a label apart with no space in the
markup (`<b>Courriel</b>contact@martin.fr`). So each cut is judged by what lies on either side.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from ..values.text import fold, words
from ..values.urls import has_known_suffix

INLINE_EDGE = "\x1f"  # where an inline element starts or ends

_MOST_SIGNS, _REACH = 600, 120
_RUN = re.compile(rf"(?:[\w.+'’-]|{INLINE_EDGE})*+")
_LABEL = re.compile(
    r"(?:\w+_)?(?:e?-?mails?|courriels?|mel|contacts?|ecri\w+(?:-nous|-moi)?|contact\w+(?:-nous|-moi)?|adresse"
    r"|messages?|electronique|nous|moi|us|send|inbox|envelope|a|au|at|ou|or|et|par|sur|via)(?:_\w+)?\.?"
)
_INTRODUCTION = re.compile(rf"(?:[:>(\x1e\x11]|\b(?:à|a|at|sur|via|ou|adresse|mail|courriel))[\s{INLINE_EDGE}]*$", re.I)


def rejoined(text: str, tree: LexborHTMLParser) -> str:
    """The text without the inline edges that fall within an address."""
    parts, done, at = [], 0, -1
    for _ in range(_MOST_SIGNS):
        if (at := text.find("@", max(at + 1, done))) < 0:
            break
        lead = text[max(done, at - _REACH) : at]
        name, domain = _run(lead[::-1])[::-1], _run(text[at + 1 : at + _REACH])
        if INLINE_EDGE in name.lstrip(INLINE_EDGE) + domain.rstrip(INLINE_EDGE):
            start = at - len(name)
            parts += [text[done:start], _name(name, lead.removesuffix(name), tree), "@", _domain(domain)]
            done = at + 1 + len(domain)
    return "".join([*parts, text[done:]]) if parts else text


def _run(text: str) -> str:
    return run[0] if (run := _RUN.match(text)) else ""


def _name(run: str, lead: str, tree: LexborHTMLParser) -> str:
    *pieces, name = run.rstrip(INLINE_EDGE).split(INLINE_EDGE)
    while pieces and _starts_name(pieces[-1], name, len(pieces) > 1 or bool(_INTRODUCTION.search(lead)), tree):
        name = pieces.pop() + name
    return INLINE_EDGE.join([*pieces, name])


def _starts_name(piece: str, rest: str, stands_alone: bool, tree: LexborHTMLParser) -> bool:
    """`stands_alone` is False for the last word of a phrase."""
    if not piece.isascii() or not any(map(str.isalpha, piece)):
        return piece in (".", "-", "_")
    if rest[:1] in ".-_" or rest[0].isdigit():
        return True
    if _LABEL.fullmatch(piece.lower()) and not (piece.islower() and piece.endswith(".")):
        return False
    if _LABEL.fullmatch((piece + rest).lower()) or (stands_alone and piece[-1] in ".-_"):
        return True
    if (
        stands_alone
        and (piece.islower() or len(piece) == 1)
        and piece.lower() not in rest.lower()[: len(piece) * 2 - 2]
    ):
        return True
    title = tree.css_first("title")
    return title is not None and "".join(words(piece + rest)) in "".join(words(title.text()[:300]))


def _domain(run: str) -> str:
    domain, *pieces = run.lstrip(INLINE_EDGE).split(INLINE_EDGE)
    while pieces and pieces[0]:
        piece, is_whole = pieces[0], has_known_suffix(fold(domain).rstrip(".")) and "." in domain.rstrip(".")
        goes_on = piece.islower() and (piece[0] in ".-" or len(piece) < 3 or "." in piece.rstrip("."))
        if is_whole and not (goes_on and has_known_suffix(fold(domain + piece).rstrip("."))):
            break
        domain += pieces.pop(0)
    return INLINE_EDGE.join([domain, *pieces])

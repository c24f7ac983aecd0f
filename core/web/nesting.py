"""Spotting markup on which the HTML parsing algorithm takes minutes or gigabytes.

It is quadratic in the depth of nesting and in the attributes of one tag, and it copies each formatting element left
open into every block that follows. Ordinary pages are cleared by a few counts; only the others are walked.
"""

import re
from collections import Counter, defaultdict

from stringzilla import count

_HARMLESS_LENGTH = 100_000  # cannot hold enough tags or attributes to take much over a second
_HARMLESS_TAG_COUNT = 8_000
_MAX_DEPTH, _MAX_ATTRIBUTES, _MAX_COPIES = 2_000, 2_000, 500_000
_FORMATTING = ("b", "i", "u", "s", "em", "tt", "big", "code", "font", "nobr", "small", "strike", "strong")
_FORMATTING_TAG = re.compile(rf"<(?=[bBiIuUsSeEtTcCfFnN])(?i:{'|'.join(_FORMATTING)})[\s/>]".encode())
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]{0,30})[^<>]{0,200}")
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{2 * _MAX_ATTRIBUTES},}}+".encode())
_ATTRIBUTE = re.compile(rb"""[^\s="'/]++(?:=(?:"[^"]*+"?|'[^']*+'?|\S*+))?""")
_CLOSE_THEMSELVES = frozenset({
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr",
    "p", "li", "td", "th", "tr", "option", "dd", "dt",
    "path", "circle", "rect", "line", "polygon", "polyline", "ellipse", "stop", "use",
})  # fmt: skip


def parses_in_time(html: bytes) -> bool:
    tag_count = count(html, "<")
    if len(html) > _HARMLESS_LENGTH and any(map(_has_too_many_attributes, _LONG_TAG.finditer(html))):
        return False
    if (tag_count - count(html, "</")) ** 2 <= 4 * _MAX_COPIES:  # at worst, half are copied into the other half
        return True
    if tag_count <= _HARMLESS_TAG_COUNT and len(_FORMATTING_TAG.findall(html)) * tag_count <= _MAX_COPIES:
        return True
    return _nests_sanely(html.decode("latin-1"), tag_count)


def _has_too_many_attributes(tag: re.Match[bytes]) -> bool:
    if len(_ATTRIBUTE.findall(tag[0])) <= _MAX_ATTRIBUTES:
        return False
    html, at = tag.string, tag.start()
    return html.rfind(b"<script", 0, at) <= html.rfind(b"</script", 0, at)  # `a<b` in a script opens no tag


def _nests_sanely(html: str, tag_count: int) -> bool:
    depth = 0
    still_open: defaultdict[str, list[str]] = defaultdict(list)
    formatting: Counter[str] = Counter()  # the parser keeps at most three of those written alike
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if name in _CLOSE_THEMSELVES:
            continue
        if not tag[1]:
            depth += 1
            still_open[name].append(tag[0])
            if name in _FORMATTING:
                formatting[tag[0]] += 1
            if depth > _MAX_DEPTH or len(formatting) * tag_count > _MAX_COPIES:
                return False
        elif still_open[name]:
            depth -= 1
            if formatting[opening := still_open[name].pop()] > 1:
                formatting[opening] -= 1
            else:
                del formatting[opening]
    return True

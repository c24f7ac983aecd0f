"""Spotting markup on which HTML parsing, quadratic in depth, would take minutes."""

import re

_HARMLESS_TAG_COUNT = 8_000  # even all nested, these parse in a fraction of a second
_MAX_DEPTH = 2_000
_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]{0,30})")
_CLOSE_THEMSELVES = frozenset({
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr",
    "p", "li", "td", "th", "tr", "option", "dd", "dt",
    "path", "circle", "rect", "line", "polygon", "polyline", "ellipse", "stop", "use",
})  # fmt: skip


def parses_in_time(html: str) -> bool:
    if len(html) < 3 * _HARMLESS_TAG_COUNT or html.count("<") <= _HARMLESS_TAG_COUNT:
        return True
    depth, open_count = 0, dict[str, int]()
    for tag in _TAG.finditer(html):
        name = tag[2].lower()
        if name in _CLOSE_THEMSELVES:
            continue
        step = 1 if not tag[1] else -1 if open_count.get(name) else 0
        open_count[name] = open_count.get(name, 0) + step
        if (depth := depth + step) > _MAX_DEPTH:
            return False
    return True

"""Headers as a frame must hold them, and as the user wrote them."""

import re
from collections.abc import Sequence

LINK_SUFFIX = " (lien)"  # of the column that holds the targets of another's links
_MARK = re.compile(r"\[column \d+\]$")


def unique_headers(headers: Sequence[str | None]) -> list[str]:
    """A frame cannot hold blank or repeated names, so those are marked with their place."""
    names: dict[str, None] = {}
    for place, header in enumerate(headers, 1):
        name = header or ""
        while not name or name in names or is_pattern(name):
            name = marked(name, place)
        names[name] = None
    return list(names)


def is_pattern(name: str) -> bool:
    """Whether Polars would take this column name for a regex."""
    return name.startswith("^") and name.endswith("$")


def marked(header: str, place: int) -> str:
    return f"{header}[column {place}]"


def unmarked(name: str) -> str:
    return _MARK.sub("", name)


def saved_headers(names: Sequence[str]) -> list[str]:
    """The inverse of `unique_headers`, for the formats that allow any header."""
    return list(map(unmarked, names))

"""Bounding the work that one page can cause."""

from typing import TypeVar

T = TypeVar("T")


def both_ends(items: list[T], most: int) -> list[T]:
    """All of them, or else the first and the last: contacts are in menus and footers."""
    return items if len(items) <= most else items[: most // 2] + items[-most // 2 :]

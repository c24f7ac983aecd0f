"""The software that a page says it was made with, and whether its maker still supports that version."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple

from ...web.page import Page, once_per_page
from .vendors import read_table

_SOFTWARE_HEADERS = ("x-powered-by", "x-generator", "powered-by", "composed-by", "x-servedby", "server")
_MOST_TAGS = 20
_LATEST = 999  # "PHP/8" may be the latest 8.x


class Declaration(NamedTuple):
    source: str  # the name of a meta tag or of a response header
    content: str

    def __str__(self) -> str:
        return f"{self.source}: {self.content}"


class Unsupported(NamedTuple):
    software: str
    version: str
    since: date
    declared: Declaration


@once_per_page
def declarations(page: Page) -> list[Declaration]:
    """Generator and author tags, then response headers."""
    tags = page.tree.head.css("meta[name=generator i], meta[name=author i]")[:_MOST_TAGS] if page.tree.head else []
    found = [Declaration(str(tag.attrs["name"]).lower(), (tag.attrs.get("content") or "")[:100]) for tag in tags]
    return found + [Declaration(name, page.headers[name][:100]) for name in _SOFTWARE_HEADERS if name in page.headers]


def unsupported_software(page: Page, today: date) -> Iterator[Unsupported]:
    """Only a version that the site states is judged: none is guessed from its files."""
    for declared in declarations(page):
        for name, version in _named_versions().findall(declared.content):
            ended = next((day for below, day in _support()[name] if (*_numbers(version), _LATEST) < below), None)
            if ended and ended < today:
                yield Unsupported(name, version, ended, declared)


def _numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))


@cache
def _support() -> dict[str, list[tuple[tuple[int, ...], date]]]:
    table: dict[str, list[tuple[tuple[int, ...], date]]] = {}
    for row in read_table("end_of_life.csv"):
        ends = _numbers(row["versions_below"]), date.fromisoformat(row["support_ended"])
        table.setdefault(row["software"], []).append(ends)
    return table


@cache
def _named_versions() -> re.Pattern[str]:
    """A name opens the text or is a product token ("Apache PHP/5.6"): "Slider for WordPress 2.1" is a plug-in."""
    return re.compile(rf"(?:^|\b(?=\w+/))({'|'.join(_support())})[!/ ]{{1,2}}(\d{{1,2}}(?:\.\d{{1,3}}){{0,2}})\b")

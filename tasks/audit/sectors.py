"""Which sector a site is in, and which workflows are usual there."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ...core.values.text import words
from .dump import Crawl


class Sector(NamedTuple):
    name: str
    told_from: Literal["naf", "types", "words", "nothing"]
    workflows: list[str]


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_name("sectors.toml").read_text(encoding="utf-8"))


def sector_of(crawl: Crawl, naf: str | None) -> Sector:
    """The first schema.org type that tells decides. Words that point to two sectors decide nothing."""
    home, table = crawl.pages[0], _table()
    code = (naf or "").replace(".", "").upper()
    for name, row in table.items():
        if any(code.startswith(start.replace(".", "")) for start in row["naf"]):
            return Sector(name, "naf", row["workflows"])
    for schema_type in home.schema_types:
        for name, row in table.items():
            if schema_type in row["types"]:
                return Sector(name, "types", row["workflows"])
    headline = f" {' '.join(words(' '.join([home.title, *home.headings[:1]])))} "
    named = [name for name, row in table.items() if any(f" {word} " in headline for word in row["words"])]
    if len(named) == 1:
        return Sector(named[0], "words", table[named[0]]["workflows"])
    return Sector("unknown", "nothing", table["unknown"]["workflows"])

"""The table of communes, read on first use. See NOTICE for its source, and `build.py` to refresh it."""

import gzip
from bisect import bisect
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from .spelling import loose_key

TABLE = Path(__file__).with_name("communes.tsv.gz")


class Commune(NamedTuple):
    """One name of a commune: its own, or that of a former commune it took in."""

    code: str
    town: str  # a town key
    postcodes: list[str]
    former_codes: str


@cache
def communes() -> list[Commune]:
    lines = (line.split("\t") for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines())
    return [Commune(code, town, postcodes.split(), former) for code, town, postcodes, former in lines]


@cache
def by_town() -> dict[str, list[Commune]]:
    index = defaultdict(list)
    for commune in communes():
        index[loose_key(commune.town)].append(commune)
    return dict(index)


@cache
def _towns() -> list[str]:
    return sorted({commune.town for commune in communes()})


def towns_starting(start: str) -> list[str]:
    return _towns()[bisect(_towns(), start) : bisect(_towns(), f"{start}~")]


@cache
def by_postcode() -> dict[str, list[Commune]]:
    index = defaultdict(list)
    for commune in communes():
        for postcode in commune.postcodes:
            index[postcode].append(commune)
    return dict(index)


@cache
def by_code() -> dict[str, Commune]:
    return {commune.code: commune for commune in communes()}


@cache
def current_codes() -> dict[str, str]:
    """Today's code for each code that a merger retired."""
    return {former: commune.code for commune in communes() for former in commune.former_codes.split()}

"""The words that business names share, read from vocabulary.toml on first use."""

import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Vocabulary(NamedTuple):
    articles: frozenset[str]
    small: frozenset[str]  # articles and linking words
    fillers: frozenset[str]
    premises: frozenset[str]
    boundaries: frozenset[str]
    ways: frozenset[str]
    locatives: frozenset[str]
    first_names: frozenset[str]
    people: frozenset[str]  # first names and surnames
    spam: list[tuple[str, ...]]
    paid_topics: list[tuple[str, ...]]
    shorthands: dict[str, str]
    networks: dict[str, list[tuple[str, ...]]]  # by first word, longest first
    network_domains: dict[str, str]
    abbreviations: dict[str, str]
    families: dict[str, list[str]]  # of each trade word
    naf: dict[str, str]


@cache
def vocabulary() -> Vocabulary:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    networks, families = defaultdict(list), defaultdict(list)
    for network in sorted(table["networks"].split(), key=len, reverse=True):
        networks[network.partition("_")[0]].append(tuple(network.split("_")))
    for family, trades in table["trades"].items():
        for trade in trades.split():
            families[trade].append(family)
    return Vocabulary(
        articles=frozenset(table["articles"].split()),
        small=frozenset(f"{table['articles']} {table['links']}".split()),
        fillers=frozenset(table["fillers"].split()),
        premises=frozenset(table["premises"]["words"].split()),
        boundaries=frozenset(table["boundaries"].split()),
        ways=frozenset(table["ways"].split()),
        locatives=frozenset(table["locatives"].split()),
        first_names=frozenset(table["first_names"].split()),
        people=frozenset(f"{table['first_names']} {table['surnames']}".split()),
        spam=[tuple(phrase.split("_")) for phrase in table["spam"].split()],
        paid_topics=[tuple(phrase.split("_")) for phrase in table["paid_topics"].split()],
        shorthands=table["shorthands"],
        networks=dict(networks),
        network_domains=table["network_domains"],
        abbreviations=table["abbreviations"],
        families=dict(families),
        naf=table["naf"],
    )

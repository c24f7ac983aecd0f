"""Who can be speaking on a page, and the hosts, agencies, mediators and regulators known by name."""

import csv
import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Speaker(StrEnum):
    """The values are written in evidence."""

    OWNER = "l'entreprise"
    HOST = "l'hébergeur"
    AGENCY = "l'agence web"
    MEDIATOR = "le médiateur"
    REGULATOR = "une autorité de contrôle"
    OTHER = "un tiers"


class Party(NamedTuple):
    name: str
    speaker: Speaker
    spelling: str  # a pattern for its name in folded text
    domains: list[str]
    sirens: list[str]


with Path(__file__).with_name("third_parties.csv").open(encoding="utf-8", newline="") as _file:
    PARTIES = [
        Party(row["name"], Speaker[row["speaker"]], row["spelling"], row["domains"].split(), row["sirens"].split())
        for row in csv.DictReader(_file)
    ]
_BY_KEY = {key: party for party in PARTIES for key in (*party.domains, *party.sirens)}
_NAME = re.compile(rf"\b(?:{'|'.join(party.spelling for party in PARTIES)})\b")


def party_with(domain_or_siren: str) -> Party | None:
    return _BY_KEY.get(domain_or_siren)


def party_named_in(folded: str) -> Party | None:
    """The first one named."""
    name = _NAME.search(folded)
    return next(party for party in PARTIES if re.fullmatch(party.spelling, name[0])) if name else None

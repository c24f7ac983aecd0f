"""Who can be speaking on a page, and the hosts, agencies, mediators and regulators known by name."""

import csv
import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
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
    spellings: list[str]  # patterns for its name in folded text
    identifiers: list[str]  # its domains, SIRENs and telephone numbers


def _party(row: dict[str, str]) -> Party:
    identifiers = f"{row['domains']} {row['sirens']} {row['phones']}".split()
    return Party(row["name"], Speaker[row["speaker"]], row["spellings"].split(";"), identifiers)


with Path(__file__).with_name("third_parties.csv").open(encoding="utf-8", newline="") as _file:
    PARTIES = list(map(_party, csv.DictReader(_file)))
_BY_IDENTIFIER = {identifier: party for party in PARTIES for identifier in party.identifiers}


def party_with(identifier: str) -> Party | None:
    return _BY_IDENTIFIER.get(identifier)


def known_speaker(identifier: str, host: str) -> Speaker | None:
    """Whose a domain, SIREN or telephone number is, if a well-known party's. On its own site, it is the owner."""
    party = party_with(identifier)
    return party and (Speaker.OWNER if host.removeprefix("www.") in party.identifiers else party.speaker)


def party_named_in(folded: str) -> Party | None:
    """The first one named."""
    return next(parties_named_in(folded), None)


def parties_named_in(folded: str) -> Iterator[Party]:
    for name in _any_name().finditer(folded):
        yield next(party for party in PARTIES if re.fullmatch("|".join(party.spellings), name[0]))


@cache
def _any_name() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(spelling for party in PARTIES for spelling in party.spellings)})\b")

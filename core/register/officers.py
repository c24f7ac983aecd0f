"""Who heads a company, and its last turnover, from the API's reply."""

import re
from typing import NamedTuple

from msgspec import Struct

from ..values.text import fold

SOLE_TRADER_ROLE = "Entrepreneur individuel"
# Best first. The list also holds auditors, liquidators and board members, in no useful order.
_HEADS = [
    re.compile(role)
    for role in (
        r"(?:co-?)?gerant|exploitant|chef d'entreprise",
        r"president.* directeur general|president du directoire|president(?: de sas\w?)?$",
        r"directeur general(?: unique)?$",
        r"president du conseil d'administration",
    )
]
_NEVER_HEADS = re.compile(r"commissaire|liquidateur|judiciaire|provisoire")


class Officer(Struct):
    nom: str | None = None  # may be "USAGE NAME (BIRTH NAME)"
    prenoms: str | None = None
    qualite: str | None = None  # several roles are joined by commas
    siren: str | None = None  # of an officer that is itself a company
    denomination: str | None = None

    @property
    def name(self) -> str:
        """Of a person: the first name and the surname in use. Empty if masked."""
        first, surname = (self.prenoms or "").replace(",", " ").split()[:1], (self.nom or "").partition("(")[0].split()
        return " ".join([*first, *surname]).title() if surname and "[" not in f"{self.nom}{self.prenoms}" else ""


class Accounts(Struct):
    ca: int | float | None = None


class Head(NamedTuple):
    officer: Officer
    role: str


def head_among(officers: list[Officer]) -> Head | None:
    """A person comes before a company of the same rank."""
    roles = [
        Head(officer, role.strip())
        for officer in sorted(officers, key=lambda officer: not officer.name)
        if not _NEVER_HEADS.search(fold(officer.qualite or ""))
        for role in (officer.qualite or "").split(",")
    ]
    return next((head for rank in _HEADS for head in roles if rank.match(fold(head.role))), None)


def last_turnover(finances: dict[str, Accounts | None]) -> tuple[str, str]:
    """In euros, and its year. Confidential accounts are published with a turnover of 0."""
    known = ((year, round(accounts.ca)) for year, accounts in finances.items() if accounts and accounts.ca)
    year, amount = max(known, default=("", ""))
    return str(amount), year

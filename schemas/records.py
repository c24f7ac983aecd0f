"""What stages receive and return."""

import time
from enum import StrEnum

from msgspec import Struct, field
from msgspec.structs import replace


class Company(Struct, frozen=True, array_like=True, gc=False):
    """One row as it stands before a stage: cleaned input cells plus what earlier stages found."""

    nom: str | None = None
    enseigne: str | None = None
    nom_legal: str | None = None
    adresse: str | None = None
    code_postal: str | None = None
    ville: str | None = None
    pays: str = "FR"
    siren: str | None = None
    siret: str | None = None
    naf: str | None = None
    site_web: str | None = None
    email: str | None = None
    telephone: str | None = None
    # Passed from stage to stage and never written to the user's file.
    code_commune: str | None = None
    other_names: str | None = None  # signs, trade names and acronyms from the register, joined by "|"
    site_hints: str | None = None  # unproved URLs from open data, joined by " "
    former_site: str | None = None  # a given or joined site that was found outdated, and has no replacement
    joined: str | None = None  # the columns that open data filled, joined by " "
    corrected: str | None = None  # the columns that a person corrected, joined by " "
    rejected: str | None = None  # what a person rejected: site keys, e-mails, E.164 phones and SIRENs, joined by " "
    joined_by_name: str | None = None  # the columns that open data offered on the name alone, joined by " "
    unconfirmed_names: str | None = None  # the row's, if the register knows its SIREN by others only, joined by "|"

    def as_listed(self) -> "Company":
        """Without the names that come from a SIREN which may have slipped, and would lead to a stranger."""
        if not self.unconfirmed_names:
            return self
        name, _, others = self.unconfirmed_names.partition("|")
        return replace(self, nom=name, enseigne=None, nom_legal=None, other_names=others or None)

    @property
    def has_place(self) -> bool:
        return bool(self.code_postal or self.ville)

    def is_corrected(self, column: str) -> bool:
        return self.corrected is not None and column in self.corrected.split()

    def is_joined_by_name(self, column: str) -> bool:
        """Of the cell as it stands: it may have been corrected or replaced since."""
        return all(column in (columns or "").split() for columns in (self.joined, self.joined_by_name))

    def rejects(self, value: str) -> bool:
        return self.rejected is not None and value in self.rejected.split()


class Origin(StrEnum):
    """Where a cell's value comes from, the one that wins first."""

    CORRECTED = "corrected"
    GIVEN = "given"
    JOINED = "joined"
    OBSERVED = "observed"


class Action(StrEnum):
    """What a stage does about its cell."""

    FIND = "find"
    VET = "vet"  # a joined value, dropped if it is outdated
    VERIFY = "verify"  # a given value, which stays in the user's file whatever is found


class Check(StrEnum):
    """The values of a `<column>_check` cell."""

    CONFIRMED = "confirmed"
    OUTDATED = "outdated"
    UNVERIFIED = "unverified"


class Evidence(Struct, gc=False):
    """One observed fact behind a verdict."""

    kind: str  # what the fact is about: "candidate", "variant", "email", "register", "photo"...
    value: str | None = None  # the value it supports or rules out
    url: str | None = None
    status: int | None = None  # HTTP status
    matched_text: str | None = None  # a short excerpt, as observed
    accepted: bool = True
    note: str | None = None  # how it was read, or why it lost; French, like reasons
    observed_at: float = field(default_factory=time.time)


class Verdict(Struct):
    """A stage's decision on one row."""

    reason: str  # goes to `<stage>_match`; counted in summaries, so it holds no per-row detail
    values: dict[str, str] = field(default_factory=dict)
    evidence: list[Evidence] = field(default_factory=list)
    conclusive: bool = True  # False means "could not look": not remembered, so tried again next run
    withdrawn: tuple[str, ...] = ()  # filled cells proved not to be the company's: later stages do without them
    listed_under: tuple[str, ...] = ()  # the SIRENs that a data set gives its values for, if they are not the row's


class Correction(Struct, frozen=True):
    """A person's word on one cell of a company."""

    company_id: str
    listed_as: str | None  # set when the company's identity is in dispute: it then follows the row's name and place
    company: str | None
    field: str
    value: str
    rejects: bool  # the value is wrong, rather than right
    made_at: float

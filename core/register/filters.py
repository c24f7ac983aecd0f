"""What `siteproof companies` and the enrich flow select from the register."""

import re
from datetime import date
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from ...schemas.errors import InputError
from ..matching.places import communes_in, department_of
from .records import HEADCOUNTS

_NAF = re.compile(r"([0-9]{2})\.?([0-9]{2}[A-Z]?|[0-9])?")
_STAFF = re.compile(r"([0-9]{1,6})(?:(\+)|-([0-9]{1,6}))?")


def _as_codes(value: object) -> object:
    """One code, several, or several joined by commas."""
    given = value if isinstance(value, list | tuple) else [] if value is None else [value]
    codes = (code.strip().upper() for item in given for code in str(item).split(","))
    return tuple(dict.fromkeys(filter(None, codes)))


_Codes = Annotated[tuple[str, ...], BeforeValidator(_as_codes)]


def headcount_codes(staff: str) -> list[str]:
    """The register's brackets that lie wholly within "10-49", "50+" or "0"."""
    found = _STAFF.fullmatch(staff.replace(" ", ""))
    if not found:
        return []
    fewest, most = int(found[1]), float("inf") if found[2] else int(found[3] or found[1])
    return [code for code, (low, high, _) in HEADCOUNTS.items() if fewest <= low and high <= most]


class CompanyFilter(BaseModel):
    """An establishment must meet every criterion given, and any one value of each."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    naf: _Codes = ()  # of the establishment, in NAF rev. 2 or NAF 2025; or the start of a code
    departement: _Codes = ()
    code_postal: _Codes = ()
    headcount: str | None = None  # of the company: "10-49", "50+"
    created_from: date | None = None  # of the company; both days are included
    created_to: date | None = None
    limit: PositiveInt | None = None

    @field_validator("naf")
    @classmethod
    def _dotted(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        if wrong := [code for code in codes if not _NAF.fullmatch(code)]:
            raise ValueError(f"{wrong[0]!r} is not an activity code such as 56.10A")
        return tuple(_NAF.sub(r"\1.\2", code) for code in codes)

    @field_validator("departement")
    @classmethod
    def _known(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        codes = tuple(part for code in codes for part in (("2A", "2B") if code == "20" else (code.zfill(2),)))
        if wrong := [code for code in codes if not communes_in(code)]:
            raise ValueError(f"{wrong[0]!r} is not a department such as 01, 2A or 971")
        return codes

    @field_validator("code_postal")
    @classmethod
    def _five_digits(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        if wrong := [code for code in codes if not department_of(code.zfill(5))]:
            raise ValueError(f"{wrong[0]!r} is not a French postcode")
        return tuple(code.zfill(5) for code in codes)

    @field_validator("headcount")
    @classmethod
    def _holds_a_bracket(cls, staff: str | None) -> str | None:
        if staff is not None and not headcount_codes(staff):
            raise ValueError("give a range that holds one of the register's brackets, such as 0, 1-9, 10-49 or 50+")
        return staff

    @model_validator(mode="after")
    def _selects_something(self) -> Self:
        if not any(value for name, value in self if name != "limit"):
            raise ValueError("give an activity, a department, a postcode, a headcount or a creation date")
        if self.created_from and self.created_to and self.created_from > self.created_to:
            raise ValueError("the first creation date is after the last")
        return self

    @classmethod
    def parse(cls, **criteria: Any) -> Self:
        """As the constructor, but a mistake is an InputError in plain words."""
        try:
            return cls(**criteria)
        except ValidationError as error:
            problems = (
                ": ".join([*map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, ")])
                for problem in error.errors()
            )
            raise InputError("; ".join(problems)) from None

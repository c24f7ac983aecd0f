"""What `siteproof companies` and the enrich flow select from the register."""

import re
from datetime import date
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from ...schemas.errors import InputError
from ..matching.places import city_of, communes_for, communes_in, department_of, department_of_commune, town_key
from ..matching.places.centres import centres, communes_around
from ..matching.places.table import by_code
from .records import HEADCOUNTS
from .trades import Activity, activity_of, is_code, normal_activity

_NUMBER = re.compile(r"\b(?:\d{5}|97\d|\d\d|2[AB])\b")
_WIDEST_RADIUS_KM = 300
_STAFF = re.compile(r"([0-9]{1,6})(?:(\+)|-([0-9]{1,6}))?")


def _as_values(value: object) -> object:
    """One value, several, or several joined by commas. Codes may be joined by spaces too."""
    given = value if isinstance(value, list | tuple) else [] if value is None else [value]
    texts = [text.split() for item in given for text in str(item).split(",")]
    values = (parts if all(_is_a_code(part) for part in parts) else [" ".join(parts)] for parts in texts)
    return tuple(dict.fromkeys(value for parts in values for value in parts))


def _is_a_code(text: str) -> bool:
    return is_code(text) or text.isdecimal() or text.upper() in ("2A", "2B")


_Values = Annotated[tuple[str, ...], BeforeValidator(_as_values)]


def _communes_named(town: str, departments: tuple[str, ...]) -> list[str]:
    """One commune, or a city's arrondissements. A department or a postcode in `town` chooses among namesakes."""
    numbers = _NUMBER.findall(town.upper())
    postcode = next((number for number in numbers if len(number) == 5), None)
    name = re.sub(r"(?i)\b2[ab]\b", "", town)
    if not (found := list(communes_for(postcode, name))):
        raise ValueError(f"{town[:100]!r} is not a French town")
    for wanted in (numbers, departments):
        found = [code for code in found if department_of_commune(code) in wanted] or found
    if len(set(map(city_of, found))) > 1 and town_key(name):
        choices = ", ".join(f"{town_key(name).title()} {by_code()[code].postcodes[0]}" for code in found[:12])
        raise ValueError(f"several towns are called {town!r}: add the postcode or the department ({choices})")
    return found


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

    naf: _Values = ()  # of the establishment: a trade in words, a code of either version of the NAF, or its start
    departement: _Values = ()
    code_postal: _Values = ()
    ville: _Values = ()  # "Dax", "Saint-Denis 93", "Paris 11e"
    rayon_km: Annotated[float, Field(gt=0, le=_WIDEST_RADIUS_KM)] | None = None  # around each of those towns
    headcount: str | None = None  # of the company: "10-49", "50+"
    created_from: date | None = None  # of the company; both days are included
    created_to: date | None = None
    indexed_site: bool | None = None  # only those with, or without, a site in the index; applied by `core.index`
    limit: PositiveInt | None = None

    @field_validator("naf")
    @classmethod
    def _known_activities(cls, asked: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(normal_activity, asked)))

    @field_validator("departement")
    @classmethod
    def _known(cls, codes: tuple[str, ...]) -> tuple[str, ...]:
        codes = tuple(part for code in codes for part in (("2A", "2B") if code == "20" else (code.upper().zfill(2),)))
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
        if not any(value for name, value in self if name not in ("limit", "indexed_site")):
            raise ValueError("give an activity, a department, a postcode, a town, a headcount or a creation date")
        if self.created_from and self.created_to and self.created_from > self.created_to:
            raise ValueError("the first creation date is after the last")
        if self.rayon_km and not self.ville:
            raise ValueError("a radius needs a town to be its centre")
        self.communes()
        return self

    def activities(self) -> list[Activity]:
        return list(map(activity_of, self.naf))

    def communes(self) -> list[str]:
        """The INSEE codes of the towns, and of the communes within the radius."""
        codes = set[str]()
        for town in self.ville:
            codes.update(own := _communes_named(town, self.departement))
            if self.rayon_km:
                if centres().keys().isdisjoint(own):
                    raise ValueError(f"the position of {town!r} is not known: give its department instead")
                codes.update(communes_around(own, self.rayon_km))
        return sorted(codes)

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

"""One row's way through the register: by SIRET, else by SIREN, else by name and place."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Protocol

from ...schemas.records import Company, Verdict
from ..matching.place_agreement import Place
from . import scorer
from .name_variants import Name, names_of
from .records import Candidates, Establishment
from .scorer import Found, RegisterMatch
from .verdicts import verdict_of

NOT_FRENCH = "hors de France : registre non consulté"
NO_NAME = "ni nom ni identifiant à chercher"
UNKNOWN_PLACE = "commune inconnue : registre non consulté"
BAD_IDENTIFIER = "SIREN ou SIRET invalide"
IDENTIFIERS_DISAGREE = "SIREN et SIRET contradictoires"


class Register(Protocol):
    source: str  # for the evidence

    async def establishment(self, siret: str) -> Establishment | None: ...

    async def branches(self, siren: str, place: Place) -> Candidates:
        """At least the head office and the company's establishments in that place."""

    def search(self, names: Sequence[Name], place: Place) -> AsyncGenerator[Candidates, None]:
        """Ever wider searches. The next is made only if no candidate of the last bore the name."""


async def look_up(company: Company, register: Register) -> Verdict:
    if company.pays != "FR":
        return Verdict(NOT_FRENCH)
    place = Place.of(company)
    if identifier := company.siret or company.siren:
        if company.siren and not identifier.startswith(company.siren):
            return Verdict(IDENTIFIERS_DISAGREE)
        return await _by_identifier(identifier, place, register)
    if not (names := names_of(company)):
        return Verdict(NO_NAME)
    if place.given and not place.communes:
        return Verdict(UNKNOWN_PLACE)
    match = RegisterMatch(Found.NOTHING)
    async with aclosing(register.search(names, place)) as searches:
        async for candidates in searches:
            if (match := scorer.by_name(names, place, candidates)).found is not Found.NOTHING:
                break
    return verdict_of(match, register.source)


async def _by_identifier(identifier: str, place: Place, register: Register) -> Verdict:
    """A number that fails its check digit is still looked up: a few real ones do."""
    if not (identifier.isascii() and identifier.isdecimal() and len(identifier) in (9, 14)):
        return Verdict(BAD_IDENTIFIER)
    is_siret = len(identifier) == 14
    if is_siret and (establishment := await register.establishment(identifier)):
        return verdict_of(scorer.by_siret(place, establishment), register.source)
    match = scorer.by_siren(place, await register.branches(identifier[:9], place))
    if not match.best and not _has_right_check_digit(identifier):
        return Verdict(BAD_IDENTIFIER)
    return verdict_of(
        RegisterMatch(Found.UNKNOWN_SIRET, match.best) if is_siret and match.best else match, register.source
    )


def _has_right_check_digit(identifier: str) -> bool:
    from stdnum.fr import siren, siret  # slow to load, and needed only for numbers that are not found

    return bool((siret if len(identifier) == 14 else siren).is_valid(identifier))

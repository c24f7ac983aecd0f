"""One row's way through the register: by SIRET, else by SIREN, else by name and place."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from typing import Protocol

from msgspec.structs import replace

from ...schemas import reasons
from ...schemas.records import Check, Company, Evidence, Verdict
from ..matching.names import name_key
from ..matching.place_agreement import Fit, Place
from . import scorer
from .contradiction import is_named_otherwise, may_trade_as, unconfirmed_names, was_never_in
from .name_variants import Name, names_of
from .records import Candidates, Establishment
from .scorer import Found, RegisterMatch
from .verdicts import evidence_of, verdict_of

NOT_FRENCH = "hors de France : registre non consulté"
NO_NAME = "ni nom ni identifiant à chercher"
UNKNOWN_PLACE = "commune inconnue : registre non consulté"
BAD_IDENTIFIER = "SIREN ou SIRET invalide"
IDENTIFIERS_DISAGREE = "SIREN et SIRET contradictoires"
STRANGERS_SIREN = "SIREN d'une autre entreprise"
STRANGERS_SIREN_MENDED = "SIREN d'une autre entreprise, retrouvée par son nom"
_OTHER_NAME_AND_TOWN = "ni le nom ni la commune de la ligne"
_ANOTHERS_NAME = "le nom de la ligne est celui d'une autre entreprise"
_NAME_UNCONFIRMED = "nom inconnu du registre pour ce SIREN : un site ou un contact devra le porter"


class Register(Protocol):
    source: str  # for the evidence

    async def establishment(self, siret: str) -> Establishment | None: ...

    async def branches(self, siren: str, place: Place, closed_too: bool = False) -> Candidates:
        """At least the head office and the company's establishments in that place."""

    def search(self, names: Sequence[Name], place: Place) -> AsyncGenerator[Candidates, None]:
        """Ever wider searches. The next is made only if no candidate of the last bore the name."""

    def is_seldom_used(self, word: str) -> bool:
        """Whether it is known that few registered names hold this word."""


async def look_up(company: Company, register: Register) -> Verdict:
    if company.pays != "FR":
        return Verdict(NOT_FRENCH)
    place = Place(company.code_postal, company.ville, company.adresse)
    if not (identifier := company.siret or company.siren):
        return await _by_name(company, place, register)
    if company.is_corrected("siren") and company.siren and not identifier.startswith(company.siren):
        verdict = await look_up(replace(company, siret=None), register)
        return _replacing(verdict, company, ("siret",))
    if company.rejects(identifier[:9]):
        return await _without_identifier(company, place, register)
    verdict = await _by_identifier(company, identifier, place, register)
    if company.siret:
        verdict.values.setdefault("siret_check", Check.UNVERIFIED.value)
    return verdict


async def _by_name(company: Company, place: Place, register: Register) -> Verdict:
    if not (names := names_of(company)):
        return Verdict(NO_NAME)
    if place.given and not place.communes:
        return Verdict(UNKNOWN_PLACE)
    return verdict_of(await _search(company, names, place, register), register.source)


async def _search(company: Company, names: Sequence[Name], place: Place, register: Register) -> RegisterMatch:
    match = RegisterMatch(Found.NOTHING)
    async with aclosing(register.search(names, place)) as searches:
        async for candidates in searches:
            if company.rejected:
                kept = [found for found in candidates.establishments if not company.rejects(found.siren)]
                candidates = candidates._replace(establishments=kept)
            match = scorer.by_name(names, place, candidates, register.is_seldom_used)
            if match.found is not Found.NOTHING:
                break
    return match


async def _by_identifier(company: Company, identifier: str, place: Place, register: Register) -> Verdict:
    """A number that fails its check digit is still looked up: a few real ones do."""
    if company.siren and not identifier.startswith(company.siren):
        return Verdict(IDENTIFIERS_DISAGREE, withdrawn=("siren", "siret"))  # one is a stranger's, and either may be
    if not (identifier.isascii() and identifier.isdecimal() and len(identifier) in (9, 14)):
        return Verdict(BAD_IDENTIFIER)
    siren, is_siret = identifier[:9], len(identifier) == 14
    if is_siret and (establishment := await register.establishment(identifier)):
        match, known = scorer.by_siret(place, establishment), [establishment]
    else:
        candidates = await register.branches(siren, place)
        match, known = scorer.by_siren(place, candidates), list(candidates.establishments)
        if not match.best and not _has_right_check_digit(identifier):
            return Verdict(BAD_IDENTIFIER)
        if is_siret and match.best:
            match = RegisterMatch(Found.UNKNOWN_SIRET, match.best)
    is_trusted = company.is_corrected("siren")
    if not is_trusted and (why := await _why_a_strangers(company, place, known, register)):
        return await _without_identifier(company, place, register, known[0], why)
    verdict = verdict_of(match, register.source)
    if not is_trusted and (names := unconfirmed_names(company, place, known)):
        verdict.values["unconfirmed_names"] = "|".join(names)
        verdict.evidence.append(Evidence("register", names[0], accepted=False, note=_NAME_UNCONFIRMED))
    if is_siret and match.best and match.found is not Found.UNKNOWN_SIRET:
        await _check_siret(verdict, match, place, register)
    return verdict


async def _why_a_strangers(
    company: Company, place: Place, known: Sequence[Establishment], register: Register
) -> str | None:
    """A brand is often unlike the legal name, so the town must disagree too, or the name be another company's."""
    if not is_named_otherwise(company, known):
        return None
    there = await register.branches(known[0].siren, place, closed_too=True) if was_never_in(place, known) else None
    if there and there.complete and was_never_in(place, there.establishments):
        return _OTHER_NAME_AND_TOWN if is_named_otherwise(company, [*known, *there.establishments]) else None
    if not (namesake := await _surely_named(company, place, register)) or namesake.siren == known[0].siren:
        return None
    there = there or await register.branches(known[0].siren, place, closed_too=True)
    branches = [*known, *there.establishments]
    is_anothers = there.complete and is_named_otherwise(company, branches)
    return _ANOTHERS_NAME if is_anothers and not may_trade_as(namesake, place, branches) else None


async def _surely_named(company: Company, place: Place, register: Register) -> Establishment | None:
    names = names_of(replace(company, nom_legal=None) if company.nom else company)
    if not names or (place.given and not place.communes):
        return None
    match = await _search(company, names, place, register)
    return match.best[0] if scorer.is_beyond_doubt(match, place, register.is_seldom_used) else None


async def _without_identifier(
    company: Company, place: Place, register: Register, stranger: Establishment | None = None, why: str = ""
) -> Verdict:
    columns = ["siren", "siret"]
    if stranger and company.nom and company.nom_legal and name_key(company.nom_legal) == name_key(stranger.legal_name):
        columns += ["nom_legal", "naf"]
    withdrawn = tuple(column for column in columns if getattr(company, column))
    verdict = await _by_name(replace(company, **dict.fromkeys(withdrawn)), place, register)
    if stranger:
        verdict.evidence.insert(0, evidence_of(stranger, f"{why} ({register.source})", accepted=False))
    if verdict.reason not in reasons.NO_CONTACT:
        verdict.reason = STRANGERS_SIREN_MENDED if verdict.values else STRANGERS_SIREN
    return _replacing(verdict, company, withdrawn)


def _replacing(verdict: Verdict, company: Company, withdrawn: tuple[str, ...]) -> Verdict:
    """The verdict is on the right company, while the row's cells still name another."""
    verdict.withdrawn = withdrawn
    verdict.values |= {
        f"{column}_new": verdict.values[column]
        for column in ("siren", "siret")
        if column in withdrawn and column in verdict.values
    }
    if company.siret:
        verdict.values["siret_check"] = Check.OUTDATED.value
    return verdict


async def _check_siret(verdict: Verdict, match: RegisterMatch, place: Place, register: Register) -> None:
    (given,) = match.best
    if given.is_open:
        verdict.values["siret_check"] = (Check.CONFIRMED if match.is_located else Check.UNVERIFIED).value
        return
    verdict.values["siret_check"] = Check.OUTDATED.value
    if verdict.reason not in reasons.NO_CONTACT:
        where = place if place.communes else Place(None, None, communes=(given.commune,))
        if successor := _successor(where, await register.branches(given.siren, where)):
            verdict.values["siret_new"] = successor.siret
            verdict.evidence.append(evidence_of(successor, f"établissement ouvert ({register.source})", accepted=True))


def _successor(place: Place, branches: Candidates) -> Establishment | None:
    """The company's only open establishment; or else its only one at the row's number, or in the row's town."""
    fits = {branch: branch.fit_with(place) for branch in branches.establishments if branch.is_open}
    at_number = [branch for branch, fit in fits.items() if fit is Fit.NUMBER]
    in_town = [branch for branch, fit in fits.items() if fit is not Fit.OTHER_TOWN and branches.complete]
    found = list(fits) if branches.open_count == 1 else at_number or in_town
    return found[0] if len(found) == 1 and found[0].is_diffusible else None


def _has_right_check_digit(identifier: str) -> bool:
    from stdnum.fr import siren, siret  # slow to load, and needed only for numbers that are not found

    return bool((siret if len(identifier) == 14 else siren).is_valid(identifier))

"""Which establishment a row means. A pure function of the candidates, the same for the API and the local copy."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from ..matching.place_agreement import Fit, Place
from ..matching.places import department_of_commune
from ..matching.trade_names import from_words
from ..matching.trade_names.rarity import is_rare
from .name_variants import Name
from .namesakes import Namesake, namesakes, objection_to
from .records import Candidates, Establishment

_INITIALS = re.compile(r"[^aeiouy]{3,}")
_TEN_EMPLOYEES = "11"  # the code of the bracket that starts there
_CATEGORIES = {  # by prefix
    "ei": ("1000",), "snc": ("52",), "sarl": ("54",), "sa": ("55", "56"), "sas": ("57",), "gie": ("62",),
    "sel": ("5485", "5585", "5685", "5785"), "gaec": ("6533",), "earl": ("6598",), "scea": ("6597",),
    "scm": ("6589",), "scp": ("656", "657", "6585"),
}  # fmt: skip


class Found(StrEnum):
    """The values are the stage's reasons."""

    SIRET = "SIRET trouvé au registre"
    SIREN = "SIREN trouvé au registre"
    NAME_AND_STREET = "nom + adresse concordants"
    NAME_AND_TOWN = "nom + commune concordants"
    NEAR_NAME = "nom proche + commune concordants"
    ONLY_IN_FRANCE = "nom unique en France"
    SEVERAL_BRANCHES = "entreprise trouvée, établissement ambigu"
    ELSEWHERE = "entreprise trouvée, pas d'établissement ouvert à cette adresse"
    BRANCH_CLOSED = "établissement fermé, entreprise active"
    UNKNOWN_SIRET = "entreprise trouvée, SIRET inconnu"
    AMBIGUOUS = "ambigu : plusieurs entreprises possibles"
    COMMON_NAME = "ambigu : nom courant, sans code postal ni adresse"
    NAMESAKES_ONLY = "non trouvé (homonymes écartés)"
    NOTHING = "non trouvé au registre"


class RegisterMatch(NamedTuple):
    found: Found
    best: Sequence[Establishment] = ()  # all of one company; none if no company can be named
    is_located: bool = False  # whether `best` is the one establishment meant, so that its address may be written
    rejected: Sequence[tuple[Establishment, str]] = ()
    named: Sequence[Namesake] = ()  # how `best` bears the row's name, if it was sought by name


def _score(named: Namesake, cells_matched: int) -> tuple[int, ...]:
    establishment = named.establishment
    has_form = any(establishment.category.startswith(_CATEGORIES.get(form, ())) for form in named.name.forms)
    return (not named.is_property, named.fit, cells_matched, -named.variant.rank, has_form)


def by_name(
    names: Sequence[Name], place: Place, candidates: Candidates, is_seldom_used: Callable[[str], bool]
) -> RegisterMatch:
    named = [
        found
        for establishment in candidates.establishments
        if (fit := establishment.fit_with(place)) is not Fit.OTHER_TOWN
        for found in namesakes(names, establishment, fit)
    ]
    named = [found for found in named if found.establishment.is_open] or named
    objections = [objection_to(found, place) for found in named]
    kept = [found for found, objection in zip(named, objections, strict=True) if not objection]
    cells: dict[str, set[Name]] = {}
    for found in kept:
        cells.setdefault(found.establishment.siret, set()).add(found.name)
    scores = [_score(found, len(cells[found.establishment.siret])) for found in kept]
    top = max(scores, default=())
    best = [found for found, score in zip(kept, scores, strict=True) if score == top]
    losers = {found.establishment: why or "moins bon candidat" for found, why in zip(named, objections, strict=True)}

    is_unsure = not candidates.complete and not any(found.is_sure or found.fit is Fit.NUMBER for found in best)
    if is_unsure or len({found.establishment.siren for found in best}) > 1:
        tied = {found.establishment: "à égalité" for found in best}
        return RegisterMatch(Found.AMBIGUOUS, rejected=list((losers | tied).items()))
    if not best or not (place.given or any(found.is_sure for found in best)):
        return RegisterMatch(Found.NAMESAKES_ONLY if named else Found.NOTHING, rejected=list(losers.items()))
    if _is_unconfirmed(best[0], place) and all(_is_common(found, place, is_seldom_used) for found in best):
        unsure = {found.establishment: "peut-être un homonyme" for found in best}
        why = Found.NAMESAKES_ONLY if _has_left(best[0]) else Found.COMMON_NAME
        return RegisterMatch(why, rejected=list((losers | unsure).items()))
    branches = list(dict.fromkeys(found.establishment for found in best))
    rejected = [(establishment, why) for establishment, why in losers.items() if establishment not in branches]
    return _among(branches, best[0].fit, place, _how(best, place))._replace(rejected=rejected, named=best)


def _has_left(named: Namesake) -> bool:
    """If it is the row's business, it has since moved or closed."""
    return named.fit is Fit.OTHER_ADDRESS or not named.establishment.is_open


def _is_unconfirmed(named: Namesake, place: Place) -> bool:
    return named.fit < Fit.STREET and (place.is_vague or not place.given or _has_left(named))


def _is_common(named: Namesake, place: Place, is_seldom_used: Callable[[str], bool]) -> bool:
    """The place may hold two businesses of such a name, and the row's may be registered under another."""
    own = from_words(named.keys.words, named.establishment.town).core
    # A village is seldom large enough to repeat a longer name, at least in one street and at one time.
    most_words = 2 if place.is_city or not place.given or _has_left(named) else 1
    # The dictionary is slow to load, so it is asked last.
    tests = (_INITIALS.fullmatch, is_seldom_used, is_rare)
    return len(own) <= most_words and not any(test(word) for test in tests for word in own)


def is_beyond_doubt(match: RegisterMatch, place: Place, is_seldom_used: Callable[[str], bool]) -> bool:
    """Whether a match by name is sure enough to be believed over the row's identifier."""
    for named in match.named if match.is_located else ():
        if not named.is_exact or (named.is_property and not named.name.keys.says_property):
            continue
        if place.given and named.fit >= Fit.STREET:
            return True
        # Beyond a small town, the name may be a network's, and the row one of the members who trade under it.
        headcount = named.establishment.headcount
        may_be_a_network = not named.is_legal or (headcount.isdecimal() and headcount >= _TEN_EMPLOYEES)
        is_wide = place.is_city or not place.given
        if not (is_wide and may_be_a_network) and not _is_common(named, place, is_seldom_used):
            return True
    return False


def _how(best: Sequence[Namesake], place: Place) -> Found:
    if not place.given:
        return Found.ONLY_IN_FRANCE
    if best[0].fit >= Fit.STREET:
        return Found.NAME_AND_STREET
    return Found.NAME_AND_TOWN if any(found.is_exact for found in best) else Found.NEAR_NAME


def _among(branches: Sequence[Establishment], fit: Fit, place: Place, found: Found) -> RegisterMatch:
    """The branches are one company's, and fit the place equally well."""
    if not place.given and fit < Fit.STREET:
        branches = [branch for branch in branches if branch.head_office] or branches
    if fit < Fit.TOWN:
        return RegisterMatch(Found.ELSEWHERE, branches)
    if not branches[0].is_open:
        return RegisterMatch(Found.BRANCH_CLOSED, branches)
    return (
        RegisterMatch(found, branches, True) if len(branches) == 1 else RegisterMatch(Found.SEVERAL_BRANCHES, branches)
    )


def by_siren(place: Place, candidates: Candidates) -> RegisterMatch:
    branches = candidates.establishments
    if not branches:
        return RegisterMatch(Found.NOTHING)
    fits = {branch: branch.fit_with(place) for branch in [branch for branch in branches if branch.is_open] or branches}
    top = max(fits.values())
    match = _among([branch for branch, fit in fits.items() if fit is top], top, place, Found.SIREN)
    is_unsure = match.is_located and not candidates.complete and top is not Fit.NUMBER
    return RegisterMatch(Found.SEVERAL_BRANCHES, match.best) if is_unsure else match


def by_siret(place: Place, establishment: Establishment) -> RegisterMatch:
    """The identifier is trusted, but an address in another town or district than the row's is not written."""
    if not establishment.is_open:
        return RegisterMatch(Found.BRANCH_CLOSED, [establishment])
    fit = max(place.area_fit(establishment.commune, establishment.postcode), establishment.fit_with(place))
    is_there = fit >= Fit.TOWN or (
        not place.communes and place.department == department_of_commune(establishment.commune)
    )
    return (
        RegisterMatch(Found.SIRET, [establishment], True)
        if is_there
        else RegisterMatch(Found.ELSEWHERE, [establishment])
    )

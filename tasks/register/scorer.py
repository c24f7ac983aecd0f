"""Which establishment a row means. A pure function of the candidates, the same for the API and the local copy."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from siteproof.tasks.names import legal_forms
from siteproof.tasks.register.keys import keys_of
from siteproof.tasks.register.place import Fit, Place
from siteproof.tasks.register.readings import TRADES, Name, Rank, Reading
from siteproof.tasks.register.records import Candidates, Establishment

# Past this, a name on a list more likely means whoever took the business over.
FORGOTTEN_BEFORE = str(datetime.now(UTC).year - 15)
_PROPERTY_FORMS = frozenset({"sci", "sccv", "gfa"})
_PROPERTY_CATEGORIES = ("654", "6534")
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
    NAMESAKES_ONLY = "non trouvé (homonymes écartés)"
    NOTHING = "non trouvé au registre"


class Match(NamedTuple):
    found: Found
    best: Sequence[Establishment] = ()  # all of one company; none if no company can be named
    is_located: bool = False  # whether `best` is the one establishment meant, so that its address may be written
    rejected: Sequence[tuple[Establishment, str]] = ()


class _Named(NamedTuple):
    """An establishment that bears the row's name."""

    establishment: Establishment
    fit: Fit
    name: Name
    reading: Reading
    is_legal: bool  # its legal name, rather than a sign or an acronym
    is_exact: bool

    @property
    def is_sure(self) -> bool:
        """Enough to name the company with no help from the address."""
        return self.is_legal and self.is_exact


def _named(names: Sequence[Name], establishment: Establishment, fit: Fit) -> Iterator[_Named]:
    legal = [establishment.legal_name, establishment.birth_name]
    for position, registered in enumerate(legal + establishment.other_names):
        if not registered:
            continue
        keys, is_legal = keys_of(registered), position < len(legal)
        is_person = is_legal and establishment.is_person
        for name in names:
            for reading in name.readings:
                same = reading.key in (keys.bare, keys.whole)
                alike = same or (reading.key == keys.compact and not is_person)
                if alike and (reading.for_people if is_person else reading.for_businesses):
                    yield _Named(establishment, fit, name, reading, is_legal, same and reading.rank < Rank.NEAR)


def _is_property(establishment: Establishment) -> bool:
    return establishment.category.startswith(_PROPERTY_CATEGORIES)


def _landlord_mixup(named: _Named) -> bool:
    """The SCI that owns the walls often bears the name of the business inside them."""
    name, establishment = named.name, named.establishment
    if name.forms & _PROPERTY_FORMS:
        written = legal_forms(establishment.legal_name)
        return not (establishment.category.startswith("65") or written & _PROPERTY_FORMS)
    if not (_is_property(establishment) and named.is_legal) or named.reading.rank is Rank.MISTYPED:
        return False
    if legal_forms(establishment.legal_name) & _PROPERTY_FORMS:
        return named.reading.key != keys_of(establishment.legal_name).whole
    return tuple(name.keys.words[:1]) in TRADES and name.keys.words[0] not in ("residence", "domaine")


def _objection(named: _Named, place: Place) -> str | None:
    establishment, reading = named.establishment, named.reading
    if reading.activities and not establishment.naf.startswith(reading.activities):
        return "autre activité"
    if reading.needs_street and named.fit < Fit.STREET:
        return "nom partiel, sans la rue pour le confirmer"
    if _landlord_mixup(named):
        return "société immobilière et exploitant sont deux entreprises"
    if not establishment.is_open and not named.is_sure:
        return "fermé, et pas sous ce nom légal"
    if not establishment.is_open and "" < establishment.closed_on < FORGOTTEN_BEFORE:
        return "fermé depuis trop longtemps"
    is_common = establishment.is_person and (place.has_districts or not place.given)
    if named.fit is Fit.OTHER_ADDRESS and (is_common or not named.is_sure):
        return "autre adresse"
    if not place.given and is_common:
        return "nom de personne, sans lieu pour le confirmer"
    return None


def _score(named: _Named, cells_matched: int) -> tuple[int, ...]:
    establishment = named.establishment
    has_form = any(establishment.category.startswith(_CATEGORIES.get(form, ())) for form in named.name.forms)
    return (not _is_property(establishment), named.fit, cells_matched, -named.reading.rank, has_form)


def by_name(names: Sequence[Name], place: Place, candidates: Candidates) -> Match:
    named = [
        found
        for establishment in candidates.establishments
        if (fit := place.fit(establishment)) is not Fit.OTHER_TOWN
        for found in _named(names, establishment, fit)
    ]
    named = [found for found in named if found.establishment.is_open] or named
    objections = [_objection(found, place) for found in named]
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
        return Match(Found.AMBIGUOUS, rejected=list((losers | tied).items()))
    if not best or not (place.given or any(found.is_sure for found in best)):
        return Match(Found.NAMESAKES_ONLY if named else Found.NOTHING, rejected=list(losers.items()))
    branches = list(dict.fromkeys(found.establishment for found in best))
    rejected = [(establishment, why) for establishment, why in losers.items() if establishment not in branches]
    return _among(branches, best[0].fit, place, _how(best, place))._replace(rejected=rejected)


def _how(best: Sequence[_Named], place: Place) -> Found:
    if not place.given:
        return Found.ONLY_IN_FRANCE
    if best[0].fit >= Fit.STREET:
        return Found.NAME_AND_STREET
    return Found.NAME_AND_TOWN if any(found.is_exact for found in best) else Found.NEAR_NAME


def _among(branches: Sequence[Establishment], fit: Fit, place: Place, found: Found) -> Match:
    """The branches are one company's, and fit the place equally well."""
    if not place.given and fit < Fit.STREET:
        branches = [branch for branch in branches if branch.head_office] or branches
    if fit < Fit.TOWN:
        return Match(Found.ELSEWHERE, branches)
    if not branches[0].is_open:
        return Match(Found.BRANCH_CLOSED, branches)
    return Match(found, branches, True) if len(branches) == 1 else Match(Found.SEVERAL_BRANCHES, branches)


def by_siren(place: Place, candidates: Candidates) -> Match:
    branches = candidates.establishments
    if not branches:
        return Match(Found.NOTHING)
    fits = {branch: place.fit(branch) for branch in [branch for branch in branches if branch.is_open] or branches}
    top = max(fits.values())
    match = _among([branch for branch, fit in fits.items() if fit is top], top, place, Found.SIREN)
    is_unsure = match.is_located and not candidates.complete and top is not Fit.NUMBER
    return Match(Found.SEVERAL_BRANCHES, match.best) if is_unsure else match


def by_siret(place: Place, establishment: Establishment) -> Match:
    """The identifier is trusted, but an address in another town or district than the row's is not written."""
    if not establishment.is_open:
        return Match(Found.BRANCH_CLOSED, [establishment])
    fit = place.area_fit(establishment.commune, establishment.postcode)
    is_there = not place.communes or max(fit, place.fit(establishment)) >= Fit.TOWN
    return Match(Found.SIRET, [establishment], True) if is_there else Match(Found.ELSEWHERE, [establishment])

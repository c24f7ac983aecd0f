"""From a row's matches to its verdict."""

from collections.abc import Iterator
from itertools import groupby

from ...core.sources.contacts import Contacts
from ...core.values.hosts import is_webmail, site_key
from ...core.values.opposition import Opposition
from ...core.values.urls import host_of
from ...schemas.records import Evidence, Verdict
from .matching import EntryMatch, Join
from .offers import WORTH_PROVING, Offer, offers_of
from .subject import Subject

BY_SIRET = "SIRET trouvé dans les données ouvertes"
BY_SIREN = "SIREN trouvé dans les données ouvertes"
BY_NAME = "nom + commune trouvés dans les données ouvertes"
HINT_ONLY = "piste à vérifier"
NAMESAKES = "plusieurs homonymes dans la commune"
NOTHING_NEW = "aucun contact à ajouter dans les données ouvertes"
NOT_FOUND = "non trouvé dans les données ouvertes"
UNAVAILABLE = "données ouvertes indisponibles"
NOTHING_TO_JOIN_ON = "ni identifiant ni commune reconnue"
ABROAD = "hors de France"

_FILLED_BY = {Join.SIRET: BY_SIRET, Join.SOLE_BRANCH: BY_SIREN, Join.SIREN: BY_SIREN, Join.NAME: BY_NAME}
_COLUMNS = ("site_web", "email", "telephone")
_MOST_HINTS = 3
_MOST_EVIDENCE = 30


def unavailable() -> Verdict:
    return Verdict(UNAVAILABLE, conclusive=False)


class Decider:
    """`complete` says that no set which should be there is missing."""

    def __init__(self, sets: dict[str, Contacts], opposition: Opposition, complete: bool) -> None:
        self._sets, self._opposition, self._complete = sets, opposition, complete

    def verdict(self, subject: Subject, matches: list[EntryMatch]) -> Verdict:
        if not any(subject.keys):
            return Verdict(NOTHING_TO_JOIN_ON if subject.company.pays == "FR" else ABROAD)
        if not matches:
            return Verdict(NOT_FOUND) if self._complete else unavailable()
        offers = [offer for match in matches for offer in offers_of(subject, match, self._sets[match.source].shared)]
        if self._opposition:
            offers = [offer for offer in offers if not self._is_opposed(offer)]
        held = _already_held(subject)
        chosen = {
            column: offer for column in _COLUMNS if column not in held and (offer := _choose(subject, column, offers))
        }
        values = {column: offer.value for column, offer in chosen.items()}
        held |= {column: offer.key for column, offer in chosen.items()}
        evidence = [self._evidence(offer, held.get(offer.column)) for offer in offers[:_MOST_EVIDENCE]]
        evidence += [self._evidence(offer, offer.key) for offer in offers[_MOST_EVIDENCE:] if offer in chosen.values()]
        if "site_web" not in held and (hints := list(_hints(offers))):
            values["site_hints"] = " ".join(hints[:_MOST_HINTS])
        if by_name := [column for column, offer in chosen.items() if offer.match.join is Join.NAME]:
            values["joined_by_name"] = " ".join(by_name)
        if chosen:
            surest = next(offer for offer in offers if offer is chosen.get(offer.column))
            sirens = {offer.match.entry.siren for offer in chosen.values()} - {subject.siren}
            return Verdict(_FILLED_BY[surest.match.join], values, evidence, listed_under=tuple(filter(None, sirens)))
        reason = _why_empty(matches[0].join, has_hints=bool(values))
        if not self._complete and reason in (NOT_FOUND, NOTHING_NEW):
            reason = UNAVAILABLE
        return Verdict(reason, values, evidence, conclusive=self._complete)

    def _is_opposed(self, offer: Offer) -> bool:
        if (siren := offer.match.entry.siren) and self._opposition.bars("siren", siren):
            return True
        if offer.column == "telephone":
            return self._opposition.bars("phone", offer.value)
        if offer.column == "email":
            return self._opposition.bars("email", offer.value) or self._opposition.bars_host(
                offer.value.partition("@")[2]
            )
        return self._opposition.bars_host(host_of(offer.value))

    def _evidence(self, offer: Offer, held_key: str | None) -> Evidence:
        join, source, entry = offer.match
        note = f"{source} du {self._sets[source].copy.date} : {join}"
        accepted = not offer.flaw and offer.key == held_key
        if not accepted:
            note += (
                f" ; {offer.flaw or ('en désaccord avec la valeur retenue' if held_key else 'valeurs en désaccord')}"
            )
        described = ", ".join(filter(None, (entry.name, entry.address, entry.siret or entry.siren)))
        return Evidence(offer.column, offer.value, entry.url, None, described, accepted, note)


def _already_held(subject: Subject) -> dict[str, str]:
    """The keys of the cells that are filled, or that a person has settled."""
    company = subject.company
    keys = (
        company.site_web and site_key(company.site_web),
        company.email and company.email.lower(),
        subject.phone or company.telephone,
    )
    return {
        column: key or "" for column, key in zip(_COLUMNS, keys, strict=True) if key or company.is_corrected(column)
    }


def _choose(subject: Subject, column: str, offers: list[Offer]) -> Offer | None:
    """The first value of the surest join and set, if all of that set's entries which have one agree on it."""
    sound = (offer for offer in offers if offer.column == column and not offer.flaw)
    for _, group in groupby(sound, key=lambda offer: offer.match[:2]):
        rivals = list(group)
        if len(rivals) == 1:
            return rivals[0]
        rivals = [offer for offer in rivals if offer.match.entry.name_keys in subject.names] or rivals
        entries = {offer.match.entry for offer in rivals}
        for offer in rivals:
            if {other.match.entry for other in rivals if other.key == offer.key} == entries:
                return offer
    return None


def _hints(offers: list[Offer]) -> Iterator[str]:
    """One URL a site. The domain of an e-mail is a candidate too."""
    seen = set()
    for offer in sorted(offers, key=lambda offer: offer.column != "site_web"):
        if offer.flaw not in WORTH_PROVING or offer.column == "telephone":
            continue
        domain = offer.value.partition("@")[2] if offer.column == "email" else None
        if not (domain and is_webmail(domain)) and (domain or offer.key) not in seen:
            seen.add(domain or offer.key)
            yield f"https://{domain}/" if domain else offer.value


def _why_empty(surest: Join, has_hints: bool) -> str:
    if surest is Join.NAMESAKES:
        return NAMESAKES
    if has_hints:
        return HINT_ONLY
    return NOTHING_NEW if surest in _FILLED_BY else NOT_FOUND

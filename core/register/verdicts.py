"""From a match to the stage's cells and evidence."""

from ...schemas import reasons
from ...schemas.records import Evidence, Verdict
from .records import ACTIVE, BRANCH_CLOSED, CEASED, HEADCOUNT_LABELS, Establishment
from .scorer import Found, RegisterMatch

_PUBLIC_PAGE = "https://annuaire-entreprises.data.gouv.fr/etablissement/"
_MOST_SHOWN = 5


def cells_of(establishment: Establishment, is_located: bool = True) -> dict[str, str]:
    """What is true of the company and, if it is the one meant, of this establishment."""
    cells = {
        "siren": establishment.siren,
        "nom_legal": establishment.legal_name,
        "naf": establishment.company_naf,
        "effectif": HEADCOUNT_LABELS.get(establishment.headcount, ""),
        "date_creation": establishment.created_on,
        "etat": CEASED if establishment.company_state == "C" else ACTIVE if establishment.is_open else BRANCH_CLOSED,
        "other_names": establishment.trade_names,
    }
    if is_located:
        cells |= {
            "siret": establishment.siret,
            "enseigne": establishment.signs.partition("|")[0],
            "naf": establishment.naf or establishment.company_naf,
            "adresse": establishment.street,
            "code_postal": establishment.postcode,
            "ville": establishment.town,
            "code_commune": establishment.commune,
            "other_names": "|".join(dict.fromkeys(establishment.other_names)),
        }
    return {column: value for column, value in cells.items() if value}


def _evidence(establishment: Establishment, note: str, accepted: bool) -> Evidence:
    seen = [establishment.legal_name]
    if establishment.diffusion != "P":
        address = f"{establishment.street} {establishment.postcode} {establishment.town}".strip()
        seen += [*establishment.other_names, address, f"{establishment.naf} {establishment.naf_edition}".strip()]
    text = ", ".join(filter(None, [*seen, "ouvert" if establishment.is_open else "fermé"]))
    return Evidence("register", establishment.siret, _PUBLIC_PAGE + establishment.siret, None, text, accepted, note)


def verdict_of(match: RegisterMatch, source: str) -> Verdict:
    evidence = [_evidence(establishment, source, True) for establishment in match.best[:_MOST_SHOWN]]
    evidence += [_evidence(loser, f"{why} ({source})", False) for loser, why in match.rejected[:_MOST_SHOWN]]
    if not match.best:
        return Verdict(match.found.value, evidence=evidence or [Evidence("register", accepted=False, note=source)])
    first, reason = match.best[0], match.found.value
    if all(establishment.diffusion == "P" for establishment in match.best):
        return Verdict(reasons.NOT_DIFFUSIBLE, cells_of(first, is_located=False), evidence)
    cells = cells_of(first, match.is_located)
    if match.found is Found.SEVERAL_BRANCHES and len({branch.commune for branch in match.best}) == 1:
        cells["code_commune"] = first.commune
    return Verdict(reasons.CLOSED if first.company_state == "C" else reason, cells, evidence)

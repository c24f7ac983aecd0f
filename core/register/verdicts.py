"""From a match to the stage's cells and evidence."""

from ...schemas import reasons
from ...schemas.records import Evidence, Verdict
from .officers import SOLE_TRADER_ROLE
from .records import ACTIVE, BRANCH_CLOSED, CEASED, HEADCOUNT_LABELS, Establishment
from .scorer import Found, RegisterMatch

_DIRECTORY = "https://annuaire-entreprises.data.gouv.fr"
_MOST_SHOWN = 5


def page_of_company(siren: str) -> str:
    return f"{_DIRECTORY}/entreprise/{siren}"


def officer_cells(establishment: Establishment) -> dict[str, str]:
    is_own_head = establishment.is_person and establishment.legal_name
    cells = {
        "dirigeant_nom": establishment.legal_name.title() if is_own_head else establishment.head_name,
        "dirigeant_fonction": SOLE_TRADER_ROLE if is_own_head else establishment.head_role,
        "chiffre_affaires": establishment.turnover,
        "chiffre_affaires_annee": establishment.turnover_year,
    }
    return {column: value for column, value in cells.items() if value}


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


def evidence_of(establishment: Establishment, note: str, accepted: bool) -> Evidence:
    seen = [establishment.legal_name]
    if establishment.is_diffusible:
        address = f"{establishment.street} {establishment.postcode} {establishment.town}".strip()
        seen += [*establishment.other_names, address, f"{establishment.naf} {establishment.naf_edition}".strip()]
    text = ", ".join(filter(None, [*seen, "ouvert" if establishment.is_open else "fermé"]))
    page = f"{_DIRECTORY}/etablissement/{establishment.siret}"
    return Evidence("register", establishment.siret, page, None, text, accepted, note)


def verdict_of(match: RegisterMatch, source: str) -> Verdict:
    evidence = [evidence_of(establishment, source, True) for establishment in match.best[:_MOST_SHOWN]]
    evidence += [evidence_of(loser, f"{why} ({source})", False) for loser, why in match.rejected[:_MOST_SHOWN]]
    if not match.best:
        return Verdict(match.found.value, evidence=evidence or [Evidence("register", accepted=False, note=source)])
    first, reason = match.best[0], match.found.value
    if not any(establishment.is_diffusible for establishment in match.best):
        return Verdict(reasons.NOT_DIFFUSIBLE, cells_of(first, is_located=False), evidence)
    cells = cells_of(first, match.is_located)
    if match.found is Found.SEVERAL_BRANCHES and len({branch.commune for branch in match.best}) == 1:
        cells["code_commune"] = first.commune
    if not first.is_open and (closed_on := max(branch.closed_on for branch in match.best)):
        cells["date_fermeture"] = closed_on
    if first.company_state == "C":
        return Verdict(reasons.CLOSED, cells, evidence)
    return Verdict(reason, cells | officer_cells(first), evidence)

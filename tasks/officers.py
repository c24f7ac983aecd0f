"""The `officers` stage: a company's head and last turnover, which only the register's API has."""

from collections.abc import AsyncIterator, Sequence

from ..core.engine.stage import TableStage
from ..core.register.api import Api
from ..core.register.api_batch import decide_each
from ..core.register.lookup import NOT_FRENCH
from ..core.register.replies import Unit
from ..core.register.scorer import Found
from ..core.register.verdicts import officer_cells, page_of_company
from ..core.web.gateway import Web
from ..schemas import reasons
from ..schemas.records import Company, Evidence, Verdict

HEAD_FOUND = "dirigeant trouvé au registre"
NO_HEAD = "aucun dirigeant publié"
NO_SIREN = "pas de SIREN à chercher"
_MOST_HOLDINGS = 2  # between a company and the person who heads it


async def _verdict(company: Company, api: Api) -> Verdict:
    if company.pays != "FR":
        return Verdict(NOT_FRENCH)
    if not (siren := company.siren or (company.siret or "")[:9]):
        return Verdict(NO_SIREN)
    if not (unit := await api.unit(siren)):
        return Verdict(Found.NOTHING.value)
    office = unit.establishments()[0]
    if not unit.is_diffusible or office.company_state == "C":
        return Verdict(reasons.CLOSED if unit.is_diffusible else reasons.NOT_DIFFUSIBLE)
    cells = officer_cells(office)
    if not office.head_name:
        cells |= await _through_holdings(unit, api)
    seen = Evidence("register", siren, page_of_company(siren), None, ", ".join(cells.values()), note=api.source)
    return Verdict(HEAD_FOUND if "dirigeant_nom" in cells else NO_HEAD, cells, [seen])


async def _through_holdings(unit: Unit, api: Api) -> dict[str, str]:
    """When the head is a company, the person who heads that one."""
    roles: list[str] = []
    for _ in range(_MOST_HOLDINGS):
        head = unit.head
        holding = await api.unit(head.officer.siren) if head and head.officer.siren else None
        if not (head and holding):
            break
        unit, office = holding, holding.establishments()[0]
        roles.insert(0, f"de {office.legal_name}, {head.role}")
        if office.head_name:
            return {"dirigeant_nom": office.head_name, "dirigeant_fonction": " ".join([office.head_role, *roles])}
    return {}


def _decide(companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    return decide_each(companies, Api(web), _verdict)


STAGE = TableStage(name="officers", decide=_decide)

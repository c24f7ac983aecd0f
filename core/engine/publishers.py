"""Asking the local register about a site's publisher, for a row that it could not identify."""

from ...schemas.reasons import NOT_DIFFUSIBLE
from ...schemas.records import Verdict
from ...schemas.stages import READERS, StageSpec
from ..proof.ownership import own_sirens
from ..proof.readable import readable_site
from ..register.local import LocalRegister, open_register
from ..store.indexed_sites import is_withheld
from ..web.visit import Visit


async def withheld_verdict(spec: StageSpec, visit: Visit) -> Verdict | None:
    """What a reader answers in place of reading, if the site's publisher is not diffusible."""
    company, web = visit.company, visit.web
    if spec.group != READERS or (company.siren and company.nom_legal):
        return None
    if LocalRegister not in web.derived:
        web.derived[LocalRegister] = open_register(web.settings)
    if not (register := web.derived[LocalRegister]) or isinstance(site := await readable_site(visit), Verdict):
        return None
    if withheld_verdict not in site.derived:
        site.derived[withheld_verdict] = any(is_withheld(register, n.value) for n in await own_sirens(site, company))
    if not site.derived[withheld_verdict]:
        return None
    joined = tuple(cell for cell in (company.joined or "").split() if cell in ("email", "telephone"))
    return Verdict(NOT_DIFFUSIBLE, dict(spec.fallback), withdrawn=joined)

"""Asking the local register about a site's publisher, for a row that it could not identify."""

from ...schemas.reasons import NOT_DIFFUSIBLE
from ...schemas.records import Company, Verdict
from ...schemas.stages import READERS, StageSpec
from ..extract.identifiers import UNLABELLED, sirens
from ..extract.page_discovery import Pages, Topic
from ..extract.parties import Speaker
from ..proof.readable import readable_site
from ..register.local import LocalRegister, open_register
from ..store.indexed_sites import is_withheld
from ..web.site import Site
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
        site.derived[withheld_verdict] = await _is_publisher_withheld(site, company, register)
    if not site.derived[withheld_verdict]:
        return None
    joined = tuple(cell for cell in (company.joined or "").split() if cell in ("email", "telephone"))
    return Verdict(NOT_DIFFUSIBLE, dict(spec.fallback), withdrawn=joined)


async def _is_publisher_withheld(site: Site, company: Company, register: LocalRegister) -> bool:
    async for page in Pages(site, company, Topic.LEGAL, Topic.TERMS, Topic.CONTACT):
        own = [mention for mention in sirens(page) if mention.speaker is Speaker.OWNER]
        if any(is_withheld(register, mention.value) for mention in own):
            return True
        if any(mention.form != UNLABELLED for mention in own):
            break
    return False

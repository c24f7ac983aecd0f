"""The `socials` stage: the company's own profiles, as its site links to them. No profile is ever fetched."""

from ...core.engine.stage import SiteStage
from ...core.extract.page_discovery import Pages, Topic
from ...core.proof.readable import readable_site
from ...core.values.urls import site_url
from ...core.web.visit import Visit
from ...schemas.records import Evidence, Verdict
from .ownership import Candidate, judged_profiles
from .profiles import profile_at

FOUND = "profils liés depuis le site"
GIVEN_AS_SITE = "profil donné comme site"
NOT_FOUND = "aucun profil trouvé sur les pages lues"
ONLY_OTHERS = "aucun profil attribuable à l'entreprise"


async def read_socials(visit: Visit) -> Verdict:
    if (url := site_url(visit.company.site_web or "")) and (given := profile_at(url)):
        return Verdict(GIVEN_AS_SITE, {f"social_{given.network}": given.url}, [Evidence("social", given.url, url)])
    site = await readable_site(visit)
    if isinstance(site, Verdict):
        return site
    pages = Pages(site, visit.company, Topic.CONTACT)
    read = [page async for page in pages]
    candidates = judged_profiles(read, visit.company, by_name_only=bool(pages.establishment))
    evidence = list(map(_evidence, candidates))
    if values := {f"social_{own.profile.network}": own.profile.url for own in candidates if not own.rejected_as}:
        return Verdict(FOUND, values, evidence, conclusive=not pages.incomplete)
    return pages.not_found(ONLY_OTHERS if candidates else NOT_FOUND, evidence)


def _evidence(candidate: Candidate) -> Evidence:
    page, accepted = candidate.page, not candidate.rejected_as
    note = candidate.rejected_as or ("lien" if candidate.links else "données structurées")
    return Evidence(
        "social", candidate.profile.url, page.url, page.status, candidate.matched_text, accepted, note, page.fetched_at
    )


STAGE = SiteStage(name="socials", read=read_socials)

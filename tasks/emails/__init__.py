"""The `emails` stage: the company's own addresses, as its site shows them. Never a guessed one."""

from ...core.engine.stage import SiteStage
from ...core.extract.email_addresses import email_addresses
from ...core.extract.page_discovery import Pages, Topic
from ...core.proof.readable import readable_site
from ...core.values.hosts import is_webmail
from ...core.web.gateway import Web
from ...core.web.visit import Visit
from ...schemas.records import Verdict
from .choice import Candidate, Choice
from .mailboxes import MailboxType, is_special

FOUND = "e-mail trouvé sur le site"
UNCHECKED = "e-mail trouvé sur le site (domaine non vérifié)"
NONE_OWN = "aucun e-mail de l'entreprise sur les pages lues"

MAX_ADDRESSES = 10


async def read_emails(visit: Visit) -> Verdict:
    if isinstance(site := await readable_site(visit), Verdict):
        return site
    pages = Pages(site, visit.company, Topic.CONTACT, Topic.LEGAL, Topic.TERMS, Topic.ABOUT)
    choice, unchecked = Choice(visit.company), set[str]()
    best: list[Candidate] = []
    async for page in pages:
        if pages.chain:
            choice.barred = frozenset(mention.value for mention in email_addresses(pages.chain))
        choice.add(page)
        best = await _deliverable(choice, unchecked, visit.web)
        if best and _is_enough(best[0], pages_read=len(pages.read)):
            break
    rejected = [evidence for address, evidence in choice.rejected.items() if address not in choice.candidates]
    if not best:
        return pages.not_found(NONE_OWN, rejected)
    values = {
        "email": best[0].address,
        "emails": ";".join(candidate.address for candidate in best),
        "email_type": best[0].kind.value,
        "email_source": str(best[0].evidence.url),
    }
    is_checked = best[0].address not in unchecked
    return Verdict(FOUND if is_checked else UNCHECKED, values, [c.evidence for c in best] + rejected, is_checked)


async def _deliverable(choice: Choice, unchecked: set[str], web: Web) -> list[Candidate]:
    """The best candidates, less those whose domain takes no mail. Notes those for which DNS could not tell."""
    kept = []
    for candidate in choice.ranked()[:MAX_ADDRESSES]:
        domain = candidate.address.rpartition("@")[2]
        accepts = is_webmail(domain) or await web.dns.accepts_mail(domain)
        # A resolver that is cut off may deny every name.
        if accepts is False and await web.is_online():
            choice.reject(candidate, "le domaine ne reçoit pas de courrier")
            continue
        if not accepts:
            unchecked.add(candidate.address)
        kept.append(candidate)
    return kept


def _is_enough(best: Candidate, pages_read: int) -> bool:
    """The contact page may improve on a person's address or an unfamiliar domain; later pages seldom do."""
    is_good = best.kind is MailboxType.WEBMAIL or (best.kind is MailboxType.GENERIC and best.is_related)
    return not is_special(best.address) and (is_good or pages_read > 1)


STAGE = SiteStage(name="emails", read=read_emails)

"""Finding the company's addresses on its site."""

from collections.abc import AsyncIterator

from ...core.extract.contacts import ContactPages
from ...core.extract.email_addresses import email_addresses
from ...core.extract.page_discovery import Pages, Topic
from ...core.proof.readable import readable_site
from ...core.values.emails import mail_domain
from ...core.values.hosts import is_webmail
from ...core.web.gateway import Web
from ...core.web.page import Page
from ...core.web.site import Site
from ...core.web.visit import Visit
from ...schemas.records import Company, Verdict
from .choice import Candidate, Choice
from .mailboxes import MailboxType, is_special

FOUND = "e-mail trouvé sur le site"
UNCHECKED = "e-mail trouvé sur le site (domaine non vérifié)"
NONE_OWN = "aucun e-mail de l'entreprise sur les pages lues"
TAKES_NO_MAIL = "le domaine ne reçoit pas de courrier"

MAX_ADDRESSES = 10


class Addresses:
    """Walks the site; after each page, `choice` holds the company's addresses so far."""

    def __init__(self, site: Site, company: Company) -> None:
        self.pages = Pages(site, company, Topic.CONTACT, Topic.LEGAL, Topic.TERMS, Topic.ABOUT)
        self.walk, self.choice = ContactPages(self.pages, company, email_addresses), Choice(company)

    async def __aiter__(self) -> AsyncIterator[Page]:
        async for page in self.walk:
            self.choice.add(page, is_own_shops=self.walk.branches.is_own_shops)
            for candidate in list(self.choice.candidates.values()):
                if doubt := self.walk.doubt_on(candidate.address):
                    self.choice.reject(candidate, doubt)
            yield page


async def read_emails(visit: Visit) -> Verdict:
    if isinstance(site := await readable_site(visit), Verdict):
        return site
    addresses, unchecked, best = Addresses(site, visit.company), set[str](), list[Candidate]()
    async for _ in addresses:
        best = await _deliverable(addresses.choice, unchecked, visit.web)
        if best and _is_enough(best[0], len(addresses.pages.read)) and not addresses.walk.branches.may_be_listed:
            break
    if not best:
        return addresses.pages.not_found(NONE_OWN, addresses.choice.rejections)
    values = {
        "email": best[0].address,
        "emails": ";".join(candidate.address for candidate in best if candidate.is_plain or not best[0].is_plain),
        "email_type": best[0].kind.value,
        "email_source": str(best[0].evidence.url),
    }
    is_checked = best[0].address not in unchecked
    evidence = [candidate.evidence for candidate in best] + addresses.choice.rejections
    return Verdict(FOUND if is_checked else UNCHECKED, values, evidence, is_checked)


async def takes_mail(domain: str, web: Web) -> bool | None:
    """From DNS alone. None when it could not tell."""
    return is_webmail(domain) or await web.dns.accepts_mail(domain)


async def _deliverable(choice: Choice, unchecked: set[str], web: Web) -> list[Candidate]:
    """The best candidates, less those whose domain takes no mail. Notes those for which DNS could not tell."""
    kept = []
    for candidate in choice.ranked()[:MAX_ADDRESSES]:
        if (accepts := await takes_mail(mail_domain(candidate.address), web)) is False:
            choice.reject(candidate, TAKES_NO_MAIL)
            continue
        if not accepts:
            unchecked.add(candidate.address)
        kept.append(candidate)
    return kept


def _is_enough(best: Candidate, pages_read: int) -> bool:
    """The contact page may improve on a person's address or an unfamiliar domain; later pages seldom do."""
    is_good = (
        best.is_plain if best.kind is MailboxType.WEBMAIL else best.kind is MailboxType.GENERIC and best.is_related
    )
    if best.may_be_mistyped:
        return not is_special(best.address) and pages_read > 2
    return not is_special(best.address) and (is_good or pages_read > 1)

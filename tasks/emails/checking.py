"""Holding a given or joined address against the company, from DNS and web pages. No mail server is ever asked."""

from ...core.extract.contacts import REJECTED
from ...core.matching.trade_names import names_of
from ...core.matching.trade_names.matching import bears_name
from ...core.proof.readable import readable_site
from ...core.proof.standing import State, domain_standing
from ...core.values.emails import mail_domain, normal_email
from ...core.values.hosts import is_webmail, site_key, site_label
from ...core.values.text import words
from ...core.values.urls import domain_of, site_url
from ...core.web.visit import Visit
from ...schemas.records import Check, Company, Evidence, Verdict
from .mailboxes import MailboxType, mailbox_type
from .reading import TAKES_NO_MAIL, Addresses, takes_mail

CONFIRMED = "e-mail confirmé par le site"
NOT_SHOWN = "e-mail absent des pages lues"
JOINED = "e-mail des données ouvertes"
NOT_AN_ADDRESS = "adresse e-mail invalide"
DOMAIN_PARKED = "domaine de l'e-mail parqué ou à vendre"
DOMAIN_IS_STRANGERS = "domaine de l'e-mail détenu par un tiers"

_SHORTEST_WORD = 4


async def check_email(visit: Visit) -> Verdict:
    company = visit.company
    if not (address := normal_email(company.email or "")):
        return _checked(Check.UNVERIFIED, Verdict(NOT_AN_ADDRESS))
    if company.rejects(address):
        return _outdated(address, REJECTED)
    domain, is_joined = mail_domain(address), "email" in (company.joined or "").split()
    if (accepts := await takes_mail(domain, visit.web)) is False:
        return _outdated(address, TAKES_NO_MAIL)
    # Only what is against a joined address matters, so the site is not searched for it.
    check, verdict = (Check.UNVERIFIED, Verdict(JOINED)) if is_joined else await _look_on_site(visit, address)
    verdict.conclusive &= accepts is not None
    if is_joined:
        brand = site_label(company.site_web or domain).replace("-", "")
        verdict.values["email_type"] = mailbox_type(address, brand).value
    if check is Check.CONFIRMED or is_webmail(domain) or await _is_readable_sites(visit, domain):
        return _checked(check, verdict)
    standing = await domain_standing(visit, domain_of(domain))
    if standing.state is State.PARKED:
        return _outdated(address, DOMAIN_PARKED, standing.evidence)
    if standing.state is State.STRANGERS and not _is_lent(address, company):
        if is_joined or mailbox_type(address, "") is MailboxType.GENERIC or _was_its_own(domain, company):
            return _outdated(address, DOMAIN_IS_STRANGERS, standing.evidence)
        verdict.evidence += standing.evidence  # a person's box may be at an employer or a small provider
    return _checked(check, verdict)


async def _look_on_site(visit: Visit, address: str) -> tuple[Check, Verdict]:
    if isinstance(site := await readable_site(visit), Verdict):
        return Check.UNVERIFIED, Verdict(site.reason, {}, list(site.evidence), site.conclusive)
    addresses = Addresses(site, visit.company)
    own = addresses.choice.candidates
    async for page in addresses:
        if address in own:
            return Check.CONFIRMED, Verdict(CONFIRMED, evidence=[own[address].evidence])
        if own and page is not site.home and not page.is_from_script:
            break
    shown = [candidate.evidence for candidate in addresses.choice.ranked()[:3]]
    return Check.UNVERIFIED, addresses.pages.not_found(NOT_SHOWN, shown + addresses.choice.rejections)


async def _is_readable_sites(visit: Visit, domain: str) -> bool:
    return _is_sites(domain, visit.company.site_web) and not isinstance(await readable_site(visit), Verdict)


def _is_sites(domain: str, site: str | None) -> bool:
    return bool(site and (url := site_url(site)) and site_key(url) == domain_of(domain))


def _was_its_own(domain: str, company: Company) -> bool:
    sites = (company.site_web, company.former_site)
    return any(_is_sites(domain, site) for site in sites) or bears_name(f"https://{domain}/", company)


def _is_lent(address: str, company: Company) -> bool:
    """A network gives each member a box in the member's name, or its town's."""
    box = "".join(words(address.partition("@")[0]))
    own = [*(word for name in names_of(company) for word in name.core), *words(company.ville or "")]
    is_named = any(len(word) >= _SHORTEST_WORD and word in box for word in own)
    return is_named and not _was_its_own(mail_domain(address), company)


def _outdated(address: str, reason: str, evidence: list[Evidence] | None = None) -> Verdict:
    fact = Evidence("email", address, accepted=False, note=reason)
    return _checked(Check.OUTDATED, Verdict(reason, evidence=[fact, *(evidence or ())]))


def _checked(check: Check, verdict: Verdict) -> Verdict:
    return Verdict(verdict.reason, verdict.values | {"email_check": check.value}, verdict.evidence, verdict.conclusive)

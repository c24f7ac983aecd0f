"""Which of the addresses on a site's pages are the company's, and which comes first."""

from collections.abc import Callable
from dataclasses import dataclass, field

from rapidfuzz.fuzz import partial_ratio

from ...core.extract.attribution import Mention, Speaker, Zone
from ...core.extract.contacts import NOT_OFFERED, offers
from ...core.extract.email_addresses import addresses_for_choice, is_on_site_domain
from ...core.extract.introductions import Offer, is_quoted
from ...core.extract.page_text import page_text
from ...core.extract.withdrawals import WITHDRAWN
from ...core.matching.trade_names import names_of
from ...core.values.emails import mail_domain
from ...core.values.hosts import is_webmail, site_label
from ...core.web.page import Page
from ...schemas.records import Company, Evidence
from .mailboxes import MailboxType, flaw, is_special, mailbox_type

_MOST_STRANGERS = 2  # a page with addresses on more unrelated domains is listing other people
_MOST_REJECTIONS = 20
_SHORTEST_NAME, _SHORTEST_BRAND = 4, 7  # in letters; a short brand may be a surname, which a relative shares
_NEAR = 88  # out of 100: one letter in nine
_PREFERENCE = {kind: rank for rank, kind in enumerate(MailboxType)}


@dataclass
class Candidate:
    address: str
    kind: MailboxType
    is_related: bool  # on the site's domain, or named after the site or the company
    evidence: Evidence
    likeness: float  # to the site's or the company's name, out of 100
    is_shown: bool = False  # as text, and not only as a link's target, which templates leave behind
    is_plain: bool = False  # related, or plainly offered as the company's

    @property
    def may_be_mistyped(self) -> bool:
        """No visitor sees an error in a link's target."""
        return not self.is_related and (self.likeness >= _NEAR or not self.is_shown)

    @property
    def rank(self) -> tuple[bool, bool, bool, bool, int]:
        is_stranger = not self.is_related and self.kind is not MailboxType.WEBMAIL
        is_generic = self.kind is MailboxType.GENERIC
        return is_special(self.address), not self.is_plain, is_stranger, not is_generic, _PREFERENCE[self.kind]


@dataclass
class Choice:
    company: Company
    candidates: dict[str, Candidate] = field(default_factory=dict)
    rejected: dict[str, Evidence] = field(default_factory=dict)
    withdrawn: set[str] = field(default_factory=set)

    def add(self, page: Page, is_own_shops: Callable[[str], bool] = lambda _: False) -> None:
        if not (shown := addresses_for_choice(page)):
            return
        brand = site_label(page.url).replace("-", "")
        # Owners are often their own webmaster.
        mentions = [m._replace(speaker=Speaker.OWNER) if _is_brands_webmail(m.value, brand) else m for m in shown]
        related = {m.value: is_on_site_domain(m.value, page) or self._holds_a_name(m.value, brand) for m in mentions}
        own = [m for m in mentions if m.speaker is Speaker.OWNER]
        strangers = {
            m.value if is_webmail(mail_domain(m.value)) else mail_domain(m.value) for m in own if not related[m.value]
        }
        offered = offers(own, page, self.company) if strangers else {}
        in_legal_text = [m.value for m in mentions if m.zone is Zone.LEGAL]
        for mention in mentions:
            address = mention.value
            doubt = flaw(address, on_site_domain=is_on_site_domain(address, page))
            offer = Offer.PLAIN if related[address] else offered.get(mention, Offer.ANOTHERS)
            if mention.position and is_webmail(mail_domain(address)) and is_quoted(page_text(page), mention.position):
                doubt = NOT_OFFERED[Offer.NONE]  # anyone can open a box in the company's name
            if not (doubt or related[address]):
                doubt = NOT_OFFERED.get(offer)
                if not (doubt or is_own_shops(address)):
                    doubt = _doubt_on_stranger(mention, len(strangers), in_legal_text)
            evidence = mention.evidence("email", page, doubt)
            if not evidence.accepted:
                if len(self.rejected) < _MOST_REJECTIONS:
                    self.rejected.setdefault(address, evidence)
                continue
            likeness = 100 if related[address] else self._likeness(address, brand)
            candidate = Candidate(address, mailbox_type(address, brand), related[address], evidence, likeness)
            candidate = self.candidates.setdefault(address, candidate)
            candidate.is_shown |= mention.form != "mailto"
            candidate.is_plain |= offer is Offer.PLAIN
        self.withdrawn.update(mention.value for mention in mentions if mention.is_withdrawn)
        for address in self.withdrawn & self.candidates.keys():
            self.reject(self.candidates[address], WITHDRAWN)

    def reject(self, candidate: Candidate, why: str) -> None:
        candidate.evidence.accepted, candidate.evidence.note = False, why
        self.rejected[candidate.address] = self.candidates.pop(candidate.address).evidence

    @property
    def rejections(self) -> list[Evidence]:
        return [evidence for address, evidence in self.rejected.items() if address not in self.candidates]

    def ranked(self) -> list[Candidate]:
        return sorted(self.candidates.values(), key=lambda c: (*c.rank, -max(c.likeness, _NEAR - 1), not c.is_shown))

    def _names(self, brand: str) -> list[str]:
        names = [brand, *("".join(name.words) for name in names_of(self.company))]
        return [name for name in names if len(name) >= _SHORTEST_NAME]

    def _holds_a_name(self, address: str, brand: str) -> bool:
        """A domain must hold all of it, since a franchisor's has a part."""
        if is_webmail(mail_domain(address)):
            return self._likeness(address, brand) == 100
        return any(name in _label(address) for name in self._names(brand))

    def _likeness(self, address: str, brand: str) -> float:
        label = _label(address)
        return max((partial_ratio(n, label) for n in self._names(brand) if len(label) >= _SHORTEST_NAME), default=0)


def _label(address: str) -> str:
    name, _, domain = address.partition("@")
    return "".join(filter(str.isalnum, name if is_webmail(domain) else domain.partition(".")[0]))


def _is_brands_webmail(address: str, brand: str) -> bool:
    name, _, domain = address.partition("@")
    return is_webmail(domain) and len(brand) >= _SHORTEST_BRAND and brand in "".join(filter(str.isalnum, name))


def _doubt_on_stranger(mention: Mention, strangers: int, in_legal_text: list[str]) -> str | None:
    """For an address that nothing ties to the company but its place on the page."""
    if mention.zone is Zone.BODY and strangers > _MOST_STRANGERS:
        return "parmi les adresses de plusieurs tiers"
    # The publisher comes first in a legal notice; an unknown domain further down is a supplier's.
    if mention.zone is Zone.LEGAL and mention.value != in_legal_text[0] and not is_webmail(mail_domain(mention.value)):
        return "domaine sans lien avec l'entreprise"
    return None

"""The `phones` stage: the company's own number, in E.164."""

import re
from collections import defaultdict
from collections.abc import AsyncIterator
from functools import partial

from ..core.engine.stage import SiteStage
from ..core.extract.attribution import Mention, Zone
from ..core.extract.contacts import NOT_OFFERED, REJECTED, ContactPages, offers
from ..core.extract.introductions import Offer
from ..core.extract.page_discovery import Pages, Topic
from ..core.extract.phone_numbers import BARE, BY_FAX_ICON, FAX, LABELLED, LINK, is_owners_contact, phone_numbers
from ..core.extract.withdrawals import WITHDRAWN
from ..core.proof.readable import readable_site
from ..core.values.country import COUNTRIES
from ..core.values.phones import e164
from ..core.web.page import Page
from ..core.web.site import Site
from ..core.web.visit import Visit
from ..schemas.records import Check, Company, Evidence, Verdict

FOUND = "téléphone trouvé sur le site"
NONE_OWN = "aucun téléphone de l'entreprise sur les pages lues"
CONFIRMED = "téléphone confirmé par le site"
NOT_SHOWN = "téléphone absent des pages lues"
NOT_A_NUMBER = "numéro de téléphone invalide"

_MOST_EVIDENCE = 20
_MOST_NUMBERS = 12  # a page with more is a list, in which only the footer and structured data speak for the site
# A link alone weighs least: templates leave their own number in it, behind the right text.
_WEIGHTS, _USUAL_WEIGHT = {BY_FAX_ICON: -2, LINK: 1, LABELLED: 3}, 2
_PLACEHOLDER = re.compile(r"1234567|2345678|9876543|02030405|01020304|11223344|22334455|(\d\d)\1{3}$|0{6}$")
_SPECIAL_RATE = ("+338", "+448", "+449")
_NEARBY = ("+3", "+4", "+508", "+68")  # Europe, and the French territories that have no place in `Country`
_NORTH_AMERICA = ("US", "CA")


class _Numbers:
    """The company's numbers on the pages read so far, best first, and the others."""

    def __init__(self, site: Site, company: Company) -> None:
        self.pages, self._company = Pages(site, company, Topic.CONTACT, Topic.LEGAL, Topic.ABOUT), company
        self.walk = ContactPages(self.pages, company, partial(phone_numbers, country=company.pays))
        self.own: dict[str, Evidence] = {}
        self.others: dict[str, Evidence] = {}
        self._offers: dict[str, Offer] = {}
        self._withdrawn: set[str] = set()

    @property
    def is_settled(self) -> bool:
        """The contact page may improve on a number that is only likely."""
        if not self.own or self.walk.branches.may_be_listed:
            return False
        return self._offers[next(iter(self.own))] is Offer.PLAIN or len(self.pages.read) > 1

    async def __aiter__(self) -> AsyncIterator[Page]:
        async for page in self.walk:
            self._add(page)
            for number in list(self.own):
                if doubt := WITHDRAWN if number in self._withdrawn else self.walk.doubt_on(number):
                    self.others[number] = evidence = self.own.pop(number)
                    evidence.accepted, evidence.note = False, doubt
            yield page

    def _add(self, page: Page) -> None:
        by_number, ranked = defaultdict[str, list[Mention]](list), []
        for mention in (shown := phone_numbers(page, self._company.pays)):
            by_number[mention.value].append(mention)
        self._withdrawn.update(mention.value for mention in shown if mention.is_withdrawn)
        offered = offers(list(filter(is_owners_contact, shown)), page, self._company) if shown else {}
        for number, mentions in by_number.items():
            offer = max(offered.get(mention, Offer.ANOTHERS) for mention in mentions)
            is_listed = len(by_number) > _MOST_NUMBERS and not self.walk.branches.is_own_shops(number)
            if doubt := _doubt(mentions, self._company.pays, is_listed=is_listed) or NOT_OFFERED.get(offer):
                self.others.setdefault(number, mentions[0].evidence("telephone", page, doubt))
                continue
            self._offers[number] = max(offer, self._offers.get(number, offer))
            said = [mention for mention in mentions if offered.get(mention, Offer.NONE) > Offer.NONE]
            weight = sum(_WEIGHTS.get(form, _USUAL_WEIGHT) for form in {mention.form for mention in said})
            weight += 2 * any(mention.zone is Zone.FOOTER for mention in said)
            ranked.append(((number.startswith(_SPECIAL_RATE), -weight), number, said[0].evidence("telephone", page)))
        for _, number, evidence in sorted(ranked, key=lambda rated: rated[0]):
            self.own.setdefault(number, evidence)
        self.own = dict(sorted(self.own.items(), key=lambda pair: -self._offers[pair[0]]))

    @property
    def evidence(self) -> list[Evidence]:
        others = (seen for number, seen in self.others.items() if number not in self.own)
        return [*self.own.values(), *others][:_MOST_EVIDENCE]


async def read_phones(visit: Visit) -> Verdict:
    if isinstance(site := await readable_site(visit), Verdict):
        return site
    numbers = _Numbers(site, visit.company)
    async for _ in numbers:
        if numbers.is_settled:
            break
    if not numbers.own:
        return numbers.pages.not_found(NONE_OWN, numbers.evidence)
    return Verdict(FOUND, {"telephone": next(iter(numbers.own))}, numbers.evidence)


async def check_phone(visit: Visit) -> Verdict:
    """A number that the site does not show may be a direct line: only a person's word makes one outdated."""
    company = visit.company
    if not (number := e164(company.telephone or "", company.pays)):
        return _checked(Check.UNVERIFIED, Verdict(NOT_A_NUMBER))
    if company.rejects(number):
        return _checked(Check.OUTDATED, Verdict(REJECTED, evidence=[Evidence("telephone", number, accepted=False)]))
    if isinstance(site := await readable_site(visit), Verdict):
        return _checked(Check.UNVERIFIED, site)
    numbers = _Numbers(site, company)
    async for page in numbers:
        if number in numbers.own:
            return _checked(Check.CONFIRMED, Verdict(CONFIRMED, evidence=[numbers.own[number]]))
        if numbers.own and page is not site.home and not page.is_from_script:
            break
    return _checked(Check.UNVERIFIED, numbers.pages.not_found(NOT_SHOWN, numbers.evidence))


def _checked(check: Check, verdict: Verdict) -> Verdict:
    return Verdict(verdict.reason, {"telephone_check": check.value}, verdict.evidence, verdict.conclusive)


def _doubt(mentions: list[Mention], country: str, *, is_listed: bool) -> str | None:
    number, forms = mentions[0].value, {mention.form for mention in mentions}
    if FAX in forms and LABELLED not in forms:
        return "numéro de fax"
    # Themes come with an American number.
    if _PLACEHOLDER.search(number) or (number.startswith("+1") and country not in _NORTH_AMERICA):
        return "numéro d'exemple"
    if any(mention.zone is not Zone.BODY for mention in mentions):
        return None
    if (
        forms == {BARE}
        and country in COUNTRIES
        and not number.startswith((*COUNTRIES[country].calling_codes, *_NEARBY))
    ):
        return "numéro lointain cité en passant"
    return "parmi une liste de numéros" if is_listed else None


STAGE = SiteStage(name="phones", read=read_phones, check=check_phone)

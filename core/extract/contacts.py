"""Walking a site for one kind of contact, and what rules one out whatever its kind."""

from collections.abc import AsyncIterator, Callable, Sequence

from ...schemas.records import Company
from ..web.page import Page
from .attribution import Mention, Zone
from .branches import OTHER_BRANCH, Branches
from .introductions import Introductions, Offer
from .page_discovery import Pages
from .phone_numbers import is_owners_contact, phone_numbers
from .strangers import is_strangers
from .unknown_names import under_unknown_names

REJECTED = "écarté par une correction"
OF_THE_CHAIN = "coordonnée du réseau, pas de l'établissement"
NOT_OFFERED = {
    Offer.ANOTHERS: "donné sous le nom d'un tiers",
    Offer.NONE: "rien ne le présente comme un contact de l'entreprise",
}

_CARD = 45  # characters from a number's start to the address after it


def offers(mentions: Sequence[Mention], page: Page, company: Company) -> dict[Mention, Offer]:
    """For the contacts of one kind on a page that no cue gives to a third party."""
    unknown, introductions = under_unknown_names(mentions, page, company), Introductions(page, company)
    return {
        m: Offer.ANOTHERS if m in unknown or is_strangers(m, page, company) else introductions.offer(m)
        for m in mentions
    }


def beside_another_number(mentions: Sequence[Mention], page: Page, company: Company) -> set[Mention]:
    """Those on a card with a phone number, when the page gives a different one as the company's."""
    numbers = list(filter(is_owners_contact, phone_numbers(page, company.pays)))

    def on_its_card(at: int) -> set[str]:
        return {number.value for number in numbers if number.position and at - _CARD < number.position < at}

    if not (cards := {m: card for m in mentions if (card := on_its_card(m.position or 0))}):
        return set()
    least = {Zone.FOOTER: Offer.LIKELY}
    own = {m.value for m, offer in offers(numbers, page, company).items() if offer >= least.get(m.zone, Offer.PLAIN)}
    return {mention for mention, card in cards.items() if own and own.isdisjoint(card)}


class ContactPages:
    """`Pages`, which learns on the way what is a chain's or another shop's."""

    def __init__(self, pages: Pages, company: Company, mentions_on: Callable[[Page], Sequence[Mention]]) -> None:
        self.pages, self._company, self._mentions_on = pages, company, mentions_on
        self.branches = Branches(company, mentions_on)

    async def __aiter__(self) -> AsyncIterator[Page]:
        async for page in self.pages:
            self.branches.add(page)
            yield page

    def doubt_on(self, value: str) -> str | None:
        """A later page may raise one, so ask again after each."""
        if self._company.rejects(value):
            return REJECTED
        if (chain := self.pages.chain) and any(mention.value == value for mention in self._mentions_on(chain)):
            return OF_THE_CHAIN
        return OTHER_BRANCH if self.branches.is_another_shops(value) else None

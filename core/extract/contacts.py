"""Walking a site for one kind of contact, and what rules one out whatever its kind."""

from collections.abc import AsyncIterator, Callable, Sequence

from ...schemas.records import Company
from ..web.page import Page
from .attribution import Mention
from .branches import OTHER_BRANCH, Branches
from .cards import is_beside_an_own_contact, is_on_a_strangers_card
from .introductions import Introductions, Offer
from .page_discovery import Pages
from .strangers import is_strangers

REJECTED = "écarté par une correction"
OF_THE_CHAIN = "coordonnée du réseau, pas de l'établissement"
NOT_OFFERED = {
    Offer.ANOTHERS: "donné sous le nom d'un tiers",
    Offer.NONE: "rien ne le présente comme un contact de l'entreprise",
}

_APART = 100  # characters between two places that give the same contact; a link and its text are nearer


def offers(mentions: Sequence[Mention], page: Page, company: Company) -> dict[Mention, Offer]:
    """For the contacts of one kind on a page that no cue gives to a third party."""
    introductions = Introductions(page, company)
    offered = {m: Offer.ANOTHERS if is_strangers(m, page, company) else introductions.offer(m) for m in mentions}
    taken = {m.value for m, offer in offered.items() if offer > Offer.NONE}
    doubted = {m.value for m, offer in offered.items() if offer is Offer.ANOTHERS}
    first = {m.value: m.position for m in reversed(mentions) if m.position}
    repeated = {m.value for m in mentions if m.position and m.position - first[m.value] > _APART} - doubted
    for mention in [m for m, offer in offered.items() if offer is Offer.NONE and m.value not in taken]:
        if mention.value in repeated or is_beside_an_own_contact(mention, page, company, introductions):
            offered[mention] = Offer.LIKELY
    for mention in [m for m, offer in offered.items() if offer > Offer.NONE and m.value not in repeated]:
        if is_on_a_strangers_card(mention, page, introductions):
            offered[mention] = Offer.NONE
    return offered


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

"""The `pricing` stage: the lowest real offer, from structured data, else a pricing page, else the home page."""

from collections import Counter
from typing import NamedTuple

from ...core.engine.stage import SiteStage
from ...core.extract.page_discovery import Pages, Topic
from ...core.extract.scope import inner_path
from ...core.proof.readable import readable_site
from ...core.web.page import Page
from ...core.web.visit import Visit
from ...schemas.records import Evidence, Verdict
from .amounts import written_offers
from .offers import Offer, declared_offers

NOT_FOUND = "aucun prix trouvé sur les pages lues"
_MOST_REJECTED = 10  # kept as evidence


class Source(NamedTuple):
    reason: str
    confidence: str


STRUCTURED = Source("prix des données structurées", "high")
PRICING_PAGE = Source("prix de la page des tarifs", "medium")
HOME_PAGE = Source("prix de la page d'accueil", "low")


async def read_pricing(visit: Visit) -> Verdict:
    site = await readable_site(visit)
    if isinstance(site, Verdict):
        return site
    pages = Pages(site, visit.company, Topic.PRICING)
    seen: dict[Source, list[tuple[Offer, Page]]] = {STRUCTURED: [], PRICING_PAGE: [], HOME_PAGE: []}
    async for page in pages:
        seen[STRUCTURED] += [(offer, page) for offer in declared_offers(page)]
        is_front = page is site.home or not (inner_path(page.url) or "?" in page.url)
        seen[HOME_PAGE if is_front else PRICING_PAGE] += [(offer, page) for offer in written_offers(page)]
    rejected = [_evidence(offer, page) for found in seen.values() for offer, page in found if offer.rejected_as]
    for source, found in seen.items():
        if real := [(offer, page) for offer, page in found if not offer.rejected_as]:
            offer, page = _lowest(real)
            values = {
                "price_amount": _amount(offer),
                "price_currency": offer.currency,
                "price_confidence": source.confidence,
            } | ({"price_period": offer.period} if offer.period else {})
            reason = f"{source.reason} ({offer.tax})" if offer.tax else source.reason
            evidence = [_evidence(offer, page, reason), *rejected[:_MOST_REJECTED]]
            return Verdict(reason, values, evidence, conclusive=not pages.incomplete)
    return pages.not_found(NOT_FOUND, rejected[:_MOST_REJECTED])


def _lowest(offers: list[tuple[Offer, Page]]) -> tuple[Offer, Page]:
    """In the currency that most of them use: amounts in two currencies do not compare."""
    currency = Counter(offer.currency for offer, _ in offers).most_common(1)[0][0]
    return min((found for found in offers if found[0].currency == currency), key=lambda found: found[0].amount)


def _amount(offer: Offer) -> str:
    return f"{offer.amount:.2f}".removesuffix(".00")


def _evidence(offer: Offer, page: Page, reason: str | None = None) -> Evidence:
    value, accepted = f"{_amount(offer)} {offer.currency}", not offer.rejected_as
    note = offer.rejected_as or reason
    return Evidence("price", value, page.url, page.status, offer.matched_text, accepted, note, page.fetched_at)


STAGE = SiteStage(name="pricing", read=read_pricing)

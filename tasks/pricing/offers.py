"""The offers that a page declares in structured data."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from price_parser.parser import parse_number

from ...core.extract.json_ld import Thing, json_ld, texts_of, types_of
from ...core.web.page import Page

LARGEST_AMOUNT = 10_000_000
_OFFER_TYPES = frozenset({"Offer", "AggregateOffer", "PriceSpecification", "UnitPriceSpecification"})
_UNITS = {
    "HUR": "hour", "DAY": "day", "WEE": "week", "MON": "month", "ANN": "year", "P1M": "month", "P1Y": "year",
    "HEURE": "hour", "HOUR": "hour", "JOUR": "day", "NUIT": "night", "NIGHT": "night", "SEMAINE": "week",
    "WEEK": "week", "MOIS": "month", "MONTH": "month", "AN": "year", "YEAR": "year", "MTK": "m2", "KGM": "kg",
}  # fmt: skip
_TAXES = {"True": "TTC", "False": "HT"}
_MOST_TAGS = 300


class Offer(NamedTuple):
    amount: Decimal
    currency: str
    period: str | None
    tax: str | None  # "HT" or "TTC", when the page says
    matched_text: str
    rejected_as: str | None = None


def declared_offers(page: Page) -> Iterator[Offer]:
    """JSON-LD, then microdata and Open Graph. A price of zero is a free quote or an unfilled field."""
    for thing in json_ld(page):
        if not _OFFER_TYPES.isdisjoint(types_of(thing)):
            yield from _from_json_ld(thing)
    if currency := page.tree.css_first("[itemprop=priceCurrency], meta[property$='price:currency']"):
        for tag in page.tree.css("[itemprop=price], [itemprop=lowPrice], meta[property$='price:amount']")[:_MOST_TAGS]:
            if price := tag.attributes.get("content"):
                yield from _offer(price, currency.attributes.get("content") or "", None, None)


def _from_json_ld(offer: Thing) -> Iterator[Offer]:
    detail = offer.get("priceSpecification")
    about = (detail if isinstance(detail, dict) else {}) | offer

    def first(*keys: str) -> str:
        return next((text for key in keys for text in texts_of(about, key)), "")

    period = _UNITS.get(first("unitCode", "unitText", "billingDuration").upper())
    tax = _TAXES.get(first("valueAddedTaxIncluded").title())
    yield from _offer(first("lowPrice", "price", "minPrice"), first("priceCurrency"), period, tax)


def _offer(price: str, currency: str, period: str | None, tax: str | None) -> Iterator[Offer]:
    # Schema.org's decimal mark is the point, but French sites also write a comma.
    amount = parse_number(price[:20], decimal_separator=None if "," in price else ".")
    is_code = len(currency) == 3 and currency.isascii() and currency.isalpha()
    if is_code and amount is not None and amount.is_finite() and Decimal("0.01") <= amount < LARGEST_AMOUNT:
        yield Offer(amount, currency.upper(), period, tax, f"{price[:20]} {currency}")

import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.demo.web import Host
from siteproof.tasks import pricing
from siteproof.tasks.pricing.amounts import written_offers
from siteproof.tasks.pricing.offers import declared_offers
from tests.core.extract.stack.pages import html, page


def prices(text):
    offers = written_offers(page(f"<p>{text}</p>"))
    return [(float(o.amount), o.currency, o.period, o.tax) for o in offers if not o.rejected_as]


def data(thing):
    return f'<script type="application/ld+json">{json.dumps(thing)}</script>'


@pytest.mark.parametrize(
    ("text", "price"),
    [
        ("Chaudière posée : 1&nbsp;250,50&nbsp;€ TTC", (1250.5, "EUR", None, "TTC")),
        ("Pompe à chaleur 8.900 €", (8900, "EUR", None, None)),
        ("Entretien 12€50 par mois", (12.5, "EUR", "month", None)),
        ("Entretien 12<sup>€</sup> HT/mois", (12, "EUR", "month", "HT")),
        ("À partir de 45 euros de l'heure", (45, "EUR", "hour", None)),
        ("Chambre 2 personnes 85 € la nuit", (85, "EUR", "night", None)),
        ("Formule 3 : 29 €", (29, "EUR", None, None)),
        ("Carrelage 40 €/m²", (40, "EUR", "m2", None)),
        ("Plan 2 £1,200.50 + VAT per year", (1200.5, "GBP", "year", "HT")),
        ("Coupe - 25 €", (25, "EUR", None, None)),
        ("Massage 60 € 45 minutes", (60, "EUR", None, None)),
        ("Stage de 30 à 50 €", (30, "EUR", None, None)),
    ],
)
def test_written_prices(text, price):
    assert prices(text) == [price]


@pytest.mark.parametrize(
    "text",
    [
        "SARL au capital social de 1 000 €",
        "Livraison offerte dès 49 €",
        "Un cadeau dès 30 € d'achat",
        "Free delivery on orders over £20",
        "0 892 70 12 39 (0,35 € TTC/min)",
        "Service 0,80 € / appel",
        "10 € de réduction, soit -10 €",
        "Supplément fromage 1,50 €",
        "Taxe de séjour : 0,88 € par nuit",
        "Caution de 300 €",
        "Devis 0 €",
        "Panier 12,00 €",
        "£5 million public liability",
        "Ouvert 24 heures, depuis 1990 en Europe",
    ],
)
def test_sums_that_are_not_prices(text):
    assert prices(text) == []


@given(st.integers(1, 99_999_999), st.sampled_from([" ", "\u202f", "\xa0", ".", ""]))
def test_any_french_amount_is_read_back(cents, thousands):
    written = f"{cents // 100:,}".replace(",", thousands) + f",{cents % 100:02} €"
    assert [offer.amount for offer in written_offers(page(f"<p>Prix : {written}</p>"))] == [Decimal(cents) / 100]


def test_structured_offers_leave_out_shipping_and_zero():
    shipping = {"@type": "DeliveryChargeSpecification", "price": 4, "priceCurrency": "EUR"}
    offers = [{"@type": "Offer", "price": price, "priceCurrency": "EUR"} for price in (0, "19,90", "1.250", "NaN")]
    found = declared_offers(page(data({"@type": "Product", "offers": [*offers, shipping]})))
    assert [offer.amount for offer in found] == [Decimal("19.90"), Decimal("1.25")]


@pytest.mark.parametrize(
    ("home", "tariffs", "expected"),
    [
        (data({"@type": "AggregateOffer", "lowPrice": 70, "priceCurrency": "EUR"}), "60 €", ("70", "high")),
        ("Café 2 €", "Pose 90 €<br>Visite 59,90 €<br>Frais de port : 5 €<br>Call-out £9", ("59.90", "medium")),
        ("Pose 90 €<br>Visite 60 €", "Sur devis", ("60", "low")),
    ],
)
def test_the_lowest_offer_of_the_best_source_wins(made_up_web, verdict_of, home, tariffs, expected):
    pages = {"/": html(f'<a href="/tarifs">Tarifs</a><p>{home}</p>'), "/tarifs": html(f"<p>{tariffs}</p>")}
    made_up_web.hosts["plomberie-martin.fr"] = Host(pages)
    values = verdict_of("pricing", site_web="plomberie-martin.fr").values
    assert (values["price_amount"], values["price_confidence"], values["price_currency"]) == (*expected, "EUR")


def test_share_capital_alone_leaves_the_cells_empty(made_up_web, verdict_of):
    made_up_web.hosts["plomberie-martin.fr"] = Host({"/": html("<footer>SAS au capital de 500 €</footer>")})
    verdict = verdict_of("pricing", site_web="plomberie-martin.fr")
    assert (verdict.reason, verdict.values, verdict.evidence[0].note) == (pricing.NOT_FOUND, {}, "capital social")

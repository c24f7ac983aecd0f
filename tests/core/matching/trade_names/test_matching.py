import pytest

from siteproof.core.matching.trade_names import names_of
from siteproof.core.matching.trade_names.matching import NameMatch, match_in_label, match_in_text
from siteproof.core.matching.trade_names.nearness import Nearness, nearness
from siteproof.core.matching.trade_names.rarity import is_distinctive, rarest_word
from siteproof.schemas.records import Company


def named(nom, **cells):
    company = Company(nom=nom, ville="Annecy", **cells)
    return names_of(company)[0], company


@pytest.mark.parametrize(
    ("nom", "text", "match"),
    [
        ("HÔTEL DU LAC", "Hôtel Restaurant du Lac à Annecy | Site officiel", NameMatch.FULL),
        ("HÔTEL DU LAC", "Le Lac - Annecy", NameMatch.WITHOUT_TRADE),
        ("HÔTEL DU LAC", "Camping du Lac", NameMatch.NONE),
        ("HÔTEL DU LAC", "Grand Hôtel du Lac", NameMatch.NONE),
        ("HÔTEL DU LAC", "Le Rivage, hôtel sur le lac", NameMatch.NONE),
        ("HÔTEL DU LAC", "Le Rivage, avec vue du Lac", NameMatch.NONE),
        ("HÔTEL D'ANNECY", "Hôtel d'Annecy", NameMatch.FULL),
        ("HÔTEL D'ANNECY", "Le Rivage, hôtel à Annecy", NameMatch.NONE),
        ("HÔTEL LE PIGALLE", "Hôtel Maison Pigalle", NameMatch.NONE),
        ("HÔTEL LE PETIT DUQUESNE", "Hôtel Duquesne", NameMatch.NONE),
        ("OT ANNECY", "OT Annecy", NameMatch.FULL),
        ("SARL VOLTAIRE", "Durand, 3 boulevard Voltaire", NameMatch.NONE),
        ("SARL BOEHME", "Ce site est édité par la SARL Boehme au capital de 100 €", NameMatch.FULL),
        ("DURAND Sophie", "Sophie Durand, photographe", NameMatch.FULL),
        ("DURAND Sophie", "Pierre Durand, photographe", NameMatch.NONE),
        ("SAS LABLAUDE Diégo", "Lablaude Couverture", NameMatch.PARTIAL),
        ("SAS LABLAUDE Diégo", "Lablaude Pierre", NameMatch.NONE),
        ("CAMPING LES TROIS VALLÉES", "Camping des 3 Vallées", NameMatch.FULL),
        ("Deco Shop", "DecoShop Annecy", NameMatch.FULL),
        ("DECOSHOP", "Deco Shop Annecy", NameMatch.FULL),
        ("SYND NAT FABRIC LAINES MINERALES", "Syndicat national des fabricants de laines minérales", NameMatch.FULL),
        ("SEYNOD", "Mairie de Seynod", NameMatch.NONE),
    ],
)
def test_match_in_text(nom, text, match):
    assert match_in_text(text, *named(nom)) is match


@pytest.mark.parametrize(("nom", "text"), [("Hôtel des Bains", "Hôtel Aix-les-Bains"), ("Hôtel Chambéry", "Chambéry")])
def test_a_name_made_of_a_local_place_must_be_there_in_full(nom, text):
    company = Company(nom=nom, ville="Aix-les-Bains", code_postal="73100")
    assert match_in_text(f"Le Rivage - {text}", names_of(company)[0], company) is NameMatch.NONE
    assert match_in_text(nom, names_of(company)[0], company) is NameMatch.FULL


def test_the_activity_code_stands_for_a_trade_that_the_name_leaves_out():
    assert match_in_text("Garage Martin", *named("SARL MARTIN", naf="45.20A")) is NameMatch.FULL
    assert match_in_text("Garage Martin", *named("SARL MARTIN", naf="10.71C")) is NameMatch.NONE


@pytest.mark.parametrize(
    ("label", "match"),
    [
        ("hotel-lac-annecy74", NameMatch.FULL),
        ("lac-annecy", NameMatch.NONE),
        ("campingdulac", NameMatch.NONE),
        ("hotelplace", 0),
    ],
)
def test_match_in_label(label, match):
    assert match_in_label(label, *named("Hôtel du Lac")) == match


def test_distinctive_names():
    assert all(is_distinctive(named(nom)[0]) for nom in ("Naldeo", "Lablaude Couverture"))
    common = ("Boulangerie Martin", "Les Tournesols", "Lefebvre", "ABCD", "Garage de Tarnos", "Blue Consulting")
    assert not any(is_distinctive(named(nom)[0]) for nom in common)
    assert rarest_word(named("SAS LABLAUDE Christophe")[0]) == "lablaude"


@pytest.mark.parametrize(
    ("row", "address", "expected"),
    [
        (("40220", "Tarnos"), ("40220", "TARNOS France"), Nearness.SAME),
        ((None, "St-Denis"), ("93200", "Saint-Denis"), Nearness.NEARBY),
        ((None, "St-Denis"), ("45550", "Saint-Denis-de-l'Hôtel"), Nearness.ELSEWHERE),
        (("93200", "Saint-Denis"), ("97400", "Saint-Denis"), Nearness.ELSEWHERE),
        (("31100", "Toulouse"), ("31000", "Toulouse"), Nearness.NEARBY),
        (("75010", "Paris"), ("75017", "Paris"), Nearness.NEARBY),
        (("24200", "Carsac-Aillac"), ("24200", "Vitrac"), Nearness.NEARBY),
    ],
)
def test_nearness(row, address, expected):
    assert nearness(*address, Company(code_postal=row[0], ville=row[1])) is expected

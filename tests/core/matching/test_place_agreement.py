import pytest

from siteproof.core.matching.place_agreement import Fit, Place
from siteproof.core.matching.trade_names.nearness import Nearness, nearness
from siteproof.schemas.records import Company


@pytest.mark.parametrize(
    ("given", "registered", "fit"),
    [
        ("12, avenue du Général-de-Gaulle", "12 AV DU GAL DE GAULLE", Fit.NUMBER),
        ("12 bis rue Hugo, bât. C", "12 B RUE HUGO", Fit.NUMBER),
        ("12 rue Hugo", "ZA DES PINS 14 RUE VICTOR HUGO", Fit.STREET),
        ("4 rue Gambeta 35000 Rennes", "4 RUE GAMBETTA", Fit.NUMBER),
        ("3 rue du 8 Mai", "3 RUE DU 11 NOVEMBRE", Fit.OTHER_ADDRESS),
        ("3 rue Haute 35000 Rennes", "3 RTE DE RENNES", Fit.OTHER_ADDRESS),
        ("3 rue Jean Jaurès", "3 RUE JEAN MOULIN", Fit.OTHER_ADDRESS),
        ("3 place de la Gare", "3 AV DE LA GARE", Fit.TOWN),
        ("12 Grand'Rue", "12 GR GRANDE RUE", Fit.NUMBER),
        ("12 Grande Rue, bât. C", "12 RUE GRANDE", Fit.NUMBER),
        ("12 Grande Rue", "12 AV FOCH", Fit.OTHER_ADDRESS),
        ("12 Grande Rue", "12 RUE DU GRAND PRE", Fit.OTHER_ADDRESS),
        ("3 Grand-Place", "3 GRANDE RUE", Fit.OTHER_ADDRESS),
        ("3 ancien chemin de Dinan", "3 CHE DE DINAN", Fit.NUMBER),
        ("59 montée du Fort", "59 MTE DU FORT", Fit.NUMBER),
        ("59 montée du Fort", "59 RUE HAUTE", Fit.OTHER_ADDRESS),
        ("4 rue du Chemin-Vert", "4 RUE DU CHE VERT", Fit.NUMBER),
        ("4 route des Allées", "4 RUE HAUTE", Fit.OTHER_ADDRESS),
        ("Le Bourg", "3 RUE HAUTE", Fit.TOWN),
        ("Kerlogot", "LD KERLOGOT", Fit.STREET),
    ],
)
def test_streets(given, registered, fit):
    assert Place(None, "Rennes", given).fit("35238", None, registered) is fit


@pytest.mark.parametrize(
    ("row", "address", "expected"),
    [
        (("31000", "Toulouse"), ("31300", "Toulouse"), Nearness.NEARBY),
        (("31000", "Toulouse"), ("31081", "Toulouse Cedex 6"), Nearness.SAME),
        (("31081", "Toulouse"), ("31300", "Toulouse"), Nearness.SAME),
        (("75016", "Paris"), ("75116", "Paris"), Nearness.SAME),
        (("75016", "Paris"), (None, "Paris"), Nearness.NEARBY),
        ((None, "Paris 11e"), ("75011", "Paris"), Nearness.SAME),
        ((None, "Paris 11e"), ("75016", "Paris"), Nearness.NEARBY),
        ((None, "Toulouse"), ("31300", "Toulouse"), Nearness.NEARBY),
        ((None, "Saint-Denis"), ("97400", "Saint-Denis"), Nearness.NEARBY),
        ((None, "Tarnos"), ("40220", "Tarnos"), Nearness.SAME),
    ],
)
def test_one_town_may_hold_two_places(row, address, expected):
    assert nearness(*address, Company(code_postal=row[0], ville=row[1])) is expected

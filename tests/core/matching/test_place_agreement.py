import pytest

from siteproof.core.matching.place_agreement import Fit, Place
from siteproof.core.register.records import Establishment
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
        ("Le Bourg", "3 RUE HAUTE", Fit.TOWN),
        ("Kerlogot", "LD KERLOGOT", Fit.STREET),
    ],
)
def test_streets(given, registered, fit):
    place = Place(Company(adresse=given, ville="Rennes"))
    assert place.fit(Establishment("1", street=registered, commune="35238")) is fit

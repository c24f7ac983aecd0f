import pytest

from siteproof.core.matching.places import city_of, communes_for, department_of, postcodes_of, town_key, towns_of


@pytest.mark.parametrize(
    ("town", "key"),
    [
        ("St-Étienne CEDEX 2", "saint etienne"),
        ("PARIS 9E ARRONDISSEMENT", "paris"),
        ("Lyon 3ème", "lyon"),
        ("00 Paris 20e Arrondissement", "paris"),
        ("Mans (Le)", "le mans"),
        ("40220 Tarnos", "tarnos"),
        ("Neuilly s/ Seine", "neuilly sur seine"),
        ("SCHŒLCHER", "schoelcher"),
        ("Marseillette", "marseillette"),
    ],
)
def test_town_keys(town, key):
    assert town_key(town) == key


@pytest.mark.parametrize(
    ("postcode", "town", "codes"),
    [
        ("75008", "Paris", ("75108",)),
        (None, "Marseille 01", ("13201",)),
        (None, "St-Denis", ("11339", "30247", "93066", "97411")),
        ("93200", "St-Denis", ("93066",)),
        ("21078", "Dijon Cedex", ("21231",)),
        ("93583", "ST OUEN CEDEX", ("93070",)),
        (None, "Termignon", ("73290",)),
        (None, "Herblay", ("95306",)),
        ("40220", "Les Forges", ("40312",)),
        ("40220", None, ("40312",)),
        ("21078", "Rennes", ()),
        (None, "Villeneuve de", ()),
        (None, "", ()),
    ],
)
def test_communes(postcode, town, codes):
    assert communes_for(postcode, town) == codes


def test_departments():
    postcodes = ["01400", "20000", "20200", "97400", "97133", "1400", "00100", "LS7 1AH", "７５００８"]
    assert list(map(department_of, postcodes)) == ["01", "2A", "2B", "974", "977", None, None, None, None]


def test_postcodes_and_towns():
    assert (towns_of("40220"), towns_of("21078")) == (("tarnos",), ())
    assert postcodes_of("RENNES") == ("35000", "35200", "35700")


def test_districts_and_merged_communes_belong_to_their_city():
    assert list(map(city_of, ["75108", "69383", "74011", "69381", "69384", "40312"])) == [
        "75056", "69123", "74010", "69123", "69123", "40312",
    ]  # fmt: skip

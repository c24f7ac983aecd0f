import polars as pl
import pytest

from siteproof.core.cells.batch import first_frame
from siteproof.core.lists import read_list
from siteproof.core.store.identities import company_ids
from siteproof.core.store.journal import Journal

SIRET, BRANCH, STRANGER = "44306184100047", "44306184100039", "55203253400646"
MARTIN = {"nom": "Boulangerie Martin", "ville": "Dax"}


@pytest.fixture
def id_of(home):
    def resolve(cells, found=None):
        given = first_frame(read_list(pl.DataFrame([cells])).companies)
        registered = given.with_columns(siret=pl.lit(found), siren=pl.lit(found[:9])) if found else given
        with Journal(home) as journal:
            return company_ids(journal, given, registered).item()

    return resolve


@pytest.mark.parametrize("found", [None, SIRET])
def test_saying_more_of_a_company_does_not_change_its_id(id_of, found):
    more = [{}, {"code_postal": "40100"}, {"siren": SIRET[:9]}, {"siret": SIRET}, {"site_web": "martin.fr"}]
    assert len({id_of(MARTIN | cells, found) for cells in more}) == 1


def test_a_siret_is_followed_under_any_name(id_of):
    assert id_of(MARTIN, SIRET) == id_of({"nom": "SARL 2MJ", "siret": SIRET}) == id_of({"siren": SIRET[:9]})


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"site_web": "a.fr"}, {"site_web": "b.fr"}),
        ({"adresse": "1 rue Haute"}, {"adresse": "9 quai Bas"}),
        ({"adresse": "1 rue Haute"}, {"site_web": "b.fr"}),
        ({"siret": SIRET}, {"siret": BRANCH}),
        ({"siren": SIRET[:9]}, {"siren": STRANGER[:9]}),
        ({"siren": SIRET[:9]}, {"siren": SIRET[:9], "ville": "Pau"}),
    ],
)
def test_two_companies_or_branches_never_merge(id_of, one, other):
    id_of(MARTIN)
    ids = [id_of(MARTIN | one), id_of(MARTIN | other)]
    assert ids[0] != ids[1]
    assert [id_of(MARTIN | one), id_of(MARTIN | other)] == ids


def test_a_successor_at_the_same_name_and_a_slipped_siret_get_ids_of_their_own(id_of):
    assert id_of(MARTIN, SIRET) != id_of(MARTIN, STRANGER)
    assert id_of({"nom": "Garage Okapi", "ville": "Pau", "siret": STRANGER}, BRANCH) != id_of({"siret": STRANGER})


def test_an_id_given_before_the_siret_was_known_leads_to_the_companys(id_of):
    by_name, by_siret = id_of(MARTIN), id_of({"siret": SIRET})
    assert by_name != by_siret
    assert id_of(MARTIN, SIRET) == id_of(MARTIN) == by_siret

import polars as pl
import pytest

from siteproof.core.cells.duplicates import duplicate_lines

SHOP = {"siret": None, "site_web": "https://martin.fr/", "site_web_origin": "observed"}
SHOP |= {"adresse": "3 rue du Four", "code_postal": "40100", "ville": "Dax"}
NO_SITE = {"site_web": None, "site_web_origin": None}


@pytest.mark.parametrize(
    ("first", "second", "is_duplicate"),
    [
        ({}, {"site_web": "http://www.martin.fr", "site_web_origin": "given"}, True),
        ({}, {"code_postal": None, "adresse": None, "ville": "DAX"}, True),
        ({"siret": "1"} | NO_SITE, {"siret": "1", "ville": "Pau"} | NO_SITE, True),
        ({"siret": "1"}, {"siret": "2"}, False),
        ({}, {"code_postal": "64000", "ville": "Pau"}, False),
        ({}, {"adresse": "80 avenue Foch"}, False),
        ({"site_web_origin": "given"}, {"site_web_origin": "given"}, False),
        (NO_SITE, NO_SITE, False),
    ],
)
def test_one_company_is_marked_and_its_branches_are_not(first, second, is_duplicate):
    rows = pl.LazyFrame([SHOP | first, SHOP | second], dict.fromkeys(SHOP, pl.String))
    assert duplicate_lines(rows, pl.Series([4, 9])).to_list() == [None, "4" if is_duplicate else None]

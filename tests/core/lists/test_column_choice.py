import polars as pl
import pytest

from siteproof.core.lists import choose_columns, read_list, with_chosen_columns
from siteproof.core.lists.keys import key_header
from siteproof.schemas.columns import output_columns
from siteproof.schemas.errors import InputError

WRITTEN = output_columns(("site_finder", "emails", "phones"))


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        ("Telephone, email", ["telephone", "email"]),
        ("essential,email_type", ["site_web", "email", "telephone", "site_finder_match", "email_type"]),
        (["phones", "emails"], ["telephone", "phones_match", "emails"]),
        ("all", WRITTEN),
    ],
)
def test_columns_are_chosen_by_name_stage_or_preset(asked, chosen):
    assert choose_columns(asked, WRITTEN) == chosen


@pytest.mark.parametrize("asked", ["emial", "siret", "pricing"])
def test_a_column_that_the_run_does_not_write_is_refused(asked):
    with pytest.raises(InputError, match=f"no column '{asked}'"):
        choose_columns(asked, WRITTEN)


def test_the_users_columns_and_the_replacements_are_always_kept():
    listing = read_list(pl.DataFrame({"Société": ["A"], "Site web": "a.fr", "effectif": "3"}))
    output = listing.table.with_columns(email=None, telephone=None, site_web_new=None, doublon_de=None)
    (chosen,) = with_chosen_columns([output], listing, ["site_web", "telephone"])
    assert chosen.columns == ["Société", "Site web", "effectif", "telephone", "site_web_new", "doublon_de"]


def test_the_key_is_an_identifier_that_differs_on_every_row():
    cells = {"Owner ID": "12", "Code postal": "12", "Company ID": "11", "ID de fiche d'informations": "12", "nom": "AB"}
    listing = read_list(pl.DataFrame({header: list(values) for header, values in cells.items()}))
    assert key_header(listing) == "ID de fiche d'informations"
    assert key_header(listing, "owner id") == "Owner ID"
    with pytest.raises(InputError, match="no key 'Réf'"):
        key_header(listing, "Réf")

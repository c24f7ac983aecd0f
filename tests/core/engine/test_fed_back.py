import polars as pl
import pytest

from siteproof.schemas import reasons
from tests.core.engine.test_correcting import LISTED, bakery
from tests.support.shops import run_list

STAGES = "site_finder,emails,presence,socials"


@pytest.fixture
def first(made_up_web):
    made_up_web.hosts["boulangerie-zephyrin.fr"] = bakery("boulangerie-zephyrin.fr")
    return run_list(made_up_web.settings(search="none"), pl.DataFrame(LISTED), STAGES)


def test_an_output_that_was_not_edited_comes_back_the_same(first):
    assert run_list(first.settings, first.output, STAGES).output.equals(first.output)


@pytest.mark.parametrize("fresh", [False, True])
def test_nothing_vouches_for_an_edited_site_and_the_users_own_cells_stay(first, fresh):
    edited = first.output.with_columns(site_web=pl.lit("disparu.fr"), social_tiktok=pl.lit("https://tiktok.com/@z"))
    row = run_list(first.settings, edited, STAGES, fresh=fresh).output.row(0, named=True)
    assert (row["site_finder_match"], row["presence"]) == (reasons.SITE_ALREADY_FILLED, "broken")
    assert (row["email_source"], row["emails_match"]) == (None, reasons.ALREADY_FILLED)
    assert (row["email"], row["social_tiktok"]) == ("bonjour@boulangerie-zephyrin.fr", "https://tiktok.com/@z")


def test_an_edited_address_loses_its_source_and_the_site_keeps_its_proof(first):
    output = run_list(first.settings, first.output.with_columns(email=pl.lit("moi@orange.fr")), STAGES).output
    assert output.select("emails", "email_source", "emails_match").row(0) == (None, None, reasons.ALREADY_FILLED)
    assert output["site_finder_match"].equals(first.output["site_finder_match"])


def test_a_fresh_run_looks_at_the_site_again(first, made_up_web):
    del made_up_web.hosts["boulangerie-zephyrin.fr"]
    assert run_list(first.settings, first.output, STAGES, fresh=True).output["presence"][0] == "broken"

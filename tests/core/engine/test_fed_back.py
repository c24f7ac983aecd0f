from dataclasses import replace

import polars as pl
import pytest

from siteproof.core.engine.correcting import correct
from siteproof.core.store.erasure import forget
from siteproof.schemas import reasons
from siteproof.schemas.errors import SiteproofError
from siteproof.schemas.records import Verdict
from tests.core.engine.test_correcting import LISTED, bakery, exported
from tests.core.store.made_up_runs import record_run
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


def test_a_presence_that_came_without_its_reason_does_not_outlive_its_site(first):
    edited = first.output.select("nom", "ville", "code_postal", "presence", site_web=pl.lit("disparu.fr"))
    assert run_list(first.settings, edited, STAGES).output["presence"][0] == "broken"


def test_a_presence_typed_by_the_user_stays_and_loses_what_explained_ours(first):
    output = run_list(first.settings, first.output.with_columns(presence=pl.lit("no_website")), STAGES).output
    assert output.select("presence", "motifs", "presence_match").row(0) == ("no_website", None, reasons.ALREADY_FILLED)


def test_an_output_of_earlier_rules_is_decided_again_and_no_contact_is_emptied(made_up_web):
    """The earlier version took the developer's address, and missed that the site is weak."""
    made_up_web.hosts["zephyrin.fr"] = replace(bakery("zephyrin.fr"), https=False)
    settings, stages = made_up_web.settings(search="none"), tuple(STAGES.split(","))
    verdicts = {
        "emails": Verdict("trouvé", {"email": "dev@agence.fr", "email_source": "https://zephyrin.fr/credits"}),
        "socials": Verdict("trouvé", {"social_facebook": "https://facebook.com/agence"}),
        "site_finder": Verdict("nom vérifié", {"site_web": "http://zephyrin.fr/"}),
    }
    old = exported(settings, record_run(settings.home, verdicts, table=LISTED, stages=stages))
    assert old["presence"][0] == "has_site"
    for _ in range(2):  # the second time, today's rules have answers on record too
        row = run_list(settings, old, STAGES).output.row(0, named=True)
        assert (row["presence"], row["social_facebook"], row["site_web"]) == ("weak_site", None, "http://zephyrin.fr/")
        assert "HTTPS" in row["motif_appel"] and "site_web_new" not in row
        assert (row["email"], row["email_new"]) == ("dev@agence.fr", "bonjour@zephyrin.fr")
        assert row["email_source"] == "http://zephyrin.fr/" and row["site_finder_match"] != "nom vérifié"


def test_a_run_whose_list_was_cut_short_vouches_for_nothing_and_names_its_folder(first):
    output = first.output
    correct(first.settings, "Zéphyrin", telephone="05 58 74 19 63")
    (first.record.files.input / "companies.parquet").write_bytes(b"PAR1")
    assert run_list(first.settings, output, STAGES).output["site_finder_match"][0] == reasons.SITE_ALREADY_FILLED
    with pytest.raises(SiteproofError, match=f"companies.parquet is damaged.* delete {first.record.files.folder} "):
        forget(first.settings, "bonjour@boulangerie-zephyrin.fr")

"""The domain of a forgotten company, whose site shows no SIREN."""

from functools import partial

import pytest

from siteproof.core.cells.plan import RULES_VERSION
from siteproof.core.proof import reasons
from siteproof.core.store.corrections import add_correction
from siteproof.core.store.erasure import forget
from siteproof.core.store.journal import Journal
from siteproof.core.values.opposition import Opposition
from siteproof.demo.web import Host
from siteproof.schemas.reasons import OPPOSED
from siteproof.schemas.records import Correction, Evidence, Verdict
from siteproof.schemas.settings import Settings
from tests.core.store import made_up_runs
from tests.core.store.made_up_runs import ask
from tests.core.store.test_erasure import everything_in, exported
from tests.core.store.test_forgetting_live import emails, run
from tests.support.publishers import pages_of

SIREN, OTHER, SITE = "852147963", "912345675", "https://zephyrin.fr/"
record_run = partial(made_up_runs.record_run, rules_version=RULES_VERSION)


def proved(url=SITE, reason=reasons.BY_NAME_AND_ADDRESS, *evidence):
    return {"site_finder": Verdict(reason, {"site_web": url}, list(evidence))}


def domains_opposed_by_forgetting(home):
    forget(Settings(home=home), f"siren {SIREN}")
    return sum(entry.startswith("domain:") for entry in Opposition(home).entries)


def test_its_contacts_do_not_return_through_a_row_that_gives_only_the_site(made_up_web):
    made_up_web.hosts["brindoux.fr"] = Host(pages_of("Brindoux", body="<p>Écrivez-nous : anne.petit@orange.fr</p>"))
    settings = made_up_web.settings()
    company = {"nom": ["Brindoux"], "adresse": ["3 rue Haute"], "code_postal": ["40220"], "ville": ["Tarnos"]}
    assert emails(settings, run(settings, "site_finder,emails", siren=[OTHER], **company)) == ["anne.petit@orange.fr"]
    forget(settings, f"siren {OTHER}")
    assert "brindoux.fr" not in everything_in(settings.home)
    [row] = exported(settings.home, run(settings, site_web=["brindoux.fr"]))
    assert (row["email"], row["telephone"], row["emails_match"]) == (None, None, OPPOSED)


@pytest.mark.parametrize("host", ["zephyrin.fr", "zephyrin.jimdofree.com", "dax.fournils.fr"])
def test_only_its_own_host_is_opposed(home, host):
    record_run(home, proved(f"https://{host}/"))
    assert domains_opposed_by_forgetting(home) == 1 and Opposition(home).bars("domain", host)


@pytest.mark.parametrize(
    "verdicts",
    [
        proved("https://fournils.fr/dax", reasons.BY_CHAIN_PAGE),
        proved("https://sites.google.com/view/zephyrin"),
        proved("https://jimdofree.com/"),
        proved("https://orange.fr/"),
        proved(SITE, reasons.BY_EXACT_DOMAIN),
        proved(SITE, f"{reasons.UNVERIFIED} : {reasons.NOT_NAMED}"),
        proved(SITE, reasons.BY_NAME_AND_ADDRESS, Evidence("proof", OTHER, f"{SITE}mentions", 200)),
    ],
)
def test_a_site_that_is_unproved_or_on_anothers_domain_is_not_opposed(home, verdicts):
    record_run(home, verdicts)
    assert domains_opposed_by_forgetting(home) == 0


@pytest.mark.parametrize(
    "cells",
    [
        {"siren": [OTHER], "site_web": ["https://pau.zephyrin.fr/"]},
        {"siren": [OTHER], "email": ["pau@zephyrin.fr"]},
        {"code_postal": ["64000"], "site_web": [SITE]},
    ],
)
def test_nor_is_a_domain_that_another_company_shares(home, cells):
    record_run(home, proved(), table={"nom": ["Boulangerie Zéphyrin"], "code_postal": ["40100"]})
    record_run(home, table={"nom": ["Fournil du Gave"], **cells})
    assert domains_opposed_by_forgetting(home) == 0


def test_nor_one_that_a_person_rejected(home):
    record_run(home, proved())
    [(company_id,)] = ask(home, "SELECT company_id FROM companies WHERE ville = 'Dax'")
    with Journal(home) as journal:
        add_correction(journal, Correction(company_id, None, "Zéphyrin", "site_web", SITE, True, 0.0))
    assert domains_opposed_by_forgetting(home) == 0


def test_nor_one_that_only_version_1_proved(home):
    record_run(home, proved(), rules_version=1)
    assert domains_opposed_by_forgetting(home) == 0

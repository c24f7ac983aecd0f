"""A forgotten company's site shows no SIREN, and nothing proved it to be its own."""

from unittest.mock import Mock

import pytest
from aiohttp import web

from siteproof.core.engine.correcting import correct
from siteproof.core.index.entries import pack
from siteproof.core.index.storage import SiteIndex
from siteproof.core.proof.set_aside import addresses_of, is_set_aside
from siteproof.core.sources.contacts import write_contacts
from siteproof.core.sources.copies import make_current, new_folder, root_of
from siteproof.core.sources.entries import Record
from siteproof.core.store.backup import back_up, restore
from siteproof.core.store.erasure import delete_run, forget
from siteproof.core.store.indexed_sites import IndexWriter
from siteproof.core.values.opposition import Opposition
from siteproof.demo.web import Host
from siteproof.schemas.reasons import OPPOSED
from tests.core.store.made_up_runs import record_run
from tests.core.store.test_erasure import exported
from tests.core.store.test_forgetting_live import emails, kept, run
from tests.core.store.test_own_domains import proved
from tests.support.publishers import FAR, entry_of, pages_of, siren

HERS, ANOTHER = "912345675", siren(7)
SITE, EMAIL, MOBILE = "brindoux.fr", "anne.petit@orange.fr", "06 71 82 93 14"
NAME = {"nom": ["Brindoux"]}
TOWN = NAME | {"code_postal": ["40220"], "ville": ["Tarnos"]}
DOOR = TOWN | {"adresse": ["3 rue Haute"]}


def shop(email=EMAIL, phone=MOBILE, **about):
    return pages_of("Brindoux", phone=phone, body=f"<p>Écrivez-nous : {email}</p>", **about)


@pytest.fixture
def settings(made_up_web):
    made_up_web.hosts[SITE] = Host(shop())
    return made_up_web.settings()


def traces(settings):
    return [trace for trace in ("anne.petit", "671829314", "71 82 93 14") if trace in kept(settings)]


def publish(settings, *records):
    root_of(settings, "osm").mkdir(parents=True)
    folder = new_folder(settings, "osm")
    make_current(folder, "2026-01-01", write_contacts(records, folder))


def listed(settings, site=SITE):
    return run(settings, siren=[HERS], site_web=[site], **TOWN)


def listed_and_never_read(settings):
    run(settings, "techstack", siren=[HERS], site_web=[f"https://www.{SITE}/contact"], **TOWN)


def listed_by_its_mailbox(settings):
    run(settings, "emails", siren=[HERS], email=[f"anne@{SITE}"], **TOWN)


def listed_in_a_deleted_run(settings):
    delete_run(settings, listed(settings).run_id)


def corrected(settings):
    run(settings, siren=[HERS], **TOWN)
    correct(settings, HERS, site=SITE)


def in_open_data(settings):
    publish(settings, Record(identifier=HERS, name="Brindoux", postcode="40220", town="Tarnos", sites=[SITE]))


def proved_by_version_1(settings):
    table = {"nom": ["Boulangerie Zéphyrin"], "siren": [HERS]}
    record_run(settings.home, proved(f"https://{SITE}/"), table=table, stages=("site_finder",), rules_version=1)


@pytest.mark.parametrize(
    "tie",
    [
        listed, listed_and_never_read, listed_by_its_mailbox, listed_in_a_deleted_run, corrected, in_open_data,
        proved_by_version_1,
    ],
)  # fmt: skip
def test_its_contacts_go_from_unidentified_rows_and_do_not_return_through_them(settings, tie):
    rows = {"nom": [None, "BRINDOUX EI"], "site_web": [f"https://{SITE}/", SITE]}
    earlier = run(settings, **rows)
    assert emails(settings, earlier) == [EMAIL] * 2
    tie(settings)
    forget(settings, f"siren {HERS}")
    assert emails(settings, earlier) == [None, None] and traces(settings) == []
    later = exported(settings.home, run(settings, **rows))
    assert [(row["email"], row["telephone"], row["emails_match"]) for row in later] == [(None, None, OPPOSED)] * 2
    assert traces(settings) == []


@pytest.mark.parametrize(
    ("row", "email"),
    [(DOOR, None), (TOWN | {"siren": [ANOTHER]}, None), (DOOR | {"siren": [ANOTHER]}, EMAIL)],
    ids=["no SIREN", "a namesake", "another company at the site's address"],
)
def test_it_is_read_only_for_a_row_shown_to_be_another_company(settings, row, email):
    listed(settings)
    forget(settings, f"siren {HERS}")
    assert emails(settings, run(settings, site_web=[SITE], **row)) == [email]


def test_or_once_it_gives_another_siren_as_its_own_and_a_later_erasure_leaves_that(settings, made_up_web):
    listed(settings)
    forget(settings, f"siren {HERS}")
    made_up_web.hosts[SITE] = Host(shop(siren=ANOTHER))
    later = run(settings, site_web=[SITE])
    assert emails(settings, later) == [EMAIL]
    forget(settings, f"siren {siren(8)}")
    assert emails(settings, later) == [EMAIL]


def test_or_once_a_person_says_so_after_the_erasure(settings):
    listed(settings)
    row = {"nom": ["Chez Brindoux"], "ville": ["Tarnos"]}
    run(settings, **row)
    correct(settings, "Chez Brindoux", site=SITE)
    forget(settings, f"siren {HERS}")
    assert emails(settings, run(settings, **row)) == [None]
    correct(settings, "Chez Brindoux", site=SITE)
    assert emails(settings, run(settings, **row)) == [EMAIL]


def test_another_company_on_record_keeps_the_site(settings):
    member = {"siren": [ANOTHER], "site_web": [SITE], **TOWN}
    listed(settings)
    earlier = run(settings, **member)
    forget(settings, f"siren {HERS}")
    assert emails(settings, earlier) == emails(settings, run(settings, enseigne=["Brindoux"], **member)) == [EMAIL]
    assert emails(settings, run(settings, site_web=[SITE])) == [None]


def test_a_site_that_was_refused_as_a_strangers_is_left_to_them(settings, made_up_web):
    made_up_web.hosts[SITE] = Host(pages_of("Garage Okapi", FAR, body=f"<p>Écrivez-nous : {EMAIL}</p>"))
    assert emails(settings, listed(settings)) == [None]
    forget(settings, f"siren {HERS}")
    assert emails(settings, run(settings, site_web=[SITE])) == [EMAIL]


def test_as_is_one_that_a_person_rejected(settings):
    listed(settings)
    correct(settings, HERS, reject=SITE)
    forget(settings, f"siren {HERS}")
    assert emails(settings, run(settings, site_web=[SITE])) == [EMAIL]


def test_a_namesake_still_finds_its_own_site(settings, made_up_web):
    made_up_web.hosts["brindoux.com"] = Host(shop("luc@brindoux.com", "06 72 83 94 15", siren=ANOTHER))
    listed(settings)
    forget(settings, f"siren {HERS}")
    assert emails(settings, run(settings, "site_finder,emails", siren=[ANOTHER], **TOWN)) == ["luc@brindoux.com"]


def test_its_page_on_a_chains_site_stays_aside_whoever_publishes_that(settings, made_up_web):
    pages = pages_of("Fournils", address=FAR, siren=ANOTHER, body="<p>Écrivez-nous : siege@fournils.fr</p>")
    pages["/boutiques/tarnos"] = shop("tarnos@fournils.fr")["/"]
    pages["/boutiques/tarnos-plage"] = shop("plage@fournils.fr", "06 72 83 94 15")["/"]
    made_up_web.hosts["fournils.fr"] = Host(pages)
    sites = [f"fournils.fr{path}" for path in ("/boutiques/tarnos", "/boutiques/tarnos-plage", "")]
    listed(settings, sites[0])
    forget(settings, f"siren {HERS}")
    later = run(settings, nom=["Brindoux", "Brindoux", "Fournils"], site_web=sites)
    assert emails(settings, later) == [None, "plage@fournils.fr", "siege@fournils.fr"]


def test_the_site_that_its_address_led_to_is_set_aside_too(settings, made_up_web):
    async def redirect(_):
        raise web.HTTPMovedPermanently(f"https://{SITE}/")

    made_up_web.hosts["brindoux-tarnos.fr"] = Host(handler=redirect)
    assert emails(settings, listed(settings, "brindoux-tarnos.fr")) == [EMAIL]
    forget(settings, f"siren {HERS}")
    made_up_web.hosts[SITE] = Host(shop("nouvelle@orange.fr"))
    assert emails(settings, run(settings, site_web=[SITE])) == [None]


def test_its_contacts_do_not_return_from_a_copy_of_the_site_or_from_open_data(settings, made_up_web):
    made_up_web.hosts["brindoux.com"] = Host(shop())
    publish(settings, Record(name="Chez Anne", postcode="40220", town="Tarnos", emails=[EMAIL], phones=[MOBILE]))
    rows = {"nom": [None, "Chez Anne"], "ville": [None, "Tarnos"], "site_web": ["brindoux.com", None]}
    earlier = run(settings, "opendata,emails,phones", **rows)
    assert emails(settings, earlier) == [EMAIL] * 2
    listed(settings)
    forget(settings, f"siren {HERS}")
    for manifest in (earlier, run(settings, "opendata,emails,phones", **(rows | {"code_postal": ["40220"] * 2}))):
        assert [(row["email"], row["telephone"]) for row in exported(settings.home, manifest)] == [(None, None)] * 2


def test_it_is_indexed_again_only_with_a_publisher(settings):
    def indexed(**about):
        with IndexWriter(settings) as writer:
            return writer.add([pack(entry_of(SITE, "Brindoux", **about))]) != [None]

    assert indexed()
    listed(settings)
    forget(settings, f"siren {HERS}")
    with SiteIndex(settings.home) as index:
        assert index.get(SITE) is None and index.unknown([SITE], keep_s=-1) == [SITE]
    assert (indexed(), indexed(siren=ANOTHER)) == (False, True)


def test_an_erasure_cut_short_still_knows_the_site(settings, monkeypatch):
    run(settings, site_web=[SITE])
    listed(settings)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("siteproof.core.store.erasure.findings.erase_from_journal", Mock(side_effect=KeyboardInterrupt))
        forget(settings, f"siren {HERS}")
    forget(settings, f"siren {HERS}")
    assert traces(settings) == []


def test_a_backup_that_had_only_the_unidentified_row_does_not_bring_it_back(settings, tmp_path):
    run(settings, site_web=[SITE])
    back_up(settings, archive := tmp_path / "backup.tar.gz")
    listed(settings)
    forget(settings, f"siren {HERS}")
    restore(settings, archive, replace=True)
    assert traces(settings) == [] and emails(settings, run(settings, site_web=[SITE])) == [None]


@pytest.mark.parametrize(
    ("its", "covered", "left"),
    [
        ("https://www.a.fr/fr/", ["a.fr", "http://shop.a.fr/x"], ["ba.fr", "a.fr.be"]),
        ("https://dax.a.fr/", ["www.dax.a.fr/x"], ["a.fr", "pau.a.fr"]),
        ("https://a.fr/dax?utm_source=x", ["a.fr", "a.fr/dax/contact", "a.fr/dax?b=1"], ["a.fr/pau", "a.fr/dax-sud"]),
        ("https://a.fr/fiche.php?id=1", ["a.fr/fiche.php?id=1"], ["a.fr/fiche.php?id=2"]),
        ("https://sites.google.com/view/a/", ["sites.google.com/view/a/x"], ["sites.google.com/view/b"]),
    ],
)
def test_what_an_address_covers(home, its, covered, left):
    (opposition := Opposition(home)).set_aside("site", *addresses_of(its))
    assert [url for url in covered + left if is_set_aside(opposition.strict, url)] == covered
    assert not is_set_aside(opposition, its)


def test_a_company_with_hundreds_of_sites_and_mailboxes_is_forgotten(settings):
    branches = range(400)
    table = {
        "siren": [HERS for _ in branches],
        "site_web": [f"agence-{number}.brindoux.fr" for number in branches],
        "email": [f"agence-{number}@orange.fr" for number in branches],
    }
    record_run(settings.home, table=table, stages=("phones",))
    forget(settings, f"siren {HERS}")
    assert Opposition(settings.home).strict.bars("email", "agence-399@orange.fr")

import pytest

from siteproof.core.extract.page_discovery import PAGES_UNREAD
from siteproof.demo.web import Host
from siteproof.schemas.records import Company
from siteproof.tasks.emails import reading
from siteproof.tasks.emails.choice import Choice
from tests.core.extract.pages import notice, page_of, paths_asked, site

THIRD_PARTIES = "<h2>Hébergement</h2><p>aide@nuagix.fr</p><h2>Réalisation</h2><p>pixel.studio@gmail.com</p>"


def chosen(page):
    choice = Choice(Company(nom="Menuiserie Roux"))
    choice.add(page)
    return [(candidate.address, candidate.kind) for candidate in choice.ranked()]


def test_generic_comes_first_and_special_boxes_last():
    page = page_of("<p>dpo@martin.fr, paul@martin.fr, atelier.martin@orange.fr, devis@martin.fr")
    assert chosen(page) == [
        ("devis@martin.fr", "generic"),
        ("atelier.martin@orange.fr", "webmail"),
        ("paul@martin.fr", "nominative"),
        ("dpo@martin.fr", "generic"),
    ]


@pytest.mark.parametrize(
    "address",
    [
        "no-reply@martin.fr", "ne_pas_repondre@martin.fr", "prenom.nom@martin.fr", "contact@votre-domaine.fr",
        "info@mysite.com", "jean.dupont@gmail.com", "8c4075d5481d476e945486754f783364@martin.fr", "dpo@cnil.fr",
    ],
)  # fmt: skip
def test_nobodys_or_somebody_elses_address(address):
    assert chosen(page_of(f"<p>{address}")) == []


def test_an_owner_may_be_their_own_webmaster():
    page = page_of("<p>Webmaster : atelier.roux40@gmail.com, pixel@gmail.com", "/legal", "atelier-roux.fr")
    assert chosen(page) == [("atelier.roux40@gmail.com", "webmail")]


def test_an_agency_that_lends_its_domain_is_still_the_agency():
    page = page_of("<p>bounce.roux@gmail.com<p>Webmaster : contact@pixel.fr", "/legal", "roux.pixel.fr")
    assert chosen(page) == [("bounce.roux@gmail.com", "webmail")]


def test_an_unknown_domain_counts_only_where_the_owner_would_write():
    assert chosen(notice("<p>Roux, mail@mrx.fr</p><h2>Paiement</h2><p>aide@payzo.fr")) == [("mail@mrx.fr", "generic")]
    listing = "<p>a@alpha.fr b@beta.fr c@gamma.fr info@menuiserie-roux.com"
    assert chosen(page_of(listing)) == [("info@menuiserie-roux.com", "generic")]


def test_the_first_address_on_the_page_is_not_the_answer(made_up_web, verdict_of):
    made_up_web.hosts |= {
        "martin.fr": site(legal=f"{THIRD_PARTIES}<h2>Éditeur</h2><p>roux [at] orange.fr"),
        "nuagix.fr": Host(),
    }
    verdict = verdict_of("emails", nom="Martin", site_web="martin.fr")
    assert verdict.values == {
        "email": "roux@orange.fr",
        "emails": "roux@orange.fr",
        "email_type": "webmail",
        "email_source": "https://martin.fr/p3",
    }
    assert [(seen.value, seen.accepted, seen.note) for seen in verdict.evidence] == [
        ("roux@orange.fr", True, "écriture déguisée, mentions légales"),
        ("aide@nuagix.fr", False, "appartient à l'hébergeur"),
        ("pixel.studio@gmail.com", False, "appartient à l'agence web"),
    ]
    assert verdict.evidence[0].matched_text == "roux [at] orange.fr"
    assert "orange.fr" not in made_up_web.lookups


@pytest.mark.parametrize(("on_home", "asked"), [("contact@martin.fr", ["/"]), ("paul@martin.fr", ["/", "/p2"])])
def test_reads_on_only_while_something_better_is_likely(made_up_web, verdict_of, on_home, asked):
    made_up_web.hosts["martin.fr"] = site(on_home, contact="contact@martin.fr")
    assert verdict_of("emails", site_web="martin.fr").values["email"] == "contact@martin.fr"
    assert paths_asked(made_up_web) == asked


def test_an_address_in_view_beats_a_mistyped_link(made_up_web, verdict_of):
    made_up_web.hosts["martin.fr"] = site('<a href="mailto:atlier40@orange.fr">Écrire</a>', legal="atelier40@orange.fr")
    assert verdict_of("emails", site_web="martin.fr").values["email"] == "atelier40@orange.fr"


def test_an_address_that_nearly_spells_the_name_is_compared_with_later_ones(made_up_web, verdict_of):
    made_up_web.hosts["martin.fr"] = site("atelierdubos@orange.fr", legal="atelierdubois@orange.fr")
    assert verdict_of("emails", nom="Atelier Dubois", site_web="martin.fr").values["email"] == "atelierdubois@orange.fr"


def test_a_domain_that_takes_no_mail_is_passed_over(made_up_web, verdict_of):
    made_up_web.hosts["martin.fr"] = site("contact@martin.fr", contact="martin40@orange.fr", accepts_mail=False)
    assert verdict_of("emails", site_web="martin.fr").values["emails"] == "martin40@orange.fr"


def test_an_address_whose_domain_could_not_be_checked_says_so(made_up_web, verdict_of):
    made_up_web.hosts |= {"martin.fr": site("contact@martin.com"), "martin.com": Host(dns_fails=True)}
    verdict = verdict_of("emails", site_web="martin.fr")
    assert (verdict.values["email"], verdict.reason, verdict.conclusive) == (
        "contact@martin.com",
        reading.UNCHECKED,
        False,
    )


@pytest.mark.parametrize(("robots", "reason"), [("", reading.NONE_OWN), ("User-agent: *\nDisallow: /p2", PAGES_UNREAD)])
def test_not_found_is_not_could_not_look(made_up_web, verdict_of, robots, reason):
    made_up_web.hosts["martin.fr"] = host = site(legal=THIRD_PARTIES)
    host.pages["/robots.txt"] = robots
    verdict = verdict_of("emails", site_web="martin.fr")
    assert (verdict.values, verdict.reason, verdict.conclusive) == ({}, reason, not robots)


def test_a_chains_contacts_are_not_its_establishments(made_up_web, verdict_of):
    central = "<footer>contact@dormio.fr Tél. 01 45 78 12 90</footer>"
    pages = {"/": f"<h1>Dormio</h1>{central}", "/hotels/tarnos": f"<p>tarnos@dormio.fr 05 59 64 12 90</p>{central}"}
    made_up_web.hosts["dormio.fr"] = Host(pages)
    row = {"nom": "Dormio Tarnos", "ville": "Tarnos", "site_web": "dormio.fr/hotels/tarnos"}
    assert verdict_of("emails", **row).values["emails"] == "tarnos@dormio.fr"
    assert verdict_of("phones", **row).values["telephone"] == "+33559641290"

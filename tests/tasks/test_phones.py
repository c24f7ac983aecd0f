import pytest

from siteproof.tasks import phones
from tests.core.extract.pages import paths_asked, site

RIGHT = "04 78 45 12 90"


@pytest.mark.parametrize(
    "home",
    [
        f"<p>Fax : 04 78 45 12 91</p><footer>04 78 45 12 91</footer><p>{RIGHT}",
        f"<p>F 04 78 45 12 91 T {RIGHT}",
        f"<p>Tél. 01 23 45 67 89, Tél. +1 212 736 5000</p><p>{RIGHT}",
        f'<a href="tel:0145781290">{RIGHT}</a>',
        f"<p>Tél. 08 92 68 12 90</p><p>{RIGHT}",
        f"<footer>Réalisé par Pixel, tél. 02 97 21 12 90</footer><p>{RIGHT}",
    ],
    ids=["fax", "initials", "placeholders", "stale link", "special rate", "agency"],
)
def test_the_first_number_is_not_the_answer(made_up_web, verdict_of, home):
    made_up_web.hosts["martin.fr"] = site(home)
    verdict = verdict_of("phones", site_web="martin.fr")
    assert verdict.values == {"telephone": "+33478451290"}
    assert RIGHT in verdict.evidence[0].matched_text


@pytest.mark.parametrize(
    ("home", "paths"),
    [
        (f"<p>Appelez-nous au {RIGHT}", ["/"]),
        (f"<footer>{RIGHT}", ["/"]),
        (f"<p>Devis de portes : {RIGHT}", ["/", "/p2"]),
    ],
)
def test_the_contact_page_is_read_unless_the_number_is_plainly_offered(made_up_web, verdict_of, home, paths):
    made_up_web.hosts["martin.fr"] = site(home)
    assert verdict_of("phones", site_web="martin.fr").values == {"telephone": "+33478451290"}
    assert paths_asked(made_up_web) == paths


def test_the_hosts_number_leaves_the_cell_empty(made_up_web, verdict_of):
    made_up_web.hosts["martin.fr"] = site(legal=f"<h2>Hébergeur</h2><p>Nuagix</p><p>Téléphone : {RIGHT}")
    verdict = verdict_of("phones", site_web="martin.fr")
    assert (verdict.values, verdict.reason, verdict.conclusive) == ({}, phones.NONE_OWN, True)
    assert verdict.evidence[0].note == "appartient à l'hébergeur"


def test_a_uk_row_reads_uk_numbers(made_up_web, verdict_of):
    made_up_web.hosts["martin.co.uk"] = site(contact="Call 0333 240 1290")
    assert verdict_of("phones", site_web="martin.co.uk", pays="GB").values == {"telephone": "+443332401290"}

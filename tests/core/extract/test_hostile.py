import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.extract.email_addresses import email_addresses
from siteproof.core.extract.links import MAX_LINKS, links
from siteproof.core.extract.page_text import MAX_HITS
from siteproof.core.web.page import Page
from tests.core.extract.hostile import FLOODS, READERS
from tests.core.extract.pages import notice, page_of

# What a legal notice says before the flood starts.
NOTICE = (
    "<h1>Mentions légales</h1><p>Raison sociale : Martin SARL<br>3 rue Haute, 40220 Tarnos<br>SIREN 404 833 048<br>"
    'Tél. 05 59 64 12 90, contact@martin.fr</p><a href="/p2">Contact</a><h2>Suite</h2>'
)
LONGEST_QUOTE = 600


def read_all(page):
    """Evidence is written as UTF-8, which a stray surrogate would break, and its quotes must stay short."""
    found = {name: read(page) for name, read in READERS.items()}
    msgspec.json.encode(found)
    quoted = (fact for name in ("emails", "phones", "sirens", "addresses") for fact in found[name])
    assert all(len(fact.matched_text) < LONGEST_QUOTE and fact.matched_text.isprintable() for fact in quoted)
    return found


@pytest.mark.parametrize(("opening", "piece"), FLOODS, ids=range(len(FLOODS)))
def test_a_flood_neither_hides_nor_displaces_the_owners_details(opening, piece):
    found = read_all(notice(NOTICE + opening + piece * (5000 // len(piece) ** 2 + 2)))
    assert [found[name][0].value for name in ("emails", "phones", "sirens", "legal fields")] == [
        "contact@martin.fr",
        "+33559641290",
        "404833048",
        "Martin SARL",
    ]
    assert (found["addresses"][0].postcode, found["links"][0].url) == ("40220", "https://martin.fr/p2")


@given(st.lists(st.sampled_from([part.encode() for flood in FLOODS for part in flood]) | st.binary(max_size=4)))
def test_no_mixture_displaces_them(pieces):
    body = NOTICE.encode() + b" " * 1024 + b"".join(pieces)
    found = read_all(Page("https://martin.fr/legal", body, headers={"content-type": "text/html; charset=utf-8"}))
    assert (found["emails"][0].value, found["phones"][0].value) == ("contact@martin.fr", "+33559641290")


def test_a_lone_surrogate_in_linked_data_is_not_passed_on():
    data = '{"streetAddress": "3 rue \\ud800", "postalCode": "40220", "telephone": "0478451290 \\ud800"}'
    found = read_all(page_of(f'<script type="application/ld+json">{data}</script>'))
    assert (found["addresses"][0].street, found["phones"][0].value) == ("3 rue ?", "+33478451290")


def test_the_work_on_one_page_is_bounded():
    found = read_all(page_of("<p>04 78 45 12 90, SIREN 732829320, 75001 Paris</p>" * 3 * MAX_HITS))
    assert all(0 < len(found[name]) <= MAX_HITS for name in ("phones", "sirens", "addresses"))


def test_the_footer_survives_a_flood_above_it():
    found = links(page_of('<a href="/x">x</a>' * (MAX_LINKS + 500) + '<a href="/contact">Contact</a>'))
    assert (len(found), found[-1].text) == (MAX_LINKS, "Contact")
    assert (
        email_addresses(page_of("<p>" + "@ " * 2 * MAX_HITS + "<p>contact@martin.fr"))[0].value == "contact@martin.fr"
    )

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


def can_be_stored(page):
    """Evidence is written as UTF-8, which a stray surrogate would break."""
    return all(msgspec.json.encode(read(page)) for read in READERS.values())


@pytest.mark.parametrize(("opening", "piece"), FLOODS, ids=range(len(FLOODS)))
def test_a_flood_is_read(opening, piece):
    assert can_be_stored(notice(opening + piece * (5000 // len(piece) ** 2 + 2)))


@given(st.lists(st.sampled_from([part.encode() for flood in FLOODS for part in flood]) | st.binary(max_size=4)))
def test_any_mixture_is_read(pieces):
    assert can_be_stored(Page("https://martin.fr/legal", b"".join(pieces)))


def test_a_lone_surrogate_in_linked_data_is_not_passed_on():
    data = '{"streetAddress": "3 rue \\ud800", "postalCode": "40220", "telephone": "0478451290 \\ud800"}'
    assert can_be_stored(page_of(f'<script type="application/ld+json">{data}</script>'))


def test_the_footer_survives_a_flood_above_it():
    found = links(page_of('<a href="/x">x</a>' * (MAX_LINKS + 500) + '<a href="/contact">Contact</a>'))
    assert (len(found), found[-1].text) == (MAX_LINKS, "Contact")
    assert (
        email_addresses(page_of("<p>" + "@ " * 2 * MAX_HITS + "<p>contact@martin.fr"))[0].value == "contact@martin.fr"
    )

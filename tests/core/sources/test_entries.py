import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.sources.entries import Record, entry_of


@pytest.mark.parametrize(
    ("cell", "urls"),
    [
        ("www.martin.fr/?utm_source=maps&utm_medium=x", ["https://www.martin.fr/"]),
        ("https://martin.wixsite.com/bois", ["https://martin.wixsite.com/bois"]),
        ("https://www.qualibat.com/martin", []),
        ("https://www.instagram.com/martin", []),
        ("http://martin@orange.fr", []),
        ("http://192.168.1.1/", []),
        ("néant", []),
    ],
)
def test_sites(cell, urls):
    assert [url for _, url in entry_of(Record(sites=[cell])).sites] == urls


@pytest.mark.parametrize(
    ("cell", "emails"),
    [
        ("mailto:Paul@Martin.fr; martin@orange.fr", ("paul@martin.fr", "martin@orange.fr")),
        ("jean martin@free.fr", ()),
        ("paul@martin.frr", ()),
        ("contact@pagesjaunes.fr", ()),
    ],
)
def test_emails(cell, emails):
    assert entry_of(Record(emails=[cell])).emails == emails


@pytest.mark.parametrize(
    ("cell", "phones"),
    [
        ("+33 (0)2 99 12 34 56;06.12.34.56.78", ("+33299123456", "+33612345678")),
        ("0596 71 22 33", ("+596596712233",)),
        ("02 99 12 34", ()),
        ("00 00 00 00 00", ()),
    ],
)
def test_phones(cell, phones):
    assert entry_of(Record(phones=[cell])).phones == phones


@pytest.mark.parametrize("identifier", ["00000000000000", "1111111110001", "inconnu"])
def test_a_malformed_identifier_is_none(identifier):
    assert entry_of(Record(identifier=identifier)).siren is None


@given(st.text("ab.:/@;+0123 é\0[]-", max_size=30))
def test_no_cell_breaks_an_import(text):
    cells = dict.fromkeys(("identifier", "name", "address", "postcode", "town", "url"), text)
    entry = entry_of(Record(**cells, sites=[text, f"http://{text}"], emails=[text], phones=[text]))
    assert all(url.startswith("http") for _, url in entry.sites)

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from siteproof.core.extract.email_addresses import email_addresses
from siteproof.core.store.identifiers import identifier_in
from siteproof.core.store.mentions import scrubbed, scrubbed_quote
from siteproof.core.store.screening import shows_opposed
from siteproof.core.values.opposition import Opposition
from siteproof.core.web.page import Page

ADDRESS = "odile.marchal@orange.fr"
PROSE = "Ouvert du mardi au samedi, de 9 h à 19 h."


def opposing(home, value):
    """As a later run has it: by its hash alone."""
    Opposition(home).add(*identifier_in(value))
    return Opposition(home)


@pytest.mark.parametrize(
    ("value", "text", "left"),
    [
        ("a.b@c.fr", "reach us at A.B@c.fr.Horaires", "reach us at [effacé].Horaires"),
        ("a.b@c.fr", "a (point) b (arobase) c (point) fr, za.b@c.fr, a.b@c.fr.be", "[effacé], za.b@c.fr, a.b@c.fr.be"),
        ("a.b@c.fr", "11 21 -a.b@c.fr, a.b@c.fr-Tél, ici...a.b@c.fr", "11 21 -[effacé], [effacé]-Tél, ici...[effacé]"),
        ("a.b@c.fr", "05 58 74 19 63-a.b@c.fr, l’a.b@c.fr", "05 58 74 19 63-[effacé], l’[effacé]"),
        ("paul@c.fr", "jean-paul@c.fr 75paul@c.fr jean.paul@c.fr", "jean-paul@c.fr 75paul@c.fr jean.paul@c.fr"),
        ("o’neil@café.fr", "O'Neil@xn--caf-dma.fr o’neil@café.fr", "[effacé] [effacé]"),
        ("0558741963", "40100 05 58 74 19 63 05 58 74 19 64", "40100 [effacé] 05 58 74 19 64"),
        ("0033558741963", "tel:05%2058%2074%2019%2063", "tel:[effacé]"),
        ("FR 32 852147963", "TVA FR32852147963, 1852147963", "TVA FR[effacé], 1852147963"),
        ("café.fr", "www.café.fr x@xn--caf-dma.fr moncafé.fr", "[effacé] [effacé] moncafé.fr"),
        ("okapi.fr", "Pau -okapi.fr- mon-okapi.fr okapi.fr.be", "Pau -[effacé]- mon-okapi.fr okapi.fr.be"),
    ],
)
def test_a_value_is_found_in_any_spelling_and_its_neighbours_are_spared(home, value, text, left):
    assert scrubbed(opposing(home, value), text) == left


_GLUE = st.lists(
    st.sampled_from([*" -.+_:'(),/–", "…", "..", "11 21", "05.58.74.19.63", "Tél", "mail", "at"]), max_size=4
)


@settings(max_examples=1000, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    _GLUE, st.sampled_from(["@", " @ ", "[at]", " (arobase) ", " at "]), st.sampled_from([".", " dot ", "[.]"]), _GLUE
)
def test_whatever_the_readers_take_for_the_address_is_erased_from_their_quote(home, before, at, dot, after):
    page = Page("https://a.fr/", "".join(["<p>", *before, f"odile{dot}marchal{at}orange{dot}fr", *after]).encode())
    for mention in email_addresses(page):
        if mention.value == ADDRESS:
            assert "marchal" not in scrubbed(opposing(home, ADDRESS), mention.matched_text)


@pytest.mark.parametrize(
    ("value", "quote", "left"),
    [
        (ADDRESS, f"{PROSE} odile.marchal@ora", f"{PROSE} [effacé]"),
        (ADDRESS, f"{PROSE} -Odile.Marc", f"{PROSE} -[effacé]"),
        (ADDRESS, f"{PROSE} odile [point] marchal [a", f"{PROSE} [effacé]"),
        (ADDRESS, f"le.marchal@orange.fr {PROSE}", f"[effacé] {PROSE}"),
        (ADDRESS, f"orange.fr {PROSE} Odile", f"orange.fr {PROSE} Odile"),
        ("06 71 82 93 14", f"71 82 93 14 {PROSE} 06.71.82.93.1", f"[effacé] {PROSE} [effacé]"),
        ("06 71 82 93 14", f"06 71 82 93 15 {PROSE} 06 71 82 93 15", f"06 71 82 93 15 {PROSE} 06 71 82 93 15"),
    ],
)
def test_a_quote_cut_inside_a_value_of_its_page_loses_the_piece(home, value, quote, left):
    opposition = opposing(home, value)
    assert shows_opposed(opposition, Page("https://a.fr/", f"<p>{value}".encode()))
    assert scrubbed_quote(opposition, quote) == left


@pytest.mark.parametrize(
    ("value", "html", "is_shown"),
    [
        (ADDRESS, '<a data-cfemail="2a' + bytes(byte ^ 0x2A for byte in ADDRESS.encode()).hex() + '">x</a>', True),
        (ADDRESS, '<meta name="author" content="odile.marchal&#64;orange.fr">', True),
        (ADDRESS, "<script>document.write('odile.marchal' + '@' + 'orange.fr')</script>", True),
        (ADDRESS, "<p>odile.marchand@orange.fr", False),
        ("0671829314", "<p>06 71 <b>82</b>&nbsp;93 14", True),
        ("0671829314", "<p>06 71 82 93 15", False),
    ],
)
def test_a_page_shows_a_value_in_its_source_or_to_the_readers(home, value, html, is_shown):
    assert shows_opposed(opposing(home, value), Page("https://a.fr/", html.encode())) is is_shown


@pytest.mark.parametrize(
    ("text", "kind"),
    [("671829314", "phone"), ("5 52 10 05 54", "phone"), ("552 100 554", "siren"), ("siren 671829314", "siren")],
)
def test_nine_digits_are_a_phone_that_lost_its_zero_if_they_are_no_siren(text, kind):
    assert identifier_in(text).kind == kind

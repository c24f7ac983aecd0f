from ipaddress import IPv4Address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from siteproof.core.values.urls import domain_of, host_of, port_of, site_url, web_url
from siteproof.core.web.guard import may_connect, names_this_machine


def allowed(url, networks=()):
    url = site_url(url)
    return may_connect(host_of(url), port_of(url), tuple(networks))


@pytest.mark.parametrize(
    "host",
    [
        "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "0", "10.1.2.3", "172.16.0.1", "192.168.1.1",
        "169.254.169.254", "100.100.100.200", "192.0.0.192", "224.0.0.1", "255.255.255.255", "①②⑦.0.0.1", "[::1]",
        "[::]", "[::ffff:10.0.0.1]", "[::10.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "[fd00::1]", "[fe80::1]",
        "8.8.8.8@127.0.0.1", "8.8.8.8:25",
    ],
)  # fmt: skip
def test_non_public_addresses_are_refused_in_any_spelling(host):
    assert not allowed(f"http://{host}/")


@pytest.mark.parametrize("host", ["8.8.8.8", "172.32.0.1", "8.8.8.8:8080", "[2606:4700::1111]", "[::ffff:8.8.8.8]"])
def test_public_addresses_are_allowed(host):
    assert allowed(f"http://{host}/")


def test_an_allowed_network_opens_that_range_only():
    networks = [ip_network("10.1.0.0/16")]
    assert allowed("10.1.2.3", networks)
    assert not allowed("10.2.2.3", networks)


@given(st.ip_addresses(v=4), st.sampled_from(["{:d}", "0x{:x}", "0{:o}", "[::ffff:{dotted}]", "{dotted}."]))
def test_the_spelling_never_changes_the_decision(address: IPv4Address, spelling):
    assert allowed(f"http://{spelling.format(int(address), dotted=address)}/") == allowed(f"http://{address}/")


@pytest.mark.parametrize(
    ("url", "is_us"),
    [
        ("localhost", True), ("http://LOCALHOST.:3000", True), ("http://app.localhost", True), ("127.1", True),
        ("http://0.0.0.0", True), ("http://[::ffff:127.0.0.1]", True), ("localhost-dental.co.uk", False),
        ("http://localhost.fr", False), ("http://127.0.0.1.example.fr", False),
    ],
)  # fmt: skip
def test_names_of_this_machine(url, is_us):
    assert names_this_machine(url) is is_us


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("../c#top", "https://x.fr/c"), ("//Y.fr", "https://y.fr/"), ("\\\\y.fr\\p", "https://y.fr/p"),
        ("https://me:pw@café.fr/é", "https://xn--caf-dma.fr/%C3%A9"), ("javascript:go()", None),
        ("file:///etc/passwd", None), ("http://", None),
    ],
)  # fmt: skip
def test_links_resolve_as_in_a_browser(href, url):
    assert web_url(href, "https://x.fr/a/b") == url


@given(st.text(), st.sampled_from(["", "http://", "https://a", "http://["]))
def test_any_text_gives_a_usable_url_or_none(text, prefix):
    if url := site_url(prefix + text):
        assert url.isascii()
        assert host_of(url).endswith(domain_of(host_of(url)))
        assert 0 <= port_of(url) < 65536

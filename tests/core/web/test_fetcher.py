import asyncio
import gzip
import tracemalloc

import pytest
from aiohttp import web as server

from siteproof.core.web.gateway import Web
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.page import Page
from siteproof.core.web.site import open_site
from siteproof.core.web.site_client import IN_FLIGHT_PER_ADDRESS
from siteproof.demo.web import Host
from tests.support import handlers
from tests.support.wires import udp_resolver


@pytest.fixture
def fetch(made_up_web, on_web):
    def run(host, url="https://a.fr/", **settings):
        made_up_web.hosts["a.fr"] = host
        return on_web(lambda web: web.fetch(url), **settings)

    return run


def test_requests_name_siteproof_and_the_operator(fetch):
    async def echo(request):
        return server.Response(text=request.headers["User-Agent"])

    agent = fetch(Host(handler=handlers.on_pages(echo)), contact="ops@firm.fr").page.source
    assert agent.startswith("siteproof/")
    assert "ops@firm.fr" in agent


@pytest.mark.parametrize(
    ("host", "outcome"),
    [
        (Host(handler=handlers.streams(b" ", 0.02)), Outcome.TIMEOUT),
        (Host(handler=handlers.answers(302, Location="/")), Outcome.REDIRECT_LOOP),
        (Host(handler=handlers.answers(302, Location="file:///etc/passwd")), Outcome.BAD_URL),
        (Host(handler=handlers.answers(302, Location="http://127.1/")), Outcome.REFUSED_ADDRESS),
        (Host(handler=handlers.answers(body=b"not gzip", Content_Encoding="gzip")), Outcome.CONNECTION_FAILED),
        (Host(handler=handlers.resets), Outcome.CONNECTION_FAILED),
        (Host({"/": "x"}, address="127.0.0.1"), Outcome.REFUSED_ADDRESS),
        (Host({"/": "x"}, bad_certificate=True), Outcome.TLS_ERROR),
        (Host({"/": "x"}, dns_fails=True), Outcome.DNS_FAILURE),
    ],
)
def test_each_misbehaviour_has_its_outcome(fetch, host, outcome):
    assert fetch(host, timeout_s=1 if outcome is Outcome.TIMEOUT else 10).outcome is outcome


def test_an_endless_chain_of_new_redirects_ends(fetch, made_up_web):
    async def deeper(request):
        return server.Response(status=302, headers={"Location": f"{request.path}x/"})

    assert fetch(Host(handler=handlers.on_pages(deeper))).outcome is Outcome.REDIRECT_LOOP
    assert len(made_up_web.requests) <= 10


@pytest.mark.parametrize("handler", [handlers.bomb(400), handlers.streams(b" " * 65536, 0)])
def test_bombs_and_endless_bodies_are_cut_in_bounded_memory(fetch, handler):
    tracemalloc.start()
    page = fetch(Host(handler=handler), max_page_bytes=100_000).page
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(page.body), page.truncated) == (100_000, True)
    assert peak < 40_000_000


def test_a_server_without_p256_is_still_read(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host({"/": "x"})
    made_up_web.tls.set_ecdh_curve("secp384r1")
    assert on_web(lambda web: web.fetch("https://a.fr/")).ok


def test_compressed_legacy_text_is_decoded(fetch):
    body = gzip.compress("<title>Crêperie</title>".encode("cp1252"))
    handler = handlers.answers(body=body, content_type="text/html; charset=iso-8859-1", Content_Encoding="gzip")
    assert fetch(Host(handler=handler)).page.title == "Crêperie"


@pytest.mark.parametrize(
    "body",
    [
        b"\x89PNG\0\0\0",
        b"<div>" * 100_000 + b"</div>" * 100_000,
        b"<div></span>" * 100_000,
        b"<p " + b" ".join(b"a%d" % n for n in range(200_000)) + b">",
        b"<p>" + b"".join(b"<b a=%d>" % n for n in range(1900)) + b"<p>x" * 3000,
    ],
    ids=["binary", "nested", "never closed", "attributes", "formatting"],
)
def test_markup_that_would_stall_the_parser_is_not_parsed(body):
    page = Page("https://a.fr/", body + b"<a href=/>")
    assert not page.is_html
    assert page.tree.css("a") == []


def test_a_long_ordinary_page_is_parsed():
    assert (
        len(
            Page(
                "https://a.fr/",
                b"<script>a<b" + b" && c" * 5000 + b"</script>" + b"<li><a href=/><i>x</i></a><br>" * 20_000,
            ).tree.css("a")
        )
        == 20_000
    )


def test_robots_rules_apply_to_each_hop(fetch, made_up_web):
    made_up_web.hosts["b.fr"] = Host({"/robots.txt": "User-agent: siteproof\nDisallow: /private", "/private": "x"})
    assert (
        fetch(Host(handler=handlers.answers(302, Location="https://b.fr/private"))).outcome is Outcome.BARRED_BY_ROBOTS
    )
    assert "https://b.fr/private" not in made_up_web.requests


@pytest.mark.parametrize(("agent", "is_barred"), [("site", False), ("siteproofer", False), ("SiteProof/0.1", True)])
def test_a_robots_group_is_ours_only_under_our_whole_name(fetch, agent, is_barred):
    assert fetch(Host({"/robots.txt": f"User-agent: {agent}\nDisallow: /", "/": "x"})).ok is not is_barred


def test_no_page_is_asked_for_while_robots_is_unavailable(fetch, made_up_web):
    assert fetch(Host(handler=handlers.everywhere(503))).incomplete
    assert made_up_web.requests == ["https://a.fr/robots.txt"]


def test_a_short_retry_after_is_waited_for(fetch):
    statuses = iter([429, 200])

    async def busy_once(_):
        return server.Response(status=next(statuses), headers={"Retry-After": "0"})

    assert fetch(Host(handler=handlers.on_pages(busy_once))).ok


def test_a_site_that_asks_for_a_long_pause_is_left_alone(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.answers(429, Retry_After="3600"))

    async def two_pages(web):
        return [await web.fetch("https://a.fr/"), await web.fetch("https://a.fr/contact")]

    assert [fetch.incomplete for fetch in on_web(two_pages)] == [True, True]
    assert made_up_web.requests == ["https://a.fr/robots.txt", "https://a.fr/"]


def test_two_requests_at_most_reach_a_host_even_from_two_runs(made_up_web):
    crowd = handlers.Crowd()
    made_up_web.hosts["a.fr"] = Host(handler=crowd)

    async def main():
        async with Web(made_up_web.settings()) as one, Web(made_up_web.settings()) as other:
            await asyncio.gather(*(web.fetch(f"http://a.fr/{id(web)}/{n}") for n in range(6) for web in (one, other)))

    asyncio.run(main())
    assert crowd.peak == 2


def test_hosts_that_share_an_address_share_its_cap(made_up_web, on_web):
    crowd = handlers.Crowd()
    made_up_web.hosts |= {f"site{n}.fr": Host(handler=crowd, address="127.64.0.9") for n in range(30)}
    on_web(lambda web: asyncio.gather(*(web.fetch(f"http://site{n}.fr/") for n in range(30))))
    assert 2 < crowd.peak <= IN_FLIGHT_PER_ADDRESS


def test_the_address_checked_is_the_one_connected_to(made_up_web):
    """Direct, with the system resolver's code path. The name would lead to a refused address if asked again."""
    host = made_up_web.hosts["a.fr"] = Host({"/": "the site"}, address="127.0.0.1")

    def answer_then_rebind(query):
        reply, host.address = made_up_web.answer_dns(query), "127.0.0.2"
        return reply

    async def main():
        async with udp_resolver(answer_then_rebind) as address:
            direct = {"proxies": (), "doh_url": None, "dns_servers": [address], "allow_networks": "127.0.0.1/32"}
            async with Web(made_up_web.settings(**direct)) as web:
                found = await web.fetch(f"https://a.fr:{made_up_web.https_port}/")
                return found, await web.fetch("https://gone.fr/"), await web.dns.accepts_mail("a.fr")

    found, gone, accepts_mail = asyncio.run(main())
    assert (found.page.source, gone.outcome, accepts_mail) == ("the site", Outcome.NO_SUCH_NAME, True)
    assert made_up_web.lookups == ["a.fr", "gone.fr", "a.fr"]


def test_mail_is_refused_by_a_null_mx_and_unknown_when_dns_fails(made_up_web, on_web):
    made_up_web.hosts |= {"null.fr": Host(accepts_mail=False), "fails.fr": Host(dns_fails=True)}
    names = ("null.fr", "gone.fr", "fails.fr")
    assert on_web(lambda web: asyncio.gather(*map(web.dns.accepts_mail, names))) == [False, False, None]


def test_variants_are_tried_until_one_answers(made_up_web, on_web):
    made_up_web.hosts["www.a.fr"] = Host({"/": "x"}, https=False)
    site = on_web(lambda web: open_site(web, "A.FR"))
    assert site.home.url == "http://www.a.fr/"
    assert [attempt.url for attempt in site.attempts[:3]] == ["https://a.fr/", "https://www.a.fr/", "http://a.fr/"]

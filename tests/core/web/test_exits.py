import asyncio
import base64
import re
from collections import Counter

import pytest

from siteproof.core.web.faults import Fault, noting_faults
from siteproof.core.web.gateway import Web
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.transfer import pinned_to
from siteproof.demo.web import CONTROL_HOST, SEARCH_HOST, Host
from siteproof.schemas.errors import InputError, ServiceError
from siteproof.schemas.settings import load_settings
from tests.support import handlers
from tests.support.wires import dead_port, http_exit, socks_exit


def test_socks_carries_look_ups_services_and_sites(made_up_web):
    made_up_web.hosts |= {"a.fr": Host({"/": "x"}, address="127.64.0.7"), "doh.fr": Host()}
    destinations = []

    async def main():
        async with socks_exit(made_up_web, destinations) as port:
            proxies = f"socks5://me:wrong@127.0.0.1:{port},socks5://me:secret@127.0.0.1:{port}"
            async with Web(made_up_web.settings(proxies=proxies, doh_url="https://doh.fr/dns-query")) as web:
                assert (await web.fetch("https://a.fr/")).ok
                assert (await web.services.request("search", "GET", f"https://{SEARCH_HOST}/?q=x")).is_success

    asyncio.run(main())
    assert set(destinations) - {CONTROL_HOST} == {"doh.fr", "127.64.0.7", SEARCH_HOST}


def test_with_every_exit_dead_nothing_goes_direct(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host({"/": "x"}, address="127.0.0.1")

    async def visit(web):
        with pytest.raises(ServiceError, match="no working exit") as error:
            await web.services.request("search", "GET", f"https://{SEARCH_HOST}/")
        assert "secret" not in str(error.value)
        return await web.fetch(f"http://a.fr:{made_up_web.http_port}/")

    fetch = on_web(visit, proxies=f"http://me:secret@127.0.0.1:{dead_port()}", allow_networks="127.0.0.1/32")
    assert (fetch.outcome, made_up_web.requests) == (Outcome.NO_EXIT, [])


def test_a_refusal_is_not_taken_to_another_exit(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.answers(403))
    proxies = f"http://127.0.0.1:{made_up_web.exit_port},http://localhost:{made_up_web.exit_port}"
    assert on_web(lambda web: web.fetch("http://a.fr/"), proxies=proxies).status == 403
    assert made_up_web.requests.count("http://a.fr/") == 1


def test_no_secret_shows_in_a_manifest_or_an_error():
    settings = load_settings(proxies="http://me:hunter2@p.fr:1", searxng_url="https://me:hunter2@s.fr", token="hunter2")
    assert "hunter2" not in str(settings.without_secrets())
    with pytest.raises(InputError, match="SITEPROOF_PROXIES") as error:
        load_settings(proxies="http://me:hunter2/x@p.fr")
    assert "hunter2" not in str(error.value)


def behind(made_up_web, refusal, work, proxies="{}", **settings):
    async def main():
        async with http_exit(made_up_web, refusal) as proxy:
            pool = proxies.replace("{}", proxy).replace("{at}", proxy.removeprefix("http://"))
            async with Web(made_up_web.settings(proxies=pool, **settings)) as web:
                with noting_faults() as faults:
                    return await work(web), faults

    return asyncio.run(main())


async def both_schemes(web):
    return [(await web.fetch(f"{scheme}://a.fr/")).summary for scheme in ("https", "http")]


def test_a_gateway_that_drops_some_connections_costs_no_page_and_no_rest(made_up_web):
    urls, tries = [f"{scheme}://site{n}.fr/" for n in range(10) for scheme in ("https", "http")], Counter()
    made_up_web.hosts |= {f"site{n}.fr": Host({"/": "x"}) for n in range(10)}

    def every_first_try(_, target, __):
        tries[target] += 1
        return "502 Bad Gateway" if tries[target] == 1 else None

    async def work(web):
        return {fetch.summary for fetch in await asyncio.gather(*map(web.fetch, urls))}, web.exits.all[0].counts[
            "rests"
        ]

    doh = {"doh_url": f"https://{CONTROL_HOST}/dns-query"}
    assert behind(made_up_web, every_first_try, work, **doh) == (({"HTTP 200"}, 0), set())


@pytest.mark.parametrize("refusal", ["403 Forbidden", "502 Bad Gateway"])
def test_a_gateway_that_takes_names_only_gets_names_that_the_guard_has_checked(made_up_web, refusal):
    made_up_web.hosts |= {"a.fr": Host({"/": "x"}), "inside.fr": Host({"/": "x"}, address="127.0.0.1")}

    async def work(web):
        return [*await both_schemes(web), (await web.fetch("http://inside.fr/")).outcome]

    found = behind(made_up_web, lambda _, target, __: refusal if target.startswith("127.") else None, work)
    assert found == (["HTTP 200", "HTTP 200", Outcome.REFUSED_ADDRESS], set())


def test_a_dead_site_does_not_make_a_local_proxy_resolve_names(made_up_web):
    made_up_web.hosts["a.fr"], targets = Host({"/": "x"}, address="127.64.0.7"), []

    def dead(_, target, __):
        targets.append(target)
        return "503 Service Unavailable" if target.startswith("127.64.0.7") else None

    assert behind(made_up_web, dead, both_schemes) == ([Outcome.CONNECTION_FAILED] * 2, set())
    assert not any("a.fr" in target for target in targets)


@pytest.mark.parametrize(
    ("reply", "summary", "faults"),
    [
        ("403 Forbidden\r\nServer: squid\r\nX-Squid-Error: ERR_ACCESS_DENIED 0", Outcome.NO_EXIT, {Fault.EXIT}),
        ("500 Unable to connect\r\nServer: tinyproxy/1.11.1", Outcome.CONNECTION_FAILED, set()),
        ("403 Forbidden\r\nServer: Apache", "HTTP 403", set()),
    ],
)
def test_a_proxys_own_error_page_is_not_taken_for_the_sites(made_up_web, reply, summary, faults):
    made_up_web.hosts["a.fr"] = Host({"/": "x"})

    def squid_like(method, target, _):
        return "403 Forbidden" if target.endswith(":80") else reply if method == "GET" else None

    assert behind(made_up_web, squid_like, both_schemes) == (["HTTP 200", summary], faults)


@pytest.mark.parametrize(("code", "outcome"), [(5, Outcome.CONNECTION_FAILED), (2, Outcome.NO_EXIT)])
def test_a_socks_reply_tells_a_dead_site_from_a_rule(made_up_web, code, outcome):
    made_up_web.hosts["a.fr"] = Host({"/": "x"}, address="127.64.0.7")

    async def main():
        async with (
            socks_exit(made_up_web, [], reply_code=lambda target: code * (target == "127.64.0.7")) as port,
            Web(made_up_web.settings(proxies=f"socks5://me:secret@127.0.0.1:{port}")) as web,
        ):
            return await web.fetch("https://a.fr/")

    assert asyncio.run(main()).outcome is outcome


def test_an_exit_that_fails_everything_rests_while_another_works_and_then_returns(made_up_web):
    made_up_web.hosts["a.fr"], broken = Host({"/": "x"}), ["502 Bad Gateway"]

    async def work(web):
        first, pages = web.exits.all[0], await both_schemes(web)
        rests = first.counts["rests"]
        broken.clear()
        while first not in web.exits.usable():
            await asyncio.sleep(0.05)
        return pages, rests

    pool = f"{{}},http://127.0.0.1:{made_up_web.exit_port}"
    assert behind(made_up_web, lambda *_: "".join(broken), work, pool) == ((["HTTP 200"] * 2, 1), set())


def test_a_gateway_with_sticky_sessions_is_many_exits(made_up_web):
    made_up_web.hosts |= {f"site{n}.fr": Host({"/": "x"}) for n in range(8)}
    logins = set()

    async def row(web, number):
        web.exits.assign()
        assert (await web.fetch(f"https://site{number}.fr/")).ok

    async def work(web):
        await asyncio.gather(*(row(web, number) for number in range(8)))
        return [label for label in web.take_traffic() if label != "dns"]

    def note_login(_, __, head):
        logins.add(base64.b64decode(re.search(rb"Basic (\S+)", head)[1]).decode())

    labels, _ = behind(made_up_web, note_login, work, "http://jo-session-{session}:secret@{at}")
    assert (len(labels), len(logins), "secret" in str(labels)) == (8, 8, False)
    assert all(re.fullmatch(r"jo-session-\d+:secret", login) for login in logins)


@pytest.mark.parametrize("is_asked", [False, True])
def test_a_data_set_goes_through_the_exits_only_if_the_operator_asks(made_up_web, is_asked):
    targets = []

    async def work(web):
        url = f"http://data.fr:{made_up_web.http_port}/"
        web.exits.direct.options.update(pinned_to("127.0.0.1"))  # in place of the system's resolver
        async with web.services.stream("data", "GET", url, download=True) as reply:
            return reply.status_code

    made_up_web.hosts["data.fr"] = Host({"/": "x"})
    status, _ = behind(made_up_web, lambda _, target, __: targets.append(target), work, download_via_proxies=is_asked)
    assert (status, any("data.fr" in target for target in targets)) == (200, is_asked)


@pytest.mark.parametrize(("host", "is_local"), [("10.0.0.2", True), ("localhost", True), ("93.184.215.14", False)])
def test_only_a_proxy_on_our_own_network_is_given_addresses(on_web, host, is_local):
    """Nothing is sent."""
    assert on_web(lambda web: web.exits.all[0].is_local(), proxies=f"http://{host}:3128") is is_local

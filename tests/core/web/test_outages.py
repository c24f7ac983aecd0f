import asyncio
import time

import pytest
from aiohttp import web as server

from siteproof.core.web.faults import Fault, noting_faults
from siteproof.core.web.gateway import Web
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.site import open_site
from siteproof.demo.web import CONTROL_HOST, Host
from tests.support.wires import Hijacked, intruder, udp_resolver


@pytest.fixture
def hosts(made_up_web):
    sites = {"a.fr": Host({"/": "ours", "/contact": "ours"}, https=False), "b.fr": Host({"/": "ours"})}
    made_up_web.hosts = Hijacked(made_up_web.hosts | sites)
    return made_up_web.hosts


async def until_paused(web, work):
    while not (web.paused or work.done()):
        await asyncio.sleep(0.02)
    return web.paused


def test_a_captive_portal_gives_no_page_and_leaves_none_behind(hosts, on_web):
    async def visit(web):
        with noting_faults() as faults:
            return await open_site(web, "a.fr"), faults

    hosts.portal = intruder()
    site, faults = on_web(visit, outage_wait_s=300)  # it never worked, so it is not waited for
    assert [(fetch.page, fetch.incomplete) for fetch in site.attempts] == [(None, True)] * 4
    assert faults
    hosts.portal = None
    assert on_web(visit)[0].home.source == "ours"


@pytest.mark.parametrize(
    "reply",
    [
        lambda host: server.Response(status=302, headers={"Location": f"https://b.fr/?from={host}"}),
        lambda host: server.Response(text=f"<title>Wi-Fi</title>Sign in to reach {host}", content_type="text/html"),
        lambda host: server.Response(text=f"<script>location = 'https://b.fr/sign-in?from={host[:4]}'</script>"),
    ],
    ids=["redirect", "page", "script"],
)
def test_a_portal_that_lets_https_through_gives_no_page_either(hosts, on_web, reply):
    async def in_the_clear(request):
        return server.Response(status=404) if request.secure else reply(request.host)

    hosts["a.fr"].handler = hosts[CONTROL_HOST].handler = in_the_clear
    assert on_web(lambda web: web.fetch("http://a.fr/")).outcome is Outcome.NETWORK_DOWN


def test_such_a_portal_is_seen_from_its_first_page(hosts, on_web):
    async def portal(request):
        return server.Response(status=404 if request.secure else 200, text="<title>Wi-Fi</title>")

    async def visit(web):
        before = await web.fetch("http://a.fr/")
        hosts["a.fr"].handler = hosts[CONTROL_HOST].handler = portal
        return before.outcome, (await web.fetch("http://a.fr/contact")).outcome

    assert on_web(visit) == (Outcome.ANSWERED, Outcome.NETWORK_DOWN)


def test_a_site_in_the_clear_that_behaves_like_the_control_host_is_read(hosts, on_web):
    async def to_https(request):
        moved = server.Response(status=301, headers={"Location": f"https://{request.host}{request.path}"})
        return server.Response(text="ours") if request.secure else moved

    hosts["b.fr"].handler = hosts[CONTROL_HOST].handler = to_https
    assert on_web(lambda web: web.fetch("http://b.fr/")).page.source == "ours"


def test_a_portal_that_comes_up_between_two_pages_is_waited_out(hosts, on_web):
    async def visit(web):
        site = await open_site(web, "a.fr")
        hosts.portal = intruder()
        contact = asyncio.create_task(site.fetch("http://a.fr/contact"))
        paused = await until_paused(web, contact)
        hosts.portal = None
        return paused, (await contact).page.source

    assert on_web(visit, outage_wait_s=60) == ("Paused: waiting for the network.", "ours")


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_name_sent_to_an_advert_does_not_exist(hosts, on_web, from_the_start):
    async def visit(web):
        if not from_the_start:
            await web.fetch("https://b.fr/")
        hosts.advert = intruder()
        gone, real = await web.fetch("http://gone.fr/"), await web.fetch("http://a.fr/")
        return gone.outcome, real.page.source, [await web.dns.accepts_mail(name) for name in ("gone.fr", "a.fr")]

    assert on_web(visit) == (Outcome.NO_SUCH_NAME, "ours", [False, True])


def test_a_name_beside_an_adverts_server_is_neither_read_nor_called_gone(hosts, on_web):
    hosts.advert, hosts["next-door.fr"] = intruder("127.65.0.1"), intruder("127.65.0.2")
    assert on_web(lambda web: web.fetch("http://next-door.fr/")).outcome is Outcome.DNS_FAILURE


def test_an_outage_of_the_resolver_is_waited_out_even_by_a_worker_that_starts_in_it(made_up_web, hosts):
    async def main():
        async with udp_resolver(made_up_web.answer_dns) as address:
            settings = made_up_web.settings(proxies=(), doh_url=None, dns_servers=[address], outage_wait_s=60)
            async with Web(settings) as first, Web(settings) as late:
                await first.address_of("a.fr")
                made_up_web.resolver_down = True
                waiting = [asyncio.create_task(web.address_of("b.fr")) for web in (first, late)]
                paused = [await until_paused(web, task) for web, task in zip((first, late), waiting, strict=True)]
                made_up_web.resolver_down = False
                return paused, await asyncio.gather(*waiting), first.paused

    hosts["b.fr"].address = "127.64.0.5"
    assert asyncio.run(main()) == (["Paused: waiting for the resolver."] * 2, ["127.64.0.5"] * 2, None)


def test_a_run_that_starts_offline_does_not_wait_although_the_last_one_was_online(made_up_web, hosts, on_web):
    async def visit(web):
        async def one_row():
            with noting_faults() as faults:
                return (await web.fetch("https://b.fr/new")).outcome, faults

        return await asyncio.wait_for(asyncio.gather(one_row(), one_row()), 60)

    assert on_web(lambda web: web.fetch("http://a.fr/")).ok
    made_up_web.resolver_down = True
    assert on_web(visit, outage_wait_s=3000, page_cache_days=1e-9) == [(Outcome.NETWORK_DOWN, {Fault.NETWORK})] * 2


def test_an_outage_that_lasts_is_given_up_on_and_the_run_recovers_after_it(made_up_web, hosts, on_web):
    async def visit(web):
        await web.fetch("http://a.fr/")
        made_up_web.resolver_down = True
        during = await web.fetch("https://b.fr/")
        made_up_web.resolver_down = False
        await asyncio.sleep(2.1)  # past its rest: the very next request must get through
        return during.outcome, (await web.fetch("https://b.fr/")).ok

    assert on_web(visit, outage_wait_s=0.5) == (Outcome.NETWORK_DOWN, True)


def test_a_names_own_failure_is_no_fault_of_ours(hosts, on_web):
    async def visit(web):
        with noting_faults() as faults:
            return (await web.fetch("https://lame.fr/")).outcome, faults

    hosts["lame.fr"] = Host(dns_fails=True)
    assert on_web(visit, outage_wait_s=300) == (Outcome.DNS_FAILURE, set())


def test_a_resolver_that_starts_denying_every_name_is_not_believed(hosts, on_web):
    async def visit(web):
        await web.fetch("https://b.fr/")
        hosts.clear()
        return await web.dns.accepts_mail("a.fr"), await web.is_online()

    assert on_web(visit) == (None, False)


def test_the_rate_to_a_shared_address_is_capped_after_a_burst(made_up_web, on_web):
    names = [f"site{n}.fr" for n in range(30)]
    made_up_web.hosts |= {name: Host(address="127.64.0.9") for name in names}
    started_at = time.time()
    on_web(lambda web: asyncio.gather(*(web.robots(f"https://{name}/") for name in names)), address_rate=8)
    assert (len(made_up_web.requests), time.time() - started_at >= 10 / 8) == (30, True)


@pytest.mark.parametrize(("doh_url", "is_capped"), [(f"https://{CONTROL_HOST}/dns-query", True), (None, False)])
def test_look_ups_are_capped_unless_the_resolver_is_on_loopback(made_up_web, doh_url, is_capped):
    async def main():
        async with udp_resolver(made_up_web.answer_dns) as address:
            way = {"doh_url": doh_url} | ({} if doh_url else {"proxies": (), "dns_servers": [address]})
            async with Web(made_up_web.settings(dns_rate=0.01, **way)) as web:
                await web.address_of("a.fr")
                return await asyncio.wait(
                    [asyncio.create_task(web.address_of("b.fr"))], timeout=0.5 if is_capped else 60
                )

    _, still_waiting = asyncio.run(main())
    assert bool(still_waiting) is is_capped

import asyncio
import time

import pytest
from aiohttp import web as server

from siteproof.core.web.gateway import Web
from siteproof.core.web.outcomes import Outcome
from siteproof.core.web.retry import retry_after_s
from siteproof.demo.web import CONTROL_HOST, SEARCH_HOST, Host
from siteproof.schemas.errors import InputError, ServiceError
from siteproof.schemas.settings import load_settings
from tests.support import handlers
from tests.support.wires import dead_port, socks_exit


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


def test_a_dead_service_does_not_cost_its_exit(on_web):
    async def call(web):
        with pytest.raises(ServiceError):
            await web.services.request("api", "GET", "https://absent.fr/")
        return await web.is_online()

    assert on_web(call)


def test_a_refusal_is_not_taken_to_another_exit(made_up_web, on_web):
    made_up_web.hosts["a.fr"] = Host(handler=handlers.answers(403))
    proxies = f"http://127.0.0.1:{made_up_web.exit_port},http://localhost:{made_up_web.exit_port}"
    assert on_web(lambda web: web.fetch("http://a.fr/"), proxies=proxies).status == 403
    assert made_up_web.requests.count("http://a.fr/") == 1


def test_retry_after_holds_back_every_caller_of_a_service(made_up_web, on_web):
    arrivals = []

    async def busy_once(_):
        arrivals.append(time.time())
        return server.Response(status=429 if len(arrivals) == 1 else 200, headers={"Retry-After": "1"})

    async def call(web, after_refusal):
        while after_refusal and not web.exits.all[0].counts["answers"]:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.05 * after_refusal)
        return (await web.services.request("api", "GET", "https://api.fr/", per_second=100)).status_code

    made_up_web.hosts["api.fr"] = Host(handler=busy_once)
    assert on_web(lambda web: asyncio.gather(call(web, False), call(web, True))) == [200, 200]
    assert min(arrivals[1:]) - arrivals[0] >= 0.95


@pytest.mark.parametrize(("header", "seconds"), [("7", 7), ("Wed, 21 Oct 2015 07:28:00 GMT", 0), ("soon", None)])
def test_retry_after_forms(header, seconds):
    assert retry_after_s(header) == seconds


def test_no_secret_shows_in_a_manifest_or_an_error():
    settings = load_settings(proxies="http://me:hunter2@p.fr:1", searxng_url="https://me:hunter2@s.fr", token="hunter2")
    assert "hunter2" not in str(settings.without_secrets())
    with pytest.raises(InputError, match="SITEPROOF_PROXIES") as error:
        load_settings(proxies="http://me:hunter2/x@p.fr")
    assert "hunter2" not in str(error.value)

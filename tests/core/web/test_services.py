import asyncio
import random
import time
import tracemalloc

import pytest
from aiohttp import web as server

from siteproof.core.web.faults import Fault, noting_faults
from siteproof.core.web.retry import retry_after_s
from siteproof.demo.web import Host
from siteproof.schemas.errors import ServiceError
from tests.support import handlers


def api(made_up_web, status_of):
    """`status_of(path)` gives a status, or None to drop the connection. Returns the paths asked for."""
    asked = []

    async def handler(request):
        asked.append(request.path)
        return server.Response(status=status) if (status := status_of(request.path)) else await handlers.resets(request)

    made_up_web.hosts["api.fr"] = Host(handler=handler)
    return asked


async def status(web, path="/"):
    try:
        return (await web.services.request("the API", "GET", f"https://api.fr{path}", per_second=200)).status_code
    except ServiceError as error:
        return str(error)


@pytest.mark.parametrize("trouble", [503, 429, None])
def test_every_caller_rides_out_a_spell_of_trouble(made_up_web, on_web, trouble):
    in_trouble = []
    api(made_up_web, lambda _: trouble if in_trouble else 200)

    async def work(web):
        await status(web)
        in_trouble.append(True)
        with noting_faults() as faults:
            calls = asyncio.gather(*(status(web) for _ in range(8)))
        await asyncio.sleep(1.2)
        paused = web.paused
        in_trouble.clear()
        return await calls, paused, faults

    assert on_web(work, outage_wait_s=60) == ([200] * 8, "Paused: waiting for the API.", set())


def test_a_service_that_stays_down_is_given_up_on_and_left_alone(made_up_web, on_web):
    asked = api(made_up_web, lambda _: 503)

    async def work(web):
        with noting_faults() as faults:
            first, tries = await status(web), len(asked)
            return first, {await status(web) for _ in range(20)}, len(asked) - tries, faults

    assert on_web(work, outage_wait_s=1) == (503, {"the API is not answering"}, 0, {Fault.SERVICE})


def test_a_query_that_makes_a_service_err_holds_nothing_up(made_up_web, on_web):
    asked = api(made_up_web, lambda path: 500 if path == "/bad" else 200)

    async def work(web):
        return [await status(web, path) for path in ("/", "/bad", "/")]

    assert (on_web(work, outage_wait_s=300), asked.count("/bad")) == ([200, 500, 200], 3)


def test_a_download_arrives_whole_and_is_not_held_in_memory_for_a_slow_reader(made_up_web, on_web):
    block = random.Random(1).randbytes(1_000_000)

    async def sixty_blocks(request):
        await (reply := server.StreamResponse()).prepare(request)
        for _ in range(60):
            await reply.write(block)
        return reply

    async def work(web):
        size, twice = 0, block * 8
        async with web.services.stream("data", "GET", "https://api.fr/") as reply:
            tracemalloc.start()
            await asyncio.sleep(1)
            held = tracemalloc.get_traced_memory()[0]
            tracemalloc.stop()
            async for chunk in reply.aiter_bytes():
                assert twice.startswith(chunk, size % len(block))
                size += len(chunk)
        return size, held

    made_up_web.hosts["api.fr"] = Host(handler=sixty_blocks)
    size, held = on_web(work)
    assert (size, held < 15_000_000) == (60_000_000, True)


def test_a_cut_download_is_an_error(made_up_web, on_web):
    made_up_web.hosts["api.fr"] = Host(handler=handlers.raw(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\nhalf"))

    async def work(web):
        async with web.services.stream("data", "GET", "https://api.fr/") as reply:
            await reply.aread()

    with pytest.raises(ServiceError, match="data could not be reached"):
        on_web(work)


def test_a_dead_service_does_not_cost_its_exit(on_web):
    async def call(web):
        with pytest.raises(ServiceError):
            await web.services.request("api", "GET", "https://absent.fr/")
        return await web.is_online()

    assert on_web(call)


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

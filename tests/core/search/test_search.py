import asyncio
import socket
import threading

import msgspec
import pytest
from aiohttp.web import Response, json_response

from siteproof.core.search import Query, provider_names, search
from siteproof.core.search.ddgs import BACKENDS
from siteproof.core.search.provider import ALWAYS_FOUND
from siteproof.core.web.faults import Fault, noting_faults
from siteproof.core.web.gateway import Traffic
from siteproof.demo.web import SEARCH_HOST, Host
from siteproof.schemas.errors import InputError, ServiceError
from siteproof.schemas.settings import Settings

SITE = "https://martin.fr/"
KEYS = {"brave_key": "b-key", "serper_key": "s-key"}
BRAVE, SERPER = "api.search.brave.com", "google.serper.dev"
FOUND, NOTHING = (200, {"results": [{"url": SITE}]}), (200, {"results": []})
CAPTCHA = {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}


def serve(made_up_web, host, *replies):
    """Each (status, JSON) in turn, the last for ever. Returns the requests received."""
    received = []

    async def handler(request):
        received.append((dict(request.query), await request.text(), request.headers))
        status, body = replies[min(len(received), len(replies)) - 1]
        return json_response(body, status=status, headers={"Retry-After": "0"})

    made_up_web.hosts[host] = Host(handler=handler)
    return received


def engine(made_up_web, answer, host=SEARCH_HOST):
    """`answer(query)` gives (status, JSON). Returns the queries received."""
    received = []

    async def handler(request):
        received.append(request.query.get("q") or (await request.json())["q"])
        status, body = answer(received[-1])
        return json_response(body, status=status)

    made_up_web.hosts[host] = Host(handler=handler)
    return received


def searches(*texts):
    async def work(web):
        results = []
        for text in texts:
            try:
                results.append(await search(Query(text), web))
            except ServiceError as error:
                results.append(str(error))
        return results

    return work


def two_exits(made_up_web):
    return f"http://127.0.0.1:{made_up_web.exit_port},http://localhost:{made_up_web.exit_port}"


def test_the_default_provider_and_bad_settings():
    assert provider_names(Settings()) == ("ddgs",)
    assert provider_names(Settings(searxng_url="http://localhost:8888")) == ("searxng",)
    assert provider_names(Settings(search="none")) == ()
    with pytest.raises(InputError, match="unknown provider 'bing'"):
        provider_names(Settings(search="bing"))
    with pytest.raises(InputError, match="SITEPROOF_BRAVE_KEY"):
        provider_names(Settings(search="ddgs,brave"))


def test_a_name_is_never_a_command_and_results_are_kept(made_up_web, on_web):
    received = serve(made_up_web, SEARCH_HOST, (200, {"results": [{"url": SITE}, {}, {"url": "javascript:x"}]}))
    assert on_web(searches('!!g :en -Saint-Jo "<3')) == [[SITE]]
    assert on_web(searches("g en Saint-Jo 3"), offline=True) == [[SITE]]
    assert [query["q"] for query, _, _ in received] == ["g en Saint-Jo 3"]


@pytest.mark.parametrize("silence", [NOTHING, (200, CAPTCHA)])
def test_a_mute_engine_is_neither_believed_nor_remembered(made_up_web, on_web, silence):
    async def noted(web):
        with noting_faults() as faults:
            return await searches("martin")(web), faults

    engine(made_up_web, lambda _: silence)
    (failure,), faults = on_web(noted, outage_wait_s=300)  # it never worked, so it is not waited for
    assert ("blocked" in failure, faults) == (True, {Fault.SERVICE})
    engine(made_up_web, lambda _: FOUND)
    assert on_web(searches("martin")) == [[SITE]]


def test_nothing_found_is_believed_and_kept_when_other_queries_get_results(made_up_web, on_web):
    received = engine(made_up_web, lambda query: FOUND if query == ALWAYS_FOUND.text else NOTHING)

    async def work(web):
        return await searches("martin", "martin")(web), web.take_traffic()

    found, traffic = on_web(work)
    assert msgspec.convert(traffic, Traffic) == traffic  # as it travels from a worker
    assert (found, received) == ([[], []], ["martin", ALWAYS_FOUND.text])
    assert (traffic["search searxng"], traffic["service SearXNG"]) == ({"searches": 2, "cached": 1}, {"calls": 2})


def test_an_engine_that_goes_mute_in_mid_run_is_waited_for(made_up_web, on_web):
    mute = []
    engine(made_up_web, lambda _: NOTHING if mute else FOUND)

    async def work(web):
        await search(Query("first"), web)
        mute.append(True)
        waiting = asyncio.create_task(search(Query("second"), web))
        while not (web.paused or waiting.done()):
            await asyncio.sleep(0.02)
        mute.clear()
        return web.paused, await waiting

    assert on_web(work, outage_wait_s=60) == ("Paused: waiting for search.", [SITE])


@pytest.mark.parametrize("status", [429, 503])
def test_an_engine_that_is_busy_at_the_start_is_waited_for(made_up_web, on_web, status):
    received = engine(made_up_web, lambda _: (status, {}) if len(received) <= 4 else FOUND)
    assert on_web(searches("martin"), outage_wait_s=60) == [[SITE]]


def test_a_block_on_one_connection_of_a_rotating_gateway_costs_no_row(made_up_web, on_web):
    connections = []

    async def every_other_connection(request):
        connections.append(request.transport)
        return json_response(CAPTCHA if len(set(connections)) % 3 == 1 else FOUND[1])

    made_up_web.hosts[SEARCH_HOST] = Host(handler=every_other_connection)
    assert on_web(searches("a", "b", "c")) == [[SITE]] * 3


def test_a_blocked_exit_is_rested_and_the_query_goes_through_another(made_up_web, on_web):
    received = engine(made_up_web, lambda _: (429, {}) if len(received) <= 4 else FOUND)

    async def work(web):
        return await searches("a", "b", "c")(web), [exit_.counts["requests"] for exit_ in web.exits.all]

    assert on_web(work, proxies=two_exits(made_up_web)) == ([[SITE]] * 3, [4, 3])


def test_waiting_rows_give_up_together(made_up_web, on_web):
    received = serve(made_up_web, SEARCH_HOST, (200, CAPTCHA))
    results = on_web(lambda web: asyncio.gather(*(searches(f"q{n}")(web) for n in range(200))), search_rate=20)
    assert all(isinstance(result, str) for (result,) in results)
    assert len(received) < 50


def test_spent_credit_falls_through_in_order_and_never_to_another_exit(made_up_web, on_web):
    serper = serve(made_up_web, SERPER, (400, {"message": "Not enough credits"}))
    brave = serve(made_up_web, BRAVE, (200, {"type": "search", "web": {"results": [{"url": SITE}]}}))
    found = on_web(searches("a", "a"), search="serper,brave,searxng", proxies=two_exits(made_up_web), **KEYS)
    assert found == [[SITE], [SITE]]
    assert (len(serper), len(brave)) == (1, 2)
    assert serper[0][2]["X-API-KEY"] == "s-key"
    assert (brave[0][2]["X-Subscription-Token"], brave[0][0]["spellcheck"]) == ("b-key", "false")


@pytest.mark.parametrize(
    ("provider", "host", "reply", "expected"),
    [
        ("brave", BRAVE, (200, {"type": "search"}), []),
        ("brave", BRAVE, (422, {"error": {"code": "SUBSCRIPTION_TOKEN_INVALID"}}), "SITEPROOF_BRAVE_KEY"),
        ("brave", BRAVE, (200, {"hits": []}), "shape"),
        ("serper", SERPER, (200, {"organic": [{"link": SITE}]}), [SITE]),
        ("serper", SERPER, (200, {"searchParameters": {}}), []),
        ("serper", SERPER, (200, {"hits": []}), "shape"),
        ("searxng", SEARCH_HOST, (403, {}), "search.formats"),
        ("searxng", SEARCH_HOST, (200, {"results": [{"link": SITE}]}), "shape"),
    ],
)
def test_replies(made_up_web, on_web, provider, host, reply, expected):
    control = {"type": "search", "web": {"results": [{"url": SITE}]}, "organic": [{"link": SITE}]}
    engine(made_up_web, lambda query: (200, control) if query == ALWAYS_FOUND.text and expected == [] else reply, host)
    (result,) = on_web(searches("martin"), search=provider, **KEYS)
    assert expected in result if isinstance(expected, str) else result == expected


def test_ddgs_still_has_our_backends():
    from ddgs.engines import ENGINES

    assert set(BACKENDS) <= set(ENGINES["text"])


def test_ddgs_tells_empty_from_blocked_with_a_control_query(made_up_web, on_web, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    known = ["martin", "mairie de Paris"]

    async def duckduckgo(request):
        hit = f'<div class="body"><h2>Martin</h2><a href="{SITE}">Martin</a></div>'
        return Response(text=hit if request.query["q"] in known else "<p>None</p>", content_type="text/html")

    made_up_web.hosts |= {"html.duckduckgo.com": Host(handler=duckduckgo), "search.yahoo.com": Host()}
    made_up_web.hosts["www.startpage.com"] = Host()

    async def work(web):
        before = await searches("martin", "nobody")(web)
        known.clear()
        return before, await searches("durand")(web)

    before, (blocked,) = on_web(work, search="ddgs")
    assert before == [[SITE], []]
    assert "blocked" in blocked


def test_ddgs_asks_two_indexes_in_the_companys_region_even_when_the_first_is_enough(made_up_web, on_web):
    regions = {}

    async def handler(request):
        form = {**request.query, **await request.post()}
        regions[request.host] = form.get("l") or form.get("qsr")
        hits = (f'<div class="body"><h2>Martin</h2><a href="{SITE}{n}">Martin</a></div>' for n in range(10))
        return Response(text="".join(hits), content_type="text/html")

    for name in ("html.duckduckgo.com", "search.yahoo.com", "www.startpage.com"):
        made_up_web.hosts[name] = Host(handler=handler)
    assert on_web(lambda web: search(Query("martin"), web), search="ddgs")
    assert regions == {"html.duckduckgo.com": "fr-fr", "www.startpage.com": "fr_FR"}


def test_ddgs_leaves_name_look_ups_to_a_socks_exit(on_web):
    asked = []

    def refuse_all(server):
        while True:
            with server.accept()[0] as client:
                if not client.recv(16):
                    return
                client.sendall(b"\x05\x00")
                asked.append(client.recv(300))

    with socket.create_server(("127.0.0.1", 0)) as server:
        (thread := threading.Thread(target=refuse_all, args=(server,))).start()
        (failure,) = on_web(searches("martin"), search="ddgs", proxies=f"socks5://127.0.0.1:{server.getsockname()[1]}")
        socket.create_connection(server.getsockname()).close()
        thread.join()
    assert "could not reach" in failure
    assert any(b"duckduckgo.com" in request for request in asked)

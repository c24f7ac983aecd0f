"""What only the API can get wrong."""

import time

import pytest
from aiohttp import web

from siteproof.core.register.api_batch import QUERY_REFUSED
from siteproof.core.register.scorer import Found
from siteproof.core.web.faults import Fault, noting_faults
from siteproof.schemas import reasons
from tests.core.register.made_up import BAYONNE, PARIS_8, Firm, MadeUpApi, decide, site, unit_reply

ROW = {"nom": "Naldeo", "ville": "Tarnos"}


def answering(*results, **reply):
    async def handler(_):
        return web.json_response({"results": results, "total_results": len(results), "total_pages": 1} | reply)

    return handler


def test_a_hollow_result_is_no_company(serve):
    hollow = {"siren": "552032534", "nom_complet": None, "etat_administratif": None, "siege": {}}
    (verdict,) = decide(serve(answering(hollow | {"matching_etablissements": []})), {"siren": "552032534"})
    assert (verdict.reason, verdict.values) == (Found.NOTHING, {})


def test_another_company_is_not_the_answer_to_an_identifier(serve):
    (verdict,) = decide(serve(answering(unit_reply(Firm("AUTRE"), []))), {"siren": "552032534"})
    assert verdict.values == {}


def test_a_hit_with_no_matching_establishment_does_not_lend_its_head_office(serve):
    (verdict,) = decide(serve(answering(unit_reply(Firm("NALDEO", site(BAYONNE)), []))), ROW)
    assert (verdict.reason, verdict.values) == (Found.NOTHING, {})


def test_bracketed_names_are_trade_names_and_not_part_of_the_legal_name(serve):
    firm = Firm("ESSOR")
    reply = unit_reply(firm, firm.sites) | {"nom_complet": "ESSOR (NALDEO) (ES)"}
    (verdict,) = decide(serve(answering(reply)), ROW)
    assert (verdict.values["nom_legal"], verdict.values["other_names"]) == ("ESSOR", "NALDEO|ES")


def test_queries_leave_out_forms_qualifiers_and_empty_filters(serve):
    api = MadeUpApi([Firm("NALDEO", site(PARIS_8))])
    verdicts = decide(serve(api), {"nom": "SAS NALDEO - SITE DE PARIS", "code_postal": "75008"}, {"nom": "Naldeo"})
    assert all(verdict.values["ville"] == "PARIS 8" for verdict in verdicts)
    assert {(query["q"], query.get("code_commune")) for query in api.queries} == {("NALDEO", "75108"), ("Naldeo", None)}
    assert len(api.queries) == 2


def test_a_name_too_short_to_search_costs_no_request(serve):
    api = MadeUpApi([])
    assert decide(serve(api), {"nom": "BP"})[0].reason == Found.AMBIGUOUS
    assert api.queries == []


def test_a_namesake_on_a_later_page_is_seen(serve):
    firms = [Firm("NALDEO"), *(Firm(f"NALDEO {number}") for number in range(30)), Firm("NALDEO")]
    assert decide(serve(MadeUpApi(firms)), ROW)[0].reason == Found.AMBIGUOUS


def test_a_sign_is_not_trusted_when_the_results_are_too_many_to_read(serve):
    firm = Firm("JPB", site(sign="NALDEO"))
    handler = answering(unit_reply(firm, firm.sites), total_results=10_000, total_pages=400)
    assert decide(serve(handler), ROW)[0].reason == Found.AMBIGUOUS


def test_the_rate_is_kept_and_retry_after_holds_back_every_row(serve, tmp_path):
    api, times = MadeUpApi([Firm("NALDEO")]), []

    async def busy_once(request):
        times.append(time.monotonic())
        return await api(request) if times[1:] else web.Response(status=429, headers={"Retry-After": "1"})

    verdicts = decide(serve(busy_once, sirene_api_rate=10, home=tmp_path), ROW, ROW, ROW)
    assert [verdict.reason for verdict in verdicts] == [Found.NAME_AND_TOWN] * 3
    assert times[-2] - times[0] >= 1
    assert times[-1] - times[0] >= 1.1


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 403},
        {"status": 429, "headers": {"Retry-After": "3600"}},
        {"status": 500, "headers": {"Retry-After": "0"}, "text": '{"erreur": "Erreur"}'},
        {"text": "<html>Wi-Fi login</html>"},
        {"text": '{"message": "moved"}'},
    ],
)
def test_a_service_that_fails_is_never_not_found_and_is_soon_left_alone(serve, reply):
    requests = []

    async def failing(request):
        requests.append(request)
        return web.Response(**reply)

    verdicts = decide(serve(failing), *[ROW] * 200)
    assert {(verdict.reason, verdict.conclusive) for verdict in verdicts} == {(reasons.REGISTER_UNAVAILABLE, False)}
    assert len(requests) < 40


def test_an_identifier_that_could_not_be_looked_up_does_not_vouch_for_the_name(serve):
    async def failing(_):
        return web.Response(text="{}")

    by_siren, by_name = decide(serve(failing), ROW | {"siren": "552032534"}, ROW)
    assert (by_siren.values, by_name.values) == ({"unconfirmed_names": ROW["nom"]}, {})


@pytest.mark.parametrize("status", [503, 429])
def test_a_spell_of_refusals_loses_no_row(serve, tmp_path, status):
    api, ends_at = MadeUpApi([Firm("NALDEO")]), []

    async def busy_for_a_while(request):
        if len(api.queries) == 5 and not ends_at:
            ends_at.append(time.monotonic() + 1.5)
        return web.Response(status=status) if ends_at and time.monotonic() < ends_at[0] else await api(request)

    verdicts = decide(serve(busy_for_a_while, outage_wait_s=60, home=tmp_path), *[ROW] * 30)
    assert ends_at and {verdict.reason for verdict in verdicts} == {Found.NAME_AND_TOWN}


def test_a_reply_of_no_use_earns_its_row_another_pass(serve):
    async def portal(_):
        return web.Response(text="<html>Wi-Fi login</html>")

    with noting_faults() as faults:
        decide(serve(portal), ROW)
    assert faults == {Fault.SERVICE}


def test_a_refused_query_shows_the_message_and_does_not_stop_the_other_rows(serve):
    api = MadeUpApi([Firm("NALDEO")])

    async def refusing(request):
        is_good = request.query["q"] == "Naldeo"
        return await api(request) if is_good else web.json_response({"erreur": "Terme non valide"}, status=400)

    *refused, last = decide(serve(refusing), *[ROW | {"nom": "Autre"}] * 20, ROW)
    assert (refused[0].reason, refused[0].conclusive) == (QUERY_REFUSED, False)
    assert "Terme non valide" in refused[0].evidence[0].note
    assert last.reason == Found.NAME_AND_TOWN

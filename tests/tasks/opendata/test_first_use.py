import os
from unittest.mock import Mock
from urllib.parse import urlsplit

import pytest

from siteproof.core.sources import source_dates
from siteproof.demo.web import CONTROL_HOST, Host
from siteproof.schemas.records import Company
from siteproof.tasks.opendata import STAGE, deciding
from tests.core.sources.samples import osm_csv, rge_json, service_public_json, wikidata_json, zipped

SIRET = "11111111100011"


@pytest.fixture
def publish(made_up_web):
    settings = made_up_web.settings()
    contents = {
        "rge": (settings.rge_url, rge_json([{"siret": SIRET, "site_internet": "martin.fr"}])),
        "osm": (settings.osm_url, zipped({"data.csv": osm_csv([{"name": "Zinc", "com_insee": "35238"}])})),
        "wikidata": (settings.wikidata_url, wikidata_json([{"item": "Q1", "id": "222222222", "url": "https://a.fr"}])),
        "service-public": (f"{settings.service_public_url}/exports/json", service_public_json([{"nom": "Mairie"}])),
    }

    def all_but(*missing):
        for name, (url, content) in contents.items():
            made_up_web.hosts[urlsplit(url).hostname] = Host({} if name in missing else {urlsplit(url).path: content})

    return all_but


@pytest.fixture
def run(on_web):
    async def stage(web):
        notices = await STAGE.prepare(2, web)
        rows = [Company(siret=SIRET), Company(siret="99999999900099")]
        return notices, [(verdict.reason, verdict.conclusive) async for _, verdict in STAGE.decide(rows, web)]

    return lambda **settings: on_web(stage, **settings)


def test_small_sets_are_downloaded_once(made_up_web, publish, run):
    publish()
    assert run() == ([], [(deciding.BY_SIRET, True), (deciding.NOT_FOUND, True)])
    assert set(source_dates(made_up_web.settings())) == {"rge", "osm", "service-public"}
    run(contact="ops@agence.fr")
    assert "wikidata" in source_dates(made_up_web.settings())
    made_up_web.requests.clear()
    run(contact="ops@agence.fr")
    assert made_up_web.requests == []


def test_a_set_that_failed_rests_and_leaves_absence_inconclusive(made_up_web, publish, run):
    settings = made_up_web.settings()
    publish("osm")
    notices, verdicts = first = run()
    assert "without osm (osm answered HTTP 404)" in notices[0]
    assert verdicts == [(deciding.BY_SIRET, True), (deciding.UNAVAILABLE, False)]
    basis = STAGE.data_version(settings)
    publish()
    assert run() == first
    os.utime(settings.home / "sources/osm/last-failure.txt", (0, 0))
    assert run()[0] == []
    assert STAGE.data_version(settings) != basis


def test_a_network_that_was_down_is_tried_again_at_once(made_up_web, publish, run):
    control = made_up_web.hosts.pop(CONTROL_HOST)
    notices, verdicts = run()
    assert "the network is down" in notices[0]
    assert verdicts == [(deciding.UNAVAILABLE, False)] * 2
    made_up_web.hosts[CONTROL_HOST] = control
    publish()
    assert run()[0] == []


def test_offline_nothing_is_asked(made_up_web, publish, run):
    publish()
    assert "this run is offline" in run(offline=True)[0][0]
    assert made_up_web.requests == []
    assert run()[0] == []


def test_small_sets_follow_the_exits_unasked(made_up_web, publish, on_web):
    async def download(web):
        web.exits.direct.send = Mock(side_effect=AssertionError("sent from this machine's own address"))
        return await STAGE.prepare(2, web)

    publish()
    assert on_web(download, download_via_proxies=False) == []
    assert set(source_dates(made_up_web.settings())) == {"rge", "osm", "service-public"}

import asyncio
import gzip
import os
import subprocess
import sys

import pytest
from aiohttp import web

from siteproof.core.sources import BadDataError, credits_for, current_copy, source_dates
from siteproof.core.sources.afnic import open_index
from siteproof.core.sources.sync import refresh, sets_to_sync, sync_source
from siteproof.demo.web import Host
from siteproof.schemas.errors import InputError
from tests.core.sources.samples import AFNIC_HEADER, afnic_csv, osm_csv, overture_parquet, rge_json, zipped

GOOD = afnic_csv("martin.fr", "durand.fr")
URL = "https://files.example.fr/names.csv"


def copies(settings):
    return list((settings.home / "sources/afnic").glob("copy-*"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (zipped({}), "is empty"),
        (AFNIC_HEADER.encode(), "no usable row"),
        (zipped({"a.csv": GOOD})[:-30], "truncated"),
        (gzip.compress(GOOD)[:-12], "truncated"),
        (GOOD[:-18], "truncated"),
        (b"domain;deleted\nmartin.fr;\n", "no column Nom de domaine, Date de retrait"),
        (b"<html><body>Maintenance</body></html>", "no column"),
        (b"PAR1" + bytes(100), "truncated"),
    ],
    ids=range(9),
)
def test_a_bad_file_names_its_cause_and_the_last_copy_stays(import_file, settings, content, cause):
    good = import_file("afnic", GOOD)
    with pytest.raises(InputError, match=rf"afnic: .*{cause}.*The copy of {good.date} stays"):
        import_file("afnic", content)
    assert open_index(settings).exists(["martin.fr"]) == {"martin.fr"}
    assert copies(settings) == [good.folder]


@pytest.mark.parametrize("name", ["rge", "osm", "wikidata", "service-public", "overture"])
@pytest.mark.parametrize(
    "content",
    [b'{"error": "busy"}', b'[{"a": 1}]', b'{"results": {"bindings": [{"id"', GOOD, bytes(range(256)), b"\n\n"],
    ids=range(6),
)
def test_no_set_accepts_a_file_of_another_shape(import_file, settings, name, content):
    with pytest.raises(InputError, match="Nothing was kept"):
        import_file(name, content)
    assert current_copy(settings, name) is None


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rge", b'{"total": 50, "results": [{"siret": "11111111100011"}]}'),
        ("rge", rge_json([{"siret": "11111111100011"}])[:-5]),
        ("osm", osm_csv([{"name": "Zinc", "com_insee": "35238"}])[:-12]),
        ("overture", overture_parquet([{"name": "Zinc"}])[:-50]),
    ],
    ids=range(4),
)
def test_a_truncated_set_is_refused(import_file, name, content):
    with pytest.raises(InputError, match="truncated"):
        import_file(name, content)


def test_a_much_smaller_copy_needs_force(import_file):
    import_file("afnic", afnic_csv(*(f"name{number}.fr" for number in range(1000))))
    with pytest.raises(InputError, match="2 rows, against 1,000"):
        import_file("afnic", GOOD)
    assert import_file("afnic", GOOD, force=True).rows == 2


def test_a_copy_outlives_a_swap_for_as_long_as_it_is_held(import_file, settings):
    held = import_file("afnic", GOOD)
    old_folder = held.folder
    import_file("afnic", afnic_csv("petit.fr"))
    assert any(old_folder.iterdir())
    assert current_copy(settings, "afnic").rows == 1
    del held
    latest = import_file("afnic", GOOD)
    assert copies(settings) == [latest.folder]


def test_two_syncs_at_once_take_turns(made_up_web, on_web, settings):
    serving = []

    async def slowly(_):
        serving.append(len(made_up_web.requests))
        await asyncio.sleep(0.05)
        serving.append(len(made_up_web.requests))
        return web.Response(body=GOOD)

    async def both(web):
        return await asyncio.gather(sync_source("afnic", web), sync_source("afnic", web))

    made_up_web.hosts["files.example.fr"] = Host(handler=slowly)
    assert [copy.rows for copy in on_web(both, afnic_url=URL)] == [2, 2]
    assert serving == [1, 1, 2, 2]


def test_a_bad_download_is_a_failure_and_is_not_resumed(made_up_web):
    made_up_web.hosts["files.example.fr"] = Host({"/names.csv": "<html>Maintenance</html>"})
    settings = made_up_web.settings(afnic_url=URL)
    with pytest.raises(BadDataError, match="no column"):
        refresh(settings, "afnic")
    assert not (settings.home / "sources/afnic/downloads").exists()


def test_dates_and_credits(settings, tmp_path):
    (path := tmp_path / "shops.csv").write_bytes(osm_csv([{"name": "Zinc", "com_insee": "35238"}]))
    os.utime(path, (1_780_000_000,) * 2)
    refresh(settings, "osm", [path])
    assert source_dates(settings) == {"osm": "2026-05-28"}
    sirene, osm = credits_for({"osm": "2026-05-28", "sirene": "2027-01-01", "retired": "2020-01-01"})
    assert sirene == "INSEE, base Sirene, 2027-01-01 (Licence Ouverte 2.0)"
    assert osm.startswith("© OpenStreetMap contributors") and osm.endswith("2026-05-28 (ODbL 1.0)")


def test_with_no_name_the_sets_already_here_are_meant(import_file, settings):
    import_file("afnic", GOOD)
    assert sets_to_sync(settings, [], []) == ["afnic"]
    assert sets_to_sync(settings, ["Service_Public", "rge", "rge"], []) == ["service-public", "rge"]


def test_site_stages_and_exports_can_import_it_cheaply():
    code = "import sys, siteproof.core.sources.afnic; print({'polars', 'duckdb', 'httpx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"

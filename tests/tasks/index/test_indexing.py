import asyncio
import os
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import duckdb
import polars as pl
import pytest
from aiohttp.web import Response

from siteproof.core.index import index_path
from siteproof.core.index.storage import SiteIndex, edition
from siteproof.core.proof import reasons
from siteproof.core.sources.sync import refresh, sync_source
from siteproof.demo.web import CONTROL_HOST, Host
from siteproof.schemas.errors import InputError, NothingReachedError
from siteproof.tasks.index.indexing import open_indexing
from tests.core.register.made_up import Firm, write_stock
from tests.support.handlers import everywhere
from tests.support.publishers import entry_of, pages_of
from tests.support.shops import run_list, start_command, wait_until

LAKES_OWNER = Firm("2MJ")
LAKE = pages_of(
    "Hôtel du Lac",
    publisher="SARL 2MJ",
    siren=LAKES_OWNER.siren,
    credit='Réalisation : <a href="https://pixelune.fr">Pixelune</a>',
)


def asked(made_up_web):
    return [url for url in made_up_web.requests if CONTROL_HOST not in url]


def sites(made_up_web, columns="domain, state"):
    with duckdb.connect(made_up_web.settings().home / "results.duckdb", read_only=True) as database:
        return database.execute(f"SELECT {columns} FROM sites ORDER BY domain").fetchall()


def shops(made_up_web, count, **options):
    made_up_web.hosts |= {f"www.maison-{n}.fr": Host(pages_of(f"Maison {n}"), **options) for n in range(count)}
    return [f"maison-{n}.fr" for n in range(count)]


def test_a_lead_on_the_builder_is_not_kept(made_up_web, run_index):
    pages = pages_of("Maison Zéphyrin", address="")
    lent = {path: page.replace('"/mentions', '"https://kalvorix.fr/mentions') for path, page in pages.items()}
    made_up_web.hosts["www.zephyrin.fr"] = Host(lent)
    run_index("zephyrin.fr")
    assert sites(made_up_web, "builder") == [(None,)]


def test_each_domain_is_read_once_and_only_its_publishers_facts_are_kept(made_up_web, run_index, tmp_path):
    refresh(made_up_web.settings(), "sirene", write_stock(tmp_path, [LAKES_OWNER]))
    made_up_web.hosts |= {
        "www.hotel-du-lac.fr": Host(LAKE),
        "www.ancien.fr": Host(handler=everywhere(301, Location="https://www.nouveau.com/")),
        "www.nouveau.com": Host(pages_of("Nouveau")),
        "www.prive.fr": Host({"/robots.txt": "User-agent: *\nDisallow: /"} | pages_of("Privé")),
        "www.en-panne.fr": Host(handler=everywhere(503)),
    }
    domains = (
        "hotel-du-lac.fr",
        "http://www.Hotel-du-Lac.fr/chambres",
        "ancien.fr",
        "prive.fr",
        "en-panne.fr",
        "mort.fr",
    )
    run_index(*domains, "https://www.facebook.com/lac")
    assert sites(made_up_web) == [
        ("ancien.fr", "redirige vers un autre domaine"),
        ("en-panne.fr", "site injoignable"),
        ("hotel-du-lac.fr", "site"),
        ("mort.fr", "nom de domaine inexistant"),
        ("nouveau.com", "site"),
        ("prive.fr", "interdit par robots.txt"),
    ]
    assert sites(made_up_web, "publisher, siren, code_postal, ville, telephone, software, builder")[2] == (
        "SARL 2MJ", LAKES_OWNER.siren, "40220", "Tarnos", "+33536491234", "WordPress", "Pixelune (pixelune.fr)",
    )  # fmt: skip
    assert [urlsplit(url).path for url in asked(made_up_web) if "lac" in url] == [
        "/robots.txt",
        "/",
        "/mentions-legales",
    ]
    home = made_up_web.settings().home
    assert not any(b"hotel-du-lac" in path.read_bytes() for path in home.glob("pages.sqlite*"))

    made_up_web.requests.clear()
    made_up_web.lookups.clear()
    assert run_index(*domains).rows == 0
    assert not made_up_web.requests + made_up_web.lookups


def test_old_entries_are_renewed_oldest_first_in_turn_with_new_names(made_up_web, on_web, run_index, tmp_path):
    settings, domains = made_up_web.settings(), shops(made_up_web, 4)
    made_up_web.hosts["www.boulangerie-zoe.fr"] = Host(pages_of("Zoé"))
    settings.home.mkdir(exist_ok=True)
    with SiteIndex(settings.home) as index:
        index.add(entry_of(f"www.{domains[n]}", "Avant", age_days=age) for n, age in enumerate((100, 200, 10)))
    names = "".join(f"{name};\n" for name in (*domains, "boulangerie-zoe.fr"))
    (afnic := tmp_path / "afnic.csv").write_text(f'"Nom de domaine";"Date de retrait du WHOIS"\n{names}')
    on_web(lambda web: sync_source("afnic", web, [afnic]))
    run_index(limit=2)
    assert sites(made_up_web, "title") == [("Zoé",), ("Avant",), ("Maison 1",), ("Avant",)]
    run_index()
    assert sites(made_up_web, "title") == [("Zoé",), ("Maison 0",), ("Maison 1",), ("Avant",), ("Maison 3",)]


def test_a_site_that_is_down_today_keeps_what_was_known_and_is_not_asked_again_at_once(made_up_web, run_index):
    made_up_web.hosts["www.lac.fr"] = Host(handler=everywhere(503))
    (home := made_up_web.settings().home).mkdir(exist_ok=True)
    with SiteIndex(home) as index:
        index.add([entry_of("www.lac.fr", "Le Lac", age_days=100)])
    assert (run_index().rows, run_index().rows) == (1, 0)
    assert sites(made_up_web, "state, title") == [("site", "Le Lac")]


def test_nothing_is_remembered_from_an_outage_of_ours(made_up_web, run_index):
    domains, made_up_web.resolver_down = shops(made_up_web, 3), True
    with pytest.raises(NothingReachedError):
        run_index(*domains)
    assert sites(made_up_web) == []
    made_up_web.resolver_down = False
    assert run_index(*domains).reasons == {"index": {"site": 3}}


def test_a_crowded_address_does_not_hold_up_the_others(made_up_web, tmp_path):
    """Its sites come first and hang, and there are more of them than a worker takes at once."""
    crowd, others = [f"foule-{n}.lac.fr" for n in range(700)], shops(made_up_web, 5)
    made_up_web.hosts |= {name: Host(handler=everywhere(delay_s=300), address="127.64.9.9") for name in crowd}
    (path := tmp_path / "domains.txt").write_text("\n".join([*crowd, *others]))
    with ThreadPoolExecutor() as pool, open_indexing(made_up_web.settings(workers=1, timeout_s=300), [path]) as run:
        run.list_domains()
        pool.submit(run.read_domains)
        wait_until(lambda: run.states["site"] == len(others), timeout_s=60)
    assert len({urlsplit(url).hostname for url in made_up_web.requests if "foule" in url}) <= 8


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# mes clients\nsite\nmaison-0.fr\r\n\nhttps://www.maison-1.fr/a?b=1,2\n",
        "nom;site web\nA;maison-0.fr\nB;www.maison-1.fr\nC;\n",
    ],
)
def test_a_file_is_plain_lines_or_a_list(made_up_web, run_index, text):
    shops(made_up_web, 2)
    assert run_index(text).reasons == {"index": {"site": 2}}


@pytest.mark.parametrize(
    ("domains", "options"),
    [((), {}), (("nom\nMartin",), {}), (("a.fr",), {"limit": 0}), (("a.fr",), {"offline": True})],
)
def test_a_refused_run_creates_no_index(made_up_web, run_index, domains, options):
    with pytest.raises(InputError):
        run_index(*domains, **options)
    assert not index_path(made_up_web.settings().home).exists()


def test_not_found_is_decided_again_when_the_index_grows_and_not_after_an_ordinary_run(made_up_web, run_index):
    settings = made_up_web.settings(search="none", workers=1)
    made_up_web.hosts |= {"www.hotel-du-lac.fr": Host(LAKE), "maison-1.fr": Host(pages_of("Maison 1"))}
    rows = pl.DataFrame({"nom": ["SARL 2MJ", "Maison 1"], "code_postal": ["40220"] * 2, "ville": ["Tarnos"] * 2})
    run_index("mort.fr")
    before = edition(settings.home)
    assert run_list(settings, rows, "site_finder").output["site_web"].to_list() == [None, "https://maison-1.fr/"]
    assert ("maison-1.fr", "site") in sites(made_up_web)
    assert edition(settings.home) == before

    run_index("hotel-du-lac.fr")
    made_up_web.requests.clear()
    found = run_list(settings, rows, "site_finder").output.row(0, named=True)
    assert (found["site_web"], found["site_finder_match"]) == (
        "https://www.hotel-du-lac.fr/",
        reasons.BY_NAME_AND_ADDRESS,
    )
    assert not asked(made_up_web)


def test_an_ordinary_run_starts_no_index(made_up_web):
    made_up_web.hosts["maison-1.fr"] = Host(pages_of("Maison 1"))
    run_list(
        settings := made_up_web.settings(workers=1), pl.DataFrame({"nom": ["Maison 1"], "site_web": ["maison-1.fr"]})
    )
    assert not index_path(settings.home).exists()


@pytest.mark.slow
def test_the_command_carries_on_after_a_kill(made_up_web, prefect_server, tmp_path):
    domains, is_held = shops(made_up_web, 30), [True]

    async def held(request):
        while is_held:
            await asyncio.sleep(0.05)
        return Response(text=LAKE.get(request.path, ""), content_type="text/html")

    made_up_web.hosts["www.hotel-du-lac.fr"] = Host(handler=held)
    (path := tmp_path / "domains.txt").write_text("\n".join(["hotel-du-lac.fr", *domains]))
    process, home = start_command("index", "--from", path), made_up_web.settings().home
    wait_until(index_path(home).exists)
    with SiteIndex(home) as index:
        wait_until(lambda: all(map(index.get, domains)))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    is_held.clear()
    printed = start_command("index", "--from", path).communicate()[0]
    assert "1 domains in" in printed
    assert len(sites(made_up_web)) == 31
    assert set(Counter(url for url in asked(made_up_web) if "maison" in url).values()) == {1}


@pytest.mark.slow
def test_a_cluster_builds_the_index_and_looks_up_in_it(made_up_web, prefect_server, tmp_path, monkeypatch):
    from tests.support.cluster import dask_cluster

    made_up_web.hosts |= {"www.hotel-du-lac.fr": Host(LAKE), "zoe.fr": Host(pages_of("Zoé"))}
    (path := tmp_path / "domains.txt").write_text(
        "\n".join(["hotel-du-lac.fr", *shops(made_up_web, 9, address="127.64.9.9")])
    )
    (rows := tmp_path / "list.csv").write_text("nom,code_postal,ville\nSARL 2MJ,40220,Tarnos\nZoé,40220,Tarnos\n")
    with dask_cluster(tmp_path, 2) as (address, _):
        monkeypatch.setenv("SITEPROOF_DASK_ADDRESS", address)
        assert "10 domains in" in start_command("index", "--from", path).communicate()[0]
        start_command("enrich", rows, "--stages", "site_finder").communicate()
    found = pl.read_csv(tmp_path / "list.enriched.csv")["site_web"]
    assert found.to_list() == ["https://www.hotel-du-lac.fr/", "https://zoe.fr/"]
    assert asked(made_up_web).count("https://www.hotel-du-lac.fr/") == 1
    assert sites(made_up_web)[-1] == ("zoe.fr", "site")

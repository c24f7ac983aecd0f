"""Each publisher's protocol, at its default address."""

import gzip
from urllib.parse import urlsplit

import pytest
from aiohttp import web

from siteproof.core.sources.contacts import Contacts
from siteproof.core.sources.domains import known_sites
from siteproof.core.sources.source import recent_months
from siteproof.core.sources.sync import refresh
from siteproof.demo.web import Host
from siteproof.schemas.errors import InputError, ServiceError
from tests.core.sources.samples import afnic_csv, osm_csv, overture_parquet, service_public_json, wikidata_json, zipped

SIRET, OTHER_SIRET = "11111111100011", "22222222200022"


@pytest.fixture
def serve(made_up_web):
    def at(url, handler):
        made_up_web.hosts[urlsplit(url).hostname] = Host(handler=handler)

    return at


def entries(copy, key):
    return [entry for _, entry in Contacts(copy).find([key])]


def test_rge_follows_pages_and_groups_qualifications(serve, settings):
    pages = {
        None: {"total": 4, "results": [{"siret": SIRET, "site_internet": ""}, {"email": "a@b.fr"}]},
        "1": {
            "results": [
                {"siret": SIRET, "site_internet": "www.martin.fr"},
                {"siret": SIRET, "telephone": "02 99 12 34 56"},
            ]
        },
        "2": {"results": []},
    }
    busy = [web.Response(status=429, text="Trop de requêtes", headers={"Retry-After": "0"})]

    async def lines(request):
        assert request.query["size"] == "10000"
        after = request.query.get("after")
        if after and busy:
            return busy.pop()
        following = f"https://elsewhere.example.fr/?size=10000&after={int(after or 0) + 1}"
        return web.json_response(pages[after] | ({"next": following} if after != "2" else {}))

    serve(settings.rge_url, lines)
    (entry,) = entries(refresh(settings, "rge"), SIRET)
    assert (entry.sites, entry.phones) == ((("martin.fr", "https://www.martin.fr/"),), ("+33299123456",))


def test_rge_reads_the_csv_export(import_file):
    header = "siret,nom_entreprise,adresse,code_postal,commune,telephone,email,site_internet,domaine"
    copy = import_file("rge", f"{header}\n0{SIRET[1:]},MARTIN,,35000,RENNES,,A@Martin.fr,,Isolation\n".encode())
    assert entries(copy, f"0{SIRET[1:9]}")[0].emails == ("a@martin.fr",)


def test_osm_follows_the_stable_link_and_reads_its_date(made_up_web, serve, settings):
    shop = {
        "name": "Zinc",
        "siret": "111 111 111 00011",
        "website": "https://facebook.com/zinc;zinc.fr",
        "osm_id": "node/7",
    }
    archive = zipped({"metadata.csv": "NOM;DATE_MAJ\nbanco;2026-12-20\n", "data.csv": osm_csv([shop])})

    async def redirect(_):
        return web.Response(status=302, headers={"Location": "https://static.example.fr/banco.zip"})

    serve(settings.osm_url, redirect)
    made_up_web.hosts["static.example.fr"] = Host({"/banco.zip": archive})
    copy = refresh(settings, "osm")
    (entry,) = entries(copy, SIRET)
    assert copy.date == "2026-12-20"
    assert (entry.sites, entry.url) == ((("zinc.fr", "https://zinc.fr/"),), "https://www.openstreetmap.org/node/7")


def test_wikidata_asks_for_both_identifiers(serve, settings):
    async def sparql(request):
        assert request.headers["User-Agent"].startswith("siteproof/")
        number = "111 111 111" if "P1616" in request.query["query"] else OTHER_SIRET
        urls = ("https://acme.com", "ftp://acme.org", "https://www.acme.fr")
        return web.Response(body=wikidata_json({"item": "Q1", "id": number, "url": url} for url in urls))

    serve(settings.wikidata_url, sparql)
    copy = refresh(settings, "wikidata")
    for key in (SIRET[:9], OTHER_SIRET):
        assert [site for site, _ in entries(copy, key)[0].sites] == ["acme.fr", "acme.com"]


def test_service_public_gives_a_communes_siret_to_its_town_hall(serve, settings):
    bodies = [
        {"nom": "Médiathèque", "siret": SIRET, "phone": "02 99 00 00 01"},
        {"nom": "Mairie - Rennes", "siret": SIRET, "phone": "02 99 00 00 02", "site": "https://ville.example.fr"},
    ]

    async def export(request):
        assert request.path.endswith("/exports/json")
        reply = web.Response(body=service_public_json(bodies))
        reply.enable_compression()
        return reply

    serve(settings.service_public_url, export)
    (entry,) = entries(refresh(settings, "service-public"), SIRET)
    assert (entry.phones, entry.communes) == (("+33299000002",), ("35238",))


def test_overture_fetches_only_the_row_groups_over_france_and_resumes(serve, settings):
    tokyo = {"name": "Sushi", "x": 139.7, "y": 35.7, "country": "JP"}
    geneva = {"name": "Zinc", "x": 6.1, "y": 46.2, "country": "CH"}
    reunion = {"name": "Lagon", "x": 55.4, "y": -20.9, "country": "RE", "postcode": "97400", "town": "Saint-Denis"}
    closed = {"name": "Zinc", "operating_status": "permanently_closed"}
    files = {
        "a.parquet": overture_parquet(
            [tokyo, tokyo, geneva, {"name": "Zinc", "websites": ["zinc.fr"]}, tokyo, tokyo], 2
        ),
        "b.parquet": overture_parquet([tokyo, tokyo, reunion | {"phones": ["0262 21 22 23"]}, closed], 2),
    }
    row_groups_sent, failing = [], {"b.parquet"}

    async def catalogue(_):
        return web.json_response({"latest": "2026-12-16.0"})

    async def bucket(request):
        if prefix := request.query.get("prefix"):
            name = request.query.get("continuation-token", "a.parquet")
            more = "<NextContinuationToken>b.parquet</NextContinuationToken>" * (name == "a.parquet")
            item = f'<Contents><Key>{prefix}{name}</Key><ETag>"e"</ETag><Size>{len(files[name])}</Size></Contents>'
            return web.Response(text=f'<ListBucketResult xmlns="urn:s3">{item}{more}</ListBucketResult>')
        name, span = request.path.removeprefix("/release/2026-12-16.0/theme=places/type=place/"), request.http_range
        if span.stop < len(files[name]):
            if name in failing:
                return web.Response(status=403)
            row_groups_sent.append(name)
        extent = f"bytes {span.start}-{span.stop - 1}/{len(files[name])}"
        return web.Response(status=206, body=files[name][span], headers={"Content-Range": extent})

    serve(settings.overture_catalog_url, catalogue)
    serve(settings.overture_data_url, bucket)
    with pytest.raises(ServiceError, match="403"):
        refresh(settings, "overture")
    failing.clear()
    copy = refresh(settings, "overture")
    assert row_groups_sent == ["a.parquet", "b.parquet"]
    assert (copy.rows, copy.date) == (2, "2026-12-16")
    assert [entry.sites[0][0] for entry in entries(copy, "35238 zinc")] == ["zinc.fr"]
    assert entries(copy, "97411 lagon")[0].phones == ("+262262212223",)


def test_wikimedia_is_asked_only_with_the_operators_contact(serve, made_up_web):
    agents = []

    async def sparql(request):
        agents.append(request.headers["User-Agent"])
        return web.Response(body=wikidata_json([{"item": "http://a.fr/Q1", "id": SIRET, "url": "https://a.fr/"}]))

    serve(made_up_web.settings().wikidata_url, sparql)
    with pytest.raises(InputError, match="SITEPROOF_CONTACT"):
        refresh(made_up_web.settings(contact=None), "wikidata")
    assert agents == []
    refresh(made_up_web.settings(contact="ops@agence.fr"), "wikidata")
    assert "ops@agence.fr" in agents[0]


def organic(number, siret, state="ENGAGEE", **cells):
    address = {"codePostal": "40220", "ville": "Tarnos", "active": True, "typeAdresseOperateurs": ["Siège social"]}
    addresses = [address | {"codePostal": "64100", "ville": "Bayonne", "typeAdresseOperateurs": None}, address]
    certificates = [{"etatCertification": state, "url": "https://certificateur.fr/1"}]
    return {"id": number, "siret": siret, "adressesOperateurs": addresses, "certificats": certificates} | cells


def test_agence_bio_is_paged_through_and_keeps_current_operators(serve, settings):
    sites = [
        {"url": "https://www.facebook.com/ferme"}, {"url": ""}, {"url": "ancien.fr", "active": False},
        {"url": "www.ferme-du-lac.fr", "active": True},
    ]  # fmt: skip
    operators = [
        organic(1, "55203253400646", siteWebs=sites, telephone="05 59 00 00 01"),
        organic(2, "42476141900045", "ARRETEE", telephone="05 59 00 00 02"),
        organic(3, "55203253400647", raisonSociale="GAEC DES PINS", telephone="05 59 00 00 03"),
    ]

    async def page(request):
        start = int(request.query["debut"])
        return web.json_response({"nbTotal": "3", "items": operators[start : start + 2]})

    serve(settings.agence_bio_url, page)
    copy = refresh(settings, "agence-bio")
    (farm,), (mistyped,) = entries(copy, "552032534"), entries(copy, "+33559000003")
    assert (dict(farm.sites).keys(), farm.phones, farm.communes) == ({"ferme-du-lac.fr"}, ("+33559000001",), ("40312",))
    assert (mistyped.siren, entries(copy, "424761419")) == (None, [])
    assert list(known_sites(settings, "agence-bio")) == [("https://www.ferme-du-lac.fr/", None, "552032534")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"SIRET;NOM\n1;A\n", "no contacts"), (b'{"nbTotal": "9", "items": [{"id": 1}]}', "1 of the 9")],
)
def test_agence_bio_refuses_its_csv_and_a_missing_page(import_file, content, cause):
    with pytest.raises(InputError, match=cause):
        import_file("agence-bio", content)


def test_crux_steps_back_to_the_newest_month_and_adds_the_overseas_lists(made_up_web, settings):
    month, url = recent_months()[2], urlsplit(settings.crux_url)
    lists = {
        "fr": "http://a.com,5000\nhttps://a.com,5000\nhttps://b.wixsite.com,1000000\nhttps://c.fr,1000\napp://x,5",
        "re": "https://b.wixsite.com,1000\nhttps://d.re:8443,10000",
    }
    made_up_web.hosts[url.hostname] = Host(
        {
            f"{url.path}/{at}/{month}.csv.gz": gzip.compress(f"origin,rank\n{rows}\n".encode())
            for at, rows in lists.items()
        }
    )
    assert refresh(settings, "crux").date == f"{month[:4]}-{month[4:]}-01"
    assert [site[:2] for site in known_sites(settings, "crux")] == [
        ("https://c.fr", 1000), ("https://a.com", 5000), ("https://d.re:8443", 10000),
        ("https://b.wixsite.com", 1000000),
    ]  # fmt: skip


def test_afnic_follows_its_data_page_when_the_lists_have_moved(made_up_web, settings):
    name = "_OPENDATA_A-NomsDeDomaineEnPointFr.zip"
    hrefs = (f"/old/202001{name}", f"https://opendata.afnic.fr/202610{name}", f"https://elsewhere.fr/202612{name}")
    page = "/en/products-and-services/fr-and-associated-services/shared-data-reuse-fr-data/"
    links = "".join(f'<a href="{href}">Liste</a>' for href in hrefs)

    async def site(request):
        return web.Response(text=links) if request.path == page else web.Response(status=404)

    made_up_web.hosts["www.afnic.fr"] = Host(handler=site)
    made_up_web.hosts["opendata.afnic.fr"] = Host({f"/202610{name}": zipped({"a.csv": afnic_csv("martin.fr")})})
    assert refresh(settings, "afnic").date == "2026-10-01"
    assert [site.address for site in known_sites(settings, "afnic")] == ["martin.fr"]

from urllib.parse import parse_qs, urlsplit

import pytest
from aiohttp.web import Response

from siteproof.core.proof import reasons
from siteproof.core.sources.sync import sync_source
from siteproof.demo.web import SEARCH_HOST, Host
from siteproof.schemas.records import Company
from siteproof.tasks.site_finder.guesses import MOST_LOOK_UPS, guessed_domains

HERE, FAR = "3 rue Haute, 40220 Tarnos", "8 rue Basse, 59000 Lille"


def site(name="Boulangerie Martin", address=HERE, **options):
    return Host({"/": f"<title>{name}</title><footer>© {name}<br>{address}</footer>"}, **options)


def answering(status, **headers):
    async def handler(_):
        return Response(status=status, headers=headers)

    return Host(handler=handler)


@pytest.fixture
def find(verdict_of):
    def run(nom="Boulangerie Martin", settings=None, **cells):
        return verdict_of("site_finder", settings, nom=nom, **{"ville": "Tarnos", "code_postal": "40220"} | cells)

    return run


def queries(made_up_web):
    return [parse_qs(urlsplit(url).query)["q"][0] for url in made_up_web.requests if SEARCH_HOST in url]


def notes(verdict):
    return {fact.value: fact.note for fact in verdict.evidence if fact.kind == "candidate"}


@pytest.mark.parametrize(
    ("cells", "domain"),
    [
        ({"nom": "HÔTEL DE L'ABEILLE"}, "hotel-abeille.com"),
        ({"nom": "SAS LABLAUDE Diégo", "naf": "43.91B"}, "lablaude-couverture.fr"),
        ({"nom": "SARL DT", "enseigne": "Le Saint Amour"}, "lestamour.fr"),
        ({"nom": "La Terrasse", "code_postal": "45000"}, "laterrasse45.com"),
        ({"nom": "Fédération Française des Artisans Fleuristes"}, "ffaf.org"),
        ({"nom": "The Deer Park Ltd", "ville": "Leeds", "pays": "GB"}, "deerparkleeds.co.uk"),
    ],
)
def test_guesses(cells, domain):
    guesses = guessed_domains(Company(**cells), None)
    assert domain in guesses
    assert len(guesses) <= MOST_LOOK_UPS


def test_an_email_domain_ends_the_hunt_but_a_webmail_is_never_opened(made_up_web, find):
    made_up_web.hosts |= {"www.pain.fr": site(https=False), "orange.fr": site()}
    assert find(email="jo@pain.fr").values == {"site_web": "http://www.pain.fr/"}
    assert set(made_up_web.lookups) == {"pain.fr", "www.pain.fr"}
    assert find(email="jo@orange.fr").values == {}


def test_a_guess_spares_the_search_and_losers_are_explained(made_up_web, find):
    made_up_web.hosts |= {
        "boulangeriemartin.com": site(address=FAR),
        "boulangeriemartin.fr": Host({"/": "<h1>Ce nom de domaine est à vendre</h1>"}),
        "boulangerie-martin.fr": site(),
    }
    verdict = find()
    assert (verdict.reason, verdict.values) == (
        reasons.BY_NAME_AND_ADDRESS,
        {"site_web": "https://boulangerie-martin.fr/"},
    )
    assert reasons.NAMESAKE in notes(verdict)["boulangeriemartin.com"]
    assert "parqué" in notes(verdict)["boulangeriemartin.fr"]
    assert queries(made_up_web) == []


def test_the_list_of_fr_names_finds_what_no_pattern_guesses(made_up_web, on_web, find, tmp_path):
    made_up_web.hosts["toits-lablaude-sud.fr"] = site("Lablaude")
    assert find("Lablaude", {"search": "none"}).reason == reasons.NOT_FOUND_WITHOUT_SEARCH
    (names := tmp_path / "names.csv").write_text("Nom de domaine;Date de retrait du WHOIS\ntoits-lablaude-sud.fr;\n")
    on_web(lambda web: sync_source("afnic", web, [names]))
    assert find("Lablaude", {"search": "none"}).values == {"site_web": "https://toits-lablaude-sud.fr/"}


def test_queries_drop_the_form_and_the_branch_then_keep_the_rarest_word(made_up_web, find):
    assert find("SAS LABLAUDE Diégo").reason == reasons.NOT_FOUND
    find("NALDEO - SITE DE TARNOS")
    assert queries(made_up_web) == ["LABLAUDE Diégo Tarnos", "Lablaude Tarnos", "NALDEO Tarnos"]


def test_a_page_on_someone_elses_site_loses_and_a_known_listing_is_not_even_opened(made_up_web, find):
    guide = site("Guido", FAR)
    guide.pages["/martin"] = site().pages["/"]
    made_up_web.hosts |= {"guido.fr": guide, "www.pagesjaunes.fr": site()}
    made_up_web.hosts["boulangerie-martin.fr"] = answering(301, Location="https://guido.fr/martin")
    made_up_web.search_results["martin"] = ["https://guido.fr/martin", "https://www.pagesjaunes.fr/"]
    verdict = find()
    assert (verdict.reason, verdict.conclusive) == (reasons.NOT_FOUND, True)
    assert reasons.LISTING in notes(verdict)["pagesjaunes.fr"]
    assert not any("pagesjaunes" in url for url in made_up_web.requests)


@pytest.mark.parametrize(
    ("hosts", "winner"),
    [
        (["pain.vercel.app", "blog.pain.fr", "pain.fr"], "pain.fr"),
        (["pain.vercel.app", "blog.pain.fr"], "blog.pain.fr"),
        (["pain.vercel.app", "pain.jimdofree.com"], "pain.jimdofree.com"),
        (["pain.vercel.app"], "pain.vercel.app"),
    ],
)
def test_the_best_address_wins(made_up_web, find, hosts, winner):
    made_up_web.hosts |= {host: site() for host in hosts}
    made_up_web.search_results["martin"] = [f"https://{host}/a" for host in hosts]
    assert find().values == {"site_web": f"https://{winner}/"}


@pytest.mark.parametrize(
    ("nom", "host", "searched", "reason"),
    [
        ("Naldeo", answering(503), True, reasons.BY_EXACT_DOMAIN),
        ("Naldeo", answering(403), True, reasons.BY_EXACT_DOMAIN),
        ("Naldeo", answering(503), False, reasons.UNFINISHED),
        ("Naldeo", Host(dns_fails=True), True, reasons.UNFINISHED),
        ("Naldeo", Host(), True, reasons.NOT_FOUND),
        ("Naldeo", None, True, reasons.NOT_FOUND),
        ("Martin", answering(503), True, reasons.UNFINISHED),
    ],
)
def test_unreachable_sites(made_up_web, find, nom, host, searched, reason):
    domain = f"{nom.lower()}.fr"
    made_up_web.hosts |= {domain: host} if host else {}
    made_up_web.search_results[nom.lower()] = [f"https://{domain}/"] * searched
    verdict = find(nom)
    assert (verdict.reason, verdict.conclusive) == (reason, reason == reasons.NOT_FOUND)
    assert bool(verdict.values) == (reason == reasons.BY_EXACT_DOMAIN)


def test_a_strangers_dead_domain_does_not_keep_the_row_open(made_up_web, find):
    made_up_web.hosts["martin.com"] = answering(503)
    verdict = find()
    assert "503" in notes(verdict)["martin.com"]
    assert (verdict.reason, verdict.conclusive) == (reasons.NOT_FOUND, True)


@pytest.mark.parametrize(("status", "conclusive"), [(403, True), (503, False)])
def test_a_result_that_refuses_robots_is_no_reason_to_try_again(made_up_web, find, status, conclusive):
    made_up_web.hosts["guido.fr"] = answering(status)
    made_up_web.search_results["martin"] = ["https://guido.fr/martin"]
    assert find().conclusive is conclusive


def test_a_name_alone_yields_to_an_address_and_to_a_namesake(made_up_web, find):
    made_up_web.hosts["naldeo.fr"] = site("Naldeo", "Tél. 05 59 64 12 34")
    assert find("Naldeo").reason == reasons.BY_NAME
    made_up_web.hosts["naldeo.net"] = site("Naldeo", FAR)
    assert find("Naldeo").reason == reasons.AMBIGUOUS
    made_up_web.hosts["naldeo.org"] = site("Naldeo")
    assert find("Naldeo").values == {"site_web": "https://naldeo.org/"}


def test_an_unread_page_may_hold_another_address(made_up_web, find):
    async def handler(request):
        home = '<title>Naldeo</title><a href="/contact">Contact</a>'
        return Response(text=home, content_type="text/html", status={"/": 200, "/contact": 503}.get(request.path, 404))

    made_up_web.hosts["naldeo.fr"] = Host(handler=handler)
    verdict = find("Naldeo")
    assert (verdict.reason, verdict.conclusive) == (reasons.UNFINISHED, False)


@pytest.mark.parametrize(("search", "reason"), [("searxng", reasons.SEARCH_UNAVAILABLE), ("none", reasons.UNFINISHED)])
def test_with_the_network_down_it_gives_up_early_and_remembers_nothing(made_up_web, find, search, reason):
    made_up_web.resolver_down, made_up_web.hosts[SEARCH_HOST] = True, answering(502)
    verdict = find(settings={"search": search})
    assert (verdict.reason, verdict.conclusive) == (reason, False)
    assert len(made_up_web.lookups) < 10


def test_a_sign_and_an_acronym_from_the_register_are_searched_and_guessed(made_up_web, find):
    made_up_web.hosts["fnof.org"] = site("FNOF")
    assert find("Les Opticiens Libres", other_names="FNOF").values == {"site_web": "https://fnof.org/"}
    find("SARL 2MJ", nom_legal="2MJ", other_names="Chez Lulu")
    assert queries(made_up_web)[:2] == ["2MJ Tarnos", "Chez Lulu Tarnos"]


@pytest.mark.parametrize(("address", "found"), [(HERE, {"site_web": "https://au-bon-pain.fr/"}), (FAR, {})])
def test_a_directorys_link_is_a_candidate_and_no_proof(made_up_web, find, address, found):
    links = '<a href="/go?to=https://au-bon-pain.fr/">Site web</a><a href="https://pub.fr/">Assurez-vous</a>'
    guide = site("Guido", FAR)
    guide.pages["/pro/12"] = f"<title>Boulangerie Martin - Guido</title><p>{HERE}</p>{links}"
    made_up_web.hosts |= {"guido.fr": guide, "au-bon-pain.fr": site(address=address), "pub.fr": site()}
    made_up_web.search_results["martin"] = ["https://guido.fr/pro/12"]
    assert find().values == found
    assert "pub.fr" not in made_up_web.lookups


def branch(title, *addresses):
    return f"<title>{title}</title><p>{'</p><p>'.join(addresses)}</p><footer>© Siège, {FAR}</footer>"


@pytest.mark.parametrize(
    ("nom", "host", "page", "is_its_own"),
    [
        ("Biocoop Le Pissenlit", "biocoop.fr", branch("Biocoop Le Pissenlit, magasin bio", HERE), True),
        ("Vitrelix", "vitrelix.fr", branch("Vitrelix Tarnos", HERE, "1 quai Sud, 40100 Dax"), True),
        ("Hôtel Ibis Tarnos", "all.accor.com", branch("ibis Tarnos - ALL", HERE), True),
        ("Vitrelix", "vitrelix.fr", branch("Vitrelix Dax", "1 quai Sud, 40100 Dax", HERE), False),
        ("Vitrelix", "vitrelix.fr", branch("Vitrelix Tarnos", HERE, "9 avenue Foch, 40220 Tarnos"), False),
        ("Biocoop Le Pissenlit", "biocoop.fr", branch("Biocoop La Pomme", HERE), False),
        ("Biocoop Le Pissenlit", "guido.fr", branch("Biocoop Le Pissenlit", HERE), False),
        ("Camping Seignanx", "seignanx.com", branch("Camping Seignanx à Tarnos", HERE), False),
    ],
)
def test_an_establishments_page_on_its_chains_site(made_up_web, find, nom, host, page, is_its_own):
    made_up_web.hosts[host] = Host({"/": branch("Accueil"), "/magasins/412": page})
    made_up_web.search_results["tarnos"] = [url := f"https://{host}/magasins/412"]
    verdict = find(nom)
    assert (verdict.reason, verdict.values) == (
        (reasons.BY_CHAIN_PAGE, {"site_web": url}) if is_its_own else (reasons.NOT_FOUND, {})
    )


def test_a_site_that_pages_jaunes_hosts_is_the_companys_own(made_up_web, find):
    made_up_web.hosts[host := "boulangerie-martin.site-privilege.pagesjaunes.fr"] = site()
    made_up_web.search_results["martin"] = [f"https://{host}/"]
    assert find().values == {"site_web": f"https://{host}/"}


def test_a_rejected_site_is_passed_over(made_up_web, find):
    made_up_web.hosts |= {"boulangerie-martin.fr": site(), "boulangerie-martin-tarnos.fr": site()}
    assert find(rejected="boulangerie-martin.fr").values == {"site_web": "https://boulangerie-martin-tarnos.fr/"}

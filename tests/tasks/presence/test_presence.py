import tempfile
from pathlib import Path

import pytest
from aiohttp.web import Response, json_response
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from siteproof.core.engine.stage import load_stage
from siteproof.core.web.visit import Visit
from siteproof.demo.web import CONTROL_HOST, SEARCH_HOST, Host
from siteproof.schemas.errors import InputError
from siteproof.schemas.records import Company
from siteproof.tasks.presence import SOCIAL_PAGE, STAGE

VIEWPORT = '<meta name="viewport" content="width=device-width">'
GOOD = f"<title>Martin</title>{VIEWPORT}<p>Tél. 05 59 64 12 34</p><p>Mentions légales</p>"
ROW = {"nom": "Boulangerie Martin", "ville": "Tarnos", "code_postal": "40220"}


def answering(status, text="", **headers):
    async def handler(_):
        return Response(status=status, text=text, content_type="text/html", headers=headers)

    return Host(handler=handler)


@pytest.mark.parametrize(
    ("apex", "www", "presence", "said"),
    [
        (Host(), Host({"/": GOOD}), "has_site", "en ligne"),
        (Host({"/": GOOD}, https=False), None, "weak_site", ": sans HTTPS valide"),
        (Host({"/": "<p>Bonjour</p>"}), None, "weak_site", ": sans affichage mobile, sans coordonnées"),
        (Host({"/": '<div id="app"></div><script src="/a.js"></script>'}), None, "has_site", "en ligne"),
        (Host({"/": '<script>location.href="/fr/"</script>', "/fr/": GOOD}), None, "has_site", "en ligne"),
        (Host({"/": '<a href="/en/">EN</a><a href="/fr/">FR</a>', "/en/": "x", "/fr/": GOOD}), None, "has_site", ""),
        (Host({"/": '<p>Êtes-vous majeur ? <a href="/cave">Oui</a>', "/cave": GOOD}), None, "has_site", "en ligne"),
        (Host({"/": "<p>Êtes-vous majeur ? <button>Oui</button>"}), None, "unknown", "contrôle d'âge"),
        (Host({"/": '<meta http-equiv="refresh" content="0; url=/fr/">'}), None, "unknown", "page d'entrée"),
        (Host({"/": "<h1>Error establishing a database connection</h1>"}), None, "unknown", "erreur"),
        (answering(200), None, "unknown", "page vide"),
        (answering(404, f'{GOOD}<a href="/a1">Pains</a><a href="/a2">Tartes</a>'), None, "has_site", "en ligne"),
        (answering(403, "<h1>Error</h1>"), None, "has_site", "refusé"),
        (answering(307, **{"Location": "/", "Set-Cookie": "o2s-chl=1a2b; Path=/"}), None, "has_site", "refusé"),
        (answering(200, "<title>Just a moment...</title>"), None, "has_site", "refusé"),
        (answering(403, "<h1>Account Suspended</h1>"), None, "unknown", "suspendu"),
        (None, None, "broken", "inexistant"),
        (answering(410), Host(), "broken", "introuvable"),
        (Host(), answering(500), "unknown", "injoignable"),
        (Host(dns_fails=True), None, "unknown", "injoignable"),
        (Host({"/": "<h1>This domain is for sale</h1>"}), None, "unknown", "parqué"),
        (answering(302, Location="https://www.facebook.com/martin"), None, "unknown", SOCIAL_PAGE),
    ],
)
def test_verdicts(made_up_web, verdict_of, apex, www, presence, said):
    made_up_web.hosts |= {name: host for name, host in (("martin.fr", apex), ("www.martin.fr", www)) if host}
    verdict = verdict_of("presence", nom="Martin", site_web="martin.fr")
    assert verdict.values["presence"] == presence
    assert said in verdict.reason


def test_a_resolver_that_denies_every_name_breaks_no_site(made_up_web, verdict_of):
    del made_up_web.hosts[CONTROL_HOST]
    verdict = verdict_of("presence", site_web="martin.fr")
    assert (verdict.values, verdict.conclusive) == ({"presence": "unknown"}, False)


def test_a_page_that_moved_is_not_a_broken_site(made_up_web, verdict_of):
    made_up_web.hosts["martin.fr"] = Host({"/": GOOD})
    assert verdict_of("presence", nom="Martin", site_web="martin.fr/ancien").values["presence"] == "has_site"
    assert verdict_of("presence", nom="Durand", site_web="martin.fr/durand").values["presence"] == "unknown"


def test_nothing_is_said_of_a_page_that_was_not_read(made_up_web, verdict_of):
    robots = "User-agent: *\nDisallow: /contact"
    made_up_web.hosts["martin.fr"] = Host({"/": f'{VIEWPORT}<a href="/contact">Contact</a>', "/robots.txt": robots})
    assert verdict_of("presence", site_web="martin.fr").values["presence"] == "has_site"


def test_what_is_kept(made_up_web, verdict_of):
    images = '<img src="/logo.png"><img src="/dot.png" width="1"><img src="data:," data-src="/four.jpg">'
    made_up_web.hosts["www.martin.fr"] = Host({"/": GOOD + images})
    evidence = verdict_of("presence", site_web="martin.fr").evidence
    assert [(fact.kind, fact.value, fact.status) for fact in evidence] == [
        ("domain", "martin.fr", None),
        ("variant", None, None),
        ("variant", None, 200),
        ("title", "Martin", 200),
        ("photo", "https://www.martin.fr/four.jpg", 200),
    ]


def test_attestations(made_up_web, verdict_of, tmp_path):
    lines = "nom;cp;siren;site\nSARL Boulangerie Martin;40220;;\nX;;552032534;\nDurand;40220;;durand.fr\n"
    (path := tmp_path / "sans-site.csv").write_text(lines)
    made_up_web.hosts["martin.fr"] = Host({"/": GOOD})

    def presence(**cells):
        return verdict_of("presence", {"attestations": path}, **ROW | cells).values["presence"]

    assert presence() == presence(nom="Y", siren="552032534") == "no_website"
    assert presence(code_postal="59000", ville="Lille") == presence(nom="Durand") == "unknown"
    assert presence(site_web="martin.fr") == "has_site"
    with pytest.raises(InputError, match="SITEPROOF_ATTESTATIONS"):
        STAGE.data_version(made_up_web.settings(attestations=tmp_path / "missing.csv"))


def listing(name="Boulangerie Martin", postcode="40220", town="Tarnos", **more):
    parts = [{"longText": postcode, "types": ["postal_code"]}, {"longText": town, "types": ["locality"]}]
    address = {"formattedAddress": f"3 Rue Haute, {postcode} {town}", "addressComponents": parts}
    return {"id": "place-1", "displayName": {"text": name}, "businessStatus": "OPERATIONAL"} | address | more


def serve_places(made_up_web, *places, status=200):
    async def handler(request):
        assert "places.websiteUri" in request.headers["X-Goog-FieldMask"]
        return json_response({"places": places}, status=status)

    made_up_web.hosts["places.googleapis.com"] = Host(handler=handler)


@pytest.mark.parametrize(
    ("places", "presence"),
    [
        ([listing("Garage Martin"), listing()], "no_website"),
        ([listing(websiteUri="https://martin.fr/")], "unknown"),
        ([listing(businessStatus="CLOSED_PERMANENTLY")], "unknown"),
        ([listing(postcode="59000", town="Lille")], "unknown"),
        ([listing(formattedAddress="9 avenue Foch, 40220 Tarnos")], "unknown"),
        ([listing(), listing()], "unknown"),
        ([], "unknown"),
    ],
)
def test_google_places(made_up_web, verdict_of, places, presence):
    serve_places(made_up_web, *places)
    verdict = verdict_of("presence", {"places_key": "k"}, **ROW, adresse="3 RUE HAUTE")
    assert verdict.values["presence"] == presence
    assert "martin" not in repr(verdict.evidence).lower()


def test_google_places_is_capped_across_runs(made_up_web, verdict_of):
    serve_places(made_up_web, listing())
    runs = [verdict_of("presence", {"places_key": "k", "places_max_requests": 2}, **ROW) for _ in range(4)]
    assert [verdict.conclusive for verdict in runs] == [True, True, False, False]
    assert len(made_up_web.requests) == 2


DOMAINS = ["boulangerie-martin.fr", "boulangeriemartin.com", "guido.fr", "www.facebook.com"]
HOSTS = [
    Host(),
    Host(dns_fails=True),
    Host({"/": "<title>Boulangerie Martin</title><p>Cette entreprise n'a pas de site web.</p>"}),
    Host({"/": "<h1>This domain is for sale</h1>"}),
    *map(answering, (403, 410, 500)),
]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    hosts=st.dictionaries(st.sampled_from(DOMAINS), st.sampled_from(HOSTS)),
    results=st.lists(st.sampled_from(DOMAINS), max_size=3),
    search_works=st.booleans(),
    resolver_down=st.booleans(),
)
def test_no_search_result_or_failed_guess_means_no_website(
    made_up_web, on_web, tmp_path, hosts, results, search_works, resolver_down
):
    services = {name: made_up_web.hosts[name] for name in (SEARCH_HOST, CONTROL_HOST)}
    made_up_web.hosts, made_up_web.resolver_down = services | hosts, resolver_down
    made_up_web.search_results = {"martin": [f"https://{domain}/" for domain in results]}

    async def find_then_look(web):
        found = await load_stage("site_finder").read(Visit(Company(**ROW), web))
        return await STAGE.read(Visit(Company(**ROW, **found.values), web))

    verdict = on_web(
        find_then_look,
        home=Path(tempfile.mkdtemp(dir=tmp_path)),
        searxng_url=f"https://{SEARCH_HOST if search_works else CONTROL_HOST}",
    )
    assert verdict.values["presence"] == "unknown"

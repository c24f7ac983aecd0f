import pytest
from aiohttp.web import Response

from siteproof.core.engine.stage import load_stage
from siteproof.core.proof import reasons
from siteproof.core.proof.standing import State, domain_standing
from siteproof.core.values.opposition import Opposition
from siteproof.core.web.visit import Visit
from siteproof.demo.web import Host
from siteproof.schemas.reasons import OPPOSED
from siteproof.schemas.records import Company

SIREN, OTHER_SIREN = "552032534", "732829320"
HERE, FAR = "3 rue Haute, 40220 Tarnos", "8 rue Basse, 59000 Lille"
ROW = {"nom": "Boulangerie Martin", "ville": "Tarnos", "code_postal": "40220", "site_web": "boulangerie-martin.fr"}
CASINO = Host({"/": "<title>Top casinos en ligne</title><p>Machines à sous, tours gratuits. fournil40@orange.fr"})


def site(title, footer="", legal="", **options):
    menu = f'<title>{title}</title><a href="/legal">Mentions légales</a>'
    pages = {
        "/": f"{menu}<p>fournil40@orange.fr</p><footer>{footer}</footer>",
        "/legal": f"<h2>Éditeur</h2><p>{legal}</p>",
    }
    return Host(pages, **options)


def answering(status, **headers):
    async def handler(_):
        return Response(status=status, headers=headers)

    return Host(handler=handler)


@pytest.fixture
def read(made_up_web, verdict_of):
    def run(host, stage="emails", **cells):
        made_up_web.hosts |= {"boulangerie-martin.fr": host, "pain.fr": host, "martin.ch": host, "orange.fr": Host()}
        return verdict_of(stage, **ROW | cells)

    return run


@pytest.mark.parametrize(
    ("host", "cells", "reason"),
    [
        (site("Garage Roux", FAR), {}, reasons.OTHER_COMPANY),
        (site("Garage Martin", legal=FAR), {}, reasons.OTHER_COMPANY),
        (site("boulangerie-martin.fr", f"© boulangerie-martin.fr, {FAR}"), {}, reasons.OTHER_COMPANY),
        (site("Garage Roux", HERE, f"SIREN {OTHER_SIREN}"), {"siren": SIREN}, reasons.OTHER_COMPANY),
        (site("Garage Roux", "1 quai Sud, 40100 Dax", "SARL Roux"), {}, reasons.OTHER_COMPANY),
        (site("Boulangerie Martin", "Tél. 03 20 11 22 45", FAR), {}, reasons.SAME_NAME_ELSEWHERE),
        (site("Naldeo", FAR, f"SIREN {OTHER_SIREN}"), {"nom": "Naldeo", "siren": SIREN}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin", legal=FAR), {}, reasons.SAME_NAME_ELSEWHERE),
        (
            site("Naldeo", legal=f"{FAR}. SIREN {OTHER_SIREN}"),
            {"nom": "Naldeo", "siren": SIREN},
            reasons.SAME_NAME_ELSEWHERE,
        ),
        (site("Boulangerie Martin", FAR), {}, reasons.SAME_NAME_ELSEWHERE),
        (
            site("Boulangerie Martin", "Tél. 03 20 11 22 45", f"{FAR}. SIREN {OTHER_SIREN}"),
            {"siren": SIREN, "telephone": "+33320112245"},
            reasons.OTHER_COMPANY,
        ),
        (CASINO, {"nom": "Hôtel de Paris"}, reasons.TAKEN_OVER),
        (CASINO, {"ville": None, "code_postal": None, "site_web": "pain.fr"}, reasons.TAKEN_OVER),
        (site("Déco et jardin", "Dix idées pour votre terrasse. " * 50), {}, reasons.NO_LONGER_NAMED),
        (site("Une belle adresse", "Faites votre offre"), {}, reasons.NO_LONGER_NAMED),
        (site("Les Martin autour du monde", "06 71 45 12 90"), {}, reasons.SEEMS_ANOTHERS),
        (site("Vente en ligne : comparez 3 devis", HERE), {"site_web": "pain.fr"}, reasons.SEEMS_ANOTHERS),
        (site("Naldeo", legal="5000 Namur, +32 81 61 22 45"), {"nom": "Naldeo"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Chez Roux", HERE, f"SARL Roux, SIREN {OTHER_SIREN}"), {}, reasons.NO_LONGER_NAMED),
        (site("Boulangerie Martin", "Fournil à Lille, 03 20 11 22 45"), {}, reasons.SAME_NAME_ELSEWHERE),
        (site("Le Bon Pain", "Fournil à Lille, 03 20 11 22 45"), {"site_web": "pain.fr"}, reasons.SEEMS_ANOTHERS),
        (site("Mairie de Tarnos", HERE), {"site_web": "pain.fr"}, reasons.SEEMS_ANOTHERS),
        (site("L'annuaire des Landes", HERE), {"site_web": "pain.fr"}, reasons.SEEMS_ANOTHERS),
        (site("Naldeo", "5030 Gembloux, +32 81 61 22 45"), {"nom": "Naldeo"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin", "455, rue Racine, Chicoutimi G7H 1T5"), {}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin"), {"site_web": "martin.ch"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Hôtel du Lac"), {"nom": "SARL 2MJ", "site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Hôtel du Lac", "1 quai Sud, 40100 Dax"), {"nom": "SARL 2MJ", "site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Les Naldeo autour du monde", "06 71 45 12 90"), {"nom": "Naldeo"}, reasons.NOT_TIED),
        (site("Fours Calorvia", "Chez Martin à Tarnos. 03 88 73 54 29"), {"site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Hôtel Naldeo", FAR), {"nom": "Hôtel Naldeo"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin, le mag", "Crypto | CBD | Quel VPN choisir ?"), {}, reasons.SEEMS_ANOTHERS),
        (site("Boulangerie Martin : enchères", "La Boulangerie Martin a été liquidée."), {}, reasons.SEEMS_ANOTHERS),
        (
            site("Votre boulangerie ici", "04 66 64 12 90, martin"),
            {"ville": "Alès", "code_postal": "30100"},
            reasons.NOT_TIED,
        ),
        (site("Gourmandix", "Nos adresses à Tarnos"), {"site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Les Naldeo, une famille", "06 71 45 12 90"), {"nom": "Naldeo"}, reasons.NOT_TIED),
        (site("ATB", FAR), {"nom": "ATB (Atelier Tôlerie Naldeo)"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Amicale ATP", "1 quai Sud, 40100 Dax"), {"nom": "ATP Terrassement"}, reasons.NOT_TIED),
        (site("Luc Naldeo", "Je vis à Brest. 02 98 44 63 17"), {"nom": "Luc Naldeo"}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie du Port", HERE), {"site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Boulangerie Martin", "1 quai Sud, 40100 Dax"), {}, reasons.NOT_TIED),
        (site("Sakura", f"La Boulangerie Martin a fermé. {HERE}"), {}, reasons.SEEMS_ANOTHERS),
        (site("Naldeo", "2000 Neuchâtel, Suisse. 032 725 48 61"), {"nom": "Naldeo"}, reasons.SAME_NAME_ELSEWHERE),
        (
            site("Boulangerie Martin", HERE, f"SIREN {OTHER_SIREN}"),
            {"siren": SIREN, "adresse": "12 avenue du Lac"},
            reasons.SAME_NAME_ELSEWHERE,
        ),
        (site("Boulangerie Martin", HERE, f"SIREN {OTHER_SIREN}"), {"siren": SIREN}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin", legal=f"SIREN {OTHER_SIREN}"), {"siren": SIREN}, reasons.SAME_NAME_ELSEWHERE),
        (site("Boulangerie Martin", f"{HERE}. Revendiquez cette fiche"), {}, reasons.SEEMS_ANOTHERS),
        (site("Boulangerie Martin", "Quai du Port, Bandol. 04 94 29 57 83"), {}, reasons.SAME_NAME_ELSEWHERE),
        (site("Claire Naldeo, psychologue", HERE), {"nom": "Taxi Naldeo"}, reasons.NOT_TIED),
        (site("Amicale des anciens de Naldeo", HERE), {"nom": "Naldeo"}, reasons.NOT_TIED),
        (
            site("Boulangerie Martin", "Revendiquez cette fiche"),
            {"ville": None, "code_postal": None},
            reasons.SEEMS_ANOTHERS,
        ),
        (site("Les Amis de Naldeo", HERE), {"nom": "Écuries de Naldeo"}, reasons.NOT_TIED),
        (site("Boulangerie Martin", "11 quai du Port, Bandol. 04 94 29 57 83"), {}, reasons.SAME_NAME_ELSEWHERE),
        (site("Armor Baies", HERE), {"nom": "Vitrerie Martin"}, reasons.NOT_TIED),
        (site("Hôtel du Lac", HERE), {"nom": "Vitrerie Naldeo", "site_web": "pain.fr"}, reasons.NOT_TIED),
        (site("Hôtel du Lac", HERE), {"nom": "2MJ", "site_web": "pain.fr", "adresse": "9 quai Sud"}, reasons.NOT_TIED),
        (site("Boulangerie Martin", HERE), {"rejected": "boulangerie-martin.fr"}, reasons.REJECTED),
    ],
)
def test_nothing_is_taken_from_a_strangers_site(read, host, cells, reason):
    emails, presence = read(host, **cells), read(host, "presence", **cells)
    assert (emails.reason, emails.values) == (reason, {})
    assert (presence.reason, presence.values["presence"]) == (reason, "unknown")


def test_the_business_that_took_over_its_premises_is_a_stranger(read):
    home = "<title>Sakura</title><p>Dans les murs de {} Boulangerie Martin, à Tarnos.</p><p>fournil40@orange.fr</p>"
    assert read(Host({"/": home.format("l'ancienne")}), site_web="pain.fr").reason == reasons.SEEMS_ANOTHERS
    assert read(Host({"/": home.format("la")}), site_web="martin.ch", ville=None, code_postal=None).values


@pytest.mark.parametrize(
    ("title", "text", "domain"),
    [
        ("Boulangerie Martin - Pain", f"Boulangerie Martin, {HERE}", "pain.fr"),
        ("Boulangerie Martin", "Nous refusons le four voulu par la Boulangerie Martin, 40220 Tarnos.", ROW["site_web"]),
    ],
)
@pytest.mark.parametrize("footer", ["", "© Boulangerie Martin"])
def test_a_site_about_the_company_is_read_only_if_the_company_signs_it(read, title, text, domain, footer):
    home = f"<title>{title}</title><p>{text}</p><p>Écrivez-nous : fournil40@orange.fr</p><footer>{footer}</footer>"
    verdict = read(Host({"/": home}), site_web=domain)
    assert verdict.values if footer else verdict.reason == reasons.SEEMS_ANOTHERS


@pytest.mark.parametrize(
    ("title", "text", "signature", "domain"),
    [
        ("Kōri, table nordique", HERE, "© SAS Kōri Landes", "pain.fr"),
        ("Boulangerie Martin", f"Boulangerie Martin, {HERE}", "© Gourmandix", "gourmandix.fr"),
        ("Boulangerie Martin", "Le pain à Tarnos", "© Northleaf Content OÜ", ROW["site_web"]),
        ("Boulangerie Martin", "40220 Tarnos", "© 2025 Les familles du Seignanx", ROW["site_web"]),
        ("Boulangerie Martin", "40220 Tarnos", "Les Amis du Seignanx, association loi 1901", ROW["site_web"]),
    ],
)
@pytest.mark.parametrize("own", ["", f"<p>© Boulangerie Martin, {HERE}</p>"])
def test_a_site_that_another_signs_is_read_only_if_the_company_signs_it_too(
    made_up_web, read, title, text, signature, domain, own
):
    body = f"<p>{text}</p><p>Écrivez-nous : fournil40@orange.fr</p><footer><p>{signature}</p>{own}</footer>"
    made_up_web.hosts[domain] = host = Host({"/": f"<title>{title}</title>{body}"})
    verdict = read(host, site_web=domain, nom=ROW["nom"] if "Martin" in title else "Martin")
    if own:
        assert verdict.values["email"] == "fournil40@orange.fr"
    else:
        assert (verdict.reason, verdict.values) == (reasons.SEEMS_ANOTHERS, {})
        assert [fact.value for fact in verdict.evidence if fact.kind == "owner"] == [signature]


@pytest.mark.parametrize(
    ("signature", "domain"), [("© SARL Les Épis", ROW["site_web"]), ("© Boulangerie Tarnos", "boulangerie-tarnos.fr")]
)
def test_a_shop_may_sign_with_its_companys_name_or_its_trade(made_up_web, read, signature, domain):
    home = f"<title>Boulangerie Martin</title><p>{HERE}</p><p>fournil40@orange.fr</p><footer>{signature}</footer>"
    made_up_web.hosts[domain] = host = Host({"/": home})
    assert read(host, site_web=domain).values["email"] == "fournil40@orange.fr"


def test_its_domain_in_the_footer_is_not_the_companys_signature(read):
    host = site("Boulangerie Martin - Tarnos", "© 2025 boulangerie-martin.fr", "Éditeur : Allo Flux SAS")
    host.pages["/"] = host.pages["/"].replace("<p>", "<p>40220 Tarnos</p><p>")
    assert read(host).reason == reasons.SEEMS_ANOTHERS


def test_a_shop_in_a_hamlet_may_be_run_by_a_company_of_its_town(read):
    assert read(site("Boulangerie Martin", legal="Éditeur : SARL Les Épis, Castillon, 40220 Tarnos")).values


@pytest.mark.parametrize(("phone", "is_read"), [("03 20 11 22 45", False), ("05 59 64 12 90", True)])
def test_a_site_with_no_name_is_not_tied_by_another_regions_landline(read, phone, is_read):
    verdict = read(Host({"/": f"<title>Accueil</title><p>Tél. {phone}</p><p>fournil40@orange.fr"}), site_web="pain.fr")
    assert verdict.values if is_read else verdict.reason == reasons.NOT_TIED


@pytest.mark.parametrize(("title", "address"), [("Gourmandix", "40220 Tarnos"), ("Vivre à Tarnos", HERE)])
def test_a_site_that_only_lists_the_company_is_not_read(read, title, address):
    home = f"<title>{title}</title><li>Boulangerie Martin, {address}</li><footer>fournil40@orange.fr</footer>"
    assert read(Host({"/": home}), site_web="pain.fr").reason == reasons.NOT_TIED


def test_a_domains_next_holder_may_mention_the_company(read):
    home = "<title>Panivore</title><p>Merci à Martin, de Tarnos.</p><footer>1 quai Sud, 40100 Dax, fournil40@orange.fr"
    assert read(Host({"/": home})).reason == reasons.NOT_TIED


def test_evidence_says_whose_it_is(read):
    evidence = read(site("Garage Roux", FAR), "presence").evidence
    assert [fact.value for fact in evidence if fact.kind == "owner"] == ["Garage Roux"]


@pytest.mark.parametrize(
    ("host", "cells"),
    [
        (site("Garage Roux", FAR), {"nom": None, "ville": None, "code_postal": None}),
        (site("Garage Roux", FAR), {"corrected": "site_web"}),
        (site("Hôtel du Lac", HERE), {"nom": "SARL 2MJ", "site_web": "pain.fr"}),
        (site("Hôtel du Lac", "Dix chambres à Tarnos"), {"nom": "SARL 2MJ", "site_web": "pain.fr"}),
        (site("Accueil"), {"site_web": "pain.fr"}),
        (site("Il Fornetto, au feu de bois", HERE), {"nom": "Pizzeria Il Fornetto"}),
        (site("Accueil", f"La Boulangerie Martin a fermé pour congés. {HERE}"), {}),
        (site("Martin", "Tél. 05 59 64 12 90"), {}),
        (site("Boulangerie Martin", "1 quai Sud, 40100 Dax. Marché de Tarnos le samedi"), {}),
        (site("Hôtel du Lac", FAR, f"SARL 2MJ, {HERE}"), {"nom": "SARL 2MJ"}),
        (site("Le Bon Pain", FAR, f"SIREN {SIREN}"), {"siren": SIREN}),
        (site("Le Bon Pain", HERE, f"SIREN {OTHER_SIREN}"), {"siren": SIREN, "adresse": "3 rue Haute"}),
        (site("Le Bon Pain", FAR, "SARL Les Épis"), {"ville": None, "code_postal": None, "site_web": "pain.fr"}),
        (site("Naldeo", FAR), {"nom": "Naldeo"}),
        (site("Boulangerie Martin", legal=HERE), {}),
        (site("Boulangerie Martin"), {}),
        (site("Boulangerie Martin", "+41 24 425 11 22"), {"site_web": "martin.ch", "pays": "CH", "code_postal": None}),
        (site("Pains bio à Tarnos", "06 71 45 12 90"), {}),
        (site("Boulangerie bio", '<img src="logo-martin.png"> Au marché de Tarnos'), {}),
        (site("Boulangerie Martin", "Livraison à Bayonne, 05 59 64 12 90"), {}),
        (site("Boulangerie Martin", "Tél. 03 20 11 22 45"), {}),
        (site("Boulangerie Martin", "Tél. +1 212 736 5000"), {}),
        (site("Boulangerie Martin", "Tél. +32 81 61 22 45", HERE), {"site_web": "martin.ch"}),
        (site("Boulangerie Martin", "Notre fournil à Tarnos, 03 20 11 22 45"), {}),
        (site("Naldeo", "Fournil à Lille, 03 20 11 22 45"), {"nom": "Naldeo"}),
        (site("Accueil", HERE, f"SARL Boulangerie Mar Tin, SIREN {OTHER_SIREN}"), {}),
        (site("Casino de Tarnos", "Machines à sous, poker"), {"nom": "Casino de Tarnos"}),
    ],
)
def test_a_site_that_says_nothing_against_the_row_is_read(read, host, cells):
    assert read(host, **cells).values["email"] == "fournil40@orange.fr"


def test_a_site_that_plainly_names_the_company_costs_no_request(made_up_web, read):
    read(site("Accueil - Boulangerie Martin", HERE))
    assert not any(url.endswith("/legal") for url in made_up_web.requests)


def test_a_site_whose_publisher_is_opposed_gives_nothing(made_up_web, read):
    Opposition(made_up_web.settings().home).add("siren", SIREN)
    host = site("Boulangerie Martin", HERE, f"SIREN {SIREN}")
    for verdict in (read(host, nom=None), read(host, "site_finder", site_web=None)):
        assert (verdict.reason, verdict.values, verdict.evidence) == (OPPOSED, {}, [])
    made_up_web.hosts["roux.fr"] = site("Roux", HERE, f"SIREN {OTHER_SIREN}")
    assert read(host, nom=None, site_web="roux.fr").values


@pytest.mark.parametrize(
    ("host", "check", "state"),
    [
        (site("Boulangerie Martin", HERE), "confirmed", State.OWN),
        (site("Boulangerie Martin"), "unverified", State.UNPROVED),
        (site("Boulangerie Martin", legal=FAR), "unverified", State.UNPROVED),
        (answering(503), "unverified", State.UNREAD),
        (Host(dns_fails=True), "unverified", State.UNREAD),
        (None, "outdated", State.GONE),
        (Host({"/": "<h1>Ce nom de domaine est à vendre</h1>"}), "outdated", State.PARKED),
        (Host({"/": "<h1>It works!</h1>"}), "outdated", State.PLACEHOLDER),
        (site("Garage Roux", FAR), "outdated", State.STRANGERS),
        (answering(301, Location="https://roux.fr/"), "outdated", State.STRANGERS),
        (answering(301, Location="https://barred.fr/"), "unverified", State.UNREAD),
        (answering(301, Location="https://fournil.fr/"), "outdated", State.MOVED),
    ],
)
def test_checking_a_given_site(made_up_web, on_web, host, check, state):
    made_up_web.hosts |= {"fournil.fr": site("Boulangerie Martin", HERE), "roux.fr": site("Garage Roux", HERE)}
    made_up_web.hosts["barred.fr"] = barred = site("Le Fournil", legal="SARL Boulangerie Martin")
    barred.pages["/robots.txt"] = "User-agent: *\nDisallow: /legal"
    made_up_web.hosts |= {"boulangerie-martin.fr": host} if host else {}
    verdict = on_web(lambda web: load_stage("site_finder").check(Visit(Company(**ROW), web)))
    new = {"site_web_new": "https://fournil.fr/"} if state is State.MOVED else {}
    assert verdict.values == {"site_web_check": check} | new
    elsewhere = Company(**ROW | {"site_web": "fournil.fr"})
    assert on_web(lambda web: domain_standing(Visit(elsewhere, web), "boulangerie-martin.fr")).state is state

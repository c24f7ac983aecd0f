import pytest

from siteproof.core.proof import reasons
from siteproof.core.proof.facts import facts
from siteproof.core.proof.judge import judge
from siteproof.core.web.page import Page
from siteproof.schemas.records import Company

SIREN, OTHER_SIREN = "552032534", "732829320"
HERE, FAR = "3 rue Haute, 40220 Tarnos", "8 rue Basse, 59000 Lille"
PLACE = {"ville": "Tarnos", "code_postal": "40220"}


def decision(body="", footer="", legal=None, title="Boulangerie Martin", host="pain-frais.fr", **cells):
    html = f'<html lang="fr"><title>{title}</title><body><p>{body}</p><footer>{footer}</footer>'
    pages = [Page(f"https://{host}/", html.encode(), headers={"content-type": "text/html; charset=utf-8"})]
    if legal:
        pages.append(Page(f"https://{host}/mentions-legales", legal.encode(), headers=pages[0].headers))
    return judge(Company(**{"nom": "Boulangerie Martin"} | PLACE | cells), facts(pages, cells.get("pays", "FR"))).reason


@pytest.mark.parametrize(
    "site",
    [
        {"footer": HERE},
        {"body": f"Retrouvez-nous : {HERE}"},
        {"footer": "3 rue Haute, Tarnos"},
        {"footer": "3 place de l'église à Tarnos"},
        {"footer": "3 cours Gambetta à Tarnos"},
        {"title": "Le Bon Pain", "legal": f"<h2>Éditeur</h2><p>SARL Boulangerie Martin<br>{HERE}</p>"},
        {"body": '<script type="application/ld+json">{"address":{"addressLocality":"Tarnos"}}</script>'},
        {"footer": "Tél. 05 59 64 12 34", "telephone": "+33559641234"},
        {"footer": "1 High Street, Leeds LS1 2HA", "pays": "GB", "ville": "Leeds", "code_postal": "LS1 2HA"},
    ],
)
def test_name_and_address(site):
    assert decision(**site) == reasons.BY_NAME_AND_ADDRESS


@pytest.mark.parametrize("number", ["SIREN 552 032 534", "SIRET : 55203253400646", "TVA FR27552032534"])
def test_the_publishers_number_proves_a_site_of_any_name(number):
    assert decision(title="Le Bon Pain", legal=f"<p>{number}</p>", siren=SIREN) == reasons.BY_SIREN


@pytest.mark.parametrize(
    ("site", "why"),
    [
        ({"footer": FAR, "host": "boulangerie-martin.fr"}, reasons.NAMESAKE),
        ({"footer": f"© Boulangerie Martin, {FAR}", "body": "Nous livrons à Tarnos (40220)."}, reasons.NAMESAKE),
        ({"footer": f"© Boulangerie Martin, {FAR}", "body": f"Dernier chantier : {HERE}"}, reasons.NAMESAKE),
        ({"legal": f"<h2>Hébergeur</h2><p>Nuage SAS, {HERE}</p>"}, reasons.NAME_TOO_COMMON),
        ({"title": "Garage Martin", "footer": HERE}, reasons.NOT_NAMED),
        ({"title": "Mairie de Tarnos", "body": "Boulangerie Martin", "footer": HERE}, reasons.NOT_NAMED),
        ({"footer": HERE, "legal": f"<p>SIREN {OTHER_SIREN}</p>", "siren": SIREN}, reasons.OTHER_SIREN),
        ({"title": "X", "legal": f"<p>Site réalisé par Martin, SIREN {SIREN}</p>", "siren": SIREN}, reasons.NOT_NAMED),
        ({"body": f"{HERE}<br>SIREN {SIREN}", "footer": f"© Guido, {FAR}", "siren": SIREN}, reasons.SOMEONE_ELSES_SITE),
        ({"body": HERE, "host": "boulangerie-martin.guido.fr"}, reasons.SOMEONE_ELSES_SITE),
        ({"host": "boulangerie-martin.fr"}, reasons.NAME_TOO_COMMON),
        ({"body": "Offrez 2 cours de cuisine à Tarnos"}, reasons.NAME_TOO_COMMON),
        ({"body": "Maison avec 1 cave du XVIIIe à Tarnos"}, reasons.NAME_TOO_COMMON),
        ({"body": "Notre gîte a 3 ch. doubles à Tarnos"}, reasons.NAME_TOO_COMMON),
    ],
)
def test_what_proves_nothing(site, why):
    assert decision(**site) == why


@pytest.mark.parametrize(
    "offer",
    [
        "Revendiquez cette fiche",
        "C'est votre établissement ?",
        "Êtes-vous le gérant de cette entreprise ?",
        "Vous êtes le propriétaire de cet hôtel ?",
        "Site non officiel",
        "Ceci n'est pas le site officiel",
        "Claim this listing",
        "This is not the official website",
        "An unofficial site",
    ],
)
def test_a_page_that_says_it_is_not_the_owners(offer):
    assert decision(body=f"{HERE}<br>{offer}") == reasons.SOMEONE_ELSES_SITE
    assert decision(body=f"{HERE}<br>Site officiel, the official website") == reasons.BY_NAME_AND_ADDRESS


def test_a_town_hall_is_not_the_business_named_after_its_town():
    row = {"nom": "Au clos du Saire", "ville": "Saires", "code_postal": "86420"}
    site = {"title": "Saires", "footer": "© Mairie de Saires, 1 place de la Mairie, 86420 Saires", "host": "saires.fr"}
    assert decision(**site, **row) == reasons.NOT_NAMED


def test_a_business_that_changed_hands_is_known_by_its_door():
    site = {"footer": HERE, "legal": f"<p>SIREN {OTHER_SIREN}</p>", "siren": SIREN}
    assert decision(**site, adresse="3 RUE HAUTE") == reasons.BY_NAME_AND_ADDRESS
    assert decision(**site, adresse="45 RUE HAUTE") == reasons.OTHER_SIREN


@pytest.mark.parametrize(
    ("there", "row", "common", "distinctive"),
    [
        ("75017 Paris", {"code_postal": "75010"}, False, False),
        ("75017 Paris", {"code_postal": "75010", "adresse": "1 RUE HAUTE"}, True, True),
        ("75006 Paris", {"code_postal": "75783", "ville": "PARIS CEDEX 16"}, False, False),
        ("75016 Paris", {"code_postal": "75783", "ville": "PARIS CEDEX 16"}, True, True),
        ("75783 Paris Cedex 16", {"code_postal": "75006", "ville": "Paris"}, False, False),
        ("31300 Toulouse", {"code_postal": "31000"}, False, True),
        ("31300 Toulouse", {"code_postal": None}, False, True),
        ("40220 Tarnos", {"code_postal": None}, True, True),
        ("40220 Tarnos", {"adresse": "71 AVENUE FOCH"}, False, True),
        ("40220 Tarnos", {"adresse": "71 RUE HAUTE"}, True, True),
        ("40220 Tarnos", {"adresse": "ZA DES PINS"}, True, True),
        ("75016 Paris", {"code_postal": "75016", "adresse": "71 AVENUE FOCH"}, False, False),
    ],
)
def test_namesakes_across_town(there, row, common, distinctive):
    site = {"footer": f"1 rue Haute, {there}", "ville": there[6:], **row}
    assert (decision(**site, host="boulangerie-martin.fr") in reasons.PROOFS) is common
    assert (decision(**site, nom="Naldeo", title="Naldeo", host="naldeo.fr") in reasons.PROOFS) is distinctive


@pytest.mark.parametrize(
    ("site", "expected"),
    [
        ({}, reasons.MAYBE_PRIVATE),
        ({"title": "Les Naldeo autour du monde", "footer": "06 59 64 12 34"}, reasons.MAYBE_PRIVATE),
        ({"body": "Plomberie et chauffage"}, reasons.BY_NAME),
        ({"footer": FAR}, reasons.NAMESAKE),
        ({"body": "Nos clients vont jusqu'à Tarnos depuis 81100 Castres"}, reasons.NAMESAKE),
        ({"body": "Notre bureau est à Bordeaux."}, reasons.NAMESAKE),
        ({"footer": "Tél. 03 20 11 22 45"}, reasons.NAMESAKE),
        ({"footer": "Tél. 05 59 64 12 34"}, reasons.BY_NAME),
        ({"footer": "Tél. 06 59 64 12 34"}, reasons.BY_NAME),
        ({"footer": "Tél. +32 2 555 12 12"}, reasons.NAMESAKE),
        ({"footer": f"SIREN {OTHER_SIREN}", "siren": SIREN}, reasons.OTHER_SIREN),
        ({"title": "naldeo.fr"}, reasons.NAME_TOO_COMMON),
        ({"host": "eaux.fr"}, reasons.NAME_TOO_COMMON),
    ],
)
def test_name_alone(site, expected):
    assert decision(**{"nom": "NALDEO - SITE DE TARNOS", "title": "Naldeo", "host": "naldeo.fr"} | site) == expected


@pytest.mark.parametrize("street", ["12 Grande Rue", "12 montée du Fort", "12 avenue Foch"])
@pytest.mark.parametrize("town", [", 40220 Tarnos", " à Tarnos"])
def test_any_kind_of_street_tells_namesakes_apart(street, town):
    assert decision(footer=street + town, adresse="3 rue Haute") == reasons.MAYBE_NAMESAKE
    assert decision(footer=HERE, adresse=street) == reasons.MAYBE_NAMESAKE
    sold = {"legal": f"<p>SIREN {OTHER_SIREN}</p>", "siren": SIREN}
    assert decision(footer=street + town, adresse=street, **sold) == reasons.BY_NAME_AND_ADDRESS

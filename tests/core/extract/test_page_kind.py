import pytest

from siteproof.core.extract.page_kind import PageKind, page_kind
from siteproof.core.web.page import Page

MENU = '<a href="/vins">Vins</a><a href="/visite">Visite</a><a href="/contact">Contact</a>'


def kind_of(html, status=200, **headers):
    return page_kind(Page("https://martin.fr/", html.encode(), status, headers))


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<title>martin.fr est à vendre</title>", PageKind.PARKED),
        ("<p>The domain martin.fr is for sale.</p>", PageKind.PARKED),
        ('<script src="//www.parkingcrew.net/a.js"></script>', PageKind.PARKED),
        ("<h1>Index of /</h1>", PageKind.DEFAULT),
        ("<p>Le nom de domaine martin.fr a été réservé chez nous.</p>" + "<p>Offre</p>" * 400, PageKind.DEFAULT),
        ("<h1>Ce compte a été suspendu</h1>", PageKind.SUSPENDED),
        ("<p>Vérification de votre navigateur…</p>", PageKind.CHALLENGE),
        ("<h1>Martin</h1><p>Site en cours de construction</p>", PageKind.UNDER_CONSTRUCTION),
        ("<title>Carrelage Roux : bientôt en ligne</title><p>Un site ? Mosellink", PageKind.UNDER_CONSTRUCTION),
        ("<title>Maintenance</title><p>Notre site revient très vite.</p>", PageKind.MAINTENANCE),
        ("<p>Briefly unavailable for scheduled maintenance. Check back in a minute.</p>", PageKind.MAINTENANCE),
        ("<h1>Erreur lors de la connexion à la base de données</h1>", PageKind.ERROR),
        ("<b>Fatal error</b>: Call to undefined function in /www/index.php on line <b>3</b>", PageKind.ERROR),
        ("<h1>Cave Martin</h1><p>Avez-vous plus de 18 ans ?</p><button>Oui</button>", PageKind.WALL),
        ('<p>Pour continuer, acceptez les cookies.</p><a href="/cookies">En savoir plus</a>', PageKind.WALL),
        ('<meta http-equiv="refresh" content="0; url=/site/">', PageKind.ENTRANCE),
        ('<a href="/fr/">Français</a> <a href="/en/">English</a> <a href="/de/">Deutsch</a>', PageKind.ENTRANCE),
        ("", PageKind.EMPTY),
        ("<html><title>martin.fr</title><body> </body></html>", PageKind.EMPTY),
        ("<title>Page introuvable</title>", PageKind.NOT_FOUND),
    ],
)
def test_stand_ins(html, kind):
    assert kind_of(html) is kind


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Domaine Martin</h1><p>Ce domaine a été créé en 1920.</p>",
        "<title>martin.fr - maisons à vendre</title><p>Nos biens</p>",
        f"<h1>Domaine viticole à vendre</h1><p>Ce domaine est à vendre.</p>{MENU}",
        f"<h1>Site en construction</h1>{MENU}",
        f'{MENU}<script src="https://ct.captcha-delivery.com/c.js"></script>',
        f"<h1>Cave Martin</h1><p>Avez-vous plus de 18 ans ?</p>{MENU}",
        "<h1>Martin</h1><p>Tél. 05 59 64 12 34</p><p>Acceptez-vous les cookies ?</p>",
        '<div id="root"></div><script type="module" src="/app.js"></script><p>Accepter les cookies</p>',
        "<h1>Martin Ascenseurs</h1><p>Nous intervenons pour la maintenance de vos ascenseurs.</p>",
        "<p>Fatal error: x in /a.php on line 3</p><h1>Martin</h1><p>3 rue Haute, 40220 Tarnos</p>",
        '<h1>Martin</h1><a href="/en/">English</a><a href="/contact">Contact</a>',
        '<img src="/carte-de-visite.jpg">',
        "<h1>Le 404, restaurant</h1>",
        '<div id="root"></div><script src="/app.js"></script>',
    ],
)
def test_sites_that_use_the_same_words(html):
    assert kind_of(html) is PageKind.SITE


def test_status_and_headers():
    assert kind_of(MENU, 410) is PageKind.NOT_FOUND
    assert kind_of(f"<title>Martin</title>{MENU}", 404) is PageKind.SITE
    assert kind_of(f"<title>Martin</title>{MENU}<p>Cette page n'existe pas.</p>", 404) is PageKind.NOT_FOUND
    assert kind_of("", 307, challenge="o2switch") is PageKind.CHALLENGE
    assert kind_of("", 403, **{"cf-mitigated": "challenge"}) is PageKind.CHALLENGE

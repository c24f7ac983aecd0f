import zlib

import msgspec

from siteproof.core.proof import reasons
from siteproof.core.proof.facts import facts
from siteproof.core.proof.judge import judge
from siteproof.core.proof.records import SiteFacts
from siteproof.core.web.page import Page
from siteproof.schemas.records import Company

CLAUSE = "<p>La société ne saurait être tenue pour responsable des dommages, selon l'article {n} du Code Civil.</p>"
HOME = (
    '<html lang="fr"><title>Hôtel du Lac</title><p>Notre hôtel et son restaurant.</p>'
    "<footer>© Hôtel du Lac · Tél. 04 50 45 12 34 · lac@orange.fr | Site réalisé par Studio Pixel</footer>"
)
NOTICE = (
    "<h1>Mentions légales</h1><h2>Éditeur</h2><p>SARL 2MJ<br>3 rue Haute, 74000 Annecy<br>SIREN 552 032 534</p>"
    "<h2>Hébergeur</h2><p>Nuage SAS, 8 rue Basse, 59000 Lille, SIREN 732 829 320, 03 20 11 22 45</p><h2>Clauses</h2>"
) + "".join(CLAUSE.format(n=n) for n in range(200))


def hotel():
    pages = {"/": HOME, "/mentions-legales": NOTICE}
    return facts([Page(f"https://lac.fr{path}", html.encode()) for path, html in pages.items()])


def test_only_what_the_owner_says_is_kept():
    site = hotel()
    assert [fact.value for fact in (*site.sirens, *site.phones)] == ["552032534", "+33450451234"]
    assert [(fact.postcode, fact.source.url) for fact in site.addresses] == [
        ("74000", "https://lac.fr/mentions-legales")
    ]
    named = " ".join(fact.quote for fact in site.names)
    assert "2MJ" in named
    assert not any(word in named for word in ("Pixel", "Nuage", "@"))


def test_stored_facts_are_small_and_prove_the_site_without_its_pages():
    stored = zlib.compress(msgspec.msgpack.encode(hotel()))
    assert len(stored) < 1000
    site = msgspec.msgpack.decode(zlib.decompress(stored), type=SiteFacts)
    decision = judge(Company(nom="SARL 2MJ", ville="Annecy", code_postal="74000"), site)
    assert decision.reason == reasons.BY_NAME_AND_ADDRESS
    assert "3 rue Haute" in decision.evidence[1].matched_text
    assert not judge(Company(nom="Nuage SAS", ville="Lille", siren="732829320"), site).proves

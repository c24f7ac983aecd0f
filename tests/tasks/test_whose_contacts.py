"""Among several shops, and among strangers that no cue introduces."""

import pytest

from siteproof.demo.web import Host
from tests.core.extract.pages import AGENCY, OWN, site

HEAD_OFFICE = "<footer>Siège : 3 rue Haute, 69002 Lyon, 04 78 45 12 90, contact@martin.fr</footer>"
SHOPS = [
    ("Lyon", "3 rue Haute, 69002 Lyon", "04 78 45 12 90", "contact@martin.fr"),
    ("Tarnos", "8 avenue du Lac, 40220 Tarnos", "05 59 64 12 90", "landes@martin.fr"),
    ("Vannes", "2 quai Vert, 56000 Vannes", "02 97 21 12 90", "ouest@martin.fr"),
]
LAYOUTS = {
    "titles": "<h2>{0}</h2><h3>Téléphone</h3><p>{2}</p><p>{3}</p><h3>Adresse</h3><p>{1}</p>",
    "address first": "<p>{1}<br>Tél. {2}<br>{3}</p>",
    "address last": "<p>Tél. {2}<br>{3}<br>{1}</p>",
    "one line": "{1} - {2} - {3} ; ",
    "towns alone": "<p>Magasin de {0} : {2}, {3}</p>",
}


@pytest.fixture
def contacts(made_up_web, verdict_of):
    def read(host, **cells):
        made_up_web.hosts |= {"martin.fr": host, "locasud.fr": Host(), "mrx.fr": Host()}
        row = {"nom": "Menuiserie Martin", "site_web": "martin.fr"} | cells
        return verdict_of("emails", **row).values.get("emails"), verdict_of("phones", **row).values.get("telephone")

    return read


def branch(postcode, town):
    return {"siret": f"{OWN}00074", "siren": OWN, "code_postal": postcode, "ville": town}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_branch_gets_its_own_shops_contacts(contacts, layout):
    host = site(HEAD_OFFICE, "".join(layout.format(*shop) for shop in SHOPS), f"SIREN {OWN}")
    assert contacts(host, **branch("40220", "Tarnos")) == ("landes@martin.fr", "+33559641290")
    assert contacts(host, **branch("69002", "Lyon")) == ("contact@martin.fr", "+33478451290")
    assert contacts(host, **branch("21000", "Dijon")) == (None, None)


def test_a_shop_listed_without_an_address_does_not_get_the_head_offices(contacts):
    listed = "".join(f"<h2>{town}</h2><p>{address}<br>{phone}</p>" for town, address, phone, _ in SHOPS)
    host = site(HEAD_OFFICE, listed + HEAD_OFFICE, f"SIREN {OWN}")
    assert contacts(host, **branch("40220", "Tarnos")) == (None, "+33559641290")


def test_two_practices_may_share_their_contacts(contacts):
    host = site(contact=f"<p>{SHOPS[1][1]}</p><p>{SHOPS[2][1]}</p><p>06 71 45 12 90, contact@martin.fr</p>")
    assert contacts(host, **branch("40220", "Tarnos")) == ("contact@martin.fr", "+33671451290")


@pytest.mark.parametrize(
    "page",
    [
        {"home": "<p>Pour louer une remorque : Loca Sud, 05 59 64 12 90, info@locasud.fr</p>"},
        {"home": "<h3>Loca-Sud</h3><p>05 59 64 12 90</p><p>info@locasud.fr</p>"},
        {"home": "<p>Boulangerie Roy : 05 59 64 12 90, roy40@orange.fr</p>"},
        {"contact": "<h3>Garage du Lac</h3><p>8 rue Basse, 40220 Tarnos<br>Tél. 05 59 64 12 90</p>"},
        {"home": '<p><a href="https://loca-sud.fr/">Loca Sud</a> - 05 59 64 12 90 - ls40@orange.fr</p>'},
        {"home": "<p>Awa Camara, correspondante à Conakry<br>+224 622 45 12 90</p>"},
        {"contact": "<p>Office de tourisme de Tarnos : 05 59 64 12 90</p>"},
        {"home": "<p>En mon absence, appelez mon confrère Paul Durand au 05 59 64 12 90.</p>"},
        {"legal": "<p>Martin, 3 rue Haute, 40220 Tarnos</p><p>Nuagix SAS<br>2 quai Vert, 56000 Vannes<br>"
         "02 97 21 12 90, aide@locasud.fr</p>"},
        {"legal": "<p>Martin, 3 rue Haute, 40220 Tarnos</p><p>Vos droits : Loca du Sud, aide@locasud.fr"},
        {"legal": "<p>Propriétaire : Menuiserie Martin</p><p>Éditeur : Paul Durand, 06 71 45 12 90, pd@orange.fr</p>"},
    ],
)  # fmt: skip
def test_a_strangers_contacts_are_left(contacts, page):
    assert contacts(site(**page)) == (None, None)


@pytest.mark.parametrize(
    "home",
    [
        "<p>Place de la Mairie, 40220 Tarnos : 05 59 64 12 90, info@mrx.fr</p>",
        "<p>Dépannage 7j/7 05 59 64 12 90, info@mrx.fr</p>",
        "<h3>Atelier de Tarnos</h3><p>05 59 64 12 90, info@mrx.fr</p>",
        "<p>Service Commercial : 05 59 64 12 90, info@mrx.fr</p>",
        "<p>Appelez Julie au 05 59 64 12 90 ou écrivez à info@mrx.fr</p>",
        "<p>Ouvert le samedi.</p><p>Pour un devis, une question ou un conseil : 05 59 64 12 90, info@mrx.fr</p>",
    ],
)
def test_the_owners_are_kept(contacts, home):
    assert contacts(site(home)) == ("info@mrx.fr", "+33559641290")


@pytest.mark.parametrize(
    ("address", "found"), [("", (None, None)), ("3 rue Haute, 40220 Tarnos<br>", ("info@mrx.fr", "+33559641290"))]
)
@pytest.mark.parametrize(
    "page",
    [
        {"contact": "<h1>Contact</h1><p>Nos clients traitent avec Cuisines Durand.</p><h3>Devis</h3><p>{}</p>"},
        {"home": "<footer><p>© Menuiserie Martin</p><p>Ce site vous plaît ?</p><p>Contactez-nous :<br>{}</p></footer>"},
        {"contact": "<h1>Contact</h1><p>{}</p>"},
    ],
)
def test_a_card_at_another_businesss_domain_needs_the_companys_address(contacts, page, address, found):
    host = site(**{name: html.format(f"{address}05 59 64 12 90, info@mrx.fr") for name, html in page.items()})
    assert contacts(host, code_postal="40220") == found


@pytest.mark.parametrize(
    "wording",
    [
        "<p>Notre ancien fixe, le {}, n'est plus attribué.</p>",
        "<h2>Urgence</h2><p>{}</p><p>C'est l'astreinte de la régie des eaux.</p>",
        "<p>{}</p><p>Vous avez lu ces coordonnées sur un tract ? Ce n'est pas nous.</p>",
        "<label>Téléphone</label><input name=t><small>À saisir ainsi : {}</small>",
        "<p>Crédit Rapide dit :</p><p>Des prêts en 48 h. Contactez-nous au {}</p>",
        "<p>Un client vend son établi. Nous n'intervenons pas dans la vente.</p><p>Contact : {}</p>",
        "<p>Nous envoyons nos clients chez Joël.</p><p>Tél. : {}</p>",
        "<h2>Le jeudi</h2><p>Jardinerie Morisseau<br>80 avenue de Paris, 40220 Tarnos<br>{}</p>",
        "<h2>Fioul</h2><p>{}</p><p>Le numéro ci-dessus est celui de notre repreneur.</p>",
        "<p>Leur carte porte « Menuiserie Martin, devis gratuit, {}, menuiserie.martin@gmail.com ».</p>",
    ],
)
def test_a_number_that_the_contact_page_only_mentions_is_left(contacts, wording):
    assert contacts(site(contact=f"<h1>Contact</h1>{wording.format('05 59 64 12 90')}")) == (None, None)


@pytest.mark.parametrize(("name", "phone"), [("Spa des Dunes", None), ("Martin SARL", "+33559641290")])
def test_structured_data_under_another_name_is_a_templates(contacts, name, phone):
    data = f'{{"@type": "LocalBusiness", "name": "{name}", "telephone": "05 59 64 12 90"}}'
    assert contacts(site(f'<script type="application/ld+json">{data}</script>'))[1] == phone


NOTICE = f"<p>Menuiserie Martin, 3 rue Haute, 40220 Tarnos</p><p>{'Ce texte est protégé par la loi. ' * 12}</p>"


@pytest.mark.parametrize(
    "page",
    [
        {"home": "<p>Julie Roy : 06 71 45 12 90, jr40@orange.fr</p>"},
        {"home": "<h2>Actualités</h2><p>Chatons à donner, voir Mme Petit au 06 71 45 12 90.</p>"},
        {"home": "<p>Pour du bois de chauffage : Paul Blanc (jr40@orange.fr, 06 71 45 12 90)</p>"},
        {"home": "<h3>Awa Camara</h3><p>Sophrologue</p><p>Tél. 06 71 45 12 90</p><p>jr40@orange.fr</p>"},
        {"home": "<p>ROY Julie<br>2 quai Vert<br>56000 Vannes<br><a href='tel:0671451290'>06 71 45 12 90</a></p>"},
        {"home": "<p>Nous louons nos nacelles chez Locamat : 06 71 45 12 90</p>"},
        {"home": "<p>Notre ami Gérard Etcheverry vend son miel. Son numéro : 06 71 45 12 90</p>"},
        {"contact": "<h1>Contact</h1><p>Pendant nos congés, appelez Denis Larrieu au 06 71 45 12 90.</p>"},
        {"home": "<p>Pour l'élagage, je vous conseille Yannick Le Goff, 06 71 45 12 90.</p>"},
        {"home": "<p>Guitare dans notre salle : Thierry Nguyen, 06 71 45 12 90</p>"},
        {"home": "<p>Julie Roy, présidente du club de rugby : 06 71 45 12 90</p>"},
        {"contact": "<p>Le pré d'en face se loue auprès de Jean-Luc Roy au 06 71 45 12 90.</p>"},
        {"legal": f"{NOTICE}<p>Paul Durand<br>06 71 45 12 90<br>jr40@orange.fr</p>"},
    ],
)
def test_a_contact_under_a_name_that_nothing_ties_to_the_company_is_left(contacts, page):
    assert contacts(site(**page)) == (None, None)


@pytest.mark.parametrize(
    "page",
    [
        {"home": "<p>Julie Martin : {}</p>"},
        {"home": "<p>Julie Roy, gérante : {}</p>"},
        {"home": "<p>Fondatrice de l'atelier, Julie Roy aime le chêne.</p><h2>Devis</h2><p>Julie Roy : {}</p>"},
        {"home": "<p>Vos hôtes</p><p>Julie et Paul Roy</p><p>{}</p>"},
        {"home": "<p>Pour toute question, appelez Julie Roy au {}</p>"},
        {"home": "<h2>Réservations</h2><p>Julie Roy<br>{}</p>"},
        {"home": "<p>Julie Roy<br>3 rue Haute, 40220 Tarnos<br>{}</p>"},
        {"home": "<p>3 rue Victor Hugo, {}</p>"},
        {"home": "<p>Julie Roy, gérante de la Menuiserie Martin : {}</p>"},
        {"home": "<p>WhatsApp : {}</p>"},
        {"home": "<p>Devis de fenêtres : {}</p>"},
        {"home": "<p>ZA Ambroise<br>{}</p>"},
        {"home": "<p>Julie Roy a aimé sa cuisine. Pour la vôtre, appelez-nous au {}</p>"},
        {"home": "<p>Agence Boulogne-Billancourt : {}</p>"},
        {"home": "<footer>Julie Roy - {}</footer>"},
        {"contact": "<h1>Contact</h1><p>Julie Roy : {}</p>"},
        {"legal": "<p>Julie Roy<br>{}</p>"},
        {"legal": NOTICE + "<h2>Directeur de la publication</h2><p>Julie Roy<br>{}</p>"},
    ],
)
def test_a_name_that_the_site_ties_to_the_company_keeps_its_contacts(contacts, page):
    host = site(**{name: html.format("06 71 45 12 90, jr40@orange.fr") for name, html in page.items()})
    assert contacts(host, code_postal="40220") == ("jr40@orange.fr", "+33671451290")


@pytest.mark.parametrize(("owner", "found"), [("Menuiserie Martin", None), ("Paul Durand", "pd@orange.fr")])
def test_a_director_of_publication_who_made_the_site_for_another_is_its_builder(contacts, owner, found):
    notice = f"Propriétaire : {owner}<br>Créateur : Paul Durand<br>Responsable publication : Paul Durand – pd@orange.fr"
    assert contacts(site(legal=notice))[0] == found


def test_a_webmaster_who_takes_every_title_is_not_the_owner(contacts):
    titles = ("Responsable publication", "Webmaster", "Délégué à la protection des données")
    notice = "Propriétaire : Menuiserie Martin" + "".join(
        f"<br>{title} : Paul Durand – pd@orange.fr" for title in titles
    )
    assert contacts(site(legal=notice))[0] is None


def test_a_card_gives_way_to_the_companys_own_contacts(contacts):
    page = "<h1>Contact</h1><p>Julie Roy : Tél. 06 71 45 12 90, jr@orange.fr</p>Atelier : 05 59 64 12 90, mm@orange.fr"
    assert contacts(site(contact=page)) == ("mm@orange.fr", "+33559641290")


def test_a_strangers_siren_is_left(made_up_web, verdict_of):
    notice = f"<p>Martin, 3 rue Haute, 40220 Tarnos</p><p>Nuagix SAS, 2 quai Vert, 56000 Vannes, SIREN {AGENCY}</p>"
    made_up_web.hosts["martin.fr"] = site(legal=notice)
    assert "siren_site" not in verdict_of("legal_mentions", site_web="martin.fr").values


def test_what_a_person_rejected_gives_way_to_the_next_best(contacts):
    host = site("contact@martin.fr, 04 78 45 12 90", "paul@martin.fr, 06 71 45 12 90")
    assert contacts(host, rejected="contact@martin.fr +33478451290") == ("paul@martin.fr", "+33671451290")

"""A contact is the company's only if the page offers it as such."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from siteproof.core.extract.contacts import offers
from siteproof.core.extract.introductions import Offer
from siteproof.core.extract.phone_numbers import phone_numbers
from siteproof.core.extract.withdrawals import WITHDRAWN
from siteproof.demo.web import Host
from siteproof.schemas.records import Company
from tests.core.extract.pages import page_of, site

BOTH, OWN = "06 71 45 12 90, jr40@orange.fr", "05 59 64 12 90, mm@orange.fr"
FOUND, OWN_FOUND = ("jr40@orange.fr", "+33671451290"), ("mm@orange.fr", "+33559641290")
PUBLISHER = "<p>Menuiserie Martin, 3 rue Haute, 40220 Tarnos.</p>"


@pytest.fixture
def verdicts(made_up_web, verdict_of):
    def read(**pages):
        made_up_web.hosts["martin.fr"] = site(**pages)
        made_up_web.hosts["bloomtheme.com"] = Host()
        row = {"nom": "Menuiserie Martin", "site_web": "martin.fr", "code_postal": "40220", "ville": "Tarnos"}
        return verdict_of("emails", **row), verdict_of("phones", **row)

    return read


@pytest.fixture
def contacts(verdicts):
    def read(**pages):
        emails, phones = verdicts(**{name: html.format(BOTH) for name, html in pages.items()})
        return emails.values.get("email"), phones.values.get("telephone")

    return read


NOT_OFFERED = [
    {"home": "<p>Le refuge cherche des familles. Contactez-les vite : {}</p>"},
    {"home": "<p>Le local est à louer. Voyez avec son propriétaire au {}</p>"},
    {"home": "<p>Billetterie du théâtre : {}</p>"},
    {"home": "<p>Sous garantie, contactez directement le SAV du fabricant au {}</p>"},
    {"home": "<p>La nuit, les urgences sont assurées par la société voisine : {}</p>"},
    {"home": "<p>Pour les clés, adressez-vous au gardien : {}</p>"},
    {"home": "<p>Nous travaillons avec une scierie du pays. Vous pouvez la joindre au {}</p>"},
    {"home": "<p>Les candidatures sont reçues par le cabinet Talentis : {}</p>"},
    {"home": "<h2>Avis clients</h2><p>Beau travail ! N'hésitez pas à m'appeler au {}</p>"},
    {"home": "<h2>À proximité</h2><ul><li>Réservation de vélos : {}</li></ul>"},
    {"home": "<h2>Livre d'or</h2><p>{}</p>"},
    {"home": "<footer>© Martin | Photographies : Lumen, {}</footer>"},
    {"home": "<footer>© Martin - Dessiné avec amour par Studio Gentiane, {}</footer>"},
    {"contact": "<h1>Contact</h1><p>Où dormir ? L'office de tourisme vous renseigne au {}</p>"},
    {"contact": "<h1>Contact</h1><p>Exemple : {}</p>"},
    {"legal": PUBLISHER + "<p>En cas de désaccord, vous pouvez saisir gratuitement Concordia, au {}</p>"},
    {"legal": PUBLISHER + "<p>Nos chantiers sont couverts par le cabinet Hervieu, tél. {}</p>"},
    {"legal": PUBLISHER + "<p>Nos chantiers sont couverts par une garantie prise auprès du cabinet Roy.<br>{}</p>"},
    {"home": "<p>Pour les serrures, adressez-vous de notre part à Clés Express : {}</p>"},
    {"legal": PUBLISHER + "<p>Téléphone de la chambre des métiers : {}</p>"},
    {"legal": "<h3>Où sont ces pages</h3><p>Nuagerie SAS<br>4 rue Basse, 59100 Roubaix<br>{}</p>"},
]

# No cue introduces these, and the nearest words are often those that the company would use.
UNCUED = [
    {"contact": "<h1>Contact</h1><h2>Débordés ?</h2><p>Essayez chez Monique et Paul. Ils sont charmants.</p><p>{}</p>"},
    {"home": "<h2>Vos aides</h2><p>Faites le point avec un conseiller neutre.</p><p>Tél. : {}</p>"},
    {"home": "<h2>Aux murs ce mois-ci</h2><p>Les aquarelles d'Ysé Kervadec sont à vendre.</p><p>Contact : {}</p>"},
    {"home": "<p>La fête du bois est organisée par le comité.</p><p>Renseignements : {}</p>"},
    {"home": "<p>La ressourcerie reprend vos chutes.</p><p>Accueil : {}</p>"},
    {"contact": "<h1>Contact</h1><p>Pour les vitres, voyez la miroiterie.</p><p>Rendez-vous : {}</p>"},
    {"home": "<p>Bienvenue.</p><h2>Le coin lecture</h2><p>{}</p>"},
    {"home": "<p>Pain frais chaque matin : {}</p>"},
    {"home": "<p>Bienvenue.</p><h3>Nos voisins</h3><p>Contact : 05 59 64 12 91</p><p>Portable : {}</p>"},
    {"home": "<footer>Envie d'un site comme celui-ci ? Je peux faire le vôtre ! Erwan, {}</footer>"},
    {"home": "<footer>Propulsé par Vitrinéo | {}</footer>"},
    {"home": "<footer><p>Carrosserie Monnet<br>ZA du Lac, 40220 Tarnos<br>{}</p></footer>"},
    {"contact": "<h1>Contact</h1><p>Le local voisin n'est pas à nous. Voyez M. Alibert, {}</p>"},
    {"contact": "<h1>Contact</h1><p>Un annuaire nous attribue à tort le {}</p>"},
    {"legal": PUBLISHER + "<p>Cabinet Vialatte et Fils</p><p>Téléphone du cabinet : {}</p>"},
    {"home": "<p>« Un travail superbe. Si vous hésitez, appelez-moi au {} »</p>"},
    {"contact": "<h1>Contact</h1><p>Les places ne dépendent pas de nous.</p><p>Bureau : {}</p>"},
    {"contact": "<h1>Contact</h1><p>Porte forcée : sans attendre, la brigade décroche jour et nuit au {}</p>"},
    {"contact": "<h1>Contact</h1><p>Garage du Lac<br>40220 Tarnos<br>{}</p>"},
    {"home": "<footer><a href='https://kiwi-bleu.fr/'>Kiwi Bleu</a> {}</footer>"},
    {"home": "<p>Garage du Lac<br>Tarnos<br>{}</p>"},
    {"home": "<p>Kiwi Bleu<br>Menuiserie<br>{}</p>"},
    {"home": "<p>Bienvenue.</p><h2>Vu au tableau</h2><p>Je vends ma remorque. Me contacter au {}</p>"},
    {"home": "<footer><h4>À propos de BatiPress</h4><p>10 avenue Foch, Paris</p><p>{}</p></footer>"},
    {"home": "<footer>Nos chutes partent à La Table Ouverte. Une heure à donner ? {}</footer>"},
    {"home": "<footer><p>Ma femme ouvre son cabinet.</p><p>Gaëlle Martin - {}</p></footer>"},
    {"legal": PUBLISHER + "<p>Tout litige va devant le bâtonnier, 1 place Haute, 40220 Tarnos.</p><p>Tél. {}</p>"},
    {"legal": "<p>Ce site est la propriété de la SARL Pneus Lambert, 9 rue Basse, 62000 Arras.</p><p>Tél. {}</p>"},
    {"contact": "<h1>Contact</h1><p>Marc Vuillemin<br>Podologue<br>{}</p>"},
    {"legal": PUBLISHER + "<p>Kiwi Bleu</p><p>{}</p>"},
    {"legal": "<h2>Vos données</h2><p>Notre délégué à la protection des données est Lexidata, joignable au {}</p>"},
]


@pytest.mark.parametrize("page", NOT_OFFERED + UNCUED)
def test_a_contact_given_for_something_else_is_left(contacts, page):
    assert contacts(**page) == (None, None)


@pytest.mark.parametrize(
    "page",
    [
        {"home": "<p>J'ai souvent les mains prises : un SMS au {}</p>"},
        {"home": "<p>Votre assureur veut un devis, appelez-nous au {}</p>"},
        {"home": "<p>Réservez chez Planity ou au {}</p>"},
        {"home": "<p>Nous vous conseillons de réserver au {}</p>"},
        {"home": "<p>Ne cherchez plus, un seul numéro suffit : {}</p>"},
        {"home": "<p>{} n'attendez plus !</p>"},
        {"home": "<p>Ancien numéro : <a href='tel:0559641291'>05 59 64 12 91</a> - Accueil : {}</p>"},
        {"home": "<p>Une porte qui coince ? {}</p>"},
        {"home": "<p>La Menuiserie Martin répond au {}</p>"},
        {"home": "<h2>Avis clients</h2><p>Beau travail.</p><p>Vous aussi, appelez-nous au {}</p>"},
        {"home": "<p><a href='/carte'>Voir la carte</a> <a href='tel:0671451290'>{}</a></p>"},
        {"home": "<p>Bâtiment Cap Ouest<br>3 rue Haute<br>40220 Tarnos<br>{}</p>"},
        {"legal": "<h2>Éditeur</h2><p>Clinique du Lac<br>3 rue Haute<br>40220 Tarnos<br>{}</p>"},
        {"home": "<h2>Un escalier en tête ?</h2><p>{}</p>"},
        {"home": "<p>Nous fabriquons des portes et des escaliers pour les écoles.</p><p>{}</p>"},
        {"home": "<h2>Notre métier</h2><p>Du bois du pays, acheté à des fournisseurs sûrs.</p><p>Tél. {}</p>"},
        {"home": "<h2>Le métier</h2><p>Nous savons écouter et conseiller.</p><p>Tél. {}</p>"},
        {"contact": "<h1>Contact</h1><p>Pôle Artisanal Kerlan :</p><p>Vous pouvez me joindre au {}</p>"},
        {"home": "<p>MENUISERIE MARTIN - Le Kertoff - 40220 TARNOS<br>{}</p>"},
        {"contact": "<h1>Contact</h1><p>Le Grand Bourdieu<br>40220 Tarnos<br>{}</p>"},
        {"contact": "<h1>Contact</h1><p>Intervention dans les Landes et au Pays Basque</p><p>{}</p>"},
        {"contact": "<h1>Contact</h1><p>Julien Dupont<br>Menuisier ébéniste<br>{}</p>"},
        {"home": "<footer><a href='/n'>Escaliers</a> <a href='/a'>Actualités</a> {} <a href='/b'>Blog</a></footer>"},
        {"legal": PUBLISHER + "<p>Immatriculée au Registre du Commerce et des Sociétés de Dax<br>{}</p>"},
        {"home": "<p>Pour connaître nos délais, appelez Mireille au {}</p>"},
        {"home": "<h2>Rendez-vous</h2><p>Sur Doctolib ou au {}</p>"},
        {"home": "<p>Menuiserie Martin</p><p>Le Haut Fayet</p><p>40220 Tarnos</p><p>{}</p>"},
        {"contact": "<h1>Contact</h1><p>Contactez notre directrice, Aurore Guérin, au {}</p>"},
        {"home": "<footer><ul><li>Nos fournisseurs</li><li>{}</li></ul></footer>"},
        {"home": "<p>Méfiez-vous des arnaques : notre seul numéro est le {}</p>"},
        {"contact": "<h1>Contact</h1><p>Escaliers et parquets : {}</p>"},
        {"legal": "<p>Site édité par Les Copeaux, {}</p>"},
        {"legal": "<p>Société représentée par Julie Roy, {}</p>"},
        {"legal": "<h2>Éditeur</h2><p>Les Copeaux SAS, 4 rue Basse, 40220 Tarnos, {}</p>"},
    ],
)
def test_a_contact_that_is_offered_is_kept(contacts, page):
    assert contacts(**page) == FOUND


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    name=st.from_regex(r"[BDFKZ](?:[aiou][kvxz]){3}", fullmatch=True),
    sentence=st.sampled_from(["Merci à {} pour tout.", "Ce mois-ci, {} expose ici.", "Bois fourni par {}."]),
    label=st.sampled_from(["", "Tél. : ", "Contact : ", "Réservations au ", "3 rue Basse, 40220 Tarnos<br>"]),
    title=st.sampled_from(["Menuiserie Martin", "Contact"]),
)
def test_any_unknown_name_parts_a_contact_from_the_company(name, sentence, label, title):
    def offer(lead):
        page = page_of(f"<h1>{title}</h1><p>{lead}</p><p>{label}06 71 45 12 90</p>")
        [found] = offers(phone_numbers(page), page, Company(nom="Menuiserie Martin", code_postal="40220")).values()
        return found

    assert offer(sentence.format(name)) <= Offer.NONE < offer("")


@pytest.mark.parametrize("name", ["Camping La Côte Sauvage", "Hôtel Le Petit Billot", "Gîte Les Trois Chênes"])
def test_the_companys_own_sign_is_no_strangers(name):
    page = page_of(f"<h1>Bienvenue</h1><footer>© {name} · Tél. 05 59 64 12 90</footer>")
    assert list(offers(phone_numbers(page), page, Company(nom=name)).values()) == [Offer.PLAIN]


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Contact us</h1><p>Unit 4, Kirkstall Estate<br>Leeds<br>West Yorkshire<br>LS6 2AB<br>Tel: {}</p>",
        "<h1>Contact us</h1><h3>Opening Hours</h3><p>Monday to Friday, 9am - 5pm</p><p>Phone: {}</p>",
        "<h1>Welcome</h1><footer>Harper Joinery Ltd, 12 High Street, Leeds LS6 2AB. Tel: {}</footer>",
    ],
)
def test_a_british_address_or_timetable_is_no_ones_name(html):
    page = page_of(html.format("0113 274 5190"))
    row = Company(nom="Harper Joinery", code_postal="LS6 2AB", ville="Leeds", pays="GB")
    assert list(offers(phone_numbers(page, "GB"), page, row).values()) == [Offer.PLAIN]


@pytest.mark.parametrize(
    "home",
    [
        "<p>Attention, le 06 71 45 12 90 est celui d'une voisine.</p>",
        "<p>06 71 45 12 90</p><p>Ce numéro est celui de Kiwi Bleu.</p>",
        "<p>Un faux prospectus dit : « Menuiserie Martin, devis gratuit, menuiseriemartin@gmail.com ».</p>",
    ],
)
def test_what_surrounds_a_contact_may_disown_it(contacts, home):
    assert contacts(home=home) == (None, None)


@pytest.mark.parametrize(
    ("more", "phone"),
    [
        ("", None),
        (f"<p>{'Du chêne, du hêtre. ' * 8}</p><p>Portes de placard : 06 71 45 12 90</p>", "+33671451290"),
        ("<p>contact@martin.fr</p>", "+33671451290"),
        ("<footer>contact@martin.fr</footer>", None),
    ],
    ids=["alone", "repeated", "beside an own address", "in another section"],
)
def test_a_number_that_nothing_introduces_needs_a_second_sign(contacts, more, phone):
    assert contacts(home=f"<p>Escaliers sur mesure : 06 71 45 12 90</p>{more}")[1] == phone


def test_an_address_with_a_part_of_the_name_is_not_tied_by_it(made_up_web, contacts):
    made_up_web.hosts["menuiserie.fr"] = Host()
    network = "<h3>Le réseau</h3><p>Martin France, 69002 Lyon<br>siege@menuiserie.fr</p>"
    assert contacts(contact=f"<h1>Contact</h1>{PUBLISHER}{network}")[0] is None


def test_a_likely_contact_gives_way_to_a_plain_one_on_the_contact_page(contacts):
    assert contacts(home="<p>Urgence sécurité bois : {}</p>", contact=f"<p>Accueil : {OWN}</p>") == OWN_FOUND


@pytest.mark.parametrize(("own", "found"), [("05 59 64 12 90", (None, "+33559641290")), ("06 71 45 12 90", FOUND)])
def test_an_address_goes_with_the_number_on_its_card(contacts, own, found):
    assert contacts(home="<h3>Bois et Forêts</h3><p>{}</p>" + f"<footer>{own}</footer>") == found


@pytest.mark.parametrize(
    "home",
    [
        "<p>Le 06 71 45 12 90 n'aboutit plus. L'adresse jr40@orange.fr a été piratée.</p>",
        "<p>Ancien numéro : 06 71 45 12 90<br>N'utilisez plus jr40@orange.fr</p>",
        "<p>Des gens se font passer pour nous depuis le 06 71 45 12 90 et l'adresse jr40@orange.fr.</p>",
    ],
)
def test_a_withdrawn_contact_is_left_even_where_it_still_stands(verdicts, home):
    for verdict in verdicts(home=f"{home}<footer>{BOTH}</footer>"):
        assert (verdict.values, verdict.evidence[0].note) == ({}, WITHDRAWN)


@pytest.mark.parametrize(
    "home",
    [
        f"<p>Tél. <del>{BOTH}</del> {OWN}</p>",
        f"<p>Notre ancien numéro, le 06 71 45 12 90 est remplacé par le {OWN}</p>",
        f"<footer>hello@bloomtheme.com - Jouer comporte des risques : appelez le 09 74 75 13 13</footer><p>{OWN}</p>",
        "<table><tr><th>Fax</th><th>Standard</th><th>E-mail</th></tr>"
        "<tr><td>05 59 64 12 91</td><td>05 59 64 12 90</td><td>mm@orange.fr</td></tr></table>",
    ],
    ids=["struck out", "replaced", "theme and helpline", "column of faxes"],
)
def test_the_contact_in_use_is_taken(contacts, home):
    assert contacts(home=home) == OWN_FOUND

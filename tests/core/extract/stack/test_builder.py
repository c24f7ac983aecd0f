import pytest

from siteproof.core.extract.stack.builder import Basis, builder_of
from siteproof.core.web.page import AS_HTML, Page
from siteproof.schemas.records import Company
from tests.core.extract.stack.pages import html, page

MARTIN = Company(nom="SARL Plomberie Martin")
LINK = '<a href="https://www.pixel-landes.fr/">Pixel Landes</a>'
LINKED = "Pixel Landes (pixel-landes.fr)"
KIWI = '<a href="https://kiwi.fr/">Kiwi</a>'
THEIR_POLICY = '<footer><a href="https://pixel-landes.fr/privacy-policy/">Privacy policy</a></footer>'


def label(*pages):
    builder = builder_of(pages, MARTIN)
    return builder and builder.label


def in_footer(credit):
    return label(page(f"<footer><p>{credit}</p></footer>"))


def in_legal_notice(text):
    return label(page(), page(f"<h1>Mentions légales</h1>{text}<p>{'Texte. ' * 80}</p>", path="/mentions-legales"))


@pytest.mark.parametrize(
    ("credit", "builder"),
    [
        (f"© 2024 Martin | Site réalisé par {LINK}", LINKED),
        (f"© 2024 Martin - Réalisation : {LINK} - Tous droits réservés", LINKED),
        (f"Une réalisation {LINK}", LINKED),
        (f"Création de site internet {LINK}", LINKED),
        (f"Conçu avec ♥ par l'agence {LINK}", LINKED),
        (f"Website designed &amp; built by {LINK}", LINKED),
        (f"Made with ❤️ by {LINK}", LINKED),
        (f"Site internet créé et référencé par {LINK}", LINKED),
        (f"Propulsé par WordPress. Design : {LINK}", LINKED),
        ('Website by <a href="https://themediabarn.uk/">The Media Barn</a>', "The Media Barn (themediabarn.uk)"),
        ('Web design by <a href="https://lumiline.com/">Lumiline</a>', "Lumiline (lumiline.com)"),
        ('Designed by <a href="https://agence-lumi.com/">Lumi</a>', "Lumi (agence-lumi.com)"),
        ('Développé par <a href="https://lumiline.com/">Lumiline</a>', "Lumiline (lumiline.com)"),
        ("Website by Tallow &amp; Pixel. All rights reserved", "Tallow & Pixel"),
        ('Site par <a href="https://kiwi.dev/">kiwi</a>', "kiwi (kiwi.dev)"),
        ('Réalisé par <a href="https://pixel.fr/"><img alt="Pixel" src="p.png"></a>', "pixel.fr"),
        ('Développé par <a href="https://www.linkedin.com/in/zoe-roy">Zoé Roy</a>', "Zoé Roy"),
        (f"© 2024 Martin · Design &amp; développement : {LINK}", LINKED),
        (f"© 2024 Martin. Tous droits réservés. Réalisation {LINK}", LINKED),
        (f"© 2024 Martin - by {LINK}", LINKED),
        (f"© 2024 {LINK}", LINKED),
        ("© 2019 Pixel Web", "Pixel Web"),
        (f"Mentions légales | Plan du site | {LINK}", LINKED),
        ('© 2024 Martin | <a href="https://kiwi.fr/">Kiwi</a>', "Kiwi (kiwi.fr)"),
        (f"Propulsé par {LINK}", LINKED),
        (f"Site signé {LINK}", LINKED),
        ("Site web propulsé par Zoé Roy", "Zoé Roy"),
        ("Fait avec ❤️ par Zoé Roy", "Zoé Roy"),
        ("Fait avec ❤️ à Bordeaux par Zoé Roy", "Zoé Roy"),
        ("Conçu et développé par <b>Zoé Roy</b> — 2025", "Zoé Roy"),
        ("Conception &amp; réalisation : Création Web 33", "Création Web 33"),
        ("Site créé par l’agence Les Envahisseurs, SARL", "Les Envahisseurs"),
        ('Site réalisé par <a href="mailto:zoe@roy.fr">Zoé Roy</a>', "Zoé Roy"),
        ("Site réalisé par pixel-landes.fr", "pixel-landes.fr"),
        ('<a href="https://kiwi.fr/" title="Création de site internet à Dax"><img src="k.png"></a>', "kiwi.fr"),
        ('<a href="https://kiwi.fr/">Agence web Dax</a>', "kiwi.fr"),
        ('<a href="https://kiwi.fr/">Site réalisé par Kiwi</a>', "Kiwi (kiwi.fr)"),
        ('<a href="https://www.incomm.fr/"><img src="i.png"></a>', "Incomm (incomm.fr)"),
        ('Site réalisé par <a href="https://www.solocal.com/">Solocal</a>', "Solocal (solocal.com)"),
        (f"Codé avec ♥ par {LINK}", LINKED),
        (f"Hébergé et réalisé par {LINK}", LINKED),
        (f"Fièrement réalisé par {LINK}", LINKED),
        (f"Création et référencement du site par {LINK}", LINKED),
        (f"Photos Paul Petit. Site réalisé en 2020 par {LINK}", LINKED),
        (f"Logo et site réalisés par {LINK}", LINKED),
        (f"{KIWI}, agence web à Dax", "Kiwi (kiwi.fr)"),
        (f"© Martin | Site : {KIWI}", "Kiwi (kiwi.fr)"),
        (f"© Martin</p><p>{KIWI}", "Kiwi (kiwi.fr)"),
        (f"Mentions légales - {KIWI} - Plan du site", "Kiwi (kiwi.fr)"),
        (f"© Martin | Hébergé par <a href='https://nuage.fr/'>Nuage</a> | {KIWI}", "Kiwi (kiwi.fr)"),
        ('© Martin <a href="https://kiwi.fr/"><img src="k.png"></a>', "kiwi.fr"),
        ('<a href="https://kiwi.fr/">Réalisation Kiwi</a>', "kiwi.fr"),
        ('<a href="https://kiwi.fr/creation-site-internet-dax">Kiwi</a>', "Kiwi (kiwi.fr)"),
        ('Site réalisé par <a href="https://zoe.wixsite.com/web">Zoé Roy</a>', "Zoé Roy (zoe.wixsite.com)"),
        ('Site réalisé par <a href="https://votresite.fr/">Votre Site</a>', "Votre Site (votresite.fr)"),
        ("Site réalisé par kiwi", "kiwi"),
        ('Site créé par <a href="https://kiwi.fr/">Le Kiwi numérique</a>', "Le Kiwi numérique (kiwi.fr)"),
        ("Création de site : Kiwi", "Kiwi"),
        ("© Martin - Réalisation Kiwi", "Kiwi"),
        ("© Kiwi Communication 2019", "Kiwi Communication"),
        ("© 2021 Agence Kiwi", "Agence Kiwi"),
        ("© 2021 Geoboost", "Geoboost (geoboost.fr)"),
    ],
)
def test_footer_credits(credit, builder):
    assert in_footer(credit) == builder


@pytest.mark.parametrize(
    "credit",
    [
        'Protégé par reCAPTCHA. <a href="https://policies.google.com/privacy">Confidentialité</a>',
        'Fièrement propulsé par <a href="https://wordpress.org/">WordPress</a>',
        'Designed by <a href="https://www.elegantthemes.com/">Elegant Themes</a>',
        'Designed by <a href="https://raratheme.com/">Rara</a>',
        'Thème Zakra | Développé par <a href="https://zakra.io/">Zakra</a>',
        '© Martin | Designed by <a href="https://www.lumiline.com/">Lumiline</a>',
        'Made with ♥ by <a href="https://pixelorchard.io/">Pixel Orchard</a>',
        'Developed by <a href="https://lumiline.com/"><img src="l.png"></a>',
        'Développé par <a href="https://lumiline.com/">Lumiline</a>. Propulsé par WordPress.',
        'Theme design by <a href="https://andersnoren.se/">Anders Norén</a>',
        "Site créé par Wix.com",
        "Site réalisé par OVH",
        "Site réalisé par Plomberie Martin",
        "© Jean Dupont - Site réalisé par Jean Dupont",
        "Site réalisé par nos soins",
        "Site réalisé par Votre Agence",
        "Photos réalisées par Studio Lumière",
        "Logo réalisé par Studio Lumière",
        "Créé par Jean Dupont en 1990, notre atelier vous accueille",
        "Chaque chantier est réalisé par Jean Dupont",
        "Création : 1990",
        "<a href='/a'>Création</a><br><a href='/b'>Entretien</a>",
        f"Nos partenaires : {LINK}",
        f"© Martin, membre du réseau {LINK}",
        f"© Martin - Hébergé par {LINK}",
        f"© Martin - Crédits photos : {LINK}",
        '© Martin | <a href="https://capeb.fr/">CAPEB</a> | <a href="https://qualibat.com/">Qualibat</a>',
        '© Martin | <a href="https://mairie-tarnos.fr/">Mairie de Tarnos</a>',
        '<a href="https://qualibat.com/"><img src="q.png" alt="Qualibat"></a>',
        '<a href="https://www.pagesjaunes.fr/pros/123">Notre fiche PagesJaunes</a>',
        'Site réalisé avec <a href="https://inconnu.io/">Inconnu</a>',
        'Powered by <a href="https://getgrav.org/">Grav</a>',
        'Mentions légales | Licencié <a href="https://ffbt.fr/">FFBT</a>',
        '© 2024 <a href="https://hectoflex.fr/">Hectoflex</a>',
        "Powered by Bludit",
        "Fait avec ❤️ à Bordeaux",
        "Made with love in France",
        '© Martin | <a href="https://resa.example/">Réserver</a>',
        '© Martin | <a href="https://webmail.nuage.fr/">Webmail</a>',
        '© Martin <a href="https://www.qualibat.com/"><img src="q.png"></a>',
        '© Martin</p><p><a href="https://kiwi.fr/"><img src="k.png"></a>',
        'Designed by <a href="https://kiwi.fr/themes/lime">Kiwi</a>',
        f"© Martin | Paiement sécurisé par {KIWI}",
        f"© Martin | Icons made by {KIWI}",
        "© Martin - Réalisation Maçonnerie",
    ],
)
def test_footers_that_credit_no_builder(credit):
    assert in_footer(credit) is None


@pytest.mark.parametrize(
    ("text", "builder"),
    [
        ("<p>Webmaster : Zoé Roy – zoe@example.fr</p><p>Hébergeur : OVH</p>", "Zoé Roy"),
        ("<h2>Réalisation et hébergement</h2><p>Pixel Landes</p><p>3 rue Haute</p>", "Pixel Landes"),
        ("<h2>Conception du site</h2><p>Raison sociale : Pixel Landes</p>", "Pixel Landes"),
        (f"<p>Ce site a été conçu et développé par la société {LINK}, 3 rue Haute.</p>", LINKED),
        ("<p>Gérant : Jean Dupont</p><p>Webmaster : Jean Dupont</p>", None),
        ("<p>Gérant : Jean Dupont</p><p>Webmaster : M. DUPONT Jean</p>", None),
        ("<p>Lors de l'usage du Site par Paul, ou du Site par l’Utilisateur.</p>", None),
        ("<p>Tout compte Créé par l’Utilisateur est personnel.</p>", None),
        (f"<p>Responsable publication : Pixel Landes</p><p>Webmaster : {LINK}</p>", LINKED),
        ("<p>Designed by Zoé Roy.</p><p>Developed by Pixel Landes.</p>", "Pixel Landes"),
        ("<h4>Conception du site Martin :</h4><p>Pixel Landes</p>", "Pixel Landes"),
        ("<h2>Prestataire</h2><p>Pixel Landes</p>", "Pixel Landes"),
        ("<dl><dt>Réalisation</dt><dd>Zoé Roy</dd><dt>Hébergeur</dt><dd>Nuage</dd></dl>", "Zoé Roy"),
        ("<h2>4. Conception</h2><p>Le site a été conçu par :</p><p>Développeuse : Zoé Roy</p>", "Zoé Roy"),
        ("<p>La conception et le développement du site ont été confiés à Pixel Landes.</p>", "Pixel Landes"),
        ("<p>Le webmaster est Zoé Roy.</p>", "Zoé Roy"),
        ("<h2>Crédits</h2><p>Design et développement : Zoé Roy</p><p>Photos : Paul Petit</p>", "Zoé Roy"),
        ("<p>Propriétaire : Plomberie Martin</p><p>Éditeur : Pixel Landes, 3 rue Haute</p>", "Pixel Landes"),
        ("<p>Responsable de publication : Zoé Roy</p><p>Site conçu par Zoé Roy</p>", "Zoé Roy"),
        ("<p>Responsable de publication : Zoé Roy</p><p>Webmaster : Zoé Roy</p>", None),
        ("<p>Éditeur : Holding Durand, 3 rue Haute</p>", None),
        ("<h2>Crédits</h2><p>Paul Petit</p>", None),
        ("<h2>Conception</h2><p>Toute reproduction est interdite.</p>", None),
        ("<p>Webmaster : Personne en charge des mises à jour</p>", None),
        ("<p><a href='/m'>Maintenance</a></p><p><a href='/d'>Dépannage</a></p>", None),
        ("<p>Prestataire de paiement : Banque Durand</p>", None),
        ("<p>Conception du site : équipe interne</p>", None),
        ("<p>Réalisation : [À compléter]</p>", None),
        ("<p>Webmaster :</p><p>Hébergeur : Nuage SAS</p>", None),
        ("<p>Hébergement : Nuage SAS</p><p>Crédits photos : Studio Lumière</p>", None),
        ("<p>Date de création : Janvier 2020</p>", None),
        ("<p>Crédits photos : Paul Petit</p><p>Réalisation : Kiwi</p>", "Kiwi"),
        ("<p>Ce site est une création de l'agence Kiwi.</p>", "Kiwi"),
        ("<p>Le site est la propriété de la Plomberie Martin et a été réalisé par Kiwi.</p>", "Kiwi"),
        ("<h2>Hébergement et réalisation</h2><p>Kiwi</p>", "Kiwi"),
        ("<h2>Conception / Développement / Web design</h2><p>Kiwi</p>", "Kiwi"),
        ("<p>Site réalisé par la graphiste et webdesigner Zoé Roy</p>", "Zoé Roy"),
        ("<h2>Réalisation du site</h2><p>https://www.kiwi.fr</p>", "kiwi.fr"),
        ('<h2>Réalisation du site</h2><a href="https://kiwi.fr/"><img src="k.png"></a><h2>Litiges</h2>', "kiwi.fr"),
        (f"<p>{'Article. ' * 1200}</p><p>Réalisation : Kiwi</p><p>{'Article. ' * 400}</p>", "Kiwi"),
        ("<p>Hébergeur : Linkeo, 3 rue Haute</p>", "Linkeo (linkeo.com)"),
        ("<h3>Conception du site et stratégie numérique</h3><p>Kiwi</p>", "Kiwi"),
        ("<p>Hébergement réalisé par Nuage</p>", None),
        ("<p>Nous sommes inscrits sur artisan-local.fr.</p>", None),
        ("<p>Zoé Roy, webmaster</p><p>Litiges</p>", None),
        ("<p>Plomberie Martin, SIRET 552 032 534, 40220 Tarnos</p><p>Éditeur : Kiwi, 56000 Vannes</p>", "Kiwi"),
        ("<p>Plomberie Martin, SIRET 552 032 534, 40220 Tarnos</p><p>Éditeur : Kiwi, 40220 Tarnos</p>", None),
    ],
)
def test_legal_notices(text, builder):
    assert in_legal_notice(text) == builder


def test_a_credit_in_the_body_is_about_the_work_and_not_the_site():
    assert label(page(f"<p>Réalisation : {LINK}</p><p>{'Une salle de bains. ' * 30}</p><footer>©</footer>")) is None


@pytest.mark.parametrize("credit", ["Réalisé par Kiwi", KIWI])
def test_a_cookie_banner_may_follow_an_unmarked_footer(credit):
    banner = "<p>Nous utilisons des cookies. <a href='#'>Gérer</a></p>" * 120
    assert label(page(f"<div>© Martin | {credit}</div>{banner}")).startswith("Kiwi")


def test_a_lone_link_to_whom_the_site_writes_about_is_not_a_signature():
    foot = f"<p>{'Une salle de bains. ' * 30}</p><footer>© Martin | {KIWI}</footer>"
    assert label(page(foot)) == "Kiwi (kiwi.fr)"
    assert label(page(foot), page(f"<p>Nous posons les chaudières Kiwi.</p>{foot}", path="/contact")) is None


@pytest.mark.parametrize(
    ("author", "footer", "builder"),
    [
        ("Kiwi - agence web à Dax", "", "Kiwi"),
        ("Kiwi", '<a href="https://kiwi.fr/"><img src="k.png"></a>', "kiwi.fr"),
        ("Kiwi", "", None),
        ("Futur Digital", "", "Futur Digital (futurdigital.fr)"),
        ("Jalis", "", "Jalis (jalis.fr)"),
        ("Agence Cortex", "", "Cortex (agence-cortex.fr)"),
    ],
)
def test_the_author_tag_needs_a_second_sign(author, footer, builder):
    assert label(page(f"<footer>{footer}</footer>", f'<meta name="author" content="{author}">')) == builder


def test_a_site_on_an_agencys_platform_is_its_work():
    source = html().encode()
    assert (
        label(Page("https://martin.site-privilege.pagesjaunes.fr/", source, headers=AS_HTML)) == "Solocal (solocal.com)"
    )


def test_a_credit_that_could_be_the_themes_counts_once_the_legal_notice_names_its_maker():
    home = page('<footer>Designed by <a href="https://lumiline.com/">Lumiline</a></footer>')
    notice = f"<h1>Mentions légales</h1><p>Pour un incident, voir Lumiline.</p><p>{'Texte. ' * 80}</p>"
    assert label(home) is None
    assert label(home, page(notice, path="/mentions-legales")) == "Lumiline (lumiline.com)"


def test_the_maker_of_a_plug_in_signs_its_theme_and_not_the_site():
    plug_in = '<script src="/wp-content/plugins/kiwi-booking/main.js"></script>'
    assert label(page(f"<footer>Designed by {KIWI}</footer>", plug_in)) is None
    assert label(page(f"<footer>Réalisé par {KIWI}</footer>", plug_in)) == "Kiwi (kiwi.fr)"


@pytest.mark.parametrize(("publisher", "builder"), [("Plomberie Martin", "Kiwi (kiwi.fr)"), ("Kiwi SAS", None)])
def test_a_linked_copyright_holder_is_the_builder_if_the_notice_names_another_owner(publisher, builder):
    foot = f"<p>{'Texte. ' * 80}</p><footer>© 2024 {KIWI}</footer>"
    notice = page(f"<h1>Mentions légales</h1><p>Le site appartient à {publisher}.</p>{foot}", path="/mentions-legales")
    assert label(page(foot), notice) == builder


def test_a_theme_counts_only_beside_a_link_to_its_namesake():
    theme = '<link rel="stylesheet" href="/wp-content/themes/pixellandes-child/style.css">'
    assert builder_of([page(LINK, theme)], MARTIN).basis is Basis.THEME
    assert label(page(LINK, theme)) == "pixel-landes.fr"
    assert label(page("", theme)) is None


def test_legal_links_must_be_on_every_page_and_stand_in_for_the_sites_own():
    first, second = page(THEIR_POLICY), page(THEIR_POLICY, path="/contact")
    assert label(first, second) == "pixel-landes.fr"
    assert label(first) is None
    assert label(first, second, page(path="/tarifs")) is None
    assert label(page(f'<a href="/mentions-legales">Mentions légales</a>{THEIR_POLICY}'), second) is None


@pytest.mark.parametrize("host", ["policies.google.com", "www.cnil.fr", "stripe.com", "plomberie-martin.com"])
def test_legal_links_to_infrastructure_or_the_company_name_nobody(host):
    link = THEIR_POLICY.replace("pixel-landes.fr", host)
    assert label(page(link), page(link, path="/contact")) is None


@pytest.mark.parametrize(("host", "is_only_a_lead"), [("pixel-landes.fr", False), ("reseau-des-artisans.fr", True)])
def test_legal_links_to_what_may_be_a_franchisor_fill_no_cell(host, is_only_a_lead):
    link = THEIR_POLICY.replace("pixel-landes.fr", host)
    assert builder_of([page(link), page(link, path="/contact")], MARTIN).is_only_a_lead == is_only_a_lead


@pytest.mark.parametrize(
    ("signed", "is_only_a_lead"),
    [
        ('<a href="https://kalvorix.fr/"><img src="k.png"></a>', True),
        ('<a href="https://kalvorix.fr/">Kalvorix</a>', True),
        ('<a href="https://studio-kalvorix.fr/">Studio Kalvorix</a>', True),
        ('<a href="https://weber-freres.fr/">Weber</a>', True),
        ('<a href="https://kalvorix-web.fr/">Kalvorix Web</a>', False),
        ("Réalisation Kalvorix", False),
    ],
)
def test_a_name_by_the_copyright_line_fills_the_cell_only_if_it_says_that_it_makes_sites(signed, is_only_a_lead):
    assert builder_of([page(f"<footer>© Martin | {signed}</footer>")], MARTIN).is_only_a_lead == is_only_a_lead


def test_a_theme_named_after_what_may_be_a_network_fills_no_cell():
    theme = '<link rel="stylesheet" href="/wp-content/themes/kalvorix/style.css">'
    assert builder_of([page('<a href="https://kalvorix.fr/a">Le réseau</a>', theme)], MARTIN).is_only_a_lead


def test_a_list_of_suppliers_policies_names_nobody():
    suppliers = "".join(THEIR_POLICY.replace("pixel-landes", f"fournisseur{number}") for number in range(300))
    assert label(page(suppliers), page(suppliers, path="/contact")) is None


def test_a_credit_outranks_legal_links():
    credited = page(f"{THEIR_POLICY}<footer>Website by Tallow Studio</footer>", path="/contact")
    assert label(page(THEIR_POLICY), credited) == "Tallow Studio"

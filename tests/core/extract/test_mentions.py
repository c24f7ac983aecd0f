from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import luhn

from siteproof.core.extract.addresses import addresses, uk_addresses
from siteproof.core.extract.attribution import Speaker
from siteproof.core.extract.email_addresses import addresses_for_choice, email_addresses
from siteproof.core.extract.identifiers import UNLABELLED, sirens
from siteproof.core.extract.json_ld import json_ld
from siteproof.core.extract.links import Link, footer_urls, links
from siteproof.core.extract.page_text import page_text
from siteproof.core.extract.phone_numbers import FAX, phone_numbers
from tests.core.extract.pages import OWN, page_of

ADDRESS = "jean.roux@martin.fr"


def cloudflare(address, key=0x5A):
    return bytes([key, *(byte ^ key for byte in address.encode())]).hex()


def linked_data(text):
    return f'<script type="application/ld+json">{text}</script>'


@pytest.mark.parametrize(
    ("html", "form"),
    [
        ('<A HREF="MAILTO:Jean.Roux%40martin.fr?cc=x@y.fr">Écrire</A>', "mailto"),
        ("<a href=mailto:jean.roux@martin.fr>Écrire</a>", "mailto"),
        ('<a href="&#109;ai&#108;to:jean.roux&#64;martin.fr"><i></i></a>', "mailto"),
        ("<span>Courriel</span><span>jean.roux@martin.fr</span><span>Horaires</span>", "texte"),
        ("<p>Écrivez à jean.roux@martin.fr.Nous répondons vite", "texte"),
        ("<p>Un devis : <span>je</span><span>an.roux@mar</span><span>tin.f</span>r<b>Horaires</b>", "texte"),
        ("<p>Écrivez à jean.<b>roux@martin.fr</b>", "texte"),
        ("<b>Service client</b><span>jean.roux@martin.fr</span><small>réponse rapide</small>", "texte"),
        ('<span class="material-icons">drafts</span>jean.roux@martin.fr', "texte"),
        ("<p>jean.roux<span hidden>.pasdepub</span>@martin.fr", "texte"),
        ('<style>.z { display: none }</style><p>jean.<i class="z">x</i>roux@martin.fr', "texte"),
        ('<p>jean.roux@<span class="d-none">ab.</span>martin.fr', "texte"),
        ('<div style="display: none"><a href="mailto:piege@martin.fr">x</a></div>jean.roux@martin.fr', "texte"),
        ("<template><p>paul@roux.fr</p></template><p>'jean.roux@martin.fr'", "texte"),
        ("<p>Il n'y a qu'jean.roux@martin.fr", "texte"),
        ('<a href="jean.roux@martin.fr">Écrire</a>', "mailto"),
        ('<form action="mailto:jean.roux@martin.fr" method="post"></form>', "mailto"),
        ('<meta itemprop="email" content="jean.roux@martin.fr">', "microdonnées"),
        ("<p>✉jean.roux@martin.fr", "texte"),
        ("<p>Mail:jean.roux@martin.fr.", "texte"),
        ("<p>04 78 45 12 90-jean.roux@martin.fr", "texte"),
        ("<p>jean.roux<span>@</span>martin<b>.fr</b>", "texte"),
        ('<p>jean.roux@<span style="display:none">null</span>martin.fr', "texte"),
        ("<p>jean.roux&#x40;martin&#46;fr", "entités HTML"),
        (f'<span data-cfemail="{cloudflare(ADDRESS)}">[email&#160;protected]</span>', "encodage Cloudflare"),
        (f'<a href="/cdn-cgi/l/email-protection#{cloudflare(ADDRESS)}">Écrire</a>', "encodage Cloudflare"),
        ("<p>jean.roux [at] martin.fr", "écriture déguisée"),
        ("<p>jean[point]roux(arobase)martin(point)fr", "écriture déguisée"),
        ("<p>jean point roux arobase martin point fr", "écriture déguisée"),
        ("<p>jean dot roux at martin dot fr", "écriture déguisée"),
        ("<p>jean.roux @ martin.fr", "écriture déguisée"),
        ("<p>jean.roux(@)martin.fr", "écriture déguisée"),
        ("<script>var u='jean.roux';var d='martin.fr';document.write(u+'@'+d)</script>", "assemblé par un script"),
        (
            "<script>var addy1 = 'j&#101;an.roux' + '&#64;'; addy1 = addy1 + 'martin' + '&#46;' + 'fr';</script>",
            "assemblé par un script",
        ),
        (
            f'<joomla-hidden-mail first="{b64encode(b"jean.roux").decode()}" last="{b64encode(b"martin.fr").decode()}">'
            "Adresse protégée</joomla-hidden-mail>",
            "assemblé par un script",
        ),
        (linked_data('{"@type": "Plumber", "email": "mailto:jean.roux@martin.fr",}'), "JSON-LD"),
        (
            '<div id="app"></div><script type="application/json">{"m":"jean.roux\\u0040martin.fr"}</script>',
            "données embarquées",
        ),
        ('<script>self.__next_f.push([1,"{\\"children\\":\\"jean.roux@martin.fr\\"}"])</script>', "données embarquées"),
    ],
)
def test_an_address_is_read_however_written(html, form):
    assert [(found.value, found.form) for found in email_addresses(page_of(html))] == [(ADDRESS, form)]


@pytest.mark.parametrize(
    "html",
    [
        '<img src="logo@2x.png"><p>logo@2x.png et photo@3x.webp',
        '<input placeholder="paul@roux.fr"><textarea>paul@roux.fr</textarea><!-- paul@roux.fr -->',
        '<p>https://8c4075@o1.ingest.roux.io/18</p><script>var dsn="ab@roux.io"</script>',
        "<p>Suivez-nous @martin.paris, visit us at martin.fr or at www.martin.fr, book @ martin.fr",
        "<p>andré@martin.fr, sœur@martin.fr",
        '<p data-tip="a > b paul@roux.fr">Bonjour',
        '<div itemprop="author"><meta itemprop="email" content="paul@roux.fr"></div>',
        f'<p>Page coupée <a data-cfemail="{cloudflare("office@martin.co.uk")[:-6]}',
        linked_data('{"@type": "WebSite", "creator": {"@type": "Organization", "email": "studio@pixel.fr"}}'),
    ],
)
def test_what_only_looks_like_an_address(html):
    assert email_addresses(page_of(html)) == []


@pytest.mark.parametrize(
    ("written", "address"),
    [
        ("anne.o’neil@martin.fr", "anne.o'neil@martin.fr"),
        ("contact@café.fr", "contact@xn--caf-dma.fr"),
        ("<b>Con</b>tact@martin.fr", "contact@martin.fr"),
        ("<title>Atelier Roux</title><b>Atelier</b>roux@orange.fr", "atelierroux@orange.fr"),
        ("<title>Atelier Roux</title><b>Direction</b>roux@orange.fr", "roux@orange.fr"),
        ("contact@martin.co<b>m</b>", "contact@martin.com"),
    ],
)
def test_an_address_is_neither_cut_nor_changed(written, address):
    assert [found.value for found in email_addresses(page_of(written))] == [address]


PROSE = "<p>Escaliers, portes et agencements sur mesure.</p>" * 150
PIECES = st.sampled_from([
    PROSE, "<p>a@martin.fr</p>", '<a href="mailto:b@martin.fr">x</a>', "<p>c (at) martin.fr</p>", "<p>d@orange.fr</p>",
    "<footer>", "</footer>", "<!-- <footer>e@martin.fr -->", "<template><footer>f@martin.fr</footer></template>",
    "<script>'<footer>g@martin.fr'</script>", "<p>Hébergeur :</p>",
    "<h1>Mentions légales</h1>", "<p>Réalisé par Pixel</p>", linked_data('{"email": "h@martin.fr"}'),
])  # fmt: skip


@settings(max_examples=400)
@given(st.lists(PIECES, max_size=4), st.lists(PIECES, max_size=4))
def test_reading_only_part_of_a_page_finds_the_same(above, below):
    html = "".join([*above, PROSE * 2, *below])
    in_part, in_whole = addresses_for_choice(page_of(html)), email_addresses(page_of(html))
    assert [found[:2] for found in in_part] == [found[:2] for found in in_whole]


def test_the_sites_own_addresses_need_no_whole_text():
    page = page_of(f"<p>a@martin.fr</p>{PROSE}<footer>b@martin.fr</footer>")
    assert [found.value for found in addresses_for_choice(page)] == ["a@martin.fr", "b@martin.fr"]
    assert not page.knows(page_text)


@given(
    st.from_regex(
        r"[a-z][a-z0-9]{0,8}([._-][a-z0-9]{1,8})?@m[a-z]{3,9}(-[a-z]{2,5})?\.(fr|com|co\.uk|bzh)", fullmatch=True
    ),
    st.integers(1, 255),
)
def test_every_spelling_gives_the_same_address(address, key):
    spellings = (
        address,
        "".join(f"&#{ord(letter)};" for letter in address),
        address.replace("@", " (at) "),
        f'<a data-cfemail="{cloudflare(address, key)}">x</a>',
    )
    for spelling in spellings:
        assert [found.value for found in email_addresses(page_of(f"<b>Mail</b>{spelling}<p>Suite"))] == [address]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Tél.04.78.45.12.90", ["+33478451290"]),
        ("Tel0478451290", ["+33478451290"]),
        ("+33 (0)4 78 45 12 90", ["+33478451290"]),
        ("(+33) 4 78 45 12 90", ["+33478451290"]),
        ("+33 04 78 45 12 90", ["+33478451290"]),
        ("0033 478 451 290", ["+33478451290"]),
        ("33 (0)4 78 45 12 90", ["+33478451290"]),
        ("04&nbsp;78&nbsp;45 <span>12</span>&#8239;90", ["+33478451290"]),
        ("04/78/45/12/90", ["+33478451290"]),
        ("04 . 78 . 45 . 12 . 90", ["+33478451290"]),
        ("69002 04 78 45 12 90 - 06 71 45 12 90 7j/7", ["+33478451290", "+33671451290"]),
        ("04 78 45 12 90 06 71 45 12 90", ["+33478451290", "+33671451290"]),
        ("0262 41 52 63", ["+262262415263"]),
        ("0590 82 45 12", ["+590590824512"]),
        ("020 7946 0958", ["+442079460958"]),
        ("(01342) 712345", ["+441342712345"]),
        ("Tél/Fax : 04 78 45 12 90", ["+33478451290"]),
        ("Tél : 04 78 45 12 90 - Fax : 04 78 45 12 91 - 06 71 45 12 90", ["+33478451290", "+33671451290"]),
        ("<dt>Télécopie</dt><dd>04 78 45 12 91</dd>", []),
        ('Fax : <a href="tel:0478451291">04 78 45 12 91</a>', []),
        ("04 78 45 12 91 (fax)<br>04 78 45 12 90", ["+33478451290"]),
        ("04 78 45 12 91 (fax) 04 78 45 12 90", ["+33478451290"]),
        ('<i class="fa fa-fax"></i> 04 78 45 12 91 <i class="fa fa-phone"></i> 04 78 45 12 90', ["+33478451290"]),
        ('<div><img src="/i/fax.png"></div><div>04 78 45 12 91</div>', []),
        ('<svg class="lucide lucide-printer"></svg>04 78 45 12 91', []),
        ('<span itemprop="faxNumber">04 78 45 12 91</span>', []),
        ('<span class="tel-fax d-print-none">04 78 45 12 90</span>', ["+33478451290"]),
        ("04 · 78 · 45 · 12 · 90", ["+33478451290"]),
        ("Ouvert 7j/7 · 04 78 45 12 90", ["+33478451290"]),
        ("+33 6 92 41 87 23", ["+262692418723"]),
        ('<meta itemprop="telephone" content="0478451290">', ["+33478451290"]),
        ("Marchés de juin : 03.10.17.24.30", []),
        ("Nous intervenons dans le 01 - 38 - 69 - 73 - 74", []),
        ("Tél. 03 20 21 24 30", ["+33320212430"]),
        ("Police décennale n° 0146571445", []),
        ("Garantie MAAF n° 0146571445", []),
        ("Neuchâtel, tél. 032 725 48 61", []),
        ("N° de téléphone : 0478451290", ["+33478451290"]),
        ("Le 04.05.2024 12h, de 09.00 - 12.00 14.00", []),
        ("Réf. 0478451290, IBAN FR76 3000 0478 4512 9012 3456 789, SIRET 047 845 129 00012", []),
    ],
)
def test_phone_numbers(text, numbers):
    assert [found.value for found in phone_numbers(page_of(f"<p>{text}</p>")) if found.form != FAX] == numbers


@given(st.from_regex(r"6[0-2][0-9]{7}", fullmatch=True), st.sampled_from(["", " ", ".", "-"]))
def test_a_french_mobile_in_any_grouping(digits, separator):
    written = separator.join(f"0{digits}"[at : at + 2] for at in range(0, 10, 2))
    assert [found.value for found in phone_numbers(page_of(f"<p>Appelez le {written}."))] == [f"+33{digits}"]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("SIREN : 732.829.320", "SIREN"),
        ("N° Siret:73282932000074", "SIRET"),
        ("SIRET 732 829 320 000 74", "SIRET"),
        ("SIRET 732 829 320 0007", "SIRET"),
        ("<dt>SIRET</dt><dd>732 829 320 00074</dd>", "SIRET"),
        ("R.C.S. Lyon B732829320", "RCS"),
        ("au capital de 8 000 € - 732 829 320 RCS Lyon", "RCS"),
        ("RCS Lyon 2004 B 732 829 320", "RCS"),
        ("inscrite au Registre du Commerce et des Sociétés de Lyon sous le numéro 732 829 320", "RCS"),
        ("TVA FR 44 732 829 320", "TVA"),
        ("TVA : FR44732829320", "TVA"),
        ("Martin - 732 829 320 00074", "SIRET"),
        ("Martin - 732 829 320", UNLABELLED),
        ("SIREN 732 829 321", None),
        ("TVA FR45732829320", None),
        ("DUNS : 732 829 320", None),
        ("SIRET 123 456 782 00010", None),
    ],
)
def test_sirens(text, form):
    assert [(found.value, found.form) for found in sirens(page_of(f"<p>{text}</p>"))] == ([(OWN, form)] if form else [])


@given(st.integers(30_000_000, 89_999_999), st.integers(0, 9))
def test_only_the_right_check_digit_passes(start, last):
    number = f"{start}{last}"
    assert bool(sirens(page_of(f"<p>SIREN {number}"))) == luhn.is_valid(number)


def test_a_well_known_host_is_known_by_its_numbers_except_at_home():
    html = "<p>RCS 424 761 419, support@ovh.com, 09 72 10 10 07"
    for host, speaker in (("martin.fr", Speaker.HOST), ("www.ovh.com", Speaker.OWNER)):
        page = page_of(html, host=host)
        assert [found.speaker for found in sirens(page) + email_addresses(page) + phone_numbers(page)] == [speaker] * 3


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("Siège : 3 bis, rue Haute - 40220 Tarnos. Ouvert le lundi", "3 bis, rue Haute, 40220 Tarnos"),
        ("Martin<br>ZA du Lac<br>BP 70109<br>69002 LYON CEDEX 02", "ZA du Lac, BP 70109, 69002 LYON"),
        ("12 av. Foch F-44980 Ste Luce sur Loire Tél 02", "12 av. Foch, 44980 Ste Luce sur Loire"),
        ("<p>4 Les Hauts Prés</p><p>34 250 Palavas-les-Flots</p>", "4 Les Hauts Prés, 34250 Palavas-les-Flots"),
        ("Martin - 12 Grande Rue 39100 Dole", "12 Grande Rue, 39100 Dole"),
        ("Martin, 12 bis, Grand’Rue, 39100 Dole", "12 bis, Grand’Rue, 39100 Dole"),
        ("Martin, 8 Ancien Chemin de Dijon, 39100 Dole", "8 Ancien Chemin de Dijon, 39100 Dole"),
        ("Martin, 4 corniche Kennedy, 13007 Marseille", "4 corniche Kennedy, 13007 Marseille"),
        ("Martin, 16 T place Foch, 39100 Dole", "16 T place Foch, 39100 Dole"),
        ("Martin<br>4, Le Grand Chemin<br>39100 Dole", "4, Le Grand Chemin, 39100 Dole"),
        ("Domaine du Roc, dont le siège est situé route de Dijon 39100 Dole", "route de Dijon, 39100 Dole"),
        ("12 rue de Sainte-Adresse, 76600 Le Havre", "12 rue de Sainte-Adresse, 76600 Le Havre"),
        ("3 rue Haute, 69210 L' Arbresle Tél 04", "3 rue Haute, 69210 L' Arbresle"),
        ("3 rue Haute, 38160 Saint verand tous les jours", "3 rue Haute, 38160 Saint verand"),
        ("3 rue Haute, 95700 ROISSY EN FRANCE", "3 rue Haute, 95700 ROISSY EN FRANCE"),
        ("<p>3 rue Victor Hugo 75016</p>", "3 rue Victor Hugo, 75016"),
        ("<p>3 rue de Lyon 69100</p>", "3 rue de Lyon, 69100"),
        ("Maison avec 1 cave voûtée, 39100 Dole", "39100 Dole"),
        ("Retrait sur place, 39100 Dole", "39100 Dole"),
        ("Martin<br>33 000 Bordeaux", "33000 Bordeaux"),
        ("41 rue Pasteur à Mondeville (14120) depuis 2017", "41 rue Pasteur, 14120 Mondeville"),
        ("266, avenue Daumesnil Paris 75012 06 71 45 12 90", "266, avenue Daumesnil, 75012 Paris"),
        ("Nous allons à Clichy (92110)", "92110 Clichy"),
        (linked_data('{"address": {"postalCode": 40220, "addressLocality": "Tarnos"}}'), "40220 Tarnos"),
        ("Capital de 10000 Euros, plus de 12 000 Visiteurs, SIRET 732 829 320 10074 Lyon", None),
    ],
)
def test_french_addresses(text, address):
    assert list(map(str, addresses(page_of(f"<p>{text}</p>")))) == ([address] if address else [])


def test_a_uk_address():
    (found,) = uk_addresses(page_of("<p>Find us:<br>12 High Street<br>Otley<br>LS211AB</p>"))
    assert (found.street, found.town, found.postcode) == ("12 High Street", "Otley", "LS21 1AB")


def test_links_are_resolved_as_a_browser_would():
    html = (
        '<base href="/fr/"><body class="has-footer"><a href=" ../à propos#x ">À <b>propos</b></a>'
        '<a href="javascript:go()">Go</a><a href="#top">Haut</a>'
        '<div id="footer"><a href="//pixel.fr"><img alt="Pixel"></a></div>'
    )
    page = page_of(html, "/a/b/c")
    assert links(page) == [Link("https://martin.fr/%C3%A0%20propos", "À propos"), Link("https://pixel.fr/", "Pixel")]
    assert footer_urls(page) == {"https://pixel.fr/"}


def test_broken_linked_data_is_repaired():
    broken, untidy = (
        '{"name": "Vélos 26" en stock", "url": "x"}',
        '/*<![CDATA[*/ {"@graph": [{"name": "Mar\ntin"},]} /*]]>*/',
    )
    things = json_ld(page_of(linked_data(broken) + linked_data(untidy)))
    assert [thing.get("name") for thing in things] == ['Vélos 26" en stock', None, "Mar\ntin"]

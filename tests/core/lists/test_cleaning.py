import polars as pl

from siteproof.core.lists import read_list


def assert_cleaned(column, outputs, cases, **others):
    """`cases` maps what was typed in `column` to what is read in `outputs`."""
    listing = read_list(pl.DataFrame({column: list(cases)}).with_columns(enseigne=pl.lit("A"), **others))
    read = listing.companies.select(outputs)
    assert dict(zip(cases, read.to_series() if isinstance(outputs, str) else read.rows(), strict=True)) == cases
    assert listing.table[column].to_list() == list(cases)
    return listing


def test_names():
    cases = {
        " Le\u00a0 Zinc\n(bar)\u200b": "Le Zinc (bar)",
        "Cafe\u0301": "Café",
        "N/A": None,
        " - ": None,
        "#REF!": None,
        "!!": None,
        "[]": None,
        "<b>Durand</b> &amp; Fils&nbsp;": "Durand & Fils",
        "L&amp;#039;Atelier R&D": "L'Atelier R&D",
        "Durand <SARL>": "Durand <SARL>",
        "\x1b[32mDurand\x1b[0m": "Durand",
        "Ｄｕｒａｎｄ": "Durand",
        "M²™": "M²™",
        "NC": "NC",
        "1664": "1664",
        "L’Été": "L'Été",
    }
    assert_cleaned("nom", "nom", cases)


def test_identifiers():
    whole, nothing = ("443061841", "44306184100047"), (None, None)
    cases = {
        "443 061 841 00047": whole,
        "4,43062E+13": nothing,
        "44306200000000": nothing,
        "44306184100047.0": whole,
        "443\u202f061\u202f841\u202f00047": whole,
        '="44306184100047"': whole,
        "4.4306184100047E+13": whole,
        "44,306,184,100,047": whole,
        "SIRET : 44306184100047": whole,
        "443061841": ("443061841", None),
        "FR64443061841": ("443061841", None),
        "5720784": ("005720784", None),
        "4430618410004": nothing,
        "00000000000000": nothing,
        "n.c.": nothing,
        "N° de SIRET : 443 061 841 00047 (siège)": whole,
        "４４３　０６１　８４１　０００４７": whole,
    }
    notices = assert_cleaned("siret", ["siren", "siret"], cases).notices
    assert "scientific notation" in notices[0]
    assert notices[0].endswith("(lines 2, 3).")
    assert notices[1].endswith("(lines 13, 14).")


def test_full_width_characters_are_read_in_every_column():
    typed = {
        "siret": "４４３０６１８４１０００４７",
        "cp": "０１１００",
        "tel": "０３８０１２３４５６",
        "email": "ａ＠ｘ．ｆｒ",
    }
    read = read_list(pl.DataFrame(typed)).companies.select("siret", "code_postal", "telephone", "email")
    assert read.row(0) == ("44306184100047", "01100", "+33380123456", "a@x.fr")


def test_numbers_are_read_as_the_identifiers_they_were():
    assert_cleaned("siret", "siret", {44306184100047.0: "44306184100047", None: None})
    assert_cleaned("siren", "siret", {44306184100047: "44306184100047", 443061841: None})
    assert_cleaned("cp", "code_postal", {1100.0: "01100"})


def test_a_siret_wins_over_a_siren_that_contradicts_it():
    listing = assert_cleaned("siren", "siren", {"552032534": "443061841"}, siret=pl.lit("44306184100047"))
    assert "SIRET is used" in listing.notices[0]


def test_postcodes():
    cases = {"1100": "01100", "1100.0": "01100", "75 001": "75001", "F-75001": "75001", "75": None, "750011": None}
    assert_cleaned("cp", "code_postal", cases)
    assert_cleaned("cp", "code_postal", {"1000": "1000"}, pays=pl.lit("Belgique"))
    assert_cleaned("cp", "code_postal", {"sw1a1aa": "SW1A 1AA"}, pays=pl.lit("UK"))


def test_countries():
    cases = {None: "FR", "france": "FR", "La Réunion": "FR", "Royaume-Uni": "GB", "be": "BE", "Japon": "ZZ", "-": "FR"}
    assert_cleaned("pays", "pays", cases)


def test_the_place_in_an_address():
    cases = {
        "3 rue Haute, 21000 Dijon": ("21000", "Dijon"),
        "3 rue Haute\n21 000 DIJON CEDEX 2\nFrance": ("21000", "DIJON"),
        "12500 route de Lyon 01100 Oyonnax France": ("01100", "Oyonnax"),
        "2 av. Foch, 95700 Roissy-en-France": ("95700", "Roissy-en-France"),
        "2 av. Foch, 95700 ROISSY EN FRANCE": ("95700", "ROISSY EN FRANCE"),
        "ZA Nord, 29200 Brest, BP 12345": ("29200", "Brest"),
        "3 rue Haute, Dijon (21000)": ("21000", "Dijon"),
        "3 rue Haute 21000": ("21000", None),
        "ZA Nord CS 70001 Brest": (None, None),
        "12500 route de Lyon": (None, None),
        "3 place Eiffel CP 90207": (None, None),
        "Lot 12345": (None, None),
        "ZA des Pins, parcelle n° 21000": (None, None),
        "Route du 8 mai 1945": (None, None),
    }
    assert_cleaned("adresse", ["code_postal", "ville"], cases)
    british = {"4 High St, Leeds LS1 4AP, UK": ("LS1 4AP", "Leeds")}
    assert_cleaned("adresse", ["code_postal", "ville"], british, pays=pl.lit("GB"))


def test_a_place_is_never_half_typed_and_half_from_another_address():
    address = pl.lit("1 rue X, 21000 Dijon")
    assert_cleaned("cp", "ville", {"21000": "Dijon", "75001": None}, adresse=address)
    assert_cleaned("ville", "code_postal", {"DIJON": "21000", "Paris": None}, adresse=address)


def test_a_town_and_its_postcode_in_one_cell():
    for column in ("ville", "cp"):
        assert_cleaned(column, ["code_postal", "ville"], {"21000 Dijon": ("21000", "Dijon")})


def test_sites():
    cases = {
        "WWW.X.FR": "https://www.x.fr/",
        "HTTP://X.FR/Contact": "http://x.fr/Contact",
        "http//x.fr": "http://x.fr/",
        "https:/x.fr": "https://x.fr/",
        "http://https://x.fr": "https://x.fr/",
        "http:// www. x .fr": "http://www.x.fr/",
        "www,x.fr": "https://www.x.fr/",
        "café.fr": "https://xn--caf-dma.fr/",
        "x.fr/été#haut": "https://x.fr/%C3%A9t%C3%A9",
        "a.fr, b.fr": "https://a.fr/",
        "a.fr,b.fr": "https://a.fr/",
        "www.a.fr / www.b.fr": "https://www.a.fr/",
        "https://a.fr\nhttps://b.fr": "https://a.fr/",
        "voir www.a.bzh.": "https://www.a.bzh/",
        "https://x.fr/a_(b)": "https://x.fr/a_(b)",
        "http://127.0.0.1:8080": "http://127.0.0.1:8080/",
        "/url?q=https://www.x.fr/&sa=U": "https://www.x.fr/",
        "https://l.facebook.com/l.php?u=https%3A%2F%2Fx.fr%2Fa&h=AT0": "https://x.fr/a",
        "https://x.fr/?utm_source=https%3A%2F%2Fy.fr": "https://x.fr/?utm_source=https%3A%2F%2Fy.fr",
        '<a href="https://x.fr/">Site</a>': "https://x.fr/",
        '=HYPERLINK("https://x.fr/";"Site")': "https://x.fr/",
        "[Site](https://x.fr/)": "https://x.fr/",
        "à trouver": None,
        "www.le fournil.fr": None,
        "http://www.dupont": None,
        "contact@x.fr": None,
        "pas de site": None,
        "en construction": None,
        "12": None,
        "ftp://x.fr": None,
        "javascript:alert(1)": None,
    }
    assert_cleaned("site web", "site_web", cases)


def test_emails():
    cases = {
        "Contact@X.fr ": "contact@x.fr",
        "mailto:a@x.fr?subject=Devis": "a@x.fr",
        "Iris Vandelac <iris@x.bzh>": "iris@x.bzh",
        "a@x.fr; b@x.fr": "a@x.fr",
        "a@x.fr b@x.fr": "a@x.fr",
        '["a@x.fr"]': "a@x.fr",
        "jean martin@free.fr": None,
        "contact@dupont-fils": None,
        "03 80 12 34 56": None,
        "à trouver": None,
    }
    assert_cleaned("email", "email", cases)


def test_phones():
    dijon = "+33380123456"
    cases = {
        "03.80.12.34.56": dijon,
        "+33 (0)3 80 12 34 56": dijon,
        "380123456": dijon,
        "33380123456": dijon,
        "Tél : 03 80 12 34 56 poste 12": dijon,
        "03 80 12 34 56 / 06 11 22 33 44": dijon,
        "03 80 12 34 56 - 06 11 22 33 44": dijon,
        "03 80 12 34 56 06 11 22 33 44": dijon,
        "Fax 03 80 12 34 57, tél 03 80 12 34 56": dijon,
        "262201234": "+262262201234",
        "+32 2 555 12 34": "+3225551234",
        "03 80 12 34": None,
        "123": None,
        "a@x.fr": None,
    }
    assert_cleaned("telephone", "telephone", cases)
    assert_cleaned("telephone", "telephone", {"020 7946 0018": "+442079460018"}, pays=pl.lit("UK"))

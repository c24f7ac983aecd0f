import pytest

from siteproof.tasks import legal_mentions
from tests.core.extract.pages import AGENCY, OWN, site

SUPPLIERS = (
    f"<h2>Réalisation</h2><p>Raison sociale : Pixel SAS<br>Capital : 500 €<br>RCS Lorient {AGENCY}<br>"
    "4 quai Vert, 56100 Lorient</p><h2>Hébergeur</h2><p>Nuagix, 8 rue Basse, 59000 Lille</p>"
)
ALL_FIELDS = {
    "siren_site": OWN,
    "raison_sociale": "Martin & Fils",
    "forme_juridique": "SARL",
    "capital_social": "7622.45",
    "rcs": "RCS Mont-de-Marsan 732 829 320",
    "tva_intracom": "FR44732829320",
    "adresse_postale": "3 rue Haute, 40220 Tarnos",
    "dirigeant": "Jean-Luc Martin",
    "hebergeur": "Nuagix",
}
LAYOUTS = {
    "paragraph": "<p>Le site est édité par la société Martin &amp; Fils, S.A.R.L. au capital de 7 622,45 euros, "
    "immatriculée au RCS de Mont-de-Marsan sous le numéro 732 829 320, dont le siège est situé 3 rue Haute, 40220 "
    "Tarnos, TVA FR 44 732829320, représentée par son gérant M. Jean-Luc Martin.</p>",
    "table": "<h2>Éditeur</h2><table><tr><td>Dénomination sociale<td>Martin &amp; Fils<tr><td>Forme juridique"
    "<td>Société à responsabilité limitée"
    "<tr><td>Capital social<td>7.622,45 €<tr><td>Siège<td>3 rue Haute<br>40220 Tarnos<tr><td>RCS"
    "<td>Mont-de-Marsan B 732 829 320<tr><td>TVA<td>FR44732829320<tr><td>Gérant<td>Jean-Luc Martin</table>",
    "lines": "<h2>Propriétaire du site</h2><p><b>Martin &amp; Fils</b><br>SARL au capital de 7622,45€<br>3 rue Haute – "
    "40220 Tarnos<br>732 829 320 R.C.S. Mont-de-Marsan<br>N° TVA : FR44 732 829 320<br>Directeur de la publication : "
    "Monsieur Jean-Luc Martin</p>",
}


@pytest.fixture
def read(made_up_web, verdict_of):
    def run(legal, home="", **cells):
        made_up_web.hosts["martin.fr"] = site(home, legal=legal)
        return verdict_of("legal_mentions", site_web="martin.fr", **cells)

    return run


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_field_is_the_owners_though_suppliers_come_first(read, layout):
    verdict = read(SUPPLIERS + LAYOUTS[layout])
    assert (verdict.reason, verdict.values) == (legal_mentions.FOUND, ALL_FIELDS)
    accepted = {seen.kind: seen.value for seen in verdict.evidence if seen.accepted and seen.matched_text and seen.url}
    assert accepted == ALL_FIELDS


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Garage des 4 Routes", "Garage des 4 Routes"),
        ("Martin 12 bis allée des Pins 40220 Tarnos", "Martin"),
        ("Martin 12, Grande Rue 40220 Tarnos", "Martin"),
        ("LA SALAMANDRE", "LA SALAMANDRE"),
        ("la SARL Martin", "SARL Martin"),
        ("« Martin » depuis 1990", "Martin"),
        ('Hôtel "La Diligence" au capital de 500 €', 'Hôtel "La Diligence"'),
    ],
)
def test_the_name_is_whole_and_alone(read, written, name):
    assert read(f"<p>Raison sociale : {written}</p>").values["raison_sociale"] == name


def test_an_unfilled_template_is_empty(read):
    template = (
        "<p>Raison sociale : [Nom de la société]<br>Forme juridique : (SAS, SARL…)<br>Capital : XXX €<br>"
        "SIRET : 000 000 000 00000<br>Gérant : Prénom Nom<br>Dénomination :<br>Adresse :</p>"
    )
    verdict = read(template + SUPPLIERS)
    assert (verdict.reason, verdict.values) == (legal_mentions.NO_SIREN, {"hebergeur": "Nuagix"})


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"siret": f"{OWN}00074"}, legal_mentions.SAME),
        ({"siren": AGENCY, "nom": "Menuiserie Martin"}, legal_mentions.DIFFERS),
    ],
)
def test_says_whether_the_siren_is_the_rows(read, cells, reason):
    verdict = read(SUPPLIERS, home=f"<footer>TVA FR44{OWN}</footer>", **cells)
    assert (verdict.reason, verdict.values["siren_site"]) == (reason, OWN)


def test_another_publishers_name_and_head_stay_in_the_evidence(read):
    verdict = read(
        SUPPLIERS + LAYOUTS["lines"], nom="Martin & Fils", siren=AGENCY, adresse="3 rue Haute", ville="Tarnos"
    )
    assert (verdict.reason, verdict.values) == (legal_mentions.DIFFERS, {"siren_site": OWN, "hebergeur": "Nuagix"})
    assert {seen.kind: seen.value for seen in verdict.evidence if not seen.accepted}["dirigeant"] == "Jean-Luc Martin"


@pytest.mark.parametrize(
    ("notice", "column", "value"),
    [
        ("L'hébergeur du site est la société Nuagix, dont le siège est à Lille.", "hebergeur", "Nuagix"),
        ("L'hébergeur du site www.martin.fr est Nuagix SAS (Lille).", "hebergeur", "Nuagix SAS"),
        ("L'hébergement de notre site est fourni par Nuagix, à Lille.", "hebergeur", "Nuagix"),
        ("Hébergeur : Information à compléter", "hebergeur", None),
        ("Éditeur : Dr. Anne Martin", "raison_sociale", "Dr. Anne Martin"),
        ("L'édition du site est assurée par Martin SAS, au capital de 1 000 €.", "raison_sociale", "Martin SAS"),
        ("L'édition du site martin.fr est assurée par Martin SAS, à Tarnos.", "raison_sociale", "Martin SAS"),
        ("La société Martin est une SAS au capital de 1 000 €", "raison_sociale", "Martin"),
    ],
)
def test_a_name_within_a_sentence(made_up_web, verdict_of, notice, column, value):
    made_up_web.hosts["martin.fr"] = site(legal=f"<p>{notice}</p>")
    assert verdict_of("legal_mentions", site_web="martin.fr").values.get(column) == value

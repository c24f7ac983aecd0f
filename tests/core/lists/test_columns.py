"""Made-up exports, with the headers that other tools write."""

import polars as pl
import pytest

from siteproof.core.lists import read_list, write_list
from siteproof.schemas.errors import InputError

CELLS = {
    "nom": ["Menuiserie Arvolle", "Le Zinc Bleu", "Garage Tessandier"],
    "enseigne": ["Bois & Co", "Chez Lulu", "Auto Plus"],
    "adresse": ["3 rue Haute", "12 avenue Foch", "5 quai Neuf"],
    "code_postal": ["21000", "29200", "01100"],
    "ville": ["Dijon", "Brest", "Oyonnax"],
    "pays": ["France"] * 3,
    "siren": ["443061841", "552032534", "732829320"],
    "siret": ["44306184100047", "55203253400646", "73282932000074"],
    "site_web": ["https://arvolle.fr/", "https://zinc-bleu.fr/", "https://tessandier.com/"],
    "email": ["contact@arvolle.fr", "bar@zinc-bleu.fr", "garage@tessandier.com"],
    "telephone": ["03 80 12 34 56", "02 98 12 34 56", "04 74 12 34 56"],
    # What a column must not be taken for.
    "first": ["Iris", "Malo", "Jade"],
    "last": ["Vandelac", "Kerbastin", "Orsenne"],
    "person": ["Iris Vandelac", "Malo Kerbastin", "Jade Orsenne"],
    "text": ["Bâtiment", "Restauration", "Automobile"],
    "same": ["Négoce Tarvelin"] * 3,
    "id": ["5100", "5101", "5102"],
    "insee": ["21231", "29019", "01283"],
    "town": ["Beaune", "Morlaix", "Nantua"],
    "zip": ["21200", "29600", "01130"],
    "phone": ["06 11 22 33 44", "06 11 22 33 45", "06 11 22 33 46"],
    "mail": ["iris@orange.fr", "malo@free.fr", "jade@sfr.fr"],
    "our_mail": ["noe@tarvelin.fr"] * 3,
    "crm": [f"https://crm.tarvelin.fr/fiche/{n}" for n in range(3)],
    "maps": [f"https://www.google.com/maps/place/{n}" for n in range(3)],
    "other_site": ["https://groupe-a.fr/", "https://groupe-b.fr/", "https://groupe-c.fr/"],
    "date": ["2026-01-05", "2026-02-11", "2026-03-20"],
    "yes": ["true", "false", "true"],
    "empty": [None] * 3,
}


def export(layout):
    """`layout` is `header=kind|header=kind...`."""
    kinds = dict(part.split("=") for part in layout.split("|"))
    return pl.DataFrame({header: pl.Series(CELLS[kind], dtype=pl.String) for header, kind in kinds.items()}), kinds


def misread(layout):
    frame, kinds = export(layout)
    right = [kind for kind in dict.fromkeys(kinds.values()) if kind in list(CELLS)[:11]]
    expected = read_list(pl.DataFrame({kind: CELLS[kind] for kind in right})).companies
    companies = read_list(frame).companies
    return {column.name: companies[column.name][0] for column in expected if not column.equals(companies[column.name])}


EXPORTS = {
    "zoho accounts": "Record Id=id|Account Owner=person|Account Name=nom|Phone=telephone|Account Site=text|Fax=phone"
    "|Parent Account=same|Website=site_web|Account Type=text|Shipping City=town|Shipping Code=zip"
    "|Billing Street=adresse|Billing City=ville|Billing Code=code_postal|Billing Country=pays",
    "zoho leads": "Lead Owner=same|Company=nom|First Name=first|Last Name=last|Lead Name=person|Title=text"
    "|Email=email|Secondary Email=mail|Mobile=phone|Phone=telephone|Lead Source=text|City=ville|Zip Code=code_postal",
    "sellsy": "ID Sellsy=id|Nom société=nom|Type=text|Email société=email|Téléphone société=telephone|Siret=siret"
    "|Adresse partie 1=adresse|Code postal=code_postal|Ville=ville|Nom du commercial=person|Civilité contact=text"
    "|Nom contact=last|Prénom contact=first|Email contact=mail",
    "odoo": "Nom=nom|Société=same|Vendeur=person|Courriel=email|Rue=adresse|Ville=ville|État=text|Pays=pays"
    "|Lien vers le site web=site_web|Est une société=yes",
    "apollo": "First Name=first|Last Name=last|Title=text|Company=nom|Company Name for Emails=text|Email=email"
    "|Email Status=text|Contact Owner=our_mail|Mobile Phone=phone|Person Linkedin Url=crm|Website=site_web|City=town"
    "|Postal Code=zip|Company Address=adresse|Company City=ville|Company Country=pays|Company Phone=telephone",
    "outscraper": "query=same|name=nom|site=site_web|type=text|phone=telephone|full_address=adresse|borough=town"
    "|city=ville|postal_code=code_postal|country_code=pays|reviews_link=maps|owner_title=text|location_link=maps"
    "|booking_appointment_link=other_site|email_1=email|email_1_full_name=person|email_1_first_name=first",
    "map scraper": "title=nom|url=maps|website=site_web|street=adresse|city=ville|postalCode=code_postal"
    "|phoneUnformatted=telephone|categoryName=text|imageUrl=other_site|emails/0=email",
    "pipedrive people": "Personne - Nom=person|Personne - Organisation=nom|Personne - E-mail - Travail=email"
    "|Personne - Téléphone - Domicile=phone|Personne - Téléphone - Travail=telephone|Personne - Propriétaire=same",
    "dynamics": "(Do Not Modify) Account=id|Account Name=nom|Main Phone=telephone|Address 1: City=ville"
    "|Address 1: ZIP/Postal Code=code_postal|Primary Contact=person|Email (Primary Contact) (Contact)=empty",
    "sirene stock": "siren=siren|prenom1UniteLegale=first|nomUniteLegale=last|denominationUniteLegale=nom"
    "|codeCommuneEtablissement=insee|libelleCommuneEtablissement=ville|codePostalEtablissement=code_postal",
    "open data": "commune=insee|nom_departement=text|nom_commune=ville|nom_du_restaurant=nom|codepostal=code_postal",
    "head office": "Dénomination=nom|Ville du siège=ville|Ville de naissance du dirigeant=town|Nom commercial=enseigne",
    "contacts": "Civilité=text|Nom=last|Prénom=first|Raison sociale=nom|Taille de l'entreprise=text",
    "a company and its contact": "Nom=nom|Contact=person|Fonction=text|Site=text|Domaine=text|Lien CRM=crm",
    "address book": "Prénom=first|Nom=last|Société=nom|Ville (domicile)=town|Ville (bureau)=ville|C.P.=code_postal",
    "sole traders": "Nom=last|Prénom=first|N° SIRET=siret",
    "two sites": "Société=nom|Site web=empty|Nom de domaine=site_web|Site de la société mère=other_site",
    "headers that say nothing": "Client=nom|Suivi=our_mail|Colonne 3=siret|Info=site_web|Fiche=crm|Fax=phone",
}


@pytest.mark.parametrize("tool", EXPORTS)
def test_each_column_is_read_from_the_right_header(tool):
    assert misread(EXPORTS[tool]) == {}


@pytest.mark.parametrize(
    "layout",
    [
        "Prénom=first|Nom=last|Ville=ville",
        "Name=person|First Name=first|Last Name=last",
        "Nom du contact=person|CP=zip",
    ],
)
def test_a_list_of_people_alone_is_refused(layout):
    with pytest.raises(InputError, match="--map"):
        read_list(export(layout)[0])


def test_a_site_comes_from_the_second_column_where_the_first_has_none():
    frame = pl.DataFrame({"nom": list("ABC"), "Website": ["a.fr", None, "?"], "Domain": ["x.fr", "b.fr", "c.fr"]})
    assert read_list(frame).companies["site_web"].to_list() == ["https://a.fr/", "https://b.fr/", "https://c.fr/"]


def test_postcode_and_town_under_one_header_are_read_and_never_written():
    listing = read_list(pl.DataFrame({"nom": "A", "CP / Ville": ["21000#Dijon", "Brest (29200)", "Nantua", "01100"]}))
    places = [("21000", "Dijon"), ("29200", "Brest"), (None, "Nantua"), ("01100", None)]
    assert listing.companies.select("code_postal", "ville").rows() == places
    assert listing.headers == {"nom": "nom"}


@pytest.mark.parametrize(
    ("header", "cell", "is_ours"),
    [
        ("État", "Actif", False),
        ("État", None, False),
        ("etat", "Devis envoyé", False),
        ("Date de création", "2026-01-05", False),
        ("Date de fermeture", None, False),
        ("Motif", "Relance", False),
        ("Présence", "oui", False),
        ("Email Source", "Apollo", False),
        ("etat", "fermé", True),
        ("Effectif", "12", True),
        ("Code APE", None, True),
    ],
)
def test_a_column_is_adopted_only_if_it_is_ours(header, cell, is_ours):
    listing = read_list(pl.DataFrame({"nom": "A", header: [cell, None]}))
    assert (len(listing.headers) == 2) is is_ours
    assert listing.companies["email"].count() == 0


def test_a_column_that_only_bears_our_name_comes_out_beside_ours(tmp_path):
    listing = read_list(pl.DataFrame({"nom": "A", "etat": ["Devis envoyé", None]}))
    write_list(listing.table.with_columns(etat=pl.lit("actif"), sirene_match=pl.lit("x")), path := tmp_path / "out.csv")
    assert path.read_text("utf-8-sig") == "nom,etat,etat,sirene_match\nA,Devis envoyé,actif,x\nA,,actif,x\n"
    assert read_list(path).companies["etat"].to_list() == ["actif", "actif"]


@pytest.mark.parametrize(
    ("table", "header"),
    [
        ({"Civilité": ["SARL", "SAS"], "Nom": ["DURAND", "PETIT"], "Site web": ["a.fr", "b.fr"]}, "Nom"),
        ({"Civilité": ["M.", "Mme"], "Nom": ["DURAND", "PETIT"], "Site web": ["a.fr", "b.fr"]}, None),
        ({"CT_Intitule": ["DURAND", "PETIT"], "CT_Site": ["a.fr", "b.fr"]}, "CT_Intitule"),
        ({"CA société": ["120 000", "80 000"], "Site web": ["a.fr", "b.fr"]}, None),
    ],
)
def test_the_name_in_an_export_of_accounting_software(table, header):
    assert read_list(pl.DataFrame(table)).headers.get("nom") == header

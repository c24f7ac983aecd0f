"""Small made-up files in each publisher's format."""

import csv
import io
import json
import zipfile

import polars as pl

AFNIC_HEADER = '"Nom de domaine";"Ville BE";"Date de création";"Date de retrait du WHOIS"\n'
OSM_COLUMNS = ("osm_id", "name", "siret", "website", "phone", "email", "address", "com_insee", "com_nom")


def afnic_csv(*names):
    return (AFNIC_HEADER + "".join(f"{name};ROUBAIX;01-02-2015;\n" for name in names)).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def osm_csv(rows):
    buffer = io.StringIO()
    writer = csv.DictWriter(buffer, OSM_COLUMNS, delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    return buffer.getvalue().encode("utf-8-sig")


def rge_json(rows):
    return json.dumps({"total": len(rows), "results": rows}).encode()


def wikidata_json(rows):
    bindings = [{name: {"type": "literal", "value": value} for name, value in row.items()} for row in rows]
    return json.dumps({"head": {"vars": ["item", "id", "url"]}, "results": {"bindings": bindings}}).encode()


def service_public_json(rows):
    def body(nom, siret=None, site=None, phone=None, email=None, postcode="35000", town="Rennes"):
        return {
            "nom": nom,
            "siret": siret,
            "site_internet": site and json.dumps([{"libelle": "", "valeur": site}]),
            "telephone": phone and json.dumps([{"valeur": phone, "description": ""}]),
            "adresse": json.dumps([{"type_adresse": "Adresse", "code_postal": postcode, "nom_commune": town}]),
            "adresse_courriel": email,
        }

    return json.dumps([body(**row) for row in rows]).encode()


def overture_parquet(rows, rows_per_group=None):
    def place(name, x=-1.68, y=48.11, country="FR", postcode="35000", town="Rennes", street=None, **cells):
        return {
            "bbox": {"xmin": x, "xmax": x, "ymin": y, "ymax": y},
            "names": {"primary": name},
            "addresses": [{"freeform": street, "locality": town, "postcode": postcode, "country": country}],
            "confidence": 0.9,
            "operating_status": "open",
        } | dict.fromkeys(("websites", "emails", "phones")) | cells  # fmt: skip

    buffer = io.BytesIO()
    lists = dict.fromkeys(("websites", "emails", "phones"), pl.List(pl.String))
    address = pl.List(pl.Struct(dict.fromkeys(("freeform", "locality", "postcode", "country"), pl.String)))
    frame = pl.DataFrame([place(**row) for row in rows], schema_overrides=lists | {"addresses": address})
    frame.write_parquet(buffer, row_group_size=rows_per_group)
    return buffer.getvalue()

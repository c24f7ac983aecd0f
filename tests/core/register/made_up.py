"""A small made-up register, as stock files and as an API that has the real one's quirks."""

import asyncio
import itertools

import polars as pl
from aiohttp import web
from stdnum import luhn

from siteproof.core.matching.places import department_of_commune
from siteproof.core.values.text import words
from siteproof.core.web.gateway import Web
from siteproof.schemas.records import Company
from siteproof.tasks.sirene import STAGE

TARNOS, BAYONNE = ("40220", "TARNOS", "40312"), ("64100", "BAYONNE", "64102")
RENNES, RENNES_NORTH = ("35000", "RENNES", "35238"), ("35700", "RENNES", "35238")
PARIS_8, PARIS_15 = ("75008", "PARIS 8", "75108"), ("75015", "PARIS", "75115")
MASK = "[NON-DIFFUSIBLE]"
_numbers = itertools.count(1)


def site(place=TARNOS, street="1 RUE HAUTE", sign=None, closed_on=None, naf="43.21A", naf25=None, status="O"):
    return locals()


class Firm:
    """A name given as (first name, surname[, birth surname]) makes a sole trader."""

    def __init__(
        self,
        name,
        *sites,
        category=5499,
        acronym=None,
        state="A",
        status="O",
        staff="02",
        born="2011-04-01",
        officers=(),
        finances=None,
    ):
        self.officers, self.finances = officers, finances
        self.name, self.acronym, self.state, self.status, self.staff, self.born = (
            name,
            acronym,
            state,
            status,
            staff,
            born,
        )
        self.is_person = isinstance(name, tuple)
        self.category = 1000 if self.is_person else category
        self.siren = _checked(f"{next(_numbers):08}")  # with leading zeros
        self.sites = [s | {"siret": _checked(f"{self.siren}{n:04}")} for n, s in enumerate(sites or [site()], 1)]
        self.sirets = [s["siret"] for s in self.sites]


def _checked(number):
    return number + luhn.calc_check_digit(number)


def stock_tables(firms):
    units, sites = [], []
    for firm in firms:
        first, surname, birth = (*firm.name, None)[:3] if firm.is_person else (None,) * 3
        if firm.is_person and firm.status == "P":
            first = surname = "[ND]"
        units.append({
            "siren": firm.siren, "statutDiffusionUniteLegale": firm.status, "etatAdministratifUniteLegale": firm.state,
            "denominationUniteLegale": None if firm.is_person else firm.name, "prenomUsuelUniteLegale": first,
            "nomUniteLegale": birth or surname, "nomUsageUniteLegale": surname if birth else None,
            "sigleUniteLegale": firm.acronym, "categorieJuridiqueUniteLegale": firm.category,
            "activitePrincipaleUniteLegale": "70.10Z", "trancheEffectifsUniteLegale": firm.staff,
            "dateCreationUniteLegale": firm.born,
        })  # fmt: skip
        sites += [{
            "siren": firm.siren, "siret": s["siret"], "statutDiffusionEtablissement": s["status"],
            "etatAdministratifEtablissement": "F" if s["closed_on"] else "A", "etablissementSiege": s is firm.sites[0],
            "libelleVoieEtablissement": "[ND]" if "P" in (firm.status, s["status"]) else s["street"],
            "codePostalEtablissement": s["place"][0], "libelleCommuneEtablissement": s["place"][1],
            "codeCommuneEtablissement": s["place"][2], "enseigne1Etablissement": s["sign"],
            "dateDebut": s["closed_on"] or firm.born, "activitePrincipaleEtablissement": s["naf"],
            "nomenclatureActivitePrincipaleEtablissement": "NAFRev2",
            "activitePrincipaleNAF25Etablissement": s["naf25"],
        } for s in firm.sites]  # fmt: skip
    return pl.DataFrame(sites, infer_schema_length=None), pl.DataFrame(units, infer_schema_length=None)


def write_stock(folder, firms):
    paths = [folder / "StockEtablissement.parquet", folder / "StockUniteLegale.parquet"]
    for table, path in zip(stock_tables(firms), paths, strict=True):
        table.write_parquet(path)
    return paths


def _site_reply(firm, s):
    postcode, town, commune = s["place"]
    masked = "P" in (firm.status, s["status"])
    return {
        "siret": s["siret"], "est_siege": s is firm.sites[0], "etat_administratif": "F" if s["closed_on"] else "A",
        "date_fermeture": s["closed_on"], "statut_diffusion_etablissement": s["status"], "commune": commune,
        "adresse": MASK if masked else f"{s['street']} {postcode} {town}", "code_postal": MASK if masked else postcode,
        "libelle_commune": town, "latitude": MASK if masked else "43.5", "activite_principale": s["naf"],
        "liste_enseignes": [MASK] if masked and firm.is_person else s["sign"] and [s["sign"]],
    } | ({"activite_principale_naf25": s["naf25"]} if s["naf25"] else {})  # fmt: skip


def unit_reply(firm, matching):
    name = " ".join([*firm.name[:2], *(f"({birth})" for birth in firm.name[2:])]) if firm.is_person else firm.name
    hidden = firm.is_person and firm.status == "P"
    return {
        "siren": firm.siren, "nom_complet": MASK if hidden else name + (f" ({firm.acronym})" if firm.acronym else ""),
        "nom_raison_sociale": MASK if hidden else None if firm.is_person else name, "sigle": firm.acronym,
        "nature_juridique": str(firm.category), "etat_administratif": firm.state, "statut_diffusion": firm.status,
        "activite_principale": "70.10Z", "tranche_effectif_salarie": firm.staff, "date_creation": firm.born,
        "nombre_etablissements_ouverts": sum(not s["closed_on"] for s in firm.sites),
        "nombre_etablissements": len(firm.sites), "dirigeants": firm.officers, "finances": firm.finances,
        "siege": _site_reply(firm, firm.sites[0]), "matching_etablissements": [_site_reply(firm, s) for s in matching],
    }  # fmt: skip


class MadeUpApi:
    def __init__(self, firms, code_letters="ABCDEFZ"):
        self.firms, self.queries, self.cap, self.code_letters = firms, [], 10_000, code_letters

    def _matching(self, firm, query):
        asked = query.get("q", "")
        if asked.isdecimal() and len(asked) in (9, 14):
            return [s for s in firm.sites if s["siret"] == asked] if asked in (firm.siren, *firm.sirets) else None
        own = {
            "etat_administratif": firm.state, "activite_principale": firm.sites[0]["naf"],
            "tranche_effectif_salarie": firm.staff, "est_entrepreneur_individuel": str(firm.is_person).lower(),
        }  # fmt: skip

        def passes(values):
            return all(value in query.get(name, value).split(",") for name, value in values.items())

        sites = [
            s
            for s in firm.sites
            for postcode, _, commune in [s["place"]]
            if passes({"code_postal": postcode, "code_commune": commune, "departement": department_of_commune(commune)})
            and set(words(asked)) <= set(words(f"{firm.name} {firm.acronym} {s['sign']} {s['street']}"))
        ]
        is_hidden = asked and firm.is_person and firm.status == "P"
        sites.sort(key=lambda s: bool(s["closed_on"]))
        limit = int(query.get("limite_matching_etablissements", 10))
        shown = sites[:limit] if query.keys() & {"q", "code_postal", "code_commune", "departement"} else []
        return shown if sites and passes(own) and not is_hidden else None

    async def __call__(self, request):
        query = dict(request.query)
        self.queries.append(query)
        page, size = int(query.get("page", 1)), int(query.get("per_page", 10))
        is_wrong = "" in query.values() or ("include" in query and query.get("minimal") != "true")
        codes = filter(None, query.get("activite_principale", "").split(","))
        is_wrong = is_wrong or any(code[-1] not in self.code_letters or code < "01" for code in codes)
        if is_wrong or size > 25 or page * size > self.cap:
            return web.json_response({"erreur": "Au moins un paramètre est non valide."}, status=400)
        found = [(firm, sites) for firm in self.firms if (sites := self._matching(firm, query)) is not None][: self.cap]
        results = [unit_reply(*pair) for pair in found[(page - 1) * size : page * size]]
        left_out = {"dirigeants", "finances"} - set(query.get("include", "dirigeants,finances").split(","))
        results = [{key: value for key, value in result.items() if key not in left_out} for result in results]
        return web.json_response(
            {"results": results, "total_results": len(found), "total_pages": -(-len(found) // size)}
        )


def decide(settings, *rows, stage=STAGE):
    async def run():
        async with Web(settings) as gateway:
            found = dict([pair async for pair in stage.decide([Company(**row) for row in rows], gateway)])
        return [found[position] for position in range(len(rows))]

    return asyncio.run(run())

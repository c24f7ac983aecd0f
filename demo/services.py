"""The register and the open data sets, as they would answer about the made-up companies."""

import json
from typing import Any

from aiohttp import web

from ..core.matching.places import communes_for
from ..core.values.text import words
from .firms import Firm
from .web import Host, MadeUpWeb

_REGISTER, _OPEN_DATA = "register.made-up.fr", "data.made-up.fr"


def publish_services(made_up: MadeUpWeb, firms: list[Firm]) -> dict[str, Any]:
    """Returns the settings that lead to them."""

    async def search(request: web.BaseRequest) -> web.Response:
        asked, postcodes = set(words(request.query.get("q", ""))), request.query.get("code_postal")
        found = [
            _legal_unit(firm)
            for firm in firms
            if asked <= {*words(firm.nom), firm.siret, firm.siret[:9]}
            and firm.code_postal in (postcodes or firm.code_postal)
        ]
        return web.json_response({"results": found, "total_results": len(found), "total_pages": 1})

    made_up.hosts[_REGISTER] = Host(handler=search)
    made_up.hosts[_OPEN_DATA] = Host(_data_sets(*(firm for firm in firms if firm.in_open_data)))
    sets = {
        f"{name.replace('-', '_')}_url": f"https://{_OPEN_DATA}/{name}"
        for name in ("rge", "osm", "wikidata", "service-public")
    }
    return sets | {"sirene_api_url": f"https://{_REGISTER}", "sirene_api_rate": 100}


def _legal_unit(firm: Firm) -> dict[str, Any]:
    establishment = {
        "siret": firm.siret,
        "est_siege": True,
        "etat_administratif": "F" if firm.closed else "A",
        "statut_diffusion_etablissement": "O",
        "adresse": f"{firm.street} {firm.code_postal} {firm.ville}".upper(),
        "code_postal": firm.code_postal,
        "commune": communes_for(firm.code_postal, firm.ville)[0],
        "libelle_commune": firm.ville.upper(),
        "activite_principale": firm.naf,
        "tranche_effectif_salarie": "02",
        "date_creation": "2011-04-01",
    }
    name = (firm.legal_name or firm.nom).upper()
    return {
        "siren": firm.siret[:9],
        "nom_complet": name,
        "nom_raison_sociale": name,
        "nature_juridique": "5499",
        "etat_administratif": "C" if firm.closed else "A",
        "statut_diffusion": "O",
        "siege": establishment,
        "matching_etablissements": [establishment],
    } | {key: establishment[key] for key in ("activite_principale", "tranche_effectif_salarie", "date_creation")}


def _rge_entry(firm: Firm) -> dict[str, str | None]:
    contacts = {"site_internet": firm.site_web or f"https://{firm.site}/", "email": firm.email, "telephone": firm.phone}
    return {"siret": firm.siret, "nom_entreprise": firm.nom} | contacts


def _data_sets(firm: Firm, *others: Firm) -> dict[str, str]:
    """The first company in the format of each set; the others in one."""
    site = f"https://{firm.site}/"
    binding = {"item": "http://www.wikidata.org/entity/Q0", "id": firm.siret[:9], "url": site}
    body = {"nom": firm.nom, "siret": firm.siret, "site_internet": json.dumps([{"valeur": site}]), "telephone": None}
    return {
        "/rge": json.dumps({"total": 1 + len(others), "results": [*map(_rge_entry, (firm, *others))]}),
        "/osm": f"name;siret;com_insee;website;email;phone\n{firm.nom};{firm.siret};;{site};;{firm.phone}\n",
        "/wikidata": json.dumps({"results": {"bindings": [{key: {"value": v} for key, v in binding.items()}]}}),
        "/service-public/exports/json": json.dumps([body]),
    }

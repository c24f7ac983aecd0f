"""The data sets. Each is one entry here, and the `SOURCE` of the module that bears its name."""

from importlib import import_module
from typing import NamedTuple

from ...schemas.errors import InputError
from ...schemas.settings import Settings
from .source import Source


class About(NamedTuple):
    licence: str
    credit: str
    gives_contacts: bool = False  # read by the `opendata` stage, which trusts the sets in the order below
    on_first_use: bool = False  # small enough for that stage to download unasked
    module: str | None = None  # if its `SOURCE` is in another package


CATALOGUE = {
    "sirene": About("Licence Ouverte 2.0", "INSEE, base Sirene", module="siteproof.core.register.source"),
    "service-public": About("Licence Ouverte 2.0", "DILA, Annuaire de l'administration", True, True),
    "rge": About("Licence Ouverte 2.0", "ADEME, liste des entreprises RGE", True, True),
    "agence-bio": About("Licence Ouverte 2.0", "Agence Bio, annuaire des opérateurs", True),
    "osm": About("ODbL 1.0", "© OpenStreetMap contributors, https://www.openstreetmap.org/copyright", True, True),
    "wikidata": About("CC0 1.0", "Wikidata", True, True),
    "overture": About(
        "CDLA-Permissive-2.0, Apache-2.0, CC0 1.0",
        "Overture Maps Foundation, with data © Foursquare Labs, Inc., https://docs.overturemaps.org/attribution/",
        True,
    ),
    "afnic": About("Afnic open data terms", "Afnic, noms de domaine en .fr"),
    "crux": About("CC BY 4.0", "Google, Chrome UX Report"),
}


def lacks_contact(name: str, settings: Settings) -> bool:
    """Wikimedia serves only clients whose User-Agent gives a contact, and only the operator can give one."""
    return name == "wikidata" and not settings.contact and "wikidata.org" in settings.wikidata_url


def is_large(name: str) -> bool:
    """Such a set is kept off the exits. The others are downloaded unasked, so they leave as a run's requests do."""
    return not (name in CATALOGUE and CATALOGUE[name].on_first_use)


def first_use_sets(settings: Settings) -> list[str]:
    return [name for name, about in CATALOGUE.items() if about.on_first_use and not lacks_contact(name, settings)]


def source_name(asked: str) -> str:
    name = asked.strip().lower().replace("_", "-")
    if name not in CATALOGUE:
        raise InputError(f"Unknown data set: {asked!r}. The sets are {', '.join(CATALOGUE)}.")
    return name


def load_source(name: str) -> Source:
    source: Source = import_module(CATALOGUE[name].module or f"{__package__}.{name.replace('-', '_')}").SOURCE
    return source

"""A sample of the companies whose site open data gives by SIRET."""

import hashlib
import heapq
from typing import NamedTuple

from stdnum.fr import siret as siret_rules

from ...schemas.errors import InputError
from ...schemas.settings import Settings
from ..matching.places.table import by_code
from ..sources import CATALOGUE
from ..sources.contacts import Contacts, contacts_copy, listed_sites
from ..sources.entries import Entry
from ..store.redaction import bars_cell
from ..values.hosts import site_key
from ..values.opposition import Opposition


class Reference(NamedTuple):
    entry: Entry
    sites: dict[str, str]  # each URL that a set gives for this SIRET, with that set's name and date

    @property
    def site(self) -> str:
        """That of the set which is trusted most."""
        return next(iter(self.sites))

    @property
    def town(self) -> str | None:
        return next((by_code()[code].town.title() for code in self.entry.communes if code in by_code()), None)

    def cells(self) -> dict[str, str | None]:
        """As a list would name the company. Its e-mail would give the site away."""
        entry = self.entry
        place = {"adresse": entry.address, "code_postal": entry.postcode, "ville": self.town}
        return {"nom": entry.name, "siret": entry.siret, **place}


def sample_references(settings: Settings, size: int, seed: int) -> tuple[list[Reference], int]:
    """The sample, and how many there were to draw from. A site that several businesses share is none's own."""
    by_siret: dict[str, Reference] = {}
    for name in (name for name, about in CATALOGUE.items() if about.gives_contacts):
        if copy := contacts_copy(settings, name):
            shared, source = Contacts(copy).shared, f"{name}, {copy.date}"
            for url, entry in listed_sites(copy):
                if entry.siret and entry.name and not entry.doubtful and site_key(url) not in shared:
                    by_siret.setdefault(entry.siret, Reference(entry, {})).sites.setdefault(url, source)
    opposition = Opposition(settings.home)

    def is_opposed(siret: str) -> bool:
        return bars_cell(opposition, "siret", siret) or any(
            bars_cell(opposition, "site_web", url) for url in by_siret[siret].sites
        )

    usable = [siret for siret in by_siret if siret_rules.is_valid(siret) and not (opposition and is_opposed(siret))]
    if not usable:
        raise InputError("No local data set gives sites by SIRET. Get one with `siteproof sources sync rge osm`.")
    # By hash, so that a newer copy of a set changes the sample only where the set has changed.
    drawn = heapq.nsmallest(size, usable, key=lambda siret: hashlib.sha256(f"{seed} {siret}".encode()).digest())
    return [by_siret[siret] for siret in drawn], len(usable)

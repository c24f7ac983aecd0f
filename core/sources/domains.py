"""Every site that the synced sets name, one set at a time and in flat memory."""

from collections.abc import Iterator
from typing import NamedTuple

from ...schemas.settings import Settings
from .afnic import AfnicIndex
from .catalogue import CATALOGUE
from .contacts import contacts_copy, listed_sites
from .copies import current_copy
from .crux import ranked_origins

# The sets of contacts first, as theirs are known to be businesses' sites.
SETS_OF_SITES = (*(name for name, about in CATALOGUE.items() if about.gives_contacts), "crux", "afnic")


class KnownSite(NamedTuple):
    address: str  # a URL; from afnic, a bare name
    rank: int | None = None  # from crux: among this many most visited
    siren: str | None = None  # of the business that a set of contacts gives it to


def known_sites(settings: Settings, name: str) -> Iterator[KnownSite]:
    """Nothing if the set is not synced. The sets overlap, and a set of contacts may repeat a site."""
    if CATALOGUE[name].gives_contacts:
        if copy := contacts_copy(settings, name):
            yield from (KnownSite(url, siren=entry.siren) for url, entry in listed_sites(copy))
    elif copy := current_copy(settings, name):
        if name == "crux":
            yield from (KnownSite(origin, rank) for origin, rank in ranked_origins(copy))
        else:
            yield from map(KnownSite, AfnicIndex(copy).names())

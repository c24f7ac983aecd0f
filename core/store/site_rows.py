"""The rows of the `sites` view: an entry of the index, with what the register says of its SIREN."""

from ..index.entries import Entry
from ..matching.places import town_key, towns_of
from ..register.local import LocalRegister
from ..register.records import ACTIVE, CEASED, HEADCOUNT_LABELS
from .indexed_sites import is_withheld


def site_row(entry: Entry, register: LocalRegister | None) -> dict[str, object]:
    cells: dict[str, object] = {
        "domain": entry.domain, "url": entry.url, "state": entry.state, "software": entry.software,
        "builder": entry.builder, "redirects_to": entry.leads_to, "read_at": entry.read_at,
    }  # fmt: skip
    if not (site := entry.facts):
        return cells
    if site.sirens:
        first, *others = (number.value for number in site.sirens)
        cells["siren"] = first
        unit = register.company(first) if register else None
        if unit is None or not unit.is_diffusible or any(is_withheld(register, siren) for siren in others):
            return cells  # its owner is described only once known to be diffusible
        cells |= {
            "nom_legal": unit.legal_name or None,
            "naf": unit.company_naf or unit.naf or None,
            "effectif": HEADCOUNT_LABELS.get(unit.headcount),
            "etat": ACTIVE if unit.is_open else CEASED,
        }
    cells |= {
        "title": site.names[0].quote if site.names else None,
        "publisher": site.publisher.quote if site.publisher else None,
        "telephone": site.phones[0].value if site.phones else None,
    }
    if address := next((address for address in site.addresses if address.postcode), None):
        cells |= {"code_postal": address.postcode, "ville": _town(address.postcode, address.town)}
    return cells


def _town(postcode: str | None, written: str) -> str:
    """Without the words that followed it on the page, where the postcode tells."""
    words, towns = written.split(), towns_of(postcode)
    spellings = (" ".join(words[:end]) for end in range(len(words), 0, -1))
    return next((town for town in spellings if town_key(town) in towns), written) if words[1:] else written

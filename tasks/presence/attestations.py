"""The operator's own list of companies known to have no website."""

import hashlib
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from ...core.matching.names import name_key, written_names
from ...core.matching.trade_names.nearness import Nearness, nearness
from ...schemas.errors import InputError
from ...schemas.records import Company, Evidence, Verdict
from ...schemas.settings import Settings
from .verdicts import Presence, verdict

ATTESTED = "absence de site attestée par l'opérateur"
_COLUMNS = ("nom", "siren", "siret", "code_postal", "ville", "site_web")


@lru_cache(maxsize=1)
def _entries(path: Path, _modified_ns: int) -> dict[str, list[Company]]:
    """By SIREN and by name. A line that gives a site attests nothing."""
    from ...core.lists import read_list  # loads Polars

    entries = defaultdict(list)
    for cells in read_list(path).companies.select(_COLUMNS).iter_rows(named=True):
        entry = Company(**cells)
        for key in () if entry.site_web else filter(None, (entry.siren, name_key(entry.nom or "", entry.ville))):
            entries[key].append(entry)
    return entries


def fingerprint(settings: Settings) -> str:
    """Changes with the file. InputError if it cannot be read as a list."""
    if (path := settings.attestations) is None:
        return ""
    try:
        _entries(path, path.stat().st_mtime_ns)
        return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    except (OSError, InputError) as error:
        raise InputError(f"SITEPROOF_ATTESTATIONS: {error}") from None


def _is_same(entry: Company, company: Company) -> bool:
    if entry.siret and company.siret:
        return entry.siret == company.siret
    if entry.siren and company.siren:
        return entry.siren == company.siren
    return nearness(entry.code_postal, entry.ville or "", company) is Nearness.SAME


def verdict_on(company: Company, settings: Settings) -> Verdict | None:
    if (path := settings.attestations) is None:
        return None
    entries = _entries(path, path.stat().st_mtime_ns)
    names = (name_key(name, company.ville) for name in written_names(company))
    for key in filter(None, (None if company.unconfirmed_names else company.siren, *names)):
        if any(_is_same(entry, company) for entry in entries.get(key, ())):
            return verdict(Presence.NO_WEBSITE, ATTESTED, [Evidence("attestation", key, note=path.name)])
    return None

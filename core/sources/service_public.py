"""The Annuaire de l'administration: town halls and other public bodies."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import msgspec

from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import unpacked
from .source import Built, Source

T = TypeVar("T")

_TOWN_HALL = "Mairie - "


class _Body(msgspec.Struct):
    nom: str | None
    siret: str | None
    # These three hold JSON inside a string.
    site_internet: str | None
    telephone: str | None
    adresse: str | None = None
    adresse_courriel: str | None = None
    url_service_public: str | None = None


class _Page(msgspec.Struct):
    results: list[_Body]


class _Value(msgspec.Struct):
    valeur: str | None = None


class _Address(msgspec.Struct):
    type_adresse: str | None = None
    numero_voie: str | None = None
    code_postal: str | None = None
    nom_commune: str | None = None


async def _fetch(download: Downloader) -> list[Path]:
    url = f"{download.settings.service_public_url.rstrip('/')}/exports/json?select={','.join(_Body.__struct_fields__)}"
    return [await download.file(url, "annuaire.json", compressed=True)]


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    bodies: list[_Body] = []
    for path in files:
        export = msgspec.json.decode(unpacked(path, scratch).read_bytes(), type=list[_Body] | _Page)
        bodies += export.results if isinstance(export, _Page) else export
    # A commune's SIRET means its town hall, though the library or the police may be listed under it too.
    town_halls = {body.siret for body in bodies if _is_town_hall(body)}
    records = (_record(body, own_siret=_is_town_hall(body) or body.siret not in town_halls) for body in bodies)
    return Built(write_contacts(records, folder, len(bodies)))


def _is_town_hall(body: _Body) -> bool:
    return (body.nom or "").startswith(_TOWN_HALL)


def _record(body: _Body, own_siret: bool) -> Record:
    addresses = _inner(body.adresse, list[_Address]) or [_Address()]
    address = min(addresses, key=lambda address: address.type_adresse == "Adresse postale")
    return Record(
        identifier=body.siret if own_siret else None,
        name=body.nom,
        address=address.numero_voie,
        postcode=address.code_postal,
        town=address.nom_commune,
        sites=[site.valeur for site in _inner(body.site_internet, list[_Value])],
        emails=[body.adresse_courriel],
        phones=[phone.valeur for phone in _inner(body.telephone, list[_Value])],
        url=body.url_service_public,
    )


def _inner(text: str | None, kind: type[list[T]]) -> list[T]:
    try:
        return msgspec.json.decode(text or "[]", type=kind)
    except msgspec.DecodeError:  # one spoilt cell is not a reason to refuse the whole directory
        return []


SOURCE = Source(fetch=_fetch, build=_build)

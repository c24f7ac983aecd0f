"""Agence Bio's organic farms, processors and shops: site, phone and sometimes e-mail, by SIRET."""

import asyncio
from collections.abc import Sequence
from pathlib import Path

import msgspec
from stdnum.fr import siret

from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import is_json, unpacked
from .progress import report
from .source import BadDataError, Built, Source, check_complete

_PAGE_ROWS = 1000
_MOST_PAGES = 1000  # the list takes about 140
_PAUSE_S = 0.5  # between pages, as the State's own directory waits


class _Site(msgspec.Struct):
    url: str | None = None
    active: bool | None = None


class _Address(msgspec.Struct, rename="camel"):
    lieu: str | None = None
    code_postal: str | None = None
    ville: str | None = None
    code_commune: str | None = None
    active: bool | None = None
    type_adresse_operateurs: list[str] | None = None


class _Certificate(msgspec.Struct, rename="camel"):
    etat_certification: str | None = None


class _Operator(msgspec.Struct, rename="camel"):
    id: int
    siret: str | None = None
    raison_sociale: str | None = None
    denominationcourante: str | None = None
    telephone: str | None = None
    telephone_national: str | None = None
    telephone_commerciale: str | None = None
    email: str | None = None
    site_webs: list[_Site] | None = None
    adresses_operateurs: list[_Address] | None = None
    certificats: list[_Certificate] | None = None


class _Page(msgspec.Struct, rename="camel"):
    items: list[_Operator]
    nb_total: int = 0


_decode = msgspec.json.Decoder(_Page, strict=False).decode  # the total comes as a string


async def _fetch(download: Downloader) -> list[Path]:
    paths, done = list[Path](), 0
    while len(paths) < _MOST_PAGES:
        reply = await download.reply(download.settings.agence_bio_url, params={"nb": _PAGE_ROWS, "debut": done})
        paths.append(download.folder / f"page-{len(paths) + 1}.json")
        paths[-1].write_bytes(reply.content)
        page = _decode(reply.content)
        done += len(page.items)
        report("agence-bio: operators", done, page.nb_total or None)
        if not page.items or 0 < page.nb_total <= done:
            return paths
        await asyncio.sleep(_PAUSE_S)
    raise BadDataError(f"the service's pages do not end after {_MOST_PAGES}")


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    operators, total = dict[int, _Operator](), 0
    for path in (unpacked(file, scratch) for file in files):
        if not is_json(path):
            raise BadDataError(f"{path.name} is not one of the API's JSON pages (the CSV export has no contacts)")
        page = _decode(path.read_bytes())
        operators.update((operator.id, operator) for operator in page.items)
        total = max(total, page.nb_total)
    check_complete(len(operators), total, "operators")
    current = list(filter(_is_certified, operators.values()))
    return Built(write_contacts(map(_record, current), folder, len(current)))


def _is_certified(operator: _Operator) -> bool:
    """Former operators stay in the list, with contacts that nobody keeps up."""
    return any(certificate.etat_certification == "ENGAGEE" for certificate in operator.certificats or ())


def _record(operator: _Operator) -> Record:
    addresses = [address for address in operator.adresses_operateurs or () if address.active is not False]
    address = max(addresses or [_Address()], key=lambda at: "Siège social" in (at.type_adresse_operateurs or ()))
    return Record(
        identifier=operator.siret if siret.is_valid(operator.siret or "") else None,  # operators type their own
        name=operator.denominationcourante or operator.raison_sociale,
        address=address.lieu,
        postcode=address.code_postal,
        town=address.ville,
        commune=address.code_commune,
        sites=[site.url for site in operator.site_webs or () if site.active is not False],
        emails=[operator.email],
        phones=[operator.telephone_commerciale, operator.telephone, operator.telephone_national],
    )


SOURCE = Source(fetch=_fetch, build=_build)

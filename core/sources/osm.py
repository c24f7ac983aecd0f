"""BANCO, the extract of French shops, crafts and offices from OpenStreetMap."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import polars as pl

from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import is_zip
from .source import Built, Source
from .tables import read_table

_NEEDED = ("name", "siret", "com_insee", "website", "email", "phone")
_OPTIONAL = ("address", "com_nom", "osm_id")
_OBJECT = re.compile(r"(?:node|way|relation)/\d+")


async def _fetch(download: Downloader) -> list[Path]:
    return [await download.file(download.settings.osm_url, "banco.zip")]


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    shops = pl.concat(read_table(path, scratch, _NEEDED, _OPTIONAL) for path in files)
    records = (
        Record(
            identifier=siret,
            name=name,
            commune=commune and commune.zfill(5),
            town=town,
            address=address,
            sites=[website],
            emails=[email],
            phones=[phone],
            url=f"https://www.openstreetmap.org/{osm_id}" if _OBJECT.fullmatch(osm_id or "") else None,
        )
        for name, siret, commune, website, email, phone, address, town, osm_id in shops.iter_rows()
    )
    return Built(write_contacts(records, folder, shops.height), _date_of(files[0], scratch))


def _date_of(path: Path, scratch: Path) -> str | None:
    if not is_zip(path):
        return None
    with zipfile.ZipFile(path) as archive:
        member = next((name for name in archive.namelist() if PurePosixPath(name).name == "metadata.csv"), None)
        if member is None:
            return None
        (scratch / "metadata.csv").write_bytes(archive.read(member))
    dates = read_table(scratch / "metadata.csv", scratch, (), ("DATE_MAJ",))["DATE_MAJ"]
    latest = dates.str.slice(0, 10).str.to_date("%Y-%m-%d", strict=False).max()
    return str(latest) if latest else None


SOURCE = Source(fetch=_fetch, build=_build)

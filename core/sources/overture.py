"""The French part of Overture Maps' places. It has no SIREN, so it is matched on name and place."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

import msgspec
import polars as pl

from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import require_columns
from .remote_parquet import Box, RemoteFile, fetch_rows
from .source import BadDataError, Built, Source

# Overseas France has country codes of its own.
_COUNTRIES = ("FR", "GP", "MQ", "GF", "RE", "YT", "PM", "BL", "MF")
_FRANCE = (
    Box(-5.3, 41.3, 9.7, 51.2),  # mainland and Corsica
    Box(-63.2, 14.3, -60.7, 18.2),  # Antilles
    Box(-54.7, 2.1, -51.5, 5.9),  # Guyane
    Box(55.1, -21.5, 55.9, -20.8),  # Réunion
    Box(44.9, -13.1, 45.4, -12.5),  # Mayotte
    Box(-56.5, 46.7, -56.1, 47.2),  # Saint-Pierre-et-Miquelon
)
_NEEDED = ("names", "addresses", "websites", "emails", "phones")
_OPTIONAL = {"confidence": 1.0, "operating_status": "open"}
_LEAST_CONFIDENCE = 0.5  # that the place exists; under it, a place gives candidates only
_RELEASE = re.compile(r"(\d{4}-\d\d-\d\d)\.\d+")
_ADDRESS = pl.col("addresses").list.first().struct


class _Catalogue(msgspec.Struct):
    latest: str


async def _fetch(download: Downloader) -> list[Path]:
    reply = await download.reply(f"{download.settings.overture_catalog_url.rstrip('/')}/catalog.json")
    release = msgspec.json.decode(reply.content, type=_Catalogue).latest
    if not _RELEASE.fullmatch(release):
        raise BadDataError("the catalogue is not of the expected shape: it names no release")
    return await fetch_rows(download, await _files_of(release, download), _FRANCE, _french_places, prefix=release)


async def _files_of(release: str, download: Downloader) -> list[RemoteFile]:
    bucket = download.settings.overture_data_url.rstrip("/")
    params = {"list-type": "2", "prefix": f"release/{release}/theme=places/type=place/"}
    files = []
    while True:
        listing = ElementTree.fromstring((await download.reply(f"{bucket}/", params=params)).content)
        for item in listing.iterfind("{*}Contents"):
            key, size, etag = (item.findtext(f"{{*}}{name}", "") for name in ("Key", "Size", "ETag"))
            if key.endswith(".parquet") and size.isdecimal():
                files.append(RemoteFile(f"{bucket}/{key}", int(size), etag))
        token = listing.findtext("{*}NextContinuationToken")
        if not token or token == params.get("continuation-token"):
            return files
        params["continuation-token"] = token


def _french_places(places: pl.LazyFrame) -> pl.LazyFrame:
    columns = places.collect_schema().names()
    require_columns(Path("the file of places"), columns, _NEEDED)
    optional = (pl.col(name) if name in columns else pl.lit(None).alias(name) for name in _OPTIONAL)
    return places.select(*_NEEDED, *optional).filter(_ADDRESS.field("country").is_in(_COUNTRIES))


def _records(files: Sequence[Path]) -> Iterator[Record]:
    for path in files:
        places = (
            _french_places(pl.scan_parquet(path, glob=False, hive_partitioning=False))
            .with_columns(pl.col(name).fill_null(default) for name, default in _OPTIONAL.items())
            .filter(pl.col("operating_status") != "permanently_closed")
            .select(
                pl.col("names").struct.field("primary"),
                *map(_ADDRESS.field, ("freeform", "postcode", "locality")),
                pl.col("websites", "emails", "phones").cast(pl.List(pl.String)).fill_null([]),
                pl.col("confidence") < _LEAST_CONFIDENCE,
            )
        )
        for name, address, postcode, town, sites, emails, phones, doubtful in places.collect(
            engine="streaming"
        ).iter_rows():
            yield Record(
                name=name, address=address, postcode=postcode, town=town, sites=sites, emails=emails, phones=phones,
                doubtful=doubtful,
            )  # fmt: skip


def _build(files: Sequence[Path], folder: Path, _: Path) -> Built:
    release = _RELEASE.match(files[0].name)
    return Built(write_contacts(_records(files), folder), release[1] if release else None)


SOURCE = Source(fetch=_fetch, build=_build)

"""INSEE's register of companies and establishments, from its two monthly stock files."""

from pathlib import Path

from ...schemas.settings import Settings
from ..sources.download import Downloader
from ..sources.source import Source
from .build import build_copy

# Stable links, which redirect to this month's files.
_RESOURCES = {
    "StockUniteLegale.parquet": "350182c9-148a-46e0-8389-76c2ec1374a3",
    "StockEtablissement.parquet": "a29c1297-1f92-4e2a-8f6b-8c902ce96c5f",
}


def stock_urls(settings: Settings) -> dict[str, str]:
    """By file name."""
    root = settings.datagouv_url.rstrip("/")
    return {filename: f"{root}/api/1/datasets/r/{resource}" for filename, resource in _RESOURCES.items()}


async def _fetch(download: Downloader) -> list[Path]:
    return [await download.file(url, filename) for filename, url in stock_urls(download.settings).items()]


SOURCE = Source(fetch=_fetch, build=build_copy)

"""The Chrome UX Report's origins visited from France, under any suffix. It cannot tell whose they are."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...schemas.settings import Settings
from .copies import Copy
from .source import Built, MissingFileError, Source, month_of, recent_months

if TYPE_CHECKING:
    from .download import Downloader

_FILE = "origins.tsv"
_OVERSEAS = ("re", "gp", "mq", "gf", "yt")  # each has a list of its own


def ranked_origins(copy: Copy) -> Iterator[tuple[str, int]]:
    """One origin a host, the most visited first. A rank is a bucket: 1,000, 5,000 and so on to 1,000,000."""
    with (copy.folder / _FILE).open(encoding="utf-8") as lines:
        yield from ((origin, int(rank)) for origin, rank in map(str.split, lines))


def list_urls(settings: Settings) -> list[str]:
    """Where the list may be, newest first."""
    url = settings.crux_url.rstrip("/")
    return [url] if url.endswith((".csv", ".gz")) else [f"{url}/fr/{month}.csv.gz" for month in recent_months()]


async def _fetch(download: "Downloader") -> list[Path]:
    urls = list_urls(download.settings)
    paths = [await download.newest(urls)]
    for country in _OVERSEAS if len(urls) > 1 else ():
        with suppress(MissingFileError):
            url = f"{download.settings.crux_url.rstrip('/')}/{country}/{paths[0].name}"
            paths.append(await download.file(url, f"{country}-{paths[0].name}"))
    return paths


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    import polars as pl  # not at the top: readers of the list do without it

    from .tables import read_table

    listed = pl.concat(
        read_table(path, scratch, ("origin", "rank")).with_columns(file=number) for number, path in enumerate(files)
    )
    origin = pl.col("origin").str.to_lowercase().str.strip_suffix("/")
    host = origin.str.extract(r"^https?://((?:[a-z0-9_-]{1,63}\.)+[a-z][a-z0-9-]+)(?::\d{1,5})?$")
    origins = listed.select("file", origin, pl.col("rank").cast(pl.UInt32, strict=False), host=host).drop_nulls()
    # The ranks of two countries do not compare, so a host keeps that of the first list that has it.
    origins = origins.sort("file", "rank", pl.col("origin").str.starts_with("http:")).unique("host", keep="first")
    origins.sort("rank", "origin").select("origin", "rank").write_csv(
        folder / _FILE, separator="\t", include_header=False
    )
    return Built(origins.height, month_of(files[0]))


SOURCE = Source(fetch=_fetch, build=_build)

"""ADEME's list of certified building and energy trades: site, e-mail and phone by SIRET."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import httpx
import msgspec
import polars as pl

from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import is_json, require_columns, unpacked
from .progress import report
from .source import BadDataError, Built, Source, check_complete
from .tables import read_table

_PAGE_ROWS = 10_000  # the most that the service allows
_MOST_PAGES = 500  # the list takes about 16


class _Line(msgspec.Struct):
    """One qualification. An empty cell is "" or a missing key."""

    siret: str | None = None
    nom_entreprise: str | None = None
    adresse: str | None = None
    code_postal: str | None = None
    commune: str | None = None
    site_internet: str | None = None
    email: str | None = None
    telephone: str | None = None


class _Page(msgspec.Struct):
    results: list[_Line]
    total: int | None = None
    next: str | None = None


_COLUMNS = _Line.__struct_fields__


async def _fetch(download: Downloader) -> list[Path]:
    first = httpx.URL(download.settings.rge_url).copy_merge_params({"size": _PAGE_ROWS, "select": ",".join(_COLUMNS)})
    url, total, done, paths = str(first), None, 0, list[Path]()
    while len(paths) < _MOST_PAGES:
        paths.append(download.folder / f"page-{len(paths) + 1}.json")
        paths[-1].write_bytes((await download.reply(url)).content)
        page = msgspec.json.decode(paths[-1].read_bytes(), type=_Page)
        total, done = total or page.total, done + len(page.results)
        report("rge: rows", done, total)
        if not (page.next and page.results):
            return paths
        # Only the query is taken from the reply, so that it cannot send us to another host.
        url = str(first.copy_with(query=httpx.URL(page.next).query))
    raise BadDataError(f"the service's pages do not end after {_MOST_PAGES}")


def _lines(files: Sequence[Path], scratch: Path) -> Iterator[pl.DataFrame]:
    """From the service's JSON pages, or from its CSV export."""
    pages = []
    for path in (unpacked(file, scratch) for file in files):
        if is_json(path):
            pages.append(msgspec.json.decode(path.read_bytes(), type=_Page))
        else:
            yield read_table(path, scratch, _COLUMNS)
    rows = [msgspec.structs.astuple(line) for page in pages for line in page.results]
    check_complete(len(rows), max((page.total or 0 for page in pages), default=0), "rows")
    lines = pl.DataFrame(rows, dict.fromkeys(_COLUMNS, pl.String), orient="row")
    if rows:
        # A key that is missing from every row has been renamed. A handful of rows may simply lack it.
        seen = [name for name in _COLUMNS if lines[name].count()]
        require_columns(files[0], seen, _COLUMNS if len(rows) >= 1000 else ["siret"])
    yield lines


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    lines = pl.concat(_lines(files, scratch)).with_columns(pl.all().replace("", None)).drop_nulls("siret")
    companies = lines.group_by("siret", maintain_order=True).agg(
        pl.col("nom_entreprise", "adresse", "code_postal", "commune").drop_nulls().first(),
        pl.col("site_internet", "email", "telephone").drop_nulls().unique(maintain_order=True),
    )
    records = (
        Record(
            identifier=siret, name=name, address=address, postcode=postcode, town=town, sites=sites, emails=emails,
            phones=phones,
        )
        for siret, name, address, postcode, town, sites, emails, phones in companies.iter_rows()
    )  # fmt: skip
    return Built(write_contacts(records, folder, companies.height))


SOURCE = Source(fetch=_fetch, build=_build)

"""The official websites that Wikidata gives for a SIREN or a SIRET: mostly well-known names."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ...schemas.errors import InputError
from .catalogue import lacks_contact
from .contacts import write_contacts
from .download import Downloader
from .entries import Record
from .formats import unpacked
from .progress import report
from .source import Built, Source

_PROPERTIES = {"siren": "P1616", "siret": "P3215"}
_QUERY = (
    "PREFIX wdt: <http://www.wikidata.org/prop/direct/> "
    "SELECT ?item ?id ?url WHERE {{ ?item wdt:{} ?id ; wdt:P856 ?url }}"
)


class _Term(msgspec.Struct):
    value: str


class _Binding(msgspec.Struct):
    item: _Term
    id: _Term
    url: _Term


class _Results(msgspec.Struct):
    bindings: list[_Binding]


class _Reply(msgspec.Struct):
    results: _Results


async def _fetch(download: Downloader) -> list[Path]:
    if lacks_contact("wikidata", download.settings):
        raise InputError("Wikidata requires a contact: set SITEPROOF_CONTACT to your e-mail address or your site.")
    paths = [download.folder / f"{name}.json" for name in _PROPERTIES]
    for done, path in enumerate(paths):
        report("wikidata: queries", done, len(paths))
        reply = await download.reply(
            download.settings.wikidata_url,
            params={"query": _QUERY.format(_PROPERTIES[path.stem]), "format": "json"},
            headers={"Accept": "application/sparql-results+json"},
        )
        path.write_bytes(reply.content)
    report("wikidata: queries", len(paths), len(paths))
    return paths


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    sites = defaultdict(list)
    for path in files:
        for binding in msgspec.json.decode(unpacked(path, scratch).read_bytes(), type=_Reply).results.bindings:
            sites[binding.item.value, binding.id.value].append(binding.url.value)
    records = (
        Record(identifier=number, sites=sorted(urls, key=_french_first), url=item)
        for (item, number), urls in sites.items()
    )
    return Built(write_contacts(records, folder, len(sites)))


def _french_first(url: str) -> tuple[bool, int, str]:
    return ".fr/" not in f"{url}/", len(url), url


SOURCE = Source(fetch=_fetch, build=_build)

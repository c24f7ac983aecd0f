"""Checks of the places that data sets are downloaded from: one row, or a file's first bytes."""

from functools import partial
from typing import NamedTuple

from ...core.register.source import stock_urls
from ...core.search.replies import decoded
from ...core.sources import CATALOGUE, afnic, crux, current_copy
from ...core.sources.catalogue import is_large, lacks_contact
from ...core.web.gateway import Web
from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from .check import Check, require_path

_ONE_WIKIDATA_SITE = "SELECT ?url WHERE { ?item wdt:P1616 ?id; wdt:P856 ?url } LIMIT 1"


class _Probe(NamedTuple):
    setting: str
    urls: list[str]  # the first that exists counts
    params: dict[str, str] | None = None
    holds: tuple[str | int, ...] = ()  # a path in its JSON reply; empty for a data file


def _probes(settings: Settings) -> dict[str, _Probe]:
    directory = f"{settings.service_public_url.rstrip('/')}/records"
    catalogue = f"{settings.overture_catalog_url.rstrip('/')}/catalog.json"
    sparql = {"query": _ONE_WIKIDATA_SITE, "format": "json"}
    return {
        "sirene": _Probe("DATAGOUV", list(stock_urls(settings).values())[:1]),
        "service-public": _Probe("SERVICE_PUBLIC", [directory], {"limit": "1"}, ("results", 0, "site_internet")),
        "rge": _Probe("RGE", [settings.rge_url], {"size": "1"}, ("results", 0, "siret")),
        "agence-bio": _Probe("AGENCE_BIO", [settings.agence_bio_url], {"nb": "1"}, ("items", 0, "id")),
        "osm": _Probe("OSM", [settings.osm_url]),
        "wikidata": _Probe("WIKIDATA", [settings.wikidata_url], sparql, ("results", "bindings", 0, "url")),
        "overture": _Probe("OVERTURE_CATALOG", [catalogue], None, ("latest",)),
        "afnic": _Probe("AFNIC", afnic.list_urls(settings)),
        "crux": _Probe("CRUX", crux.list_urls(settings)),
    }


def data_set_checks(web: Web) -> list[Check]:
    return [
        Check(
            f"data set {name}",
            partial(_check, name, probe, web),
            f"Check SITEPROOF_{probe.setting}_URL, or pass a file: siteproof sources sync {name} --from FILE.",
            optional=not CATALOGUE[name].on_first_use or current_copy(web.settings, name) is not None,
        )
        for name, probe in _probes(web.settings).items()
        if not lacks_contact(name, web.settings)
    ]


async def _check(name: str, probe: _Probe, web: Web) -> str:
    await (_check_row if probe.holds else _check_file)(name, probe, web)
    copy = current_copy(web.settings, name)
    return f"answers; the local copy dates from {copy.date}" if copy else "answers; not synced yet"


async def _check_row(name: str, probe: _Probe, web: Web) -> None:
    reply = await web.services.request(
        name,
        "GET",
        probe.urls[0],
        tries=1,
        timeout_s=web.settings.timeout_s,
        params=probe.params,
        follow_redirects=True,
        download=is_large(name),
    )
    require_path(name, decoded(name, reply, object), *probe.holds)


async def _check_file(name: str, probe: _Probe, web: Web) -> None:
    for url in probe.urls:
        async with web.services.stream(
            name,
            "GET",
            url,
            web.settings.timeout_s,
            headers={"Range": "bytes=0-15"},
            follow_redirects=True,
            download=is_large(name),
        ) as reply:
            if reply.is_success:
                if (await anext(reply.aiter_bytes(), b"")).lstrip()[:1] in (b"", b"<", b"{"):
                    raise ServiceError(f"{name} sent a reply whose shape has changed (a page, not a data file)")
                return
        if reply.status_code != 404:
            break
    raise ServiceError(f"{name} answered HTTP {reply.status_code}")

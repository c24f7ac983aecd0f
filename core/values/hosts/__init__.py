"""What a host name alone tells: a listing, a webmail, a hosted platform or a deployment host."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ..urls import domain_of, host_of, origin_of, path_of, site_url


class _Tables(NamedTuple):
    listings: dict[str, str]
    webmail: frozenset[str]
    platforms: frozenset[str]  # deployment hosts included
    deployment: frozenset[str]
    tenant_segments: dict[str, int]


@cache
def _tables() -> _Tables:
    data = tomllib.loads(Path(__file__).with_name("hosts.toml").read_text(encoding="utf-8"))
    deployment = frozenset(data["platforms"]["deployment"].split())
    return _Tables(
        listings={name: kind for kind, names in data["listings"].items() for name in names.split()},
        webmail=frozenset(data["webmail"].split()),
        platforms=deployment.union(data["platforms"]["by_subdomain"].split()),
        deployment=deployment,
        tenant_segments=data["platforms"]["by_path"],
    )


def _any_suffix(name: str) -> str:
    """`tripadvisor.co.uk` gives `tripadvisor.*`."""
    return f"{name.partition('.')[0]}.*"


@lru_cache(maxsize=8192)
def _entries(host: str) -> dict[str, str]:
    """The table entries that would cover this host, most specific first, each with the name it stands for."""
    labels = host.lower().rstrip(".").split(".")
    parents = [".".join(labels[start:]) for start in range(len(labels) - 1)]
    entries = {parent: parent for parent in parents}
    # Platforms on the public suffix list hide their own name from `domain_of`, hence the last two labels.
    for name in (domain_of(".".join(labels)), ".".join(labels[-2:])):
        if name.count(".") == 1 or name.partition(".")[2].startswith(("co.", "com.", "org.")):
            entries.setdefault(_any_suffix(name), name)
    return entries


def _tenant(host: str) -> str | None:
    """`martin.wixsite.com` for any host at or under it. None off a platform, and for the platform's own site."""
    for entry, platform in _entries(host).items():
        if entry in _tables().platforms:
            label = host.removesuffix(platform).rstrip(".").rpartition(".")[2]
            return f"{label}.{platform}" if label not in ("", "www") else None
    return None


def listing_kind(host: str) -> str | None:
    """A key of `[listings]` in hosts.toml. None for ordinary hosts and for tenants of hosted platforms."""
    tables = _tables()
    if host in tables.tenant_segments or _tenant(host):
        return None
    return next((tables.listings[entry] for entry in _entries(host) if entry in tables.listings), None)


def is_webmail(domain: str) -> bool:
    """Whether anyone can get an address there, so that it says nothing about a site."""
    return any(entry in _tables().webmail for entry in _entries(domain))


def is_deployment_host(host: str) -> bool:
    return any(entry in _tables().deployment for entry in _entries(host))


def _tenant_path(url: str) -> str:
    host = host_of(url)
    # Free Wix sites live one folder down.
    count = 1 if host.endswith((".wixsite.com", ".wixstudio.com")) else _tables().tenant_segments.get(host, 0)
    return "".join(f"/{part}" for part in path_of(url).partition("?")[0].split("/")[1 : count + 1] if part)


@lru_cache(maxsize=2048)  # each reader asks about the same few addresses
def site_key(url: str) -> str:
    """The same for two URLs of one site: the registered domain, or the tenant on a hosted platform."""
    normal = site_url(url)
    if normal is None:
        return url
    host = host_of(normal)
    if host in _tables().tenant_segments:
        return host + _tenant_path(normal)
    return _tenant(host) or domain_of(host).removeprefix("www.")  # a public suffix may have a site of its own


@lru_cache(maxsize=2048)
def site_root(url: str) -> str:
    """The home page of the site that a URL in normal form belongs to."""
    return origin_of(url) + (_tenant_path(url) or "/")


def site_label(url: str) -> str:
    """The part of the address that its owner chose: `martin` in `www.martin.fr` and in `martin.wixsite.com`."""
    key = site_key(url)
    return key.rpartition("/")[2] if "/" in key else key.partition(".")[0]


def is_subdomain(url: str) -> bool:
    """Of someone's domain, for a URL in normal form. `www.` is not one, nor is a tenant of a known platform."""
    return host_of(url).removeprefix("www.") != site_key(url).partition("/")[0]

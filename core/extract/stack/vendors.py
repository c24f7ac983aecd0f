"""The vendor table, indexed so that placing a URL costs a few dictionary look-ups.

In vendors.csv, `serves` and `links` hold `host[/start of path]` entries, which cover subdomains. `assets` holds
pieces of the path of a script or stylesheet that the site serves itself. `generator` holds the first words of the
generator tag or of a response header, or "author" and those of the author tag.
A site whose own address is under a host that a CMS `serves` runs on that CMS.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from ...values.text import words
from ...values.urls import host_of, path_of


class Category(StrEnum):
    CMS = "cms"
    BOOKING = "booking"
    ORDERING = "ordering"
    PAYMENTS = "payments"
    CHAT = "chat"
    FORMS = "forms"
    MAILING = "mailing"
    ANALYTICS = "analytics"
    ADS = "ads"
    CONSENT = "consent"
    TAG_MANAGER = "tag_manager"  # infrastructure; noted because the tools it loads cannot be seen


class Vendor(NamedTuple):
    name: str
    category: Category


Role = Literal["serves", "links"]

# A link to a vendor's own pages (its policy, help or shop window) is not a link to the customer's page there.
_OWN_SUBDOMAINS = frozenset({
    "about", "aide", "blog", "business", "careers", "developer", "developers", "docs", "help", "info", "legal",
    "media", "partners", "pro", "status", "support",
})  # fmt: skip
_SHARED_SUBDOMAIN = re.compile(r"|www|app|m|[a-z]{2}")
_LANGUAGE = re.compile(r"^/[a-z]{2}(?:[-_][a-z]{2})?(?=/|$)")
_OWN_SECTION = re.compile(
    r"/(?:about|aide|blog|c?g[uv]|conditions|contact|cookies?|donnees|dpa|features|gdpr|help|legal|login|mentions?|"
    r"policies|politiques?|powered|pricing|privacy|rgpd|security|signup|support|tarifs|terms)\b|/.*?(?:privacy|confidentialit)"
)


def read_table(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name(name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@cache
def _rows() -> list[tuple[Vendor, dict[str, str]]]:
    return [(Vendor(row["name"], Category(row["category"])), row) for row in read_table("vendors.csv")]


def vendor_names() -> list[str]:
    return list(dict.fromkeys(vendor.name for vendor, _ in _rows()))


def with_parents(host: str) -> Iterator[str]:
    """`a.b.fr`, then `b.fr`: this is what makes hosts match on label boundaries."""
    while "." in host:
        yield host
        host = host.partition(".")[2]


@cache
def _by_host(role: Role) -> dict[str, list[tuple[str, Vendor]]]:
    index = defaultdict(list)
    for vendor, row in _rows():
        for entry in row[role].split():
            host, _, path = entry.partition("/")
            index[host].append((f"/{path}", vendor))
    return dict(index)


@lru_cache(maxsize=8192)
def _entries(role: Role, host: str) -> list[tuple[str, str, Vendor]]:
    return [(parent, *entry) for parent in with_parents(host) for entry in _by_host(role).get(parent, ())]


def is_vendor_host(host: str) -> bool:
    """Whether the whole host is a vendor's, and not only some of its paths."""
    return any(path == "/" for role in ("serves", "links") for _, path, _ in _entries(role, host))


def vendor_serving(url: str) -> Vendor | None:
    for _, start, vendor in _entries("serves", host_of(url)):
        path = path_of(url).lower()
        if path.startswith(start) or _LANGUAGE.sub("", path).startswith(start):
            return vendor
    return None


def vendor_linked(url: str) -> Vendor | None:
    """The vendor whose product this link opens, such as a customer's booking page."""
    for parent, start, vendor in _entries("links", host := host_of(url)):
        path = path_of(url).lower()
        if start != "/":
            if path.startswith(start) and len(path) > len(start):
                return vendor
        elif _is_customers_page(host.removesuffix(parent).rstrip("."), parent, path):
            return vendor
    return None


def _is_customers_page(subdomain: str, parent: str, path: str) -> bool:
    section = _LANGUAGE.sub("", path.partition("?")[0])
    if subdomain in _OWN_SUBDOMAINS:
        return False
    if not _SHARED_SUBDOMAIN.fullmatch(subdomain) or parent.count(".") > 1 + parent.endswith(".co.uk"):
        return True  # the customer's own subdomain, or a host that serves nothing but the product
    return bool(section.strip("/")) and not _OWN_SECTION.match(section)


@cache
def _assets() -> tuple[re.Pattern[str], dict[str, Vendor]]:
    """The pattern looks ahead, since one path can name both a CMS and its plug-in."""
    vendors = {piece: vendor for vendor, row in _rows() for piece in row["assets"].split()}
    return re.compile(f"/(?=({'|'.join(re.escape(piece[1:]) for piece in vendors)}))"), vendors


def vendors_in_path(path: str) -> list[Vendor]:
    pattern, vendors = _assets()
    return [vendors[f"/{piece}"] for piece in pattern.findall(path.partition("?")[0].lower())]


@lru_cache(maxsize=1024)
def vendor_generating(generator: str) -> Vendor | None:
    said = f"{' '.join(words(generator))} "
    for vendor, row in _rows():
        if row["generator"] and said.startswith(tuple(f"{start} " for start in row["generator"].split("|"))):
            return vendor
    return None

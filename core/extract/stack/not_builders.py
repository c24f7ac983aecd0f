"""Names and hosts that pages credit or link to, and that never built the site."""

import re
from functools import cache

from ...values.hosts import listing_kind
from ...values.text import fold, words
from ..parties import Speaker, party_named_in, party_with
from .vendors import is_vendor_host, read_table, vendor_names, with_parents

# There are too many theme shops to list, and nearly all say what they are. "themedia" and "themeadow" do not.
_THEME_SHOP = re.compile(r"theme(?!dia|ad)|template|^wp|wp$")


@cache
def _kinds() -> dict[str, str]:
    return {domain: row["kind"] for row in read_table("not_builders.csv") for domain in row["domains"].split()}


@cache
def _names() -> frozenset[str]:
    listed = (name for row in read_table("not_builders.csv") for name in row["names"].split("|") if name)
    return frozenset("".join(words(name)) for name in (*listed, *vendor_names()))


def is_shared_cdn(host: str) -> bool:
    return any(_kinds().get(parent) == "cdn" for parent in with_parents(host))


def is_theme_shop(host: str) -> bool:
    return _kinds().get(host) == "theme shop" or any(map(_THEME_SHOP.search, host.split(".")))


def is_never_builders_host(host: str) -> bool:
    if party := next(filter(None, map(party_with, with_parents(host))), None):
        return party.speaker is not Speaker.AGENCY
    return (
        any(parent in _kinds() for parent in with_parents(host))
        or is_vendor_host(host)
        or listing_kind(host) is not None
        or is_theme_shop(host)
    )


def is_never_builders_name(name: str) -> bool:
    """Also with a suffix or a company form: "Wix.com", "Google Ireland"."""
    if party := party_named_in(fold(name)):
        return party.speaker is not Speaker.AGENCY
    parts = words(name)
    if len(parts) > 1 and parts[-1] in ("com", "fr", "org", "io", "inc", "ltd", "sas", "sarl", "cms", "pro", "france"):
        parts.pop()
    return "".join(parts) in _names() or any(map(_THEME_SHOP.search, parts))

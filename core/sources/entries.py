"""One business as an open data set describes it: as published (`Record`), and cleaned (`Entry`)."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec import Struct

from ..matching.places import communes_for
from ..values.emails import mail_domain, normal_email
from ..values.hosts import is_webmail, listing_kind, site_key
from ..values.phones import e164
from ..values.urls import has_known_suffix, host_of, web_url
from .keys import NameKeys, name_keys

T = TypeVar("T")

_LONGEST_CELL = 300
_TRACKING = re.compile(r"(?<=[?&])(?:utm_[a-z]+|fbclid|gclid|y_source)=[^&]*&?")
_BETWEEN_EMAILS = re.compile(r"[;,/<>:|]| - ")
_BETWEEN_PHONES = re.compile(r"[;,/|]| ou | - (?=0\d\D?\d\d\D?\d\d)")


class Record(Struct, kw_only=True):
    identifier: str | None = None  # a SIRET or a SIREN
    name: str | None = None
    address: str | None = None
    postcode: str | None = None
    town: str | None = None
    commune: str | None = None  # INSEE code
    sites: Sequence[str | None] = ()
    emails: Sequence[str | None] = ()
    phones: Sequence[str | None] = ()
    url: str | None = None  # the record's own page at its publisher's
    doubtful: bool = False  # the publisher is not sure that the place exists


class Entry(Struct, array_like=True, frozen=True, gc=False, cache_hash=True):
    siren: str | None
    siret: str | None
    name: str | None
    name_keys: NameKeys
    address: str | None
    communes: tuple[str, ...]
    sites: tuple[tuple[str, str], ...]  # each site's key and URL
    emails: tuple[str, ...]
    phones: tuple[str, ...]  # E.164
    url: str | None
    doubtful: bool
    postcode: str | None = None


def entry_of(record: Record) -> Entry:
    number = "".join(filter(str.isdecimal, (record.identifier or "").partition(";")[0]))
    number = number if len(number) in (9, 14) and number.strip("0") else ""
    name = record.name and record.name[:_LONGEST_CELL]
    return Entry(
        siren=number[:9] or None,
        siret=number if len(number) == 14 else None,
        name=name,
        name_keys=name_keys(name or "", record.town),
        address=record.address and record.address[:_LONGEST_CELL],
        communes=(record.commune,) if record.commune else communes_for(record.postcode, record.town),
        sites=_all(_sites_in, record.sites),
        emails=_all(_emails_in, record.emails),
        phones=_all(phones_in, record.phones),
        url=record.url and web_url(record.url),
        doubtful=record.doubtful,
        postcode=record.postcode,
    )


def _all(read: Callable[[str], Iterable[T]], cells: Sequence[str | None]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(value for cell in cells if cell for value in read(cell[: 10 * _LONGEST_CELL])))


def _sites_in(cell: str) -> Iterator[tuple[str, str]]:
    from ..lists.sites import first_site  # slow to load, and only a sync needs it

    for url in filter(None, map(first_site, cell.split(";"))):
        host = host_of(url)
        # "http://martin@orange.fr", an e-mail typed in the wrong box, would otherwise be Orange's site.
        is_mailbox = is_webmail(host) and site_key(url) == host.removeprefix("www.")
        if has_known_suffix(host) and not (listing_kind(host) or is_mailbox):
            yield site_key(url), _TRACKING.sub("", url).rstrip("?&")


def _emails_in(cell: str) -> Iterator[str]:
    """Nothing is mended: "jean martin@free.fr" is not "martin@free.fr"."""
    for email in filter(None, map(normal_email, _BETWEEN_EMAILS.split(cell))):
        if is_webmail(domain := mail_domain(email)) or not listing_kind(domain):
            yield email


def phones_in(cell: str) -> Iterator[str]:
    return filter(None, map(e164, _BETWEEN_PHONES.split(cell)))

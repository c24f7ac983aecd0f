"""What a site's TLS showed, and completing a chain whose intermediate certificate was not sent."""

import ssl
import warnings
from collections.abc import Awaitable, Callable
from datetime import UTC, date, datetime
from typing import NamedTuple

from .page import Page

_LONGEST_GAP = 3  # certificates
# Kept beside a page's own headers, and so in the page cache. A site cannot send these: few of its headers are kept.
VALID_FROM, VALID_UNTIL, OLD_PROTOCOL, REPAIRED_CHAIN = ":tls-from", ":tls-until", ":tls-old", ":tls-repaired"


class TlsFacts(NamedTuple):
    expires_on: date | None = None
    issued_on: date | None = None
    old_protocol: bool = False  # read only by allowing TLS 1.0 and 1.1, or weak keys and ciphers
    repaired_chain: bool = False  # an intermediate certificate had to be fetched, as browsers do


def tls_facts(page: Page) -> TlsFacts | None:
    """None for a page that came in the clear."""
    if not page.url.startswith("https:"):
        return None
    facts = page.headers
    until, since = _day(facts.get(VALID_UNTIL, "")), _day(facts.get(VALID_FROM, ""))
    return TlsFacts(until, since, OLD_PROTOCOL in facts, REPAIRED_CHAIN in facts)


def _day(written: str) -> date | None:
    try:
        return datetime.fromtimestamp(ssl.cert_time_to_seconds(written), UTC).date()
    except (ValueError, OverflowError):
        return None


async def missing_issuers(leaf_pem: bytes, download: Callable[[str], Awaitable[bytes]]) -> bytes:
    """The certificates above a leaf, from where each says that its issuer's is.

    Never a self-issued one, which would be trusted as a root: the chain must still end at one of ours.
    """
    from cryptography import x509  # slow to load, and few sites need it
    from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

    formats: list[Callable[[bytes], list[x509.Certificate]]] = [
        lambda data: [x509.load_der_x509_certificate(data)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
    ]

    def certificates_in(data: bytes) -> list[x509.Certificate]:
        for load in formats:
            try:
                with warnings.catch_warnings(action="ignore"):
                    return [c for c in load(data) if c.issuer != c.subject and loosely(c.issuer) != loosely(c.subject)]
            except (ValueError, TypeError, x509.InvalidVersion):
                continue
        return []

    def issuer_url(certificate: x509.Certificate) -> str | None:
        try:
            places = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
        except (ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
            return None
        urls = (p.access_location.value for p in places if p.access_method == x509.OID_CA_ISSUERS)
        return next((url for url in urls if isinstance(url, str) and url.startswith("http")), None)

    def loosely(name: x509.Name) -> list[str]:
        """OpenSSL compares names without regard to case or spacing."""
        return sorted("".join(str(part.value).lower().split()) for part in name)

    found, latest = list[x509.Certificate](), certificates_in(leaf_pem)
    for _ in range(_LONGEST_GAP):
        if not (latest and (url := issuer_url(latest[0]))):
            break
        found += (latest := certificates_in(await download(url)))
    return b"".join(certificate.public_bytes(Encoding.PEM) for certificate in found)

"""From a finished transfer to a page, or to the reason why there is none."""

from string import punctuation
from urllib.parse import quote

import pycurl

from ..values.urls import host_of, web_url
from .outcomes import Outcome
from .page import Page
from .transfer import Transfer

KEPT_HEADERS = frozenset({
    "content-type", "location", "refresh", "retry-after", "server", "cf-mitigated", "x-robots-tag", "x-powered-by",
    "x-generator", "powered-by", "composed-by", "x-wix-request-id", "x-shopid", "x-drupal-cache", "x-spip-cache",
    "x-redirect-by", "x-servedby", "vary",
})  # fmt: skip
_FAILURES = {
    pycurl.E_OPERATION_TIMEDOUT: Outcome.TIMEOUT,
    pycurl.E_SSL_CONNECT_ERROR: Outcome.TLS_ERROR,
    pycurl.E_PEER_FAILED_VERIFICATION: Outcome.TLS_ERROR,
    pycurl.E_URL_MALFORMAT: Outcome.BAD_URL,
}
_HUNG_UP = (pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR)
_TAIL_BYTES = 4096  # caches and statistics write their comments after the document
_ALIKE_PERCENT = 80
_MISCOUNTED_BYTES = 4  # a byte-order mark or a line end, counted and not sent


def failure_of(transfer: Transfer) -> Outcome | None:
    if transfer.proxy_status:
        return Outcome.CONNECTION_FAILED
    if not transfer.error or (transfer.status and _arrived_whole(transfer)):
        return None
    return _FAILURES.get(transfer.error, Outcome.CONNECTION_FAILED)


def _arrived_whole(transfer: Transfer) -> bool:
    """Whether all that matters came before the transfer went wrong."""
    if not transfer.head.endswith((b"\n\r\n", b"\n\n")):
        return False
    # libcurl calls it a write error when text follows a compressed stream that ended well.
    if transfer.status >= 300 or transfer.error == pycurl.E_WRITE_ERROR:
        return True
    body, declared = b"".join(transfer.chunks), transfer.headers.get("content-length", "")
    if b"</html>" in body[-_TAIL_BYTES:].lower():
        return True
    if not declared:  # robots.txt has no closing tag, and a server that hangs up rudely does so on every reply
        return transfer.url.endswith("/robots.txt") and transfer.error in _HUNG_UP
    is_counted = declared.isdecimal() and len(declared) < 16 and "content-encoding" not in transfer.headers
    return is_counted and 0 <= int(declared) - len(body) <= _MISCOUNTED_BYTES


def look_alike(one: Page, other: Page) -> bool:
    """Whether two replies are the same page, or lead to the same host. A portal's differ by a token or two."""
    if one.status != other.status:
        return False
    if 300 <= one.status < 400:
        targets = (web_url(page.headers.get("location", ""), page.url) for page in (one, other))
        return len({target and host_of(target) for target in targets}) == 1
    if one.title or other.title:
        return one.title == other.title
    from rapidfuzz.fuzz import ratio  # seldom needed

    return bool(one.body) and ratio(one.body[:_TAIL_BYTES], other.body[:_TAIL_BYTES]) > _ALIKE_PERCENT


def page_of(transfer: Transfer) -> Page:
    sent = transfer.headers
    headers = {name: sent[name].rstrip(" \t") for name in KEPT_HEADERS.intersection(sent)}
    if "vary" in sent:  # servers often send it on several lines
        headers["vary"] = ",".join(value for name, value in transfer.header_lines if name.lower() == "vary")
    if "location" in sent:  # browsers send its bytes back as they came, whatever their encoding
        headers["location"] = quote(headers["location"], punctuation, "latin-1")
    if transfer.status >= 300 and (
        "tiger-protect-security" in sent
        or any(name.lower() == "set-cookie" and value.startswith("o2s-chl=") for name, value in transfer.header_lines)
    ):
        headers["challenge"] = "o2switch"
    return Page(transfer.url, b"".join(transfer.chunks), transfer.status, headers, truncated=transfer.truncated)

"""One guarded GET to a site, within the limits of its host and address, forgiving what browsers forgive."""

import asyncio
import os
import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pycurl
from cachetools import LRUCache, TTLCache

from ...schemas.settings import Settings
from ..values.urls import domain_of, host_of, origin_of, port_of, web_url
from . import tls
from .congestion import Congestion
from .control import control_urls, greet
from .exits import Exit, Exits, trusted_authorities
from .guard import literal_address, may_connect
from .lenient import MALFORMED, ask_leniently
from .limits import RateLimiter, Slots
from .memo import Memo
from .outcomes import OUR_FAULTS, Outcome, UnansweredError
from .page import Page
from .replies import failure_of, look_alike, page_of
from .resolver import Resolver
from .transfer import Options, Transfer, pinned_to

IN_FLIGHT_PER_HOST = 2
IN_FLIGHT_PER_ADDRESS = 8  # shared hosting puts thousands of small sites on one address
BURST_PER_ADDRESS = 20
_VISIT_S = 300  # how long a site's cookies are kept, in memory only
_MOST_ASIDE_BYTES = 64_000  # of a certificate, or of the control page
_PLAIN_CONTROLS_A_SECOND, _PLAIN_CONTROL_BURST, _PLAIN_CONTROL_REST_S = 1, 8, 10
_UNKNOWN_ISSUER, _WEAK_CERTIFICATE = (20, 21), (66, 67, 68)  # OpenSSL's numbers
_DROPPED = (pycurl.E_COULDNT_CONNECT, pycurl.E_GOT_NOTHING, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR)
_OPTIONS: Options = {
    pycurl.HTTPHEADER: ["Accept-Language: fr,en;q=0.7"],
    pycurl.ACCEPT_ENCODING: "",  # all that libcurl decodes
    pycurl.COOKIEFILE: "",  # turns cookies on, and reads no file
    pycurl.OPT_CERTINFO: True,
}
_OLD_TLS: Options = {
    pycurl.SSLVERSION: pycurl.SSLVERSION_TLSv1_0,
    pycurl.SSL_CIPHER_LIST: "ALL:!aNULL:!eNULL:@SECLEVEL=0",
}


@dataclass(frozen=True, slots=True)
class _Origin:
    """What was learnt of its TLS."""

    is_old: bool = False
    issuers: bytes = b""
    dates: dict[str, str] = field(default_factory=dict)

    @property
    def facts(self) -> dict[str, str]:
        flags = ((tls.OLD_PROTOCOL, self.is_old), (tls.REPAIRED_CHAIN, self.issuers))
        return self.dates | {name: "1" for name, is_set in flags if is_set}


_UNKNOWN = _Origin()


class SiteClient:
    def __init__(self, settings: Settings, exits: Exits, resolver: Resolver, rate_limiter: RateLimiter) -> None:
        self._settings, self._exits, self._resolver, self._rate_limiter = settings, exits, resolver, rate_limiter
        self._hosts = Slots(settings.home, "host", IN_FLIGHT_PER_HOST)
        self._addresses = Slots(settings.home, "address", IN_FLIGHT_PER_ADDRESS)
        self._origins: LRUCache[str, _Origin] = LRUCache(2048)
        self._cookies: TTLCache[str, list[bytes]] = TTLCache(2048, _VISIT_S)
        self._certificates = Memo(self._download_certificate, keep_s=lambda data: 3600 if data else 10, size=64)
        self._refusals = Memo(self._refuses_addresses, keep_s=lambda refuses: 3600 if refuses else 60)
        self._by_name: set[tuple[Exit, int]] = set()  # the ports to which a local proxy opens no tunnel by address
        self._plain_control = Memo(self._read_plain_control, keep_s=lambda page: 0 if page else _PLAIN_CONTROL_REST_S)
        self._asked_at: dict[str, float] = {}
        self.congestion = Congestion()

    def silence_s(self, url: str) -> float:
        """For how long a request to this host has been sent and unanswered."""
        return time.monotonic() - asked_at if (asked_at := self._asked_at.get(host_of(url))) else 0

    async def get(self, url: str, max_bytes: int, only: Exit | None = None) -> Page:
        """UnansweredError if the site gave no reply, or if it could not be asked."""
        page = await self._get(url, max_bytes, only, repair=True)
        if url.startswith("http:") and await self._is_intercepted(page):
            raise UnansweredError(Outcome.NETWORK_DOWN)
        return page

    async def _is_intercepted(self, page: Page) -> bool:
        """Some portals and filters let HTTPS through. In the clear, they answer for the control host as for any.

        One may come up at any moment, so the control reply must be newer than the page. Pages that wait share one.
        """
        if port_of(url := control_urls(self._settings)[0]) not in (80, 443) or page.status in (404, 410):
            return False
        control = await self._plain_control.get(f"http://{host_of(url)}/")
        return control is not None and page.host != control.host and look_alike(page, control)

    async def _read_plain_control(self, url: str) -> Page | None:
        await self._rate_limiter.turn(f"plain control {os.getpid()}", _PLAIN_CONTROLS_A_SECOND, _PLAIN_CONTROL_BURST)
        try:
            return await self._get(url, _MOST_ASIDE_BYTES)
        except UnansweredError:
            return None

    async def _get(self, url: str, max_bytes: int, only: Exit | None = None, *, repair: bool = False) -> Page:
        for _ in range(3):
            started_at, addresses = time.monotonic(), await self._checked_addresses(url)
            ask = partial(self._ask, url, addresses, max_bytes, repair)
            transfer = await self._exits.through(ask, only)
            if outcome := failure_of(transfer):
                raise UnansweredError(outcome)
            if transfer.is_authentic or await self._was_resolved_honestly(url, addresses, started_at):
                page = page_of(transfer)
                page.headers |= self._origins.get(origin_of(url), _UNKNOWN).facts
                # The cookie that comes with a refusal or a challenge is its answer, so it is not sent back.
                if transfer.cookies and page.status < 400 and "challenge" not in page.headers:
                    self._cookies[domain_of(page.host)] = transfer.cookies
                return page
        raise UnansweredError(Outcome.NETWORK_DOWN)

    async def _was_resolved_honestly(self, url: str, addresses: list[str], started_at: float) -> bool:
        if literal_address(host_of(url)):
            return True
        return await self._resolver.health.held_since(started_at) and self._resolver.adverts.isdisjoint(addresses)

    async def _checked_addresses(self, url: str) -> list[str]:
        if self._settings.offline:
            raise UnansweredError(Outcome.OFFLINE)
        addresses: tuple[str, ...] = (host := host_of(url),)
        if literal_address(host) is None:
            if "." not in host or host.endswith(".localhost"):
                raise UnansweredError(Outcome.REFUSED_ADDRESS)
            outcome, addresses, _ = await self._resolver.addresses(host)
            if not addresses:
                raise UnansweredError(outcome)
        if allowed := [a for a in addresses if may_connect(a, port_of(url), self._settings.allow_networks)]:
            return allowed
        raise UnansweredError(Outcome.REFUSED_ADDRESS)

    async def _ask(self, url: str, addresses: list[str], max_bytes: int, repair: bool, exit_: Exit) -> Transfer:
        """Each kind of failure that a browser would get past earns one more try."""
        origin = self._origins.get(origin_of(url), _UNKNOWN)
        send = partial(self._send, exit_, url, addresses[0], max_bytes)
        transfer = await send(origin)
        if transfer.error in _DROPPED and not (transfer.status or transfer.proxy_status):
            send = partial(self._send, exit_, url, addresses[-1], max_bytes)
            transfer = await send(origin)
        if _is_too_old(transfer) and not origin.is_old:
            lenient = await send(old := replace(origin, is_old=True))
            # The modern handshake must fail twice: once may be an accident, and the site would be called weak.
            if not _is_too_old(lenient) and _is_too_old(transfer := await send(origin)):
                transfer, origin = lenient, old
        if repair and transfer.certificate_error in _UNKNOWN_ISSUER and not origin.issuers:
            shown = await send(origin, {pycurl.CONNECT_ONLY: True, pycurl.SSL_VERIFYPEER: False})
            if issuers := await tls.missing_issuers(shown.certificate.get(b"Cert", b""), self._certificates.get):
                transfer = await send(origin := replace(origin, issuers=issuers))
        if certificate := transfer.certificate:
            fields = ((tls.VALID_FROM, b"Start date"), (tls.VALID_UNTIL, b"Expire date"))
            dates = {name: certificate.get(key, b"").decode("latin-1") for name, key in fields}
            self._origins[origin_of(url)] = _Origin(origin.is_old, origin.issuers, dates)
        exit_.counts["answers"] += transfer.status > 0 and (transfer.is_authentic or not exit_.health.is_down)
        return transfer

    async def _send(
        self, exit_: Exit, url: str, address: str, max_bytes: int, origin: _Origin, more: Options | None = None
    ) -> Transfer:
        host, options = host_of(url), _OPTIONS | (more or {})
        if origin.is_old:
            options |= _OLD_TLS
        if origin.issuers:
            options[pycurl.CAINFO_BLOB] = (
                Path(trusted_authorities(self._settings)).read_bytes() + b"\n" + origin.issuers
            )
        if self._cookies and (cookies := self._cookies.get(domain_of(host))):
            options[pycurl.COOKIELIST] = cookies
        await self._rate_limiter.turn(address, self._settings.address_rate, BURST_PER_ADDRESS)
        host_slot, address_slot = await self._hosts.take(host), None
        try:
            address_slot = await self._addresses.take(address)
            asked_at = self._asked_at[host] = time.monotonic()
            exit_.counts["requests"] += 1
            transfer = await self._send_pinned_if_local(exit_, url, address, options, max_bytes)
            if transfer.error in MALFORMED:
                return await asyncio.to_thread(ask_leniently, transfer, max_bytes)
        finally:
            self._hosts.release(host_slot)
            if address_slot:
                self._asked_at.pop(host, None)
                self._addresses.release(address_slot)
        if transfer.status:
            self.congestion.answered_in(time.monotonic() - asked_at)
        return transfer

    async def _send_pinned_if_local(self, exit_: Exit, url: str, address: str, options: Options, size: int) -> Transfer:
        """Gateways that are sold take names only. Nearer home the checked address is used, if it is accepted at all."""
        if (exit_, port_of(url)) not in self._by_name and await exit_.is_local():
            transfer = await exit_.send(url, options | pinned_to(address), size)
            bars_tunnel = url.startswith("http:") and transfer.proxy_status in (403, 405)  # as Squid does
            if not (bars_tunnel or (transfer.proxy_status and await self._refusals.get(exit_))):
                return transfer
            if not (named := await exit_.send(url, options, size)).proxy_status:
                self._by_name.add((exit_, port_of(url)))
            return named
        return await exit_.send(url, options, size)

    async def _refuses_addresses(self, exit_: Exit) -> bool:
        """Whether it reaches the control host by name, and neither before nor after that by address."""
        url = control_urls(self._settings)[0]
        if not (address := await self._resolver.address_once(host_of(url))):
            return False
        for target, is_refused in ((address, True), (None, False), (address, True)):
            if bool((await greet(exit_, url, target)).proxy_status) != is_refused:
                return False
        return True

    async def _download_certificate(self, written_url: str) -> bytes:
        url = web_url(written_url)
        try:
            for _ in range(3):
                page = await self._get(url, _MOST_ASIDE_BYTES) if url else None
                if not page or "location" not in page.headers:
                    return page.body if page else b""
                url = web_url(page.headers["location"], url)
        except UnansweredError as error:
            # Were the authority's server only down, the site's certificate would be remembered as invalid.
            if error.outcome in (*OUR_FAULTS, Outcome.TIMEOUT, Outcome.DNS_FAILURE, Outcome.CONNECTION_FAILED):
                raise UnansweredError(error.outcome if error.outcome in OUR_FAULTS else Outcome.TIMEOUT) from None
        return b""


def _is_too_old(transfer: Transfer) -> bool:
    return transfer.error == pycurl.E_SSL_CONNECT_ERROR or transfer.certificate_error in _WEAK_CERTIFICATE

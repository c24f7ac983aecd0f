"""Name look-ups, by the system's resolver or over HTTPS through the exits, believed only while the resolver is sane."""

import asyncio
import secrets
import time
from contextlib import closing
from typing import Literal, NamedTuple

import pycurl
from pycares import Channel, errno

from ...schemas.settings import Settings
from ..values.urls import host_of
from .control import control_urls
from .exits import Exit, Exits
from .faults import note_fault
from .guard import is_operators_own, literal_address
from .limits import RateLimiter
from .memo import Memo
from .outages import Outages
from .outcomes import OUR_FAULTS, Outcome, UnansweredError
from .system_dns import SystemDns
from .transfer import Transfer

DEFAULT_DOH_URL = "https://cloudflare-dns.com/dns-query"
_NEED = "the resolver"
_MAX_IN_FLIGHT = 64  # home routers drop queries past about this many
_TIMEOUT_S = 6
_REST_S = (1, 4)
_MOST_TRIES = 5
_QUERIES_A_CHANNEL = 4096  # c-ares keeps every answer for up to an hour, and pycares cannot turn that off
_NO_SUCH_RECORD = (errno.ARES_ENOTFOUND, errno.ARES_ENODATA, errno.ARES_EBADNAME)
# On loopback, but they only pass queries on to someone else's resolver: systemd's and Docker's.
_FORWARDERS = ("127.0.0.53", "127.0.0.54", "127.0.0.11")
_DOH_OPTIONS = {
    pycurl.HTTPHEADER: ["Content-Type: application/dns-message", "Accept: application/dns-message"],
    pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_2TLS,
    pycurl.PIPEWAIT: True,
}

RecordType = Literal["A", "AAAA", "MX"]


class Lookup(NamedTuple):
    outcome: Outcome  # ANSWERED, NO_SUCH_NAME, or why the resolver could not tell
    records: tuple[str, ...] = ()
    name_exists: bool = False  # true even when it has no record of the type asked for

    @property
    def failed(self) -> bool:
        return self.outcome not in (Outcome.ANSWERED, Outcome.NO_SUCH_NAME)


def _answer(records: list[str], *, name_exists: bool) -> Lookup:
    return Lookup(Outcome.ANSWERED if records else Outcome.NO_SUCH_NAME, tuple(records), name_exists)


class Resolver:
    def __init__(self, settings: Settings, exits: Exits, rate_limiter: RateLimiter, outages: Outages) -> None:
        self._settings, self._exits, self._rate_limiter, self._outages = settings, exits, rate_limiter, outages
        self._doh_url = _doh_url(settings)
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)
        self._answers = Memo(self._look_up, keep_s=_keep_s, size=16384)
        self._channels: list[SystemDns] = []
        self._is_capped: bool | None = None
        self._is_honest = False  # until it has been seen to deny made-up names
        self.adverts: set[str] = set()  # where it sends names that do not exist
        self.health = outages.watch(_NEED, self._probe, _REST_S)
        self.lookups = 0

    async def addresses(self, name: str) -> Lookup:
        lookup = await self._get(name, "A")
        if lookup.name_exists and not lookup.records:
            lookup = await self._get(name, "AAAA")
        if self.adverts and lookup.records:
            if not self.adverts.isdisjoint(lookup.records):
                return Lookup(Outcome.NO_SUCH_NAME)
            # Next door to an advert's server may be another of them, or a real site.
            if not set(map(_neighbourhood, self.adverts)).isdisjoint(map(_neighbourhood, lookup.records)):
                return Lookup(Outcome.DNS_FAILURE)
        return lookup

    async def accepts_mail(self, domain: str) -> bool | None:
        """None when the resolver could not tell. With no MX, mail goes to the address; a lone "." refuses it."""
        started_at, lookup = time.monotonic(), await self._get(domain, "MX")
        if lookup.name_exists and (self.adverts or not lookup.records):
            host = await self.addresses(domain)
            lookup = lookup if lookup.records and host.name_exists else host
        if lookup.failed:
            return None
        if any(record.strip(".") for record in lookup.records):
            return True
        if await self.health.held_since(started_at):  # a router that has lost its line may deny every name
            return False
        note_fault(OUR_FAULTS[Outcome.NETWORK_DOWN])
        return None

    async def _get(self, name: str, kind: RecordType) -> Lookup:
        lookup = await self._answers.get((name, kind))
        if fault := OUR_FAULTS.get(lookup.outcome):
            note_fault(fault)
        return lookup

    async def _look_up(self, question: tuple[str, RecordType]) -> Lookup:
        if self._settings.offline:
            return Lookup(Outcome.OFFLINE)
        self.lookups += 1
        has_failed = False
        for _ in range(_MOST_TRIES):
            if self.health.is_down and not await self._outages.wait_for_any(_NEED, [self.health]):
                break
            async with self._room:
                if self.health.is_down:
                    continue
                await self._wait_for_turn()
                started_at, lookup = time.monotonic(), await self.ask_once(*question)
            if lookup.outcome in OUR_FAULTS or (self._is_honest and not lookup.failed):
                return lookup
            if await self.health.held_since(started_at):
                if has_failed or not lookup.failed:
                    return lookup
                has_failed = True  # a second failure, with the resolver working, is the name's own
        return Lookup(Outcome.NO_EXIT if not self._exits.usable() and self._settings.proxies else Outcome.NETWORK_DOWN)

    async def _wait_for_turn(self) -> None:
        if self._is_capped is None:
            self._is_capped = is_rate_limited(self._settings)
        if self._is_capped:
            rate = self._settings.dns_rate * len(self._exits.all)
            await self._rate_limiter.turn("dns", rate, burst=max(1, rate / 4))

    async def _probe(self) -> bool:
        """A sane resolver knows the control host, and says something else of names that nobody has asked for before."""
        made_up = [f"siteproof-{secrets.token_hex(10)}.{suffix}" for suffix in ("fr", "com")]
        with closing(SystemDns(self._settings.dns_servers)) as uncached:
            invented = await asyncio.gather(*(self.ask_once(name, "A", uncached) for name in made_up))
            adverts = {address for lookup in invented for address in lookup.records}
            for url in () if all(lookup.failed for lookup in invented) else control_urls(self._settings):
                if (address := await self.address_once(host_of(url), uncached)) and address not in adverts:
                    self.adverts |= adverts
                    self._is_honest = not self.adverts
                    return True
        self._is_honest = False
        self._answers.clear()
        self._renew_channel()
        return False

    async def address_once(self, host: str, channel: SystemDns | None = None) -> str | None:
        return host if literal_address(host) else next(iter((await self.ask_once(host, "A", channel)).records), None)

    async def ask_once(self, name: str, kind: RecordType, channel: SystemDns | None = None) -> Lookup:
        """The resolver's own words, unchecked."""
        if self._doh_url:
            return await self._ask_over_https(self._doh_url, name, kind)
        result, error = await (channel or self._system()).ask(name, kind, _TIMEOUT_S)
        if error in _NO_SUCH_RECORD:
            return _answer([], name_exists=error == errno.ARES_ENODATA)
        if error or result is None:
            return Lookup(Outcome.DNS_FAILURE)
        field = "exchange" if kind == "MX" else "addr"
        return _answer([getattr(r.data, field) for r in result.answer if hasattr(r.data, field)], name_exists=True)

    def _system(self) -> SystemDns:
        if not self._channels or self._channels[-1].asked >= _QUERIES_A_CHANNEL:
            self._renew_channel()
        return self._channels[-1]

    def _renew_channel(self) -> None:
        for idle in [channel for channel in self._channels if not channel.pending]:
            idle.close()
            self._channels.remove(idle)
        self._channels.append(SystemDns(self._settings.dns_servers))

    async def _ask_over_https(self, url: str, name: str, kind: RecordType) -> Lookup:
        # Imported here: most runs have no exits, and dnspython is slow to load.
        from dns import exception, message, rcode, rdatatype

        try:
            options = _DOH_OPTIONS | {pycurl.POSTFIELDS: message.make_query(name, kind, id=0).to_wire()}
        except exception.DNSException:
            return _answer([], name_exists=False)

        async def send(exit_: Exit) -> Transfer:
            return await exit_.send(url, options, max_bytes=65535)

        try:
            is_direct = is_operators_own(url) or not self._settings.proxies
            reply = await (send(self._exits.direct) if is_direct else self._exits.through(send))
            answer = message.from_wire(b"".join(reply.chunks))
        except UnansweredError as error:
            return Lookup(error.outcome)
        except exception.DNSException:
            return Lookup(Outcome.DNS_FAILURE)
        if reply.status != 200 or answer.rcode() not in (rcode.NOERROR, rcode.NXDOMAIN):
            return Lookup(Outcome.DNS_FAILURE)
        records = [r for rrset in answer.answer if rrset.rdtype == rdatatype.from_text(kind) for r in rrset]
        return _answer([r.to_text().split()[-1] for r in records], name_exists=answer.rcode() == rcode.NOERROR)

    async def close(self) -> None:
        for channel in self._channels:
            channel.close()


def _doh_url(settings: Settings) -> str | None:
    return settings.doh_url or (DEFAULT_DOH_URL if settings.proxies else None)


def is_rate_limited(settings: Settings) -> bool:
    """Whether SITEPROOF_DNS_RATE applies, as it does to any resolver but the operator's own. Sends nothing."""
    if url := _doh_url(settings):
        return not is_operators_own(url)
    with closing(Channel(servers=settings.dns_servers)) as channel:
        return not all(map(_is_own, channel.servers))


def _keep_s(lookup: Lookup) -> float:
    return 0 if lookup.outcome in OUR_FAULTS else 2 if lookup.failed else 300


def _neighbourhood(address: str) -> str:
    return address.rpartition("." if "." in address else ":")[0]


def _is_own(server: str) -> bool:
    """`server` is as c-ares writes it, with its port."""
    host = server.rpartition(":")[0].strip("[]")
    return bool((address := literal_address(host)) and address.is_loopback) and host not in _FORWARDERS

"""Name look-ups: the system's resolver, or DNS over HTTPS through the exits."""

import asyncio
from typing import Literal, NamedTuple

from pycares import errno

from ...schemas.settings import Settings
from .exits import Exit, ExitDownError, Exits, tls_context
from .memo import Memo
from .outcomes import Outcome, UnansweredError
from .services import is_operators_own
from .system_dns import SystemDns
from .transport import NETWORK_ERRORS

DEFAULT_DOH_URL = "https://cloudflare-dns.com/dns-query"
_MAX_IN_FLIGHT = 64  # home routers drop queries past about this many
_TIMEOUT_S = 6
_QUERIES_A_CHANNEL = 4096  # c-ares keeps every answer for up to an hour, and pycares cannot turn that off
_NO_SUCH_RECORD = (errno.ARES_ENOTFOUND, errno.ARES_ENODATA, errno.ARES_EBADNAME)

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
    def __init__(self, settings: Settings, exits: Exits) -> None:
        self._settings, self._exits = settings, exits
        self._doh_url = settings.doh_url or (DEFAULT_DOH_URL if settings.proxies else None)
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)
        self._answers = Memo(self._look_up, keep_s=lambda lookup: 2 if lookup.failed else 300, size=16384)
        self._channels: list[SystemDns] = []
        self.lookups = 0

    async def addresses(self, name: str) -> Lookup:
        lookup = await self._answers.get((name, "A"))
        return await self._answers.get((name, "AAAA")) if lookup.name_exists and not lookup.records else lookup

    async def accepts_mail(self, domain: str) -> bool | None:
        """None when the resolver could not tell. With no MX, mail goes to the address; a lone "." refuses it."""
        lookup = await self._answers.get((domain, "MX"))
        if lookup.name_exists and not lookup.records:
            lookup = await self.addresses(domain)
        return None if lookup.failed else any(record.strip(".") for record in lookup.records)

    async def _look_up(self, question: tuple[str, RecordType]) -> Lookup:
        if self._settings.offline:
            return Lookup(Outcome.OFFLINE)
        self.lookups += 1
        async with self._room:
            if self._doh_url is None:
                return await self._ask_system(*question)
            try:
                if is_operators_own(self._doh_url):
                    return await self._ask_over_https(self._exits.direct, *question)
                return await self._exits.through(lambda exit_: self._ask_over_https(exit_, *question))
            except UnansweredError as error:
                return Lookup(error.outcome)

    def _system(self) -> SystemDns:
        if not self._channels or self._channels[-1].asked >= _QUERIES_A_CHANNEL:
            for idle in [channel for channel in self._channels if not channel.pending]:
                idle.close()
                self._channels.remove(idle)
            self._channels.append(SystemDns(self._settings.dns_servers))
        return self._channels[-1]

    async def _ask_system(self, name: str, kind: RecordType) -> Lookup:
        result, error = await self._system().ask(name, kind, _TIMEOUT_S)
        if error in _NO_SUCH_RECORD:
            return _answer([], name_exists=error == errno.ARES_ENODATA)
        if error or result is None:
            return Lookup(Outcome.DNS_FAILURE)
        field = "exchange" if kind == "MX" else "addr"
        return _answer([getattr(r.data, field) for r in result.answer if hasattr(r.data, field)], name_exists=True)

    async def _ask_over_https(self, exit_: Exit, name: str, kind: RecordType) -> Lookup:
        # Imported here: most runs have no exits, and dnspython is slow to load.
        from dns import exception, message, rcode, rdatatype

        headers = {"Content-Type": "application/dns-message", "Accept": "application/dns-message"}
        tls = tls_context(self._settings.ca_file)
        try:
            query = message.make_query(name, kind, id=0).to_wire()
        except exception.DNSException:
            return _answer([], name_exists=False)
        try:
            async with (
                asyncio.timeout(_TIMEOUT_S),
                exit_.session.post(
                    str(self._doh_url), data=query, headers=headers, allow_redirects=False, ssl=tls
                ) as reply,
            ):
                answer = message.from_wire(await reply.read())
        except (*NETWORK_ERRORS, exception.DNSException):
            if exit_.proxy_url:
                raise ExitDownError from None
            return Lookup(Outcome.DNS_FAILURE)
        if answer.rcode() not in (rcode.NOERROR, rcode.NXDOMAIN):
            return Lookup(Outcome.DNS_FAILURE)
        records = [r for rrset in answer.answer if rrset.rdtype == rdatatype.from_text(kind) for r in rrset]
        return _answer([r.to_text().split()[-1] for r in records], name_exists=answer.rcode() == rcode.NOERROR)

    async def close(self) -> None:
        for channel in self._channels:
            channel.close()

"""The pool of exits, and whose fault a failure is. With no proxy, the one exit is a direct connection."""

import asyncio
import itertools
import secrets
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import partial
from urllib.parse import urlsplit

import certifi
import pycurl

from ...schemas.settings import Settings, without_credentials
from .guard import is_public, literal_address
from .outages import Outages
from .outcomes import Outcome, UnansweredError
from .retry import Retry
from .transfer import Options, Transfer

_NEED = "the network"
_REST_S = (1, 8)
_TRIES_AT_A_PROXY = 3  # each is a new connection, and so at a rotating gateway another way out
_MOST_OUTAGES = 4  # that one request sits through
_SESSION, _SESSIONS_A_GATEWAY = "{session}", 8
_IDLE_CONNECTION_S = 3  # long enough for a site's next page on a busy machine

Probe = Callable[["Exit"], Awaitable[bool]]
_lane: ContextVar[int] = ContextVar("lane", default=0)


def trusted_authorities(settings: Settings) -> str:
    return str(settings.ca_file or certifi.where())


class Exit:
    def __init__(self, proxy: str | None, label: str, settings: Settings, outages: Outages, probe: Probe) -> None:
        self._proxy, self.label = proxy and proxy.replace("socks5://", "socks5h://", 1), label
        self.counts: Counter[str] = Counter()
        self.health = outages.watch(_NEED, partial(self._run_probe, probe), _REST_S)
        self._pool = pycurl.AsyncCurlMulti()
        self._is_local: bool | None = None
        self.options: Options = {
            pycurl.NOPROXY: "",  # the environment's proxy variables have no say
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.USERAGENT: settings.user_agent.encode(),
            pycurl.HTTP_VERSION: pycurl.CURL_HTTP_VERSION_1_1,
            pycurl.TIMEOUT_MS: round(settings.timeout_s * 1000) or 1,
            pycurl.MAXAGE_CONN: _IDLE_CONNECTION_S,
            pycurl.NOSIGNAL: True,
            pycurl.DNS_CACHE_TIMEOUT: 60 if proxy else 0,  # it would keep each site's address, and scan them all
            pycurl.CAINFO: trusted_authorities(settings).encode(),
            pycurl.CAPATH: None,  # with a folder too, libcurl would load the authorities at each connection
            pycurl.SSL_OPTIONS: pycurl.SSLOPT_NO_PARTIALCHAIN,  # only a root ends a chain
            pycurl.SSL_SESSIONID_CACHE: False,  # a resumed session shows no certificate
            pycurl.SSL_EC_CURVES: "X25519:P-256:P-384:P-521",  # post-quantum keys would cost a tenth more
        }
        self.new_session()

    def new_session(self) -> None:
        """Asks a gateway for another address, if the user name has a place for that."""
        # A secret: show `label` instead.
        self.proxy_url = self._proxy and self._proxy.replace(_SESSION, str(10**8 + secrets.randbelow(9 * 10**8)))
        self.options[pycurl.PROXY] = self.proxy_url or ""

    async def is_local(self) -> bool:
        """Whether connections start from our own network, and so could reach into it."""
        if self._is_local is None:
            host = self.proxy_url and urlsplit(self.proxy_url).hostname
            try:
                found = await asyncio.get_running_loop().getaddrinfo(host, 80) if host else []
            except OSError:
                return True
            addresses = [literal_address(str(entry[4][0])) for entry in found]
            self._is_local = not (addresses and all(address and is_public(address) for address in addresses))
        return self._is_local

    async def send(self, url: str, options: Options, max_bytes: int | None = 0) -> Transfer:
        retry = None
        while True:
            started_at, transfer = time.monotonic(), Transfer(url, self.options | options, max_bytes)
            await transfer.run(self._pool)
            if transfer.shook_hands:
                self.health.worked(started_at)
            is_too_fast = transfer.proxy_status == 429
            if not transfer.proxy_status or (transfer.refused_by_proxy and not is_too_fast):
                return transfer
            transfer.close()
            retry = retry or Retry(self.options[pycurl.TIMEOUT_MS] / 1000, _TRIES_AT_A_PROXY)
            if not await retry.wait(2 * is_too_fast):
                return transfer

    async def _run_probe(self, probe: Probe) -> bool:
        if not (works := await probe(self)) and self.proxy_url:
            self.counts["rests"] += not self.health.is_down
            self.new_session()
        return works

    async def close(self) -> None:
        await self._pool.aclose()


class Exits:
    def __init__(self, settings: Settings, outages: Outages, probe: Probe) -> None:
        self._outages, self._lanes = outages, itertools.count()
        # With proxies, only for data sets and for services that the operator runs privately.
        self.direct = Exit(None, "direct", settings, outages, probe)
        self.all: list[Exit] = []
        seen: Counter[str] = Counter()
        for proxy in (secret.get_secret_value() for secret in settings.proxies):
            for _ in range(_SESSIONS_A_GATEWAY if _SESSION in proxy else 1):
                seen[label := without_credentials(proxy)] += 1
                label += f" #{seen[label]}" * (seen[label] > 1)
                self.all.append(Exit(proxy, label, settings, outages, probe))
        self.all = self.all or [self.direct]
        self._healths = [exit_.health for exit_ in self.all]
        self._unreachable = Outcome.NO_EXIT if settings.proxies else Outcome.NETWORK_DOWN

    def assign(self) -> None:
        """Give the calling task, and the tasks it starts, an exit of their own."""
        _lane.set(next(self._lanes))

    def usable(self) -> list[Exit]:
        """The exits that are not known to be down, the caller's own first."""
        awake = [exit_ for exit_ in self.all if exit_.health.is_usable()]
        own = _lane.get() % len(awake) if awake else 0
        return awake[own:] + awake[:own]

    async def wait_for_any(self) -> bool:
        return await self._outages.wait_for_any(_NEED, self._healths)

    async def any_works_now(self) -> bool:
        if not self.usable():
            await asyncio.gather(*(health.works() for health in self._healths))
        for exit_ in self.usable():
            if await exit_.health.held_since(time.monotonic()):
                return True
        return False

    async def through(self, send: Callable[[Exit], Awaitable[Transfer]], only: Exit | None = None) -> Transfer:
        """What the other side did, be it to fail. UnansweredError if the fault is our network's or an exit's.

        A failure or a reply in the clear counts only once the exit is shown to have worked throughout. Otherwise the
        request goes through another, or waits for one. A site's refusal is never taken to another exit.
        """
        for _ in range(len(self.all) + _MOST_OUTAGES):
            if not (usable := self.usable() or (await self.wait_for_any() and self.usable())):
                break
            if (exit_ := only or usable[0]) not in usable:
                break
            started_at, transfer = time.monotonic(), await send(exit_)
            try:
                is_believed = transfer.is_authentic or await exit_.health.held_since(started_at)
            except BaseException:
                transfer.close()
                raise
            if is_believed and not transfer.refused_by_proxy:
                return transfer
            transfer.close()
            if is_believed:
                break
        raise UnansweredError(self._unreachable)

    async def close(self) -> None:
        for exit_ in {self.direct, *self.all}:
            await exit_.close()

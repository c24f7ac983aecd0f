"""The pool of exits. With none configured, the one exit is a direct connection."""

import asyncio
import itertools
import ssl
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import aiohttp
import certifi

from ...schemas.settings import Settings, without_credentials
from .outcomes import Outcome, UnansweredError
from .tunnel import TunnelConnector

T = TypeVar("T")

_FIRST_REST_S, _LONGEST_REST_S = 15, 300
_CONNECT_S = 5
_KEEP_ALIVE_S = 0.4  # enough for a site's next page; an idle TLS connection holds half a megabyte

_lane: ContextVar[int] = ContextVar("lane", default=0)


class ExitDownError(Exception):
    """The exit itself failed, which says nothing about the destination."""


@cache
def tls_context(ca_file: Path | None, *, p256_only: bool = False) -> ssl.SSLContext:
    """P-256 is the curve that every TLS 1.3 server must offer, and in some OpenSSL builds by far the cheapest."""
    context = ssl.create_default_context(cafile=ca_file or certifi.where())
    # Browsers accept the slightly irregular certificates that Python 3.13's strict mode refuses.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if p256_only:
        context.set_ecdh_curve("prime256v1")
    return context


class Exit:
    def __init__(self, proxy_url: str | None, settings: Settings) -> None:
        self.proxy_url = proxy_url and proxy_url.replace("socks5h://", "socks5://")  # a secret: show `label` instead
        self.label: str = without_credentials(proxy_url) if proxy_url else "direct"
        self.counts: Counter[str] = Counter()
        self._settings = settings
        self._rest_s = self._resting_until = 0.0

    @cached_property
    def session(self) -> aiohttp.ClientSession:
        connector = (
            TunnelConnector(self.proxy_url, limit=0, keepalive_timeout=_KEEP_ALIVE_S)
            if self.proxy_url
            else aiohttp.TCPConnector(limit=0, keepalive_timeout=_KEEP_ALIVE_S)
        )
        return aiohttp.ClientSession(
            connector=connector,
            headers={"User-Agent": self._settings.user_agent, "Accept-Language": "fr,en;q=0.7"},
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=None),
            max_field_size=65536,  # long Content-Security-Policy headers are common
        )

    @property
    def resting(self) -> bool:
        return time.monotonic() < self._resting_until

    async def accepts_connections(self) -> bool:
        proxy = urlsplit(str(self.proxy_url))
        try:
            _, writer = await asyncio.wait_for(asyncio.open_connection(proxy.hostname, proxy.port), _CONNECT_S)
        except OSError:
            return False
        writer.close()
        return True

    def rest(self) -> None:
        if self.proxy_url and not self.resting:
            self.counts["rests"] += 1
            self._rest_s = min(max(2 * self._rest_s, _FIRST_REST_S), _LONGEST_REST_S)
            self._resting_until = time.monotonic() + self._rest_s

    def answered(self) -> None:
        self.counts["answers"] += 1
        self._rest_s = 0

    async def close(self) -> None:
        if "session" in vars(self):
            await self.session.close()


class Exits:
    def __init__(self, settings: Settings) -> None:
        self.direct = Exit(None, settings)  # with proxies, only for services that the operator runs privately
        self.all = [Exit(proxy.get_secret_value(), settings) for proxy in settings.proxies] or [self.direct]
        self._lanes = itertools.count()

    def assign(self) -> None:
        """Give the calling task, and the tasks it starts, an exit of their own."""
        _lane.set(next(self._lanes))

    def usable(self) -> list[Exit]:
        """The exits that are not resting, the caller's own first."""
        awake = [exit_ for exit_ in self.all if not exit_.resting]
        own = _lane.get() % len(awake) if awake else 0
        return awake[own:] + awake[:own]

    async def through(self, send: Callable[[Exit], Awaitable[T]]) -> T:
        """Send through the caller's exit. Only a dead exit moves a request to another, never a refusal."""
        for exit_ in self.usable():
            try:
                return await send(exit_)
            except ExitDownError:
                exit_.rest()
        raise UnansweredError(Outcome.NO_EXIT)

    async def close(self) -> None:
        for exit_ in {self.direct, *self.all}:
            await exit_.close()

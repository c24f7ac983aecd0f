"""Calls to services whose address the operator set: trusted, so neither guarded nor subject to robots.txt."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from email.utils import mktime_tz, parsedate_tz
from typing import TYPE_CHECKING, Any

from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from ..values.urls import host_of, web_url
from .exits import Exit, ExitDownError, Exits, tls_context
from .guard import is_public, literal_address
from .limits import RateLimiter
from .outcomes import UnansweredError

if TYPE_CHECKING:
    import httpx

_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".lan", ".home.arpa")
_MAX_IN_FLIGHT = 16  # httpx's pool slows down as its queue grows
_LONGEST_RETRY_AFTER_S = 120
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)


def is_operators_own(url: str) -> bool:
    """Told from the spelling alone, since looking the name up would leak it around the exits."""
    host = host_of(web_url(url) or "http://malformed.invalid/")
    address = literal_address(host)
    return ("." not in host or host.endswith(_PRIVATE_SUFFIXES)) if address is None else not is_public(address)


def retry_after_s(header: str | None) -> float | None:
    """Retry-After holds seconds or a date."""
    if header and header.strip().isdecimal():
        return float(header)
    date = parsedate_tz(header or "")
    return max(0, mktime_tz(date) - time.time()) if date else None


class Services:
    def __init__(self, settings: Settings, exits: Exits, pace: RateLimiter) -> None:
        self._settings, self._exits, self._pace = settings, exits, pace
        self._clients: dict[Exit, httpx.AsyncClient] = {}
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)

    async def request(
        self,
        service: str,
        method: str,
        url: str,
        *,
        per_second: float | None = None,
        tries: int = 3,
        timeout_s: float = 30,
        exit_: Exit | None = None,
        **options: Any,
    ) -> httpx.Response:
        """The service's last reply, whatever its status; ServiceError if it gave none.

        `service` names the rate limit, which all exits and processes share. Busy replies are tried again after
        their Retry-After. `exit_` pins the call to one exit. `options` are httpx's.
        """
        for tries_left in reversed(range(tries)):
            if per_second and not self._settings.offline:
                await self._pace.turn(service, per_second)
            async with self._room, self.stream(service, method, url, timeout_s, exit_, **options) as reply:
                async with asyncio.timeout(timeout_s):
                    await reply.aread()
            if reply.status_code not in _RETRIED_STATUSES:
                break
            asked_s = retry_after_s(reply.headers.get("retry-after"))
            wait_s = 0.5 * (tries - tries_left) if asked_s is None else asked_s
            if wait_s > _LONGEST_RETRY_AFTER_S:
                break
            if per_second and (asked_s or reply.status_code == 429):
                self._pace.pause(service, wait_s)
            if tries_left:
                await asyncio.sleep(wait_s)
        return reply

    @asynccontextmanager
    async def stream(
        self, service: str, method: str, url: str, timeout_s: float = 60, exit_: Exit | None = None, **options: Any
    ) -> AsyncIterator[httpx.Response]:
        """For downloads: `timeout_s` bounds each silence, not the whole. Redirects are followed only if asked."""
        import httpx  # slow to load, and runs on known sites call no service

        follow_redirects = options.pop("follow_redirects", False)

        async def send(through: Exit) -> httpx.Response:
            client = self._client(through)
            through.counts["requests"] += 1
            try:
                async with asyncio.timeout(timeout_s):
                    request = client.build_request(method, url, timeout=timeout_s, **options)
                    reply = await client.send(request, stream=True, follow_redirects=follow_redirects)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                # httpx reports a dead proxy and a dead destination alike, so the proxy is tried on its own.
                if through.proxy_url and (_is_refused_login(error) or not await through.accepts_connections()):
                    through.rest()
                    raise ExitDownError from None
                raise
            if not is_operators_own(url):
                through.answered()
            return reply

        if self._settings.offline and not is_operators_own(url):
            raise ServiceError(f"{service} was not asked: this run is offline")
        pinned = self._exits.direct if is_operators_own(url) else exit_
        with _failures_of(service):
            reply = await (send(pinned) if pinned else self._exits.through(send))
            try:
                yield reply
            finally:
                await reply.aclose()

    def _client(self, exit_: Exit) -> httpx.AsyncClient:
        import httpx

        if exit_ not in self._clients:
            self._clients[exit_] = httpx.AsyncClient(
                proxy=exit_.proxy_url,
                verify=tls_context(self._settings.ca_file),
                headers={"User-Agent": self._settings.user_agent},
                trust_env=False,
            )
        return self._clients[exit_]

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()


def _is_refused_login(error: Exception) -> bool:
    message = str(error).lower()
    return message.startswith("407") or "password" in message or "authentication" in message


@contextmanager
def _failures_of(service: str) -> Iterator[None]:
    """Only the kind of failure is told: library messages can quote a URL with its credentials."""
    import httpx
    from socksio import SOCKSError

    try:
        yield
    except (ExitDownError, UnansweredError):
        raise ServiceError(f"{service} could not be reached: no working exit") from None
    except (httpx.HTTPError, httpx.InvalidURL, SOCKSError, TimeoutError) as error:
        raise ServiceError(f"{service} could not be reached ({type(error).__name__})") from None

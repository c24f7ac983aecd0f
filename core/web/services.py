"""Calls to services whose address the operator set: trusted, so neither guarded nor subject to robots.txt."""

from __future__ import annotations

import asyncio
import time
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING, Any

from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from .exits import Exit, Exits
from .faults import Fault, note_fault
from .guard import is_operators_own
from .limits import RateLimiter
from .outages import Outages
from .outcomes import OUR_FAULTS, UnansweredError
from .retry import LONGEST_DELAY_S, Retry, retry_after_s
from .transfer import Options, Transfer

if TYPE_CHECKING:
    import httpx

FIRST_CONTACT_PATIENCE_S = 60  # for a service that says it is busy before it has ever answered
_LEAST_PATIENCE_S = 1  # for one that has never been reached, whose address may just be wrong
_TRIES_OF_A_BAD_CALL = 3
_PROBE_EVERY_S, _NEW_OUTAGE_AFTER_S = 10, 60
_MAX_IN_FLIGHT = 32
_RETRIED_STATUSES = (408, 429, 500, 502, 503, 504)


class _UnreachedError(ServiceError):
    """Our own network works, and the service gave no reply."""


@dataclass
class _Record:
    """How a service has been answering, for all its callers."""

    answered_at: float = -inf
    failed_at: float = -inf
    failing_since: float = -inf
    left_alone_until: float = -inf

    def failed(self) -> float:
        """For how long it has done nothing but fail."""
        now = time.monotonic()
        if self.answered_at > self.failed_at or now - self.failed_at > _NEW_OUTAGE_AFTER_S:
            self.failing_since = now
        self.failed_at = now
        return now - self.failing_since


class Services:
    def __init__(
        self,
        settings: Settings,
        exits: Exits,
        rate_limiter: RateLimiter,
        outages: Outages,
        counts: Mapping[str, Counter[str]],
    ) -> None:
        self._settings, self._exits, self._rate_limiter = settings, exits, rate_limiter
        self._outages, self._counts = outages, counts
        self._records: defaultdict[str, _Record] = defaultdict(_Record)
        self._room = asyncio.Semaphore(_MAX_IN_FLIGHT)

    async def request(
        self,
        service: str,
        method: str,
        url: str,
        *,
        per_second: float | None = None,
        tries: float = inf,
        patience_s: float | None = None,
        timeout_s: float = 30,
        exit_: Exit | None = None,
        **options: Any,
    ) -> httpx.Response:
        """The service's last reply, whatever its status; ServiceError if it gave none.

        `service` names the rate limit, which all exits and processes share. One that is busy or silent is tried
        again for `patience_s`, by default SITEPROOF_OUTAGE_WAIT_S if it has answered before. After that, calls fail at
        once but for one every few seconds. `exit_` pins the call to one exit. `options` are those of `stream`.
        """
        record, retry, last_failed_at = self._records[service], Retry(inf, tries), inf
        while True:
            await self._wait_for_turn(service, per_second)
            try:
                reply, failure = await self._ask(service, method, url, timeout_s, exit_, options), None
            except _UnreachedError as error:
                reply, failure = None, error
            if reply and reply.status_code not in _RETRIED_STATUSES:
                record.answered_at = time.monotonic()
                return reply
            status = reply.status_code if reply else None
            asked_s = retry_after_s(reply.headers.get("retry-after")) if reply else None
            failing_s, delay_s = record.failed(), retry.delay_s(asked_s)
            if per_second and (asked_s or status in (429, 503)):  # all its callers slow down, the more as it lasts
                pause_s = asked_s or min(failing_s / 2, LONGEST_DELAY_S)
                self._rate_limiter.pause(service, min(pause_s, self._patience_s(record, True)))
            # A call that fails while others are answered, or that makes the service err, is itself the trouble.
            is_bad_call = status == 500 or (status != 429 and record.answered_at > last_failed_at)
            last_failed_at = record.failed_at
            limit_s = self._patience_s(record, reply is not None) if patience_s is None else patience_s
            if delay_s is not None and failing_s + delay_s > limit_s:
                record.left_alone_until = time.monotonic() + min(_PROBE_EVERY_S, self._settings.outage_wait_s)
            elif delay_s is not None and not (is_bad_call and retry.failures >= _TRIES_OF_A_BAD_CALL):
                with self._outages.waiting_for(service):
                    await asyncio.sleep(delay_s)
                continue
            note_fault(Fault.SERVICE)
            if reply is None:
                raise ServiceError(str(failure))
            return reply

    def _patience_s(self, record: _Record, is_there: bool) -> float:
        earned_s = inf if record.answered_at > -inf else FIRST_CONTACT_PATIENCE_S * is_there
        return max(min(earned_s, self._settings.outage_wait_s), _LEAST_PATIENCE_S)

    async def _wait_for_turn(self, service: str, per_second: float | None) -> None:
        def is_left_alone() -> bool:
            return time.monotonic() < self._records[service].left_alone_until

        if per_second and not self._settings.offline and self._exits.usable():
            await self._rate_limiter.turn(service, per_second, unless=is_left_alone)
        if is_left_alone():
            note_fault(Fault.SERVICE)
            raise ServiceError(f"{service} is not answering")

    async def _ask(
        self, service: str, method: str, url: str, timeout_s: float, exit_: Exit | None, options: dict[str, Any]
    ) -> httpx.Response:
        async with self._room, self._open(service, method, url, timeout_s, exit_, is_whole=True, **options) as reply:
            await reply.aread()
        return reply

    @asynccontextmanager
    async def stream(
        self, service: str, method: str, url: str, timeout_s: float = 60, exit_: Exit | None = None, **options: Any
    ) -> AsyncIterator[httpx.Response]:
        """One try. `timeout_s` bounds each silence, not the whole.

        `options` are httpx's, and `download=True` keeps a large data set off the exits unless the operator asks.
        """
        try:
            async with self._open(service, method, url, timeout_s, exit_, is_whole=False, **options) as reply:
                yield reply
        except _UnreachedError as error:
            note_fault(Fault.SERVICE)
            raise ServiceError(str(error)) from None

    @asynccontextmanager
    async def _open(
        self,
        service: str,
        method: str,
        url: str,
        timeout_s: float,
        exit_: Exit | None,
        *,
        is_whole: bool,
        download: bool = False,
        **options: Any,
    ) -> AsyncIterator[httpx.Response]:
        import httpx  # slow to load, and runs on known sites call no service

        from .httpx_transport import CurlTransport

        settings, is_own = self._settings, is_operators_own(url)
        if settings.offline and not is_own:
            raise ServiceError(f"{service} was not asked: this run is offline")
        spares_proxies = download and bool(settings.proxies) and not settings.download_via_proxies

        async def send(hop: str, curl_options: Options) -> Transfer:
            async def through(chosen: Exit) -> Transfer:
                transfer = await chosen.send(hop, curl_options, max_bytes=None)
                if not is_own:
                    chosen.counts.update(requests=1, answers=int(transfer.is_authentic))
                self._counts[f"service {service}"]["calls"] += transfer.status > 0 and not transfer.proxy_status
                return transfer

            return await (
                through(self._exits.direct) if is_own or spares_proxies else self._exits.through(through, exit_)
            )

        transport = CurlTransport(send, timeout_s, is_whole=is_whole)
        client = httpx.AsyncClient(transport=transport, headers={b"User-Agent": settings.user_agent.encode()})
        # Only the kind of failure is told: library messages can quote a URL with its credentials.
        try:
            async with client.stream(method, url, **options) as reply:
                yield reply
        except UnansweredError as error:
            note_fault(OUR_FAULTS[error.outcome])
            why = "no working exit" if settings.proxies else "the network is down"
            raise ServiceError(f"{service} could not be reached: {why}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            advice = "; to download through the proxies, set SITEPROOF_DOWNLOAD_VIA_PROXIES=true" * spares_proxies
            raise _UnreachedError(f"{service} could not be reached ({type(error).__name__}){advice}") from None

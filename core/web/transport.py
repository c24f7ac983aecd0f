"""One GET to one checked address, with a total deadline and a size cap."""

import asyncio
import ssl

import aiohttp
from aiohttp.http import HttpProcessingError
from python_socks import ProxyConnectionError, ProxyTimeoutError
from yarl import URL

from ..values.urls import host_of, path_of, port_of
from .exits import Exit, ExitDownError
from .outcomes import Outcome, UnansweredError
from .page import Page
from .tunnel import PROXY_ERRORS

KEPT_HEADERS = ("content-type", "location", "retry-after", "server", "cf-mitigated", "x-robots-tag", "x-powered-by")
NETWORK_ERRORS = (OSError, EOFError, ValueError, aiohttp.ClientError, HttpProcessingError, *PROXY_ERRORS)
_PROXY_AUTHENTICATION_REQUIRED = 407


async def get(exit_: Exit, url: str, address: str, *, tls: ssl.SSLContext, timeout_s: float, max_bytes: int) -> Page:
    """The address goes in the URL and the name in Host and SNI, so that nothing resolves the name again."""
    scheme, _, authority, _ = url.split("/", 3)
    pinned = f"{scheme}//{f'[{address}]' if ':' in address else address}:{port_of(url)}{path_of(url)}"
    body = bytearray()
    exit_.counts["requests"] += 1
    try:
        async with (
            asyncio.timeout(timeout_s),
            exit_.session.get(
                URL(pinned, encoded=True),
                headers={"Host": authority},
                server_hostname=host_of(url) if scheme == "https:" else None,
                ssl=tls,
                allow_redirects=False,
            ) as reply,
        ):
            while len(body) <= max_bytes and (chunk := await reply.content.readany()):
                body += chunk
    except NETWORK_ERRORS as error:
        raise _explained(error) from None
    exit_.answered()
    headers = {name: _valid_text(reply.headers[name]) for name in KEPT_HEADERS if name in reply.headers}
    truncated = len(body) > max_bytes
    return Page(url, bytes(body[:max_bytes] if truncated else body), reply.status, headers, truncated=truncated)


def _valid_text(header: str) -> str:
    return header.encode(errors="replace").decode()


def _explained(error: Exception) -> Exception:
    causes = (error, error.__cause__)  # aiohttp wraps the errors that are OSErrors
    refused_login = getattr(error, "error_code", None) == _PROXY_AUTHENTICATION_REQUIRED
    if refused_login or any(isinstance(cause, ProxyConnectionError) for cause in causes):
        return ExitDownError()
    if isinstance(error, TimeoutError | ProxyTimeoutError):
        return UnansweredError(Outcome.TIMEOUT)
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return UnansweredError(Outcome.TLS_ERROR)
    return UnansweredError(Outcome.CONNECTION_FAILED)

"""httpx's requests and replies over libcurl, so that services share the exits' connections and their diagnosis."""

from collections.abc import AsyncIterator, Awaitable, Callable
from math import ceil

import httpx
import pycurl

from .transfer import Options, Transfer


class CurlTransport(httpx.AsyncBaseTransport):
    """`timeout_s` bounds the whole exchange if `is_whole`, and else each silence."""

    def __init__(self, send: Callable[[str, Options], Awaitable[Transfer]], timeout_s: float, *, is_whole: bool):
        self._send, timeout_ms = send, ceil(timeout_s * 1000)
        self._limits: Options = {pycurl.TIMEOUT_MS: timeout_ms * is_whole, pycurl.CONNECTTIMEOUT_MS: timeout_ms}
        if not is_whole:
            self._limits |= {pycurl.LOW_SPEED_LIMIT: 1, pycurl.LOW_SPEED_TIME: ceil(timeout_s)}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        headers = [b"%b: %b" % field for field in request.headers.raw]
        options = self._limits | {pycurl.CUSTOMREQUEST: request.method, pycurl.HTTPHEADER: [*headers, b"Expect:"]}
        if body := await request.aread():
            options[pycurl.POSTFIELDS] = body
        elif request.method == "HEAD":
            options[pycurl.NOBODY] = True
        transfer = await self._send(str(request.url), options)
        if transfer.proxy_status or (transfer.error and not transfer.status):
            transfer.close()
            raise _error(transfer, httpx.ConnectError)
        fields = [(name.encode(), value.rstrip(" \t").encode("latin-1")) for name, value in transfer.header_lines]
        return httpx.Response(transfer.status, headers=fields, stream=_Body(transfer))


class _Body(httpx.AsyncByteStream):
    def __init__(self, transfer: Transfer) -> None:
        self._transfer = transfer

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._transfer.stream():
            yield chunk
        if self._transfer.error:
            raise _error(self._transfer, httpx.ReadError)

    async def aclose(self) -> None:
        self._transfer.close()


def _error(transfer: Transfer, kind: type[httpx.TransportError]) -> httpx.TransportError:
    is_late = transfer.error == pycurl.E_OPERATION_TIMEDOUT
    return (httpx.TimeoutException if is_late else kind)(f"libcurl error {transfer.error}")

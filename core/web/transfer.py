"""One HTTP exchange, made by libcurl on the event loop. Sites, services and DNS over HTTPS all use it."""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any

import pycurl

Options = dict[int, Any]  # libcurl's

_HEADER = re.compile(r"\n([\w-]+)[ \t]*:[ \t]*([^\r\n]*)", re.ASCII)
_MOST_UNREAD_BYTES = 4_000_000  # of a streamed body
_SOCKS_FAILED = 97
_SOCKS_TARGET_FAILURES = (19, 20, 21, 22, 24)  # libcurl's numbers for the replies that are not refusals
_PROXY_ERROR_HEADERS = ("x-squid-error", "x-brd-err-code", "x-error-description", "x-webshare-reason")
_PROXY_REFUSALS = (401, 402, 403, 405, 407, 429)


class Transfer:
    """A failure is recorded, never raised. A body is cut at `max_bytes`; with None, it is read with `stream`."""

    def __init__(self, url: str, options: Options, max_bytes: int | None) -> None:
        self.url, self.options = url, options
        self.error = self.status = self.certificate_error = 0  # libcurl's, HTTP's and OpenSSL's numbers
        self.proxy_status = 0  # what a proxy said instead of passing the request on, as an HTTP status
        self.shook_hands = self.truncated = self.is_proxy_unreached = False
        self.certificate: dict[bytes, bytes] = {}
        self.cookies: list[bytes] = []
        self.head = b""
        self.header_lines: list[tuple[str, str]] = []  # in Latin-1, which keeps their bytes
        self.headers: dict[str, str] = {}
        self._lines: list[bytes] = []
        self.chunks: list[bytes] = []
        self._max_bytes, self._size = max_bytes, 0
        self._streaming: tuple[pycurl.Curl, asyncio.Future[Any]] | None = None

    def handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        for option, value in self.options.items():
            for each in value if option == pycurl.COOKIELIST else (value,):
                curl.setopt(option, each)
        curl.setopt(pycurl.URL, self.url)
        curl.setopt(pycurl.HEADERFUNCTION, self._lines.append)
        curl.setopt(pycurl.WRITEFUNCTION, self._buffer if self._max_bytes is None else self.keep)
        return curl

    async def run(self, multi: pycurl.AsyncCurlMulti) -> None:
        """To the end, or if streamed to the body's first bytes."""
        done = multi.add_handle(curl := self.handle())
        self._streaming = curl, done
        try:
            if self._max_bytes is None:
                self._arrived = asyncio.Event()
                done.add_done_callback(lambda _: self._arrived.set())
                await self._arrived.wait()
            else:
                await done
        except pycurl.error as error:
            self.error = 0 if self.truncated else int(error.args[0])
        except BaseException:
            self.close()
            raise
        if self._max_bytes is None and not self.chunks and (failure := done.exception()):
            self.error = failure.args[0]
        self._describe(curl)
        if self._max_bytes is not None:
            self.close()

    def keep(self, chunk: bytes) -> int | None:
        room = (self._max_bytes or 0) - self._size
        self._size += len(chunk)
        self.truncated = len(chunk) > room
        self.chunks.append(chunk[:room])
        return 0 if self.truncated else None

    def _buffer(self, chunk: bytes) -> int | None:
        if self._size > _MOST_UNREAD_BYTES:
            return pycurl.WRITEFUNC_PAUSE
        self._size += len(chunk)
        self.chunks.append(chunk)
        self._arrived.set()
        return None

    async def stream(self) -> AsyncIterator[bytes]:
        """Sets `error` if the body was cut."""
        assert self._streaming
        curl, done = self._streaming
        while self.chunks or not done.done():
            if self.chunks:
                was_full = self._size > _MOST_UNREAD_BYTES
                data, self.chunks, self._size = b"".join(self.chunks), [], 0
                if was_full and not done.done():
                    curl.pause(pycurl.PAUSE_CONT)
                yield data
            else:
                self._arrived.clear()
                await self._arrived.wait()
        if failure := done.exception():
            self.error = failure.args[0]

    def close(self) -> None:
        if self._streaming:
            (curl, done), self._streaming = self._streaming, None
            # A handle that is still running is first taken out of the pool, by a callback of its future.
            if done.cancel() or done.cancelled():
                done.add_done_callback(lambda _: curl.close())
            else:
                done.exception()  # or asyncio reports it as overlooked
                curl.close()

    def read_head(self, lines: list[bytes]) -> None:
        """Keeps the last reply's headers: a proxy's and interim ones come before it."""
        head = b"".join(lines)
        self.head = head[head.rfind(b"\nHTTP/") + 1 :]
        self.header_lines = _HEADER.findall(self.head.decode("latin-1"))
        self.headers = {name.lower(): value for name, value in reversed(self.header_lines)}

    @property
    def is_authentic(self) -> bool:
        """Only a reply over TLS is sure to come from the host asked for, and not from a captive portal."""
        return not self.error and self.url.startswith("https:")

    @property
    def refused_by_proxy(self) -> bool:
        """Its other failures may be the target's."""
        return self.is_proxy_unreached or self.proxy_status in _PROXY_REFUSALS

    def _describe(self, curl: pycurl.Curl) -> None:
        self.status = curl.getinfo(pycurl.RESPONSE_CODE)
        self.read_head(self._lines)
        if self.error == pycurl.E_PEER_FAILED_VERIFICATION:
            self.certificate_error = curl.getinfo(pycurl.SSL_VERIFYRESULT)
        elif self.url.startswith("https:") and curl.getinfo(pycurl.NUM_CONNECTS) and (self.status or not self.error):
            self.shook_hands = bool(self.options.get(pycurl.SSL_VERIFYPEER, True))
            if self.options.get(pycurl.OPT_CERTINFO) and (chain := curl.getinfo_raw(pycurl.INFO_CERTINFO)):
                self.certificate = dict(chain[0])
        if self.status and "set-cookie" in self.headers:
            self.cookies = curl.getinfo_raw(pycurl.INFO_COOKIELIST)
        if self.options[pycurl.PROXY]:
            self.proxy_status = self._proxy_status(curl)

    def _proxy_status(self, curl: pycurl.Curl) -> int:
        tunnel_status: int = curl.getinfo(pycurl.HTTP_CONNECTCODE)
        if tunnel_status:
            return tunnel_status if tunnel_status >= 300 else 0
        if self.error == _SOCKS_FAILED:
            return 502 if curl.getinfo(pycurl.PROXY_ERROR) in _SOCKS_TARGET_FAILURES else 403
        if self.error in (pycurl.E_COULDNT_RESOLVE_PROXY, pycurl.E_COULDNT_CONNECT):
            self.is_proxy_unreached = True
            return 502
        if not self.options[pycurl.PROXY].startswith("http"):
            return 0
        if not self.status:
            return 502 if self.error in (pycurl.E_GOT_NOTHING, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR) else 0
        return self.status if self.url.startswith("http:") and self._is_proxys_error_page() else 0

    def _is_proxys_error_page(self) -> bool:
        """A plain request has no tunnel to tell the proxy's words from the site's. Sites date and sign theirs."""
        headers = self.headers
        return self.status == 407 or (
            self.status > 400
            and (
                any(name in headers for name in _PROXY_ERROR_HEADERS)
                or "error=" in headers.get("proxy-status", "")
                or headers.get("server", "").startswith("tinyproxy")
                or (self.status not in (404, 410) and "date" not in headers and "server" not in headers)
            )
        )


def pinned_to(address: str) -> Options:
    """The name goes in Host and in TLS, and nothing resolves it again. Through a proxy, this asks for a tunnel."""
    return {pycurl.CONNECT_TO: [f"::[{address}]:" if ":" in address else f"::{address}:"]}

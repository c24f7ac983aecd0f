"""A made-up web on loopback, reached as an exit, so that the real fetcher runs against it unchanged."""

import asyncio
import ssl
import threading
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import trustme
from aiohttp import web
from dns import message, rcode, rdatatype, rrset

from ..core.search.provider import ALWAYS_FOUND
from ..schemas.settings import Settings

SITE_NETWORK = "127.64.0.0/10"
SEARCH_HOST, CONTROL_HOST = "search.made-up.fr", "control.made-up.fr"

Handler = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]


@dataclass
class Host:
    pages: Mapping[str, str | bytes] = field(default_factory=dict)  # by path; any other path is a 404
    handler: Handler | None = None  # answers instead of `pages`
    https: bool = True
    bad_certificate: bool = False
    address: str | None = None
    dns_fails: bool = False
    accepts_mail: bool = True


class MadeUpWeb:
    """Fill `hosts` and `search_results`, and run with `settings()`. Other names do not exist."""

    def __init__(self, folder: Path) -> None:
        self.hosts = {SEARCH_HOST: Host(handler=self._search), CONTROL_HOST: Host()}
        self.search_results: dict[str, list[str]] = {}  # a query that holds the lower-case key gets these URLs
        self.requests: list[str] = []
        self.lookups: list[str] = []
        self.resolver_down = False
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.sni_callback = self._pick_certificate
        self._folder = folder
        self._authority = trustme.CA()
        self._contexts: dict[str, ssl.SSLContext] = {}
        self._loop = asyncio.new_event_loop()
        self._loop.set_exception_handler(lambda *_: None)  # clients hang up in mid-reply by design
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._servers: list[asyncio.Server] = []

    def environment(self) -> dict[str, str]:
        return {
            "SITEPROOF_HOME": str(self._folder / "home"),
            "SITEPROOF_PROXIES": f"http://127.0.0.1:{self.exit_port}",
            "SITEPROOF_DOH_URL": f"http://127.0.0.1:{self.http_port}/dns-query",
            "SITEPROOF_ALLOW_NETWORKS": SITE_NETWORK,
            "SITEPROOF_CA_FILE": str(self._folder / "made-up-ca.pem"),
            "SITEPROOF_CONTROL_URL": f"https://{CONTROL_HOST}/",
            "SITEPROOF_SEARCH": "searxng",
            "SITEPROOF_SEARXNG_URL": f"https://{SEARCH_HOST}",
            "SITEPROOF_SEARCH_RATE": "500",
            "SITEPROOF_ADDRESS_RATE": "5000",
            "SITEPROOF_OUTAGE_WAIT_S": "0",
            "SITEPROOF_DOWNLOAD_VIA_PROXIES": "true",  # the made-up web is reached only through its exit
        }

    def settings(self, **overrides: Any) -> Settings:
        """Takes nothing from the operator's environment: no key or exit of theirs is used on made-up data."""
        defaults = {name: about.get_default(call_default_factory=True) for name, about in Settings.model_fields.items()}
        ours = {name.removeprefix("SITEPROOF_").lower(): value for name, value in self.environment().items()}
        values: dict[str, Any] = defaults | ours | overrides
        return Settings(**values)

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._authority.cert_pem.write_to_path(self._folder / "made-up-ca.pem")
        self._thread.start()
        self._wait_for(self._listen())
        self.http_port, self.https_port, self.exit_port = (s.sockets[0].getsockname()[1] for s in self._servers)
        return self

    def __exit__(self, *_: object) -> None:
        self._wait_for(self._shut_down())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait_for(self, work: Coroutine[None, None, None]) -> None:
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _listen(self) -> None:
        http = web.Server(self._serve, access_log=None, handler_cancellation=True)
        self._servers = [
            await self._loop.create_server(http, "127.0.0.1", 0, backlog=1024),
            await self._loop.create_server(http, "127.0.0.1", 0, backlog=1024, ssl=self.tls),
            await asyncio.start_server(self._tunnel, "127.0.0.1", 0, backlog=1024),
        ]

    async def _shut_down(self) -> None:
        for server in self._servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _pick_certificate(self, socket: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> int | None:
        host = self.hosts.get(name or "")
        if not (name and host and host.https):
            return ssl.ALERT_DESCRIPTION_HANDSHAKE_FAILURE
        subject = "someone-else.fr" if host.bad_certificate else name
        if subject not in self._contexts:
            self._contexts[subject] = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self._authority.issue_cert(subject).configure_cert(self._contexts[subject])
        socket.context = self._contexts[subject]
        return None

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == "/dns-query":
            return web.Response(body=self.answer_dns(await request.read()), content_type="application/dns-message")
        # The others only test the search engine and the network.
        if request.query.get("q") != ALWAYS_FOUND.text and request.host != CONTROL_HOST:
            self.requests.append(str(request.url))
        host = self.hosts.get(request.url.raw_host or "", Host())
        if host.handler:
            return await host.handler(request)
        body = host.pages.get(request.path_qs, host.pages.get(request.path))
        if body is None:
            return web.Response(status=404, text="<h1>Not Found</h1>", content_type="text/html")
        kinds = {".txt": "text/plain", ".xml": "application/xml", ".png": "image/png", ".jpg": "image/jpeg"}
        kind = kinds.get(Path(request.path).suffix, "text/html")
        if isinstance(body, str):
            return web.Response(text=body, content_type=kind)
        return web.Response(body=body, content_type=kind)

    async def _search(self, request: web.BaseRequest) -> web.Response:
        query = (request.query.get("q") or str((await request.post()).get("q"))).lower()
        urls = [url for key, found in self.search_results.items() if key in query for url in found]
        urls = ["https://www.paris.fr/"] if query == ALWAYS_FOUND.text.lower() and not urls else urls
        results = [{"url": url, "title": "", "content": ""} for url in urls]
        return web.json_response({"results": results, "unresponsive_engines": []})

    def answer_dns(self, query: bytes) -> bytes:
        reply = message.make_response(asked := message.from_wire(query))
        question = asked.question[0]
        name = question.name.to_text(omit_final_dot=True).lower()
        if name != CONTROL_HOST and not name.startswith("siteproof-"):  # those only test the resolver
            self.lookups.append(name)
        host = self.hosts.get(name)
        if self.resolver_down or (host and host.dns_fails):
            reply.set_rcode(rcode.SERVFAIL)
        elif host is None and f"www.{name}" not in self.hosts:
            reply.set_rcode(rcode.NXDOMAIN)
        elif question.rdtype == rdatatype.MX:
            server = "0 ." if host and not host.accepts_mail else f"10 mail.{name}."
            reply.answer.append(rrset.from_text(question.name, 300, "IN", "MX", server))
        elif host and question.rdtype == rdatatype.A:
            number = zlib.crc32(name.encode())
            address = host.address or f"127.64.{number % 256}.{1 + (number >> 8) % 254}"
            reply.answer.append(rrset.from_text(question.name, 300, "IN", "A", address))
        return reply.to_wire()

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Whatever the destination asked for, the tunnel ends at this web's own servers."""
        with closing(writer), suppress(asyncio.IncompleteReadError):  # a probe connects and says nothing
            head = await reader.readuntil(b"\r\n\r\n")
            method, target = head.decode().split()[:2]
            port = self.https_port if method == "CONNECT" and urlsplit(f"//{target}").port == 443 else self.http_port
            far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            with closing(far_writer):
                if method == "CONNECT":
                    writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
                else:
                    far_writer.write(head)
                await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))


async def pipe(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(ConnectionError):
            while chunk := await reader.read(65536):
                writer.write(chunk)
                await writer.drain()
    finally:
        writer.close()

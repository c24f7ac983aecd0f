"""aiohttp connections through an HTTP or SOCKS5 proxy."""

import asyncio
from typing import Any

from aiohttp import TCPConnector
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError
from python_socks.async_.asyncio import Proxy

PROXY_ERRORS = (ProxyError, ProxyConnectionError, ProxyTimeoutError)


class _LeaveToTheProxy(AbstractResolver):
    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [ResolveResult(hostname=host, host=host, port=port, family=family, proto=0, flags=0)]

    async def close(self) -> None:
        return


class TunnelConnector(TCPConnector):
    """Tunnels plain HTTP too: a proxy given a URL would resolve the name itself, past the address guard."""

    def __init__(self, proxy_url: str, **options: Any) -> None:
        super().__init__(resolver=_LeaveToTheProxy(), **options)
        self._proxy_url = proxy_url

    async def _wrap_create_connection(
        self, *protocol: Any, addr_infos: list[Any], **options: Any
    ) -> tuple[asyncio.Transport, ResponseHandler]:
        host, port = addr_infos[0][4][:2]
        socket = await Proxy.from_url(self._proxy_url, rdns=True).connect(host, port)
        return await asyncio.get_running_loop().create_connection(
            protocol[0], sock=socket, ssl=options.get("ssl"), server_hostname=options.get("server_hostname")
        )

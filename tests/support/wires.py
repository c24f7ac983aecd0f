"""A SOCKS5 exit, a UDP resolver and a dead port in front of a MadeUpWeb."""

import asyncio
import socket
from contextlib import asynccontextmanager

from siteproof.demo.web import pipe


def dead_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@asynccontextmanager
async def socks_exit(made_up_web, destinations, password=b"secret"):
    async def relay(reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1), await counted()
        writer.write(b"\x05\x02")
        await reader.readexactly(1), await counted()
        if await counted() != password:
            writer.write(b"\x01\x01")
            writer.close()
            return
        writer.write(b"\x01\x00")
        is_name = (await reader.readexactly(4))[3] == 3
        destinations.append((await counted()).decode() if is_name else socket.inet_ntoa(await reader.readexactly(4)))
        secure = int.from_bytes(await reader.readexactly(2)) == 443
        far_reader, far_writer = await asyncio.open_connection(
            "127.0.0.1", made_up_web.https_port if secure else made_up_web.http_port
        )
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield server.sockets[0].getsockname()[1]
    finally:
        server.close()


@asynccontextmanager
async def udp_resolver(answer):
    class Resolver(asyncio.DatagramProtocol):
        def datagram_received(self, query, peer):
            if reply := answer(query):
                transport.sendto(reply, peer)

    transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(Resolver, ("127.0.0.1", 0))
    try:
        yield f"127.0.0.1:{transport.get_extra_info('sockname')[1]}"
    finally:
        transport.close()

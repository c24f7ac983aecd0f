"""Exits, a UDP resolver, a dead port and intruders in front of a MadeUpWeb."""

import asyncio
import socket
from contextlib import asynccontextmanager

from siteproof.demo.web import Host, pipe


def dead_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Hijacked(dict):
    """For `made_up_web.hosts`. A captive portal takes every name; an advert, those that do not exist."""

    portal = advert = None

    def get(self, name, default=None):
        return self.portal or super().get(name) or self.advert or default


def intruder(address="127.65.0.1"):
    return Host({"/": "aide@hotel.fr", "/contact": "aide@hotel.fr"}, bad_certificate=True, address=address)


@asynccontextmanager
async def http_exit(made_up_web, refusal):
    """`refusal(method, target, head)` gives a status line and headers to answer with, or None to relay."""

    async def relay(reader, writer):
        head = await reader.readuntil(b"\r\n\r\n")
        if reply := refusal(*head.decode().split()[:2], head):
            writer.write(f"HTTP/1.1 {reply}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
            writer.close()
            return
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", made_up_web.exit_port)
        far_writer.write(head)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    server = await asyncio.start_server(relay, "127.0.0.1", 0)
    try:
        yield f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()


@asynccontextmanager
async def socks_exit(made_up_web, destinations, password=b"secret", reply_code=lambda _: 0):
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
        if code := reply_code(destinations[-1]):
            writer.write(bytes([5, code, 0, 1]) + bytes(6))
            writer.close()
            return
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

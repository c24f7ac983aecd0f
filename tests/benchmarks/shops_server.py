"""Any number of made-up shops on loopback: a resolver, TLS, 70 KB gzipped pages, 50 ms a reply, and a search engine.

Run as `python -m tests.benchmarks.shops_server FOLDER`; prints its ports. Needs Linux, where all of 127/8 is loopback.
Shops are under com.fr, a public suffix, so that each is a domain of its own and one wildcard certificate covers them.
"""

import asyncio
import json
import random
import re
import socket
import ssl
import struct
import sys
import zlib
from pathlib import Path

import trustme
import uvloop
from aiohttp import web

ADDRESSES = [f"127.64.0.{n}" for n in range(1, 251)]
LATENCY_S = 0.05
TOWNS = [("35400", "Saint-Malo"), ("40220", "Tarnos"), ("21200", "Beaune"), ("46000", "Cahors"), ("53000", "Laval")]
_SYLLABLES = ["bra", "cor", "dul", "fen", "gal", "lor", "mir", "nov", "pel", "tav"]
_SHOP = re.compile(r"(shop|hang)-(\d+)\.com\.fr")
_WORDS = [
    "atelier",
    "conseil",
    "devis",
    "équipe",
    "qualité",
    "service",
    "projet",
    "maison",
    "région",
    "artisan",
    "confiance",
    "savoir",
    "faire",
    "année",
]


def name_of(number):
    return "Maison " + "".join(_SYLLABLES[int(digit)] for digit in f"{number:06}").title()


def address_of(host):
    return ADDRESSES[zlib.crc32(host.encode()) % len(ADDRESSES)]


def _deflated(data, end=False):
    packer = zlib.compressobj(6, wbits=-15)
    return packer.compress(data) + packer.flush(zlib.Z_FINISH if end else zlib.Z_FULL_FLUSH)


def _padding(seed):
    rng = random.Random(seed)
    block = '<div class="row row-{}" id="b{:x}"><p>{}.</p></div>'
    text = "".join(block.format(n % 9, rng.getrandbits(32), " ".join(rng.choices(_WORDS, k=16))) for n in range(420))
    return text.encode(), _deflated(text.encode())


_PADDINGS = [_padding(seed) for seed in range(16)]


def _page(number, path):
    """A third of the shops give their e-mail in the footer, half on the contact page, the rest in the legal notice."""
    name, (postcode, town) = name_of(number), TOWNS[number % len(TOWNS)]
    email = f'<p><a href="mailto:contact@shop-{number}.com.fr">Nous écrire</a></p>'
    where = ["footer", "footer", "/contact", "/contact", "/contact", "/mentions-legales"][number % 6]
    own = {
        "/": f"<h1>{name}</h1>",
        "/contact": "<h1>Contact</h1>",
        "/mentions-legales": f"<h1>Mentions légales</h1><h2>Éditeur</h2><p>{name} SARL</p>",
    }[path] + (email if where == path else "")
    host = "<h2>Hébergeur</h2><p>Octelia SAS, 9 rue Basse, 59100 Roubaix</p>" if path == "/mentions-legales" else ""
    top = (
        f'<!doctype html><html lang="fr"><head><title>{name}</title><meta name="viewport" content="width=device-width">'
        f'</head><body><nav><a href="/">{name}</a><a href="/contact">Contact</a></nav><main>{own}{host}'
    ).encode()
    bottom = (
        f"</main><footer><p>{name}, 4 rue du Port, {postcode} {town}. Tél. 02 61 91 {number % 90 + 10} 47</p>"
        f'{email if where == "footer" else ""}<a href="/mentions-legales">Mentions légales</a></footer></body></html>'
    ).encode()
    padding, packed = _PADDINGS[number % len(_PADDINGS)]
    checksum = zlib.crc32(bottom, zlib.crc32(padding, zlib.crc32(top)))
    trailer = struct.pack("<2I", checksum, len(top) + len(padding) + len(bottom))
    return b"\x1f\x8b\x08" + bytes(7) + _deflated(top) + packed + _deflated(bottom, end=True) + trailer


async def _serve(request):
    host, _, port = request.host.partition(":")
    shop = _SHOP.fullmatch(host)
    await asyncio.sleep(300 if shop and shop[1] == "hang" else LATENCY_S)
    if request.path == "/search":
        query = (request.query.get("q") or (await request.post())["q"]).lower()
        digits = "".join(str(_SYLLABLES.index(found)) for found in re.findall("|".join(_SYLLABLES), query)[:6])
        results = [{"url": f"https://shop-{int(digits)}.com.fr:{port}/", "title": ""}] if len(digits) == 6 else []
        return web.json_response({"results": results, "unresponsive_engines": []})
    if not shop or request.path not in ("/", "/contact", "/mentions-legales"):
        return web.Response(status=404)
    headers = {"Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip"}
    return web.Response(body=_page(int(shop[2]), request.path), headers=headers)


class _Resolver(asyncio.DatagramProtocol):
    def connection_made(self, transport):
        self._transport = transport

    def datagram_received(self, query, peer):
        end = query.index(0, 12)
        name = re.sub(rb"[\x01-\x2c]", b".", query[13:end]).decode().lower()
        exists, is_address = _SHOP.fullmatch(name) or name == "control.com.fr", query[end + 2] == 1
        data = socket.inet_aton(address_of(name)) if is_address else b"\0\x0a\xc0\x0c"
        record = b"\xc0\x0c" + query[end + 1 : end + 5] + struct.pack("!IH", 300, len(data)) + data if exists else b""
        header = struct.pack("!5H", 0x8180 if exists else 0x8183, 1, bool(exists), 0, 0)
        self._transport.sendto(query[:2] + header + query[12 : end + 5] + record, peer)


async def main(folder):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("*.com.fr", "127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(lambda *_: None)
    http = web.Server(_serve, access_log=None, handler_cancellation=True)
    first = await loop.create_server(http, "127.0.0.1", 0, ssl=tls, backlog=1024)
    port = first.sockets[0].getsockname()[1]
    await loop.create_server(http, ADDRESSES, port, ssl=tls, backlog=1024)
    resolver, _ = await loop.create_datagram_endpoint(_Resolver, ("127.0.0.1", 0))
    print(json.dumps({"https": port, "dns": resolver.get_extra_info("sockname")[1]}), flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    uvloop.run(main(Path(sys.argv[1])))

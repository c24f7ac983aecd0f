"""What a worker does for the site index: reading a domain, and noting the sites that ordinary rows lead to."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from ..index.entries import BROKE_READER, Entry, pack
from ..index.reading import met_on, read_domain
from ..store.journal import Finding
from ..values.urls import host_of
from ..web.faults import noting_faults
from ..web.gateway import Web
from ..web.visit import Visit

_DOMAINS_AT_ONCE = 3  # for each address; enough to use up its rate


class _Addresses:
    """The domains being read at each address. Those that wait here hold no page."""

    def __init__(self) -> None:
        self._users: Counter[str] = Counter()
        self._turns: dict[str, asyncio.Semaphore] = {}

    def is_busy(self, address: str) -> bool:
        return self._users[address] >= _DOMAINS_AT_ONCE

    @asynccontextmanager
    async def turn(self, address: str) -> AsyncIterator[None]:
        self._users[address] += 1
        try:
            async with self._turns.setdefault(address, asyncio.Semaphore(_DOMAINS_AT_ONCE)):
                yield
        finally:
            self._users[address] -= 1
            if not self._users[address]:
                del self._users[address], self._turns[address]


async def index_domain(key: int, url: str, web: Web, *, may_put_off: bool) -> Finding:
    """A finding with no `sites` means that we could not look, unless it is `put_off` because its address is busy."""
    addresses: _Addresses = web.derived.setdefault(_Addresses, _Addresses())
    finding = Finding(key, "", False, "{}", "{}")
    with noting_faults() as faults:
        address = await web.address_of(host_of(url)) or url
        if may_put_off and addresses.is_busy(address):
            finding.put_off = address
            return finding
        async with addresses.turn(address):
            try:
                entry = await read_domain(web, url)
                packed = pack(entry)
            except Exception:  # a page that breaks a reader must not stop the rest, nor be asked for at each run
                packed = pack(entry := Entry(url, BROKE_READER, int(time.time()), is_whole=False))
    if entry.is_whole or not faults:
        finding.sites = [packed]
    return finding


async def sites_met(visit: Visit) -> list[bytes]:
    with suppress(Exception):  # a row's verdict must not be lost to this
        return list(map(pack, await met_on(visit)))
    return []

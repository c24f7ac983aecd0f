"""The domains that a run has still to read, handed out so that no shared address holds up the rest."""

import sqlite3
from collections import Counter, deque
from collections.abc import Iterable
from typing import NamedTuple

from ...core.index.entries import domain_at, key_of

# `address` is set when a domain was put off there. `seen` keeps a domain from coming twice.
_SCHEMA = """
PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;
CREATE TABLE seen (key INTEGER PRIMARY KEY);
CREATE TABLE waiting (
    address TEXT NOT NULL, position INTEGER NOT NULL, url TEXT NOT NULL, PRIMARY KEY (address, position)
) WITHOUT ROWID;
"""
_UNKNOWN = ""


class Domain(NamedTuple):
    position: int  # its place in the order of reading, which also identifies it
    url: str
    address: str = _UNKNOWN


class Frontier:
    """In a temporary file, which goes with the process: the index itself says what has been read.

    A domain goes out with no address. If a worker finds its address busy, it comes back to wait in that address's own
    queue, of which only `per_address` are out at once.
    """

    def __init__(self, per_address: int) -> None:
        self._sql = sqlite3.connect("", check_same_thread=False)
        self._sql.executescript(_SCHEMA)
        self._per_address = per_address
        self._queues: deque[str] = deque()  # the addresses with domains waiting, least recently served first
        self._out_at: Counter[str] = Counter()
        self.out: dict[int, Domain] = {}
        self.waiting: Counter[str] = Counter()  # by address
        self.total = 0

    def close(self) -> None:
        self._sql.close()

    def __bool__(self) -> bool:
        return bool(self.out or self.waiting)

    def extend(self, urls: Iterable[str], limit: int | None = None, *, first: bool = False) -> None:
        """Until `limit` domains have been taken in, over the whole run."""
        for url in urls if self.total != limit else ():
            if self._sql.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key_of(domain_at(url)),)).rowcount:
                self.total += 1
                self.put_back(Domain(-self.total if first else self.total, url))
                if self.total == limit:
                    break

    def put_back(self, domain: Domain) -> None:
        self._sql.execute("INSERT INTO waiting (position, url, address) VALUES (?, ?, ?)", domain)
        if domain.address and domain.address not in self.waiting:
            self._queues.append(domain.address)
        self.waiting[domain.address] += 1

    def take(self, room: int) -> tuple[list[Domain], list[Domain]]:
        """Those from the addresses' queues, which take longest and so must never stand idle; then others."""
        queued: list[Domain] = []
        for _ in range(len(self._queues)):
            if len(queued) >= (room // 2 if _UNKNOWN in self.waiting else room):
                break
            address = self._queues.popleft()
            queued += self._take_at(address, self._per_address - self._out_at[address])
            if address in self.waiting:
                self._queues.append(address)
        return queued, self._take_at(_UNKNOWN, room - len(queued))

    def _take_at(self, address: str, count: int) -> list[Domain]:
        if count <= 0 or address not in self.waiting:
            return []
        query = "SELECT position, url, address FROM waiting WHERE address = ? ORDER BY position LIMIT ?"
        taken = list(map(Domain._make, self._sql.execute(query, (address, count))))
        self._sql.execute("DELETE FROM waiting WHERE address = ? AND position <= ?", (address, taken[-1].position))
        self.out |= {domain.position: domain for domain in taken}
        _count(self.waiting, address, -len(taken))
        _count(self._out_at, address, len(taken))
        return taken

    def returned(self, position: int) -> Domain:
        domain = self.out.pop(position)
        _count(self._out_at, domain.address, -1)
        return domain

    @property
    def longest_queue(self) -> int:
        return max((self.waiting[address] for address in list(self._queues)), default=0)


def _count(counts: Counter[str], address: str, change: int) -> None:
    counts[address] += change
    if not counts[address]:
        del counts[address]

"""What may be kept in the site index: nothing opposed, and nothing on a unit that is not diffusible."""

import threading
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from typing import Self

from msgspec.structs import replace

from ...schemas.settings import Settings
from ..index.entries import Entry, unpack
from ..index.storage import SiteIndex, open_index
from ..index.terms import SIREN
from ..proof.set_aside import has_a_publisher, is_set_aside
from ..register.local import LocalRegister, open_register
from ..values.opposition import Opposition
from .mentions import mentions


def text_of(entry: Entry) -> str:
    """All that it says of the site's owner."""
    said = [entry.url, entry.leads_to or ""]
    if site := entry.facts:
        lines = (site.publisher, *site.names, *site.sirens, *site.addresses, *site.phones, *site.towns)
        said += [fact.quote for fact in (*lines, site.disclaimer, site.spam) if fact]
        said += [*(fact.value for fact in site.sirens), *(fact.value for fact in site.phones), site.home.url]
    return " | ".join(said)


def without_opposed(opposition: Opposition, entry: Entry) -> Entry | None:
    """A builder who objects is struck from its clients' entries. Any other mention takes the whole entry."""
    if not has_a_publisher(entry.facts):  # then nothing says that it is not a forgotten company's
        opposition = opposition.strict
    if mentions(opposition, text_of(entry)) or is_set_aside(opposition, entry.url):
        return None
    return replace(entry, builder=None) if mentions(opposition, entry.builder) else entry


def is_withheld(register: LocalRegister | None, siren: str | None) -> bool:
    unit = register.company(siren) if register and siren else None
    return unit is not None and not unit.is_diffusible


def entries_giving(index: SiteIndex, is_wanted: Callable[[str], bool]) -> list[Entry]:
    """Those of the sites that give such a SIREN as their own."""
    return [entry for siren in filter(is_wanted, index.sirens()) for entry in index.search(SIREN + siren, most=-1)]


class IndexWriter:
    """The one way into the index. Creates it. Safe to share between threads."""

    def __init__(self, settings: Settings) -> None:
        self.index, self._opposition = SiteIndex(settings.home), Opposition(settings.home)
        self._register, self._turn = open_register(settings), threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.index.close()
        if self._register:
            self._register.close()

    def bars(self, siren: str | None) -> bool:
        with self._turn:
            return siren is not None and (self._opposition.bars("siren", siren) or is_withheld(self._register, siren))

    def add(self, packed: Iterable[bytes], *, in_passing: bool = False) -> list[Entry | None]:
        """What was kept of each."""
        entries = list(map(unpack, packed))
        kept = list(map(self._screened, entries))
        self.index.add(filter(None, kept), in_passing=in_passing)
        if withheld := [entry.domain for entry, allowed in zip(entries, kept, strict=True) if not allowed]:
            self.index.withhold(withheld)
        return kept

    def _screened(self, entry: Entry) -> Entry | None:
        if entry.facts and any(self.bars(number.value) for number in entry.facts.sirens):
            return None
        return without_opposed(self._opposition, entry) if self._opposition else entry


def screen_index(settings: Settings) -> int:
    """Holds the whole index against the register, once for each copy of it. Returns how many entries went."""
    with open_index(settings.home) as index:
        if index is None or (register := open_register(settings)) is None:
            return 0
        with closing(register):
            if index.state().screened_with == register.copy.folder.name:
                return 0
            domains = {entry.domain for entry in entries_giving(index, partial(is_withheld, register))}
        if domains:
            from .erasure.sites import erasing_from  # loads DuckDB and Polars

            with erasing_from(index):
                index.withhold(domains)
        index.note_screened(register.copy.folder.name)
        return len(domains)

"""What a site states about its owner, without its pages. Small enough to be kept for every domain."""

from enum import StrEnum

from msgspec import Struct

from ...schemas.records import Evidence
from ..extract.page_text import Zone

SMALL_PRINT = (Zone.FOOTER, Zone.LEGAL)


class Spot(StrEnum):
    """Where a site names itself. The values are written in evidence."""

    DOMAIN = "nom de domaine"
    HEADLINE = "titre du site"
    SMALL_PRINT = "éditeur du site"


class Source(Struct, frozen=True, array_like=True, gc=False):
    url: str
    status: int
    read_at: int  # in seconds since the epoch


class Fact(Struct, frozen=True, array_like=True, gc=False):
    source: Source
    quote: str  # as the page has it, less e-mail addresses

    def evidence(self, value: str | None, note: str, *, accepted: bool = True) -> Evidence:
        source = self.source
        return Evidence("proof", value, source.url, source.status, self.quote, accepted, note, source.read_at)


class NameFact(Fact, frozen=True):
    """A title, a copyright line or a line of the publisher's details, which may hold the owner's name."""

    spot: Spot


class SirenFact(Fact, frozen=True):
    value: str
    zone: Zone
    form: str  # as in `extract.identifiers.sirens`


class AddressFact(Fact, frozen=True):
    postcode: str | None
    town: str  # as written, and maybe with words too many
    street: str | None
    zone: Zone


class PhoneFact(Fact, frozen=True):
    value: str  # E.164
    zone: Zone


class TownFact(Fact, frozen=True):
    town: str
    has_postcode: bool


class SiteFacts(Struct, frozen=True, array_like=True, gc=False):
    """Only what the owner says: nothing of a host, an agency or a mediator. In each tuple the surest come first."""

    home: Source
    language: str = ""  # as declared
    publisher: NameFact | None = None  # its quote is the name alone, as the legal notice gives it
    names: tuple[NameFact, ...] = ()
    sirens: tuple[SirenFact, ...] = ()
    addresses: tuple[AddressFact, ...] = ()
    phones: tuple[PhoneFact, ...] = ()
    towns: tuple[TownFact, ...] = ()  # those it mentions, if it gives no address
    trades: tuple[str, ...] = ()  # the families of the trade words on its home page
    disclaimer: Fact | None = None  # it says that it is not the business's own site: "claim this listing"
    spam: Fact | None = None  # it advertises gambling, drugs or the like, as lapsed domains do
    abroad: Fact | None = None  # with no address here, its domain, language or postcode is another country's

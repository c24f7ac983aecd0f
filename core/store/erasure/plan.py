"""What an erasure is to remove."""

import re
from contextlib import suppress
from dataclasses import dataclass, field

from ...proof.set_aside import is_set_aside
from ...values.hosts import site_key
from ...values.opposition import NATIONAL_DIGITS, Kind, Opposition
from ...values.urls import host_of, site_url
from ..identifiers import Identifier
from ..mentions import AT_WORDS, DOT_WORDS

_GAP = r"(?:[^a-z0-9]|%20|%40|u0040){0,8}"
_SPELLED = {"@": AT_WORDS, ".": DOT_WORDS}
_LONGEST_PATTERN = 15_000  # a company with many branches has more values than Polars will compile
ANY_TEXT = re.compile(".")


@dataclass
class Plan:
    opposition: Opposition
    reason: str  # written in place of what is erased
    # Matches every lower-case text that may mention the value, and a few that do not. Python and Polars both read it.
    pattern: re.Pattern[str] | None = None
    by_siren: bool = False  # the companies of opposed SIRENs go whole
    before: float = 0  # what was collected earlier goes
    companies: set[str] = field(default_factory=set)  # IDs, as listed or as resolved, whose rows go whole
    sirets: set[str] = field(default_factory=set)  # establishments whose rows go whole
    opposed_sites: set[str] = field(default_factory=set)  # those that give an opposed SIREN as their own
    company_sites: set[str] = field(default_factory=set)  # those of the companies that go
    going: set[str] = field(default_factory=set)  # the IDs under which the rows that go whole are stored
    staying: set[str] = field(default_factory=set)  # those of the other rows; a namesake may share one
    named: set[str] = field(default_factory=set)  # those of the findings that name an opposed SIREN
    findings: set[int] = field(default_factory=set)
    barred_readings: set[int] = field(default_factory=set)  # findings with a contact from a site that is not to be read
    hosts: set[str] = field(default_factory=set)  # sites whose pages and audits go
    strict: Opposition | None = None  # the list, counting what this erasure sets aside
    identified: set[str] = field(default_factory=set)  # IDs that another SIREN tells from the companies that go
    trims_quotes: bool = False  # only the values' hashes are known, and they cannot find a piece

    @property
    def takes_rows(self) -> bool:
        return bool(self.pattern or self.companies)

    def matches(self, text: str) -> bool:
        return self.pattern is not None and self.pattern.search(text.lower()) is not None

    def bars_site(self, url: str | None, company: str | None = None) -> bool:
        """For every row, or for this company's."""
        if company is not None and is_set_aside(self.list_for(company), url):
            return True
        if self.opposed_sites and key_of_site(url) in self.opposed_sites:
            return True
        return "domain" in self.opposition.kinds and self.opposition.bars_host(bare_host(url) or "")

    def list_for(self, company: str) -> Opposition:
        return self.opposition if self.strict is None or company in self.identified else self.strict

    def oppose_domain(self, domain: str) -> None:
        """As if it had been forgotten with the value."""
        self.opposition.add("domain", domain)
        self.look_for("domain", domain)

    def look_for(self, kind: Kind, value: str) -> None:
        assert self.pattern
        more = loose_pattern(Identifier(kind, value)).pattern
        if self.pattern is not ANY_TEXT and more not in self.pattern.pattern:
            both = f"{self.pattern.pattern}|{more}"
            self.pattern = re.compile(both) if len(both) <= _LONGEST_PATTERN else ANY_TEXT

    def add_site(self, url: str | None) -> None:
        if host := bare_host(url):
            self.hosts.add(host)

    def add_opposed_site(self, url: str | None) -> None:
        self.add_site(url)
        if key := key_of_site(url):
            self.opposed_sites.add(key)


def bare_host(url: str | None) -> str | None:
    normal = url and site_url(url)
    return host_of(normal).removeprefix("www.") if normal else None


def key_of_site(url: str | None) -> str | None:
    normal = url and site_url(url)
    return site_key(normal) if normal else None


def loose_pattern(identifier: Identifier) -> re.Pattern[str]:
    kind, value = identifier
    spellings = {value[-NATIONAL_DIGITS:] if kind == "phone" else value}
    mailbox, at, host = value.rpartition("@")
    with suppress(UnicodeError):  # then it has no accented form
        spellings.add(mailbox + at + host.encode().decode("idna"))
    return re.compile("|".join(map(_loosely, spellings)))


def _loosely(value: str) -> str:
    """Never two gaps side by side, which a run of punctuation could fill in too many ways."""
    pieces = (
        letter + _GAP if letter.isalnum() else f"(?:(?:{_SPELLED[letter]}){_GAP})?"
        for letter in value
        if letter.isalnum() or letter in _SPELLED
    )
    return "".join(pieces)

"""The evidence of one crawl, kept as plain JSON under its revision. It holds what was seen, and no page body."""

import hashlib
from datetime import date
from pathlib import Path

import msgspec
from msgspec import UNSET, Struct, UnsetType

from ...core.disk.files import replacing
from ...core.extract.stack.builder import Builder
from ...core.extract.stack.tools import Tool
from ...core.values.hosts import site_root
from ...schemas.call_reasons import CallReason
from ...schemas.errors import InputError


class PageFacts(Struct, frozen=True):
    url: str
    title: str
    headings: list[str]
    schema_types: list[str]
    has_description: bool
    has_viewport: bool
    noindex: bool
    has_enquiry_form: bool
    needs_browser: bool


class Weakness(Struct, frozen=True):
    reason: CallReason
    seen: str


class Crawl(Struct, frozen=True):
    site: str  # see `site_name`
    pages: list[PageFacts]  # those read, home first
    discovered: int  # distinct page addresses seen in links and sitemaps, those read included
    failed: dict[str, str]  # address: why it could not be read
    sitemap: str | None
    legal_page: str | None
    tools: list[Tool]
    builder: Builder | None
    contacts: dict[str, list[str]]  # "email", "phone", "social"
    workflow_links: dict[str, str]  # workflow: the first page on which a link or button offers it
    from_saved_copy: bool = False
    # Unset in an earlier release's dumps, whose revisions must still match.
    publisher: dict[str, str] | UnsetType = UNSET  # the `legal_mentions` stage's cells
    weaknesses: list[Weakness] | UnsetType = UNSET

    @property
    def revision(self) -> str:
        """The same evidence always has the same revision."""
        return hashlib.sha256(msgspec.json.encode(self, order="deterministic")).hexdigest()[:16]


class Dump(Struct, frozen=True):
    revision: str
    crawled_on: date
    crawl: Crawl


def site_name(url: str) -> str:
    """`martin.fr`, or `martin.wixsite.com/plomberie` where a platform gives each site a folder."""
    return site_root(url).partition("//")[2].removeprefix("www.").rstrip("/")


def file_stem(site: str) -> str:
    """A site's name as a file name. Hosts and paths in normal form are ASCII."""
    return "".join(letter if letter.isalnum() or letter in ".-" else "_" for letter in site).strip(".")[:200]


def save_dump(home: Path, crawl: Crawl, today: date) -> Dump:
    """One file for each revision: seeing the same evidence again only moves its date."""
    dump = Dump(crawl.revision, today, crawl)
    path = dump_path(home, dump)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.format(msgspec.json.encode(dump)))
    return dump


def dump_path(home: Path, dump: Dump) -> Path:
    return home / "audits" / f"{file_stem(dump.crawl.site)}.{dump.revision}.json"


def load_dump(path: Path) -> Dump:
    try:
        dump = msgspec.json.decode(path.read_bytes(), type=Dump)
    except (msgspec.DecodeError, OSError) as error:
        raise InputError(f"{path} is not a readable evidence dump: {error}") from None
    if dump.revision != dump.crawl.revision or not dump.crawl.pages:
        raise InputError(f"{path} was changed after it was written: its evidence does not match its revision.")
    return dump


def latest_dump(home: Path, site: str) -> Path | None:
    dumps = (home / "audits").glob(f"{file_stem(site)}.{'[0-9a-f]' * 16}.json")
    return max(dumps, key=lambda path: path.stat().st_mtime, default=None)

"""The registered .fr names: which guesses exist, and which names hold a word. It cannot tell whose they are."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urljoin

from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from ..values.text import words
from ..values.urls import host_of, web_url
from .copies import Copy, current_copy
from .source import Built, MissingFileError, Source, month_of, recent_months

if TYPE_CHECKING:
    from .download import Downloader

_INDEX = "names.sqlite"
_NAME, _WITHDRAWN = "Nom de domaine", "Date de retrait du WHOIS"
_DATA_PAGE = "/en/products-and-services/fr-and-associated-services/shared-data-reuse-fr-data/"
_LINK_TO_LIST = re.compile(r"""href=["']([^"']{0,300}NomsDeDomaineEnPointFr\.zip)""")

# Rows are numbered shortest first, so a search walks the trigram lists in order and stops at its limit.
# `letters` is set only where it cannot be had from the name, that is for accented names.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE names (name TEXT NOT NULL, letters TEXT);
CREATE VIRTUAL TABLE trigrams USING fts5(letters, tokenize=trigram, content='', detail=none, columnsize=0);
INSERT INTO trigrams (trigrams, rank) VALUES ('hashsize', 67108864);
"""
_LETTERS = "coalesce(names.letters, replace(substr(name, 1, instr(name, '.') - 1), '-', ''))"
_INDEXING = f"""
CREATE INDEX by_name ON names (name);
INSERT INTO trigrams (rowid, letters) SELECT rowid, {_LETTERS} FROM names;
INSERT INTO trigrams (trigrams) VALUES ('optimize');
"""


class AfnicIndex:
    """Names are lower-case, with their suffix, and in their `xn--` form when accented."""

    def __init__(self, copy: Copy) -> None:
        self.copy = copy
        uri = f"{(copy.folder / _INDEX).as_uri()}?immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def names(self) -> Iterator[str]:
        """Shortest first."""
        return (name for (name,) in self._database.execute("SELECT name FROM names"))

    def exists(self, names: Iterable[str]) -> set[str]:
        """Those of `names` that were registered on the list's date. A missing one may be newer than the list."""
        query = "SELECT name FROM json_each(?) AS asked CROSS JOIN names ON name = asked.value"
        return {name for (name,) in self._database.execute(query, [json.dumps(list(names))])}

    def containing(self, word: str | Sequence[str], limit: int = 20) -> list[str]:
        """The names that hold the word, or all the words in any order, shortest first.

        Hyphens, accents and the suffix are ignored. One word at least must have three letters.
        """
        parts = ["".join(words(part)) for part in ([word] if isinstance(word, str) else word)]
        trigrams = {f'"{part[at : at + 3]}"' for part in parts for at in range(len(part) - 2)}
        if not trigrams:
            return []
        query = (
            "SELECT name FROM trigrams CROSS JOIN names ON names.rowid = trigrams.rowid WHERE trigrams MATCH ?"
            f"{f' AND instr({_LETTERS}, ?)' * len(parts)} ORDER BY trigrams.rowid LIMIT ?"
        )
        return [name for (name,) in self._database.execute(query, (" ".join(trigrams), *parts, max(limit, 0)))]


_index_of = lru_cache(maxsize=1)(AfnicIndex)


def open_index(settings: Settings) -> AfnicIndex | None:
    """None until `siteproof sources sync afnic` has run. Cheap enough to call for every row."""
    copy = current_copy(settings, "afnic")
    return _index_of(copy) if copy else None


def list_urls(settings: Settings) -> list[str]:
    """Where the list may be, newest first: it is published some weeks late."""
    url = settings.afnic_url.rstrip("/")
    if url.endswith((".zip", ".csv", ".gz")):
        return [url]
    return [f"{url}/{month}_OPENDATA_A-NomsDeDomaineEnPointFr.zip" for month in recent_months()]


async def _fetch(download: "Downloader") -> list[Path]:
    try:
        return [await download.newest(list_urls(download.settings))]
    except MissingFileError:
        return [await download.newest(await _linked_urls(download))]


async def _linked_urls(download: "Downloader") -> list[str]:
    """The lists have moved before, while the page that links to them stayed."""
    page = urljoin(download.settings.afnic_url, _DATA_PAGE)
    try:
        hrefs = _LINK_TO_LIST.findall((await download.reply(page)).text)
    except ServiceError:
        return []
    urls = {url for href in hrefs if (url := web_url(href, page))}
    own = (url for url in urls if f".{host_of(url)}".endswith(f".{host_of(page).removeprefix('www.')}"))
    return sorted(own, key=lambda url: url.rpartition("/")[2], reverse=True)


def _build(files: Sequence[Path], folder: Path, scratch: Path) -> Built:
    import polars as pl  # not at the top: site stages import this module for its index

    from .tables import read_table

    listed = pl.concat(read_table(path, scratch, (_NAME, _WITHDRAWN)) for path in files)
    name = pl.col(_NAME).str.to_lowercase()
    live = listed.filter(pl.col(_WITHDRAWN).is_null()).select(name=name).unique()
    live = live.filter(pl.col("name").str.contains(r"^[\w-]{1,63}(\.[a-z-]+)+$"))
    accented = pl.col("name").str.contains(r"^xn--|[^\x00-\x7f]")
    spelled = filter(None, map(_spellings, live.filter(accented)["name"]))
    both = pl.DataFrame(list(spelled), {"name": pl.String, "letters": pl.String}, orient="row").unique("name")
    names = pl.concat([live.filter(~accented), both], how="diagonal")
    names = names.sort(pl.coalesce(pl.col("letters") + ".fr", "name").str.len_bytes(), "name")
    with closing(sqlite3.connect(folder / _INDEX)) as database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO names VALUES (?, ?)", names.iter_rows())
        database.executescript(f"BEGIN; {_INDEXING} COMMIT;")
    return Built(names.height, month_of(files[0]))


def _spellings(name: str) -> tuple[str, str] | None:
    """An accented name as DNS knows it, and its letters without their accents. None if it is malformed."""
    try:
        encoded = name.encode("idna")
        return encoded.decode(), "".join(words(encoded.decode("idna").partition(".")[0]))
    except UnicodeError:
        return None


SOURCE = Source(fetch=_fetch, build=_build)

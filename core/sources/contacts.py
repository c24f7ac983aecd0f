"""The local form of every set that gives contacts: entries in SQLite, found by identifier, name or phone."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec.structs import replace

from ...schemas.settings import Settings
from ..matching.places.table import by_code
from .copies import Copy, current_copy, make_current, new_folder, remove_unused, sync_lock_path
from .entries import Entry, Record, entry_of
from .keys import name_keys, place_keys
from .progress import report
from .source import BadDataError

# The version is in the file's name: change it with the keys, and copies in an older one rebuild themselves.
_FILE = "contacts-v2.sqlite"
_BATCH = 5000
_SHARED_FROM = 3  # businesses; two that share a site or a phone are usually one owner's

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE entries (id INTEGER PRIMARY KEY, entry TEXT NOT NULL);
CREATE TABLE keys (key TEXT, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID;
CREATE TABLE shared (value TEXT);
CREATE TEMP TABLE unsorted_keys (key TEXT, id INTEGER);
CREATE TEMP TABLE uses (value TEXT, owner TEXT);
"""
_INDEXING = f"""
INSERT INTO keys SELECT key, id FROM unsorted_keys ORDER BY key, id;
INSERT INTO shared SELECT value FROM uses GROUP BY value HAVING count(DISTINCT owner) >= {_SHARED_FROM};
"""
# One row for the whole batch: fetching row by row would take the GIL back from other threads for each.
_FIND = """
SELECT '[' || coalesce(group_concat('[' || json_quote(keys.key) || ',' || entry || ']'), '') || ']'
FROM json_each(?) AS asked CROSS JOIN keys ON keys.key = asked.value CROSS JOIN entries ON entries.id = keys.id
"""


def write_contacts(records: Iterable[Record], folder: Path, total: int | None = None) -> int:
    """Returns the number of entries. Those without contacts are kept: they show that a name is not unique."""
    return _write(map(entry_of, records), folder, total)


def _write(entries: Iterable[Entry], folder: Path, total: int | None) -> int:
    findable = ((entry, keys) for entry in entries if (keys := _keys_of(entry)))
    numbered, count, any_contact = enumerate(findable), 0, False
    with closing(sqlite3.connect(folder / _FILE)) as database:
        database.executescript(_SCHEMA)
        while batch := list(islice(numbered, _BATCH)):
            uses = [use for _, (entry, _) in batch for use in _uses(entry)]
            rows = [(number, msgspec.json.encode(entry).decode()) for number, (entry, _) in batch]
            database.executemany("INSERT INTO entries VALUES (?, ?)", rows)
            database.executemany(
                "INSERT INTO unsorted_keys VALUES (?, ?)",
                [(key, number) for number, (_, keys) in batch for key in keys],
            )
            database.executemany("INSERT INTO uses VALUES (?, ?)", uses)
            count, any_contact = count + len(batch), any_contact or bool(uses)
            report(f"{folder.parent.name}: importing", count, total)
        database.executescript(_INDEXING)
    if count >= _BATCH and not any_contact:
        raise BadDataError("the data is not of the expected shape: no row has a readable site, e-mail or phone")
    return count


def _keys_of(entry: Entry) -> set[str]:
    keys = {entry.siren, entry.siret, *entry.phones, *place_keys(entry.communes, [entry.name_keys])}
    return {key for key in keys if key}


def _uses(entry: Entry) -> Iterator[tuple[str, str]]:
    owner = entry.siren or f"{entry.name_keys.exact} {entry.communes}"
    return ((value, owner) for value in (*dict(entry.sites), *entry.emails, *entry.phones))


def contacts_copy(settings: Settings, name: str) -> Copy | None:
    """The set's current copy. One that an earlier version keyed is first rebuilt from its own entries."""
    if (copy := current_copy(settings, name)) and not (copy.folder / _FILE).exists():
        with FileLock(sync_lock_path(settings, name)):
            if (copy := current_copy(settings, name)) and not (copy.folder / _FILE).exists():
                folder = new_folder(settings, name)
                copy = make_current(folder, copy.date, _write(map(_rekeyed, _entries(copy)), folder, copy.rows))
                remove_unused(settings, name)
    return copy


def _rekeyed(entry: Entry) -> Entry:
    town = next((by_code()[code].town for code in entry.communes if code in by_code()), None)
    return replace(entry, name_keys=name_keys(entry.name or "", town))


def _opened(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True))


def _entries(copy: Copy) -> Iterator[Entry]:
    decode = msgspec.json.Decoder(Entry).decode
    with _opened(next(copy.folder.glob("contacts*.sqlite"))) as database:
        yield from (decode(entry) for (entry,) in database.execute("SELECT entry FROM entries"))


def listed_sites(copy: Copy) -> Iterator[tuple[str, Entry]]:
    """The URL of each site in a set of contacts, with the entry that gives it. With repeats."""
    return ((url, entry) for entry in _entries(copy) for _, url in entry.sites)


class Contacts:
    """One set's entries. Safe to use from several threads."""

    def __init__(self, copy: Copy) -> None:
        self.copy = copy
        # Site keys, e-mails and phones that the set gives to several unrelated businesses.
        self.shared = frozenset(msgspec.json.decode(self._ask("SELECT json_group_array(value) FROM shared")))

    def find(self, keys: list[str]) -> list[tuple[str, Entry]]:
        """Each entry that bears one of the keys, with that key. Sorted keys are found faster."""
        pairs = self._ask(_FIND, msgspec.json.encode(keys).decode())
        return msgspec.json.decode(pairs, type=list[tuple[str, Entry]])

    def _ask(self, query: str, *parameters: str) -> str:
        with _opened(self.copy.folder / _FILE) as database:
            answer: str = database.execute(query, parameters).fetchone()[0]
        return answer

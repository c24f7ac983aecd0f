"""The local form of every set that gives contacts: entries in SQLite, found by identifier, name or phone."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import msgspec

from .copies import Copy
from .entries import Entry, Record, entry_of
from .keys import place_keys
from .progress import report
from .source import BadDataError

_FILE = "contacts.sqlite"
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
    findable = ((entry, keys) for entry in map(entry_of, records) if (keys := _keys_of(entry)))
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
        with closing(sqlite3.connect(f"{(self.copy.folder / _FILE).as_uri()}?immutable=1", uri=True)) as database:
            answer: str = database.execute(query, parameters).fetchone()[0]
        return answer

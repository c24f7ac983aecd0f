"""Copying what is new in the site index into DuckDB."""

import glob
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from duckdb import DuckDBPyConnection

from ..index import index_path
from .layout import quoted

if TYPE_CHECKING:
    from ..index.storage import Row

_ROWS_AT_ONCE = 100_000


def has_new_sites(database: DuckDBPyConnection, home: Path) -> bool:
    loaded = database.execute("FROM store.sites_loaded").fetchall()
    if not index_path(home).exists():
        return bool(loaded)
    from ..index.storage import SiteIndex  # slow to load, and most homes have no index

    with SiteIndex(home) as index:
        return loaded != [(index.state().origin, index.last_id())]


def load_sites(database: DuckDBPyConnection, home: Path, scratch: Path) -> None:
    """Each step commits with its bookmark."""
    if not has_new_sites(database, home):
        return
    from ..index.storage import open_index

    with open_index(home) as index:
        origin, last = (index.state().origin, index.last_id()) if index else (None, 0)
        bookmark = f"SELECT last_site FROM store.sites_loaded WHERE origin = {quoted(origin)} AND last_site <= {last}"
        if not (loaded := database.execute(bookmark).fetchall()):
            database.execute("DELETE FROM store.sites; DELETE FROM store.sites_loaded")
        if index is None:
            return
        types = {name: kind for name, kind, *_ in database.execute("DESCRIBE store.sites").fetchall()}
        path, after = scratch / "sites.jsonl", loaded[0][0] if loaded else 0
        file_name = quoted(glob.escape(str(path)))
        source = f"""read_json({file_name}, format = 'newline_delimited', hive_partitioning = false,
                               columns = {types | {"read_at": "BIGINT"}})"""
        rows = takewhile(lambda row: row.id <= last, index.rows(after))  # so each domain comes once
        while True:
            count = 0
            with path.open("wb") as file:
                for row in islice(rows, _ROWS_AT_ONCE):
                    file.write(msgspec.json.encode(_cells(row)) + b"\n")
                    count, after = count + 1, row.id
            is_last = count < _ROWS_AT_ONCE
            database.execute(f"""
                BEGIN;
                DELETE FROM store.sites WHERE {bool(loaded)} AND key IN (SELECT key FROM {source});
                INSERT INTO store.sites SELECT * REPLACE (epoch_ms(read_at * 1000) AS read_at) FROM {source}
                    WHERE domain IS NOT NULL;
                DELETE FROM store.sites_loaded;
                INSERT INTO store.sites_loaded VALUES ({quoted(origin)}, {last if is_last else after});
                COMMIT""")
            if is_last:
                return


def _cells(row: "Row") -> dict[str, object]:
    if (entry := row.entry) is None or not entry.read_at:
        return {"key": row.key}
    cells: dict[str, object] = {
        "key": row.key, "domain": entry.domain, "url": entry.url, "state": entry.state, "software": entry.software,
        "builder": entry.builder, "redirects_to": entry.leads_to, "read_at": entry.read_at,
    }  # fmt: skip
    if site := entry.facts:
        address = next((address for address in site.addresses if address.postcode), None)
        cells |= {
            "title": site.names[0].quote if site.names else None,
            "publisher": site.publisher and site.publisher.quote,
            "siren": site.sirens[0].value if site.sirens else None,
            "code_postal": address and address.postcode,
            "ville": address and _town(address.postcode, address.town),
            "telephone": site.phones[0].value if site.phones else None,
        }
    return cells


def _town(postcode: str | None, written: str) -> str:
    """Without the words that followed it on the page, where the postcode tells."""
    from ..matching.places import town_key, towns_of

    words, towns = written.split(), towns_of(postcode)
    spellings = (" ".join(words[:end]) for end in range(len(words), 0, -1))
    return next((town for town in spellings if town_key(town) in towns), written) if words[1:] else written

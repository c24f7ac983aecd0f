"""Copying what is new in the site index into DuckDB. The index's modules are slow to load, and most homes have none."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from itertools import islice, takewhile
from pathlib import Path

import msgspec
from duckdb import DuckDBPyConnection

from ...schemas.settings import Settings
from ..index import index_path
from .layout import column_types
from .layout.fragments import json_lines, quoted

_ROWS_AT_ONCE = 100_000


def has_new_sites(database: DuckDBPyConnection, home: Path) -> bool:
    return database.execute("FROM store.sites_loaded").fetchone() != _bookmark(home)


def _bookmark(home: Path) -> tuple[str, int] | None:
    """What the rows come from, and the last of them. With another index or another register, all are loaded again."""
    if not index_path(home).exists():
        return None
    from ..index.storage import SiteIndex
    from ..sources import current_copy

    register = current_copy(Settings.model_construct(home=home), "sirene")
    with SiteIndex(home) as index:
        return f"{index.state().origin} register={register.folder.name if register else ''}", index.last_id()


def load_sites(database: DuckDBPyConnection, home: Path, scratch: Path) -> None:
    """Each step commits with its bookmark."""
    loaded = database.execute("FROM store.sites_loaded").fetchone()
    if loaded == (bookmark := _bookmark(home)):
        return
    after = loaded[1] if loaded and bookmark and loaded[0] == bookmark[0] and loaded[1] <= bookmark[1] else 0
    if not after:
        database.execute("BEGIN; DELETE FROM store.sites; DELETE FROM store.sites_loaded; COMMIT")
    if bookmark is None:
        return
    (origin, last), path = bookmark, scratch / "sites.jsonl"
    source = json_lines(path, column_types(database, "store.sites") | {"read_at": "BIGINT"})
    rows, count = _rows(home, after, last), _ROWS_AT_ONCE
    while count == _ROWS_AT_ONCE:
        count, reached = 0, last
        with path.open("wb") as file:
            for id_, cells in islice(rows, _ROWS_AT_ONCE):
                file.write(msgspec.json.encode(cells) + b"\n")
                count, reached = count + 1, id_
        database.execute(f"""
            BEGIN;
            DELETE FROM store.sites WHERE {bool(after)} AND key IN (SELECT key FROM {source});
            INSERT INTO store.sites SELECT * REPLACE (epoch_ms(read_at * 1000) AS read_at) FROM {source}
                WHERE domain IS NOT NULL;
            DELETE FROM store.sites_loaded;
            INSERT INTO store.sites_loaded VALUES ({quoted(origin)}, {reached if count == _ROWS_AT_ONCE else last});
            COMMIT""")


def _rows(home: Path, after: int, last: int) -> Iterator[tuple[int, dict[str, object]]]:
    """Up to `last`, so that no domain comes twice. One that is withheld, or yet to be read, has only its key."""
    from ..index.storage import SiteIndex
    from ..register.local import open_register
    from .site_rows import site_row

    with SiteIndex(home) as index, ExitStack() as stack:
        if register := open_register(Settings.model_construct(home=home)):
            stack.enter_context(closing(register))
        for id_, key, entry in takewhile(lambda row: row.id <= last, index.rows(after)):
            yield id_, {"key": key} | (site_row(entry, register) if entry and entry.read_at else {})

"""SQLite files that several processes share."""

import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec
from filelock import FileLock

from ...schemas.errors import InputError

AMONG = "IN (SELECT value FROM json_each(?))"  # its parameter is `as_json` of any number of values
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def as_json(data: object) -> str:
    return msgspec.json.encode(data).decode()


def connect(path: Path, schema: str = "", *, is_cache: bool = False) -> sqlite3.Connection:
    """In autocommit and WAL mode: readers never wait, and a commit survives `kill -9`.

    A cache that is too damaged to open is started again, empty.
    """
    # Switching a new file to WAL does not wait for other openers, so they take turns here.
    with FileLock(path.with_suffix(".lock"), poll_interval=0.005):
        try:
            return _open(path, schema)
        except sqlite3.DatabaseError as error:
            if not (is_cache and is_damage(error)):
                raise
        delete(path)
        return _open(path, schema)


def _open(path: Path, schema: str) -> sqlite3.Connection:
    # A cached statement keeps a copy of its last values, which may be hundreds of pages.
    connection = sqlite3.connect(path, timeout=120, isolation_level=None, check_same_thread=False, cached_statements=6)
    try:
        connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
    except BaseException:
        connection.close()
        raise
    return connection


def is_damage(error: BaseException) -> bool:
    """As opposed to a full disk, a lock or a mistake in a statement."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES


def is_damaged(path: Path, *, every_page: bool = True) -> bool:
    """The header alone shows a file that was cut short."""
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=120)) as sql:
            sql.execute("SELECT count(*) FROM sqlite_master")
            return every_page and sql.execute("PRAGMA quick_check(1)").fetchone() != ("ok",)
    except sqlite3.DatabaseError as error:
        if is_damage(error):
            return True
        raise


def opened(path: Path) -> closing[sqlite3.Connection]:
    """In autocommit mode, and otherwise as its owner set it up."""
    return closing(sqlite3.connect(path, timeout=30, isolation_level=None))


def compact(path: Path) -> None:
    """Deleted text stays in free pages and in the write-ahead log until both are rewritten."""
    with opened(path) as sql:
        sql.execute("VACUUM")
        is_busy, *_ = sql.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_busy:
        raise InputError(f"Another program is reading {path}. Close it and run this command again.")


def exists_unless_damaged(path: Path) -> bool:
    """For a file that starts again empty: a damaged one is deleted."""
    if path.exists() and is_damaged(path):
        delete(path)
    return path.exists()


def delete(path: Path) -> None:
    """With its log, which a new file of that name would otherwise take for its own."""
    for suffix in ("-wal", "-shm", "-journal", ""):
        path.with_name(path.name + suffix).unlink(missing_ok=True)

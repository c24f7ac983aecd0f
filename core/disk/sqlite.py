"""SQLite files that several processes share."""

import sqlite3
from pathlib import Path

from filelock import FileLock


def connect(path: Path, schema: str = "") -> sqlite3.Connection:
    """In autocommit and WAL mode: readers never wait, and a commit survives `kill -9`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Switching a new file to WAL does not wait for other openers, so they take turns here.
    with FileLock(path.with_suffix(".lock"), poll_interval=0.005):
        # A cached statement keeps a copy of its last values, which may be hundreds of pages.
        connection = sqlite3.connect(
            path, timeout=120, isolation_level=None, check_same_thread=False, cached_statements=6
        )
        connection.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; {schema}")
    return connection

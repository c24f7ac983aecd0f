"""Prefect's own SQLite file. It holds only the history that its UI shows, so a damaged one is started again.

Replaying Prefect's migrations takes seconds, so a new file is made from `prefect_database.sql`, which is their
result. `python -m siteproof.flows.runtime.prefect_database` prints that file anew; it may lag behind Prefect.
"""

import os
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from ...core.disk import sqlite
from ...core.disk.files import replacing

_HEADER = "-- The schema that the migrations of Prefect (Apache License 2.0) leave, as of version "
_QUICK_TO_CHECK_BYTES = 64_000_000


def migrate(prefect_home: Path) -> None:
    """Once for each version of Prefect, and one process at a time."""
    stamp, database = prefect_home / "migrated-to", prefect_home / "prefect.db"
    with FileLock(prefect_home / "migration.lock"):
        if any(name.startswith("PREFECT_") and "_DATABASE_CONNECTION_URL" in name for name in os.environ):
            return _upgrade()  # the operator keeps the history elsewhere
        if not _is_usable(database) or (stamp.exists() and stamp.read_text() == "none yet"):  # or killed halfway
            stamp.write_text(_create(database))
        if not stamp.exists() or stamp.read_text() != version("prefect"):
            _upgrade()
            stamp.write_text(version("prefect"))
    return None


def _is_usable(database: Path) -> bool:
    size = database.stat().st_size if database.exists() else 0
    return size > 0 and not sqlite.is_damaged(database, every_page=size < _QUICK_TO_CHECK_BYTES)


def _create(database: Path) -> str:
    """Returns the version of Prefect that it is made for."""
    schema = Path(__file__).with_suffix(".sql").read_text()
    sqlite.delete(database)
    with replacing(database) as draft, closing(sqlite3.connect(draft)) as sql:
        sql.executescript(f"PRAGMA journal_mode = OFF; BEGIN; {schema} COMMIT; PRAGMA journal_mode = WAL")
    return schema.partition("\n")[0].removeprefix(_HEADER)


def _upgrade() -> None:
    from anyio import run, to_thread
    from prefect.server.database.alembic_commands import alembic_upgrade

    run(lambda: to_thread.run_sync(alembic_upgrade))  # it calls back into the event loop


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PREFECT_HOME"] = folder
        _upgrade()
        with closing(sqlite3.connect(Path(folder, "prefect.db"))) as migrated:
            statements = [" ".join(statement.split()) for statement in migrated.iterdump()]
    print(_HEADER + version("prefect"), *statements[1:-1], sep="\n")  # without BEGIN and COMMIT

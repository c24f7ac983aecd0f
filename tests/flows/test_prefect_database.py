import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib.metadata import version

import pytest

from siteproof.flows.runtime.prefect_database import migrate


def migrate_apart(folder):
    """Prefect reads its home once in a process."""
    script = f"import pathlib, {migrate.__module__} as m; m.migrate(pathlib.Path({str(folder)!r}))"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PREFECT_HOME": str(folder)}, check=True)


def ask(folder, query):
    with closing(sqlite3.connect(folder / "prefect.db")) as sql, sql:
        return sql.execute(query).fetchall()


@pytest.mark.parametrize(("kept_bytes", "flows_left"), [(None, 1), (300_000, 0), (50, 0), (0, 0)])
def test_the_history_is_kept_unless_its_file_was_cut_short(tmp_path, kept_bytes, flows_left):
    migrate_apart(tmp_path)
    ask(tmp_path, "INSERT INTO flow (name) VALUES ('mine')")
    if kept_bytes is not None:
        os.truncate(tmp_path / "prefect.db", kept_bytes)
    migrate_apart(tmp_path)
    assert ask(tmp_path, "SELECT count(*) FROM flow") == [(flows_left,)]
    assert (tmp_path / "migrated-to").read_text() == version("prefect")


@pytest.mark.slow
def test_a_new_database_is_what_prefects_own_migrations_make(tmp_path):
    command = [sys.executable, "-m", migrate.__module__]
    (replayed := tmp_path / "replayed").mkdir()
    with closing(sqlite3.connect(replayed / "prefect.db")) as sql:
        sql.executescript(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    migrate_apart(tmp_path)
    for query in (
        "SELECT * FROM alembic_version",
        "SELECT type, name FROM sqlite_master WHERE sql NOT NULL ORDER BY 1, 2",
        "SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c ORDER BY 1, 2",
    ):
        assert ask(tmp_path, query) == ask(replayed, query)

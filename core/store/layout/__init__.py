"""The database's tables, views and comments, and the steps that bring an older file up to date."""

import hashlib
import tomllib
from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from ....schemas.errors import InputError
from .fragments import ROW_COLUMNS
from .fragments import quoted as quoted
from .views import VIEWS

_HERE = Path(__file__).parent
# Append only: step N brings a database of version N - 1 to version N.
MIGRATIONS = ("version_1.sql", "version_2.sql")


def check_version(database: DuckDBPyConnection) -> int:
    """0 for a new file."""
    is_state = "database_name = current_database() AND schema_name = 'store' AND table_name = 'state'"
    if not database.execute(f"FROM duckdb_tables() WHERE {is_state}").fetchall():
        return 0
    [(version,)] = database.execute("SELECT schema_version FROM store.state").fetchall()
    if version > len(MIGRATIONS):
        raise InputError("results.duckdb was written by a later siteproof. Upgrade, or use another SITEPROOF_HOME.")
    return int(version)


def is_current(database: DuckDBPyConnection) -> bool:
    if check_version(database) < len(MIGRATIONS):
        return False
    return database.execute("SELECT views_hash FROM store.state").fetchall() == [(_views_hash(),)]


def migrate(database: DuckDBPyConnection) -> None:
    """A new stage or column needs no step of its own: it is added here, and the views are made again."""
    if is_current(database):
        return
    version = check_version(database)
    database.begin()
    for step in MIGRATIONS[version:]:
        database.execute((_HERE / step).read_text(encoding="utf-8"))
    present = column_types(database, "store.list_rows")
    for name in (name for name in ROW_COLUMNS if name not in present):
        database.execute(f"ALTER TABLE store.list_rows ADD COLUMN {name} {ROW_COLUMNS[name]}")
    database.execute("CREATE OR REPLACE TABLE store.corrected_rows AS FROM store.list_rows LIMIT 0")
    for name, query in VIEWS.items():
        database.execute(f"CREATE OR REPLACE VIEW {name} AS {query}")
    _comment(database)
    database.execute(f"""UPDATE store.state SET schema_version = {len(MIGRATIONS)}, views_hash = '{_views_hash()}',
                         corrections_version = NULL""")
    database.commit()


def copy_all_but_results(database: DuckDBPyConnection) -> None:
    """From `original` to the empty `results`: the layout, and whatever analysts have added."""
    database.execute("COPY FROM DATABASE original TO results (SCHEMA)")
    tables = database.execute("""
        SELECT schema_name, table_name FROM duckdb_tables()
        WHERE database_name = 'original' AND (schema_name <> 'store' OR table_name = 'state') ORDER BY table_oid""")
    for parts in tables.fetchall():
        name = ".".join('"' + part.replace('"', '""') + '"' for part in parts)
        database.execute(f"INSERT INTO results.{name} FROM original.{name}")
    if check_version(database):
        database.execute("UPDATE store.state SET last_finding = 0, views_hash = NULL")


def _comment(database: DuckDBPyConnection) -> None:
    comments = tomllib.loads((_HERE / "comments.toml").read_text(encoding="utf-8"))
    statements = []
    for table, about in comments["tables"].items():
        statements.append(f"COMMENT ON {'VIEW' if table in VIEWS else 'TABLE'} {table} IS {quoted(about)}")
        known = comments["columns"] | comments.get(table.removeprefix("store."), {})
        for name in column_types(database, table):
            if comment := known.get(name) or _generic_comment(name):
                statements.append(f'COMMENT ON COLUMN {table}."{name}" IS {quoted(comment)}')
    database.execute(";".join(statements))


def _generic_comment(column: str) -> str | None:
    if column.endswith("_match"):
        return f"Why the {column.removesuffix('_match')} stage wrote its values, or left them empty"
    if column.endswith("_origin"):
        return f"Where {column.removesuffix('_origin')} comes from: corrected, given, joined (open data) or observed"
    if column.endswith("_check"):
        return f"Whether the {column.removesuffix('_check')} that the list gave is confirmed, outdated or unverified"
    if column.startswith("finding_"):
        return f"The finding that answered this row's {column.removeprefix('finding_')} stages"
    return None


def column_types(database: DuckDBPyConnection, table: str) -> dict[str, str]:
    return {name: kind for name, kind, *_ in database.execute(f"DESCRIBE {table}").fetchall()}


@cache
def _views_hash() -> str:
    return hashlib.sha256(repr(VIEWS).encode() + (_HERE / "comments.toml").read_bytes()).hexdigest()[:16]

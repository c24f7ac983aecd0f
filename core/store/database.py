"""results.duckdb: writing it without getting in an analyst's way, and reading it."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from ...schemas.errors import InputError, SiteproofError
from . import layout, loading
from .journal import Journal

_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "temp_directory": "",
}
# Old clients read this format. Small appends are merged by rewriting row groups, so these are kept small.
_FOR_WRITING = "STORAGE_VERSION 'v1.0.0', ROW_GROUP_SIZE 16384"
_WRITER_SETTINGS = {
    "memory_limit": "256MB",
    "threads": 2,  # each one needs its own buffers
    "write_buffer_row_group_count": 1,
    "preserve_insertion_order": False,  # or every few batches leave a short row group, to be merged later
    "max_vacuum_tasks": 1,  # so that no load pays for tidying all the earlier ones
}
_QUICK_TO_COPY_BYTES = 32_000_000
_LONGEST_WAIT_S = 300


class DatabaseBusyError(InputError):
    """Another program has the database open, and is in the way."""


def database_path(home: Path) -> Path:
    return home / "results.duckdb"


def publish(home: Path) -> str | None:
    """Load what is new in the journal and the run folders, or say why that has to wait."""
    try:
        with write_lock(home), Journal(home) as journal:
            bring_up_to_date(journal)
    except (SiteproofError, OSError, duckdb.Error) as error:
        return f"The latest results are safe in the journal, and will be loaded into the database later. {error}"
    return None


def bring_up_to_date(journal: Journal) -> None:
    """The caller holds `write_lock`."""
    home = journal.home
    if _has_later_runs(journal):
        from .recovery import recover  # slow to load, and needed only after a loss

        recover(journal)
    if (is_stale := _stale_mark(home).exists()) or _is_behind(journal):
        with _writing(home, afresh=is_stale) as database:
            layout.migrate(database)
            loading.load(database, journal, _scratch_path(home))
            database.execute("CHECKPOINT")
        _stale_mark(home).unlink(missing_ok=True)


def mark_for_rebuilding(home: Path) -> None:
    """Deleted rows stay in a DuckDB file's bytes, so after an erasure the next load starts from a new file."""
    _stale_mark(home).touch()


def copy_additions(home: Path, target: Path) -> None:
    """A database with no results: only the layout, and the tables and views that analysts have added."""
    if database_path(home).exists():
        with attached(home, "original") as database:
            _attach(database, target, _FOR_WRITING)
            layout.copy_all_but_results(database)


def holds_anything(home: Path) -> bool:
    """A run or a table of the user's, or possibly so if it cannot be read."""
    if not database_path(home).exists():
        return False
    with suppress(SiteproofError, duckdb.Error), attached(home) as database:
        theirs = "SELECT 1 FROM duckdb_tables() WHERE schema_name <> 'store'"
        return bool(database.execute(f"{theirs} UNION SELECT 1 FROM store.attempts").fetchall())
    return True


def check_readable(home: Path) -> None:
    """Reads every block of the results, which DuckDB holds against its checksum."""
    with attached(home) as database:
        tables = database.execute("SELECT table_name FROM duckdb_tables() WHERE schema_name = 'store'").fetchall()
        try:
            for (table,) in tables:
                database.execute(f"SELECT max(hash(COLUMNS(*))) FROM store.{table}").fetchall()
        except duckdb.Error as error:
            raise _damaged(database_path(home), error) from error


@contextmanager
def attached(home: Path, name: str = "results") -> Iterator[DuckDBPyConnection]:
    """Read-only, without waiting for a writer."""
    with closing(_engine()) as database:
        _attach(database, database_path(home), "READ_ONLY", name)
        yield database


@contextmanager
def reading(home: Path) -> Iterator[DuckDBPyConnection]:
    """The database as it stands, through a connection that can write nothing and open no other file."""
    path = database_path(home)
    if not path.exists():
        raise SiteproofError(f"There is no database in {home} yet.")
    with closing(_engine()) as database:
        try:
            _attach(database, path, "READ_ONLY")
        except DatabaseBusyError:
            with write_lock(home):  # the writer may be one of ours, about to finish
                _attach(database, path, "READ_ONLY")
        layout.check_version(database)
        database.execute("SET TimeZone = 'UTC'; SET enable_external_access = false; SET lock_configuration = true")
        yield database


@contextmanager
def write_lock(home: Path) -> Iterator[None]:
    """siteproof's own writers go one at a time."""
    try:
        with FileLock(home / "results.lock", _LONGEST_WAIT_S):
            yield
    except Timeout:
        raise DatabaseBusyError("Another siteproof is still writing the database.") from None


@contextmanager
def _writing(home: Path, *, afresh: bool) -> Iterator[DuckDBPyConnection]:
    """A writer keeps readers out, so it works on a copy if that is quick, or if a reader is already in."""
    path = database_path(home)
    with scratch_folder(home) as scratch, ExitStack() as stack:
        database = stack.enter_context(closing(_writer(scratch)))
        is_large = path.exists() and path.stat().st_size > _QUICK_TO_COPY_BYTES
        if is_large and not afresh and _attached_in_place(database, path):
            yield database
            return
        draft = scratch / path.name
        if has_original := path.exists():
            # Keeps writers out until the new file is in place, since their work would be lost.
            _attach(database, path, "READ_ONLY", "original")
        for original, copy in () if afresh else ((path, draft), (_log_of(path), _log_of(draft))):
            if original.exists():
                # Left open: closing any descriptor of a file gives up this process's lock on it.
                with copy.open("wb") as target:
                    shutil.copyfileobj(stack.enter_context(original.open("rb")), target, 1 << 20)
        _attach(database, draft, _FOR_WRITING)
        if afresh and has_original:
            layout.copy_all_but_results(database)
        yield database
        database.execute("USE memory; DETACH results")
        if has_original:
            shutil.copymode(path, draft)
        _log_of(path).unlink(missing_ok=True)
        draft.replace(path)


def _has_later_runs(journal: Journal) -> bool:
    """Then it is their only copy, and must not be rebuilt without them."""
    if not database_path(journal.home).exists():
        return False
    with attached(journal.home) as database:
        later = f"FROM store.attempts WHERE run_number > {journal.last_run_number()} LIMIT 1"
        return bool(layout.check_version(database) and database.execute(later).fetchall())


def _is_behind(journal: Journal) -> bool:
    if not database_path(journal.home).exists():
        return True
    with attached(journal.home) as database:
        return not layout.is_current(database) or bool(loading.pending(database, journal))


def _engine() -> DuckDBPyConnection:
    database = duckdb.connect(config=_CONFIG)
    database.execute("SET enable_progress_bar = false")
    return database


def _writer(scratch: Path) -> DuckDBPyConnection:
    database = _engine()
    for name, value in (_WRITER_SETTINGS | {"temp_directory": scratch / "spill"}).items():
        database.execute(f"SET {name} = {layout.quoted(value)}")
    return database


def _attach(database: DuckDBPyConnection, path: Path, options: str, name: str = "results") -> None:
    try:
        database.execute(f"ATTACH {layout.quoted(path)} AS {name} (TYPE duckdb, {options}); USE {name}")
    except duckdb.Error as error:
        if "Could not set lock" in str(error) or "file handle conflict" in str(error):
            advice = "Close it there, or open it read-only (`duckdb -readonly`, `read_only=True`)."
            raise DatabaseBusyError(f"Another program has {path} open for writing. {advice}") from error
        raise _damaged(path, error) from error


def _damaged(path: Path, error: duckdb.Error) -> SiteproofError:
    can_be_rebuilt = (path.parent / "journal.sqlite").exists() and any(path.parent.glob("runs/*"))
    advice = (
        "Move it aside and it will be rebuilt, without the tables that you added."
        if can_be_rebuilt
        else "Nothing here can rebuild it: copy it again, or restore a backup."
    )
    return SiteproofError(f"Cannot open {path}: {error}. {advice}")


def _attached_in_place(database: DuckDBPyConnection, path: Path) -> bool:
    with suppress(DatabaseBusyError):
        _attach(database, path, _FOR_WRITING)
        return True
    return False


def _scratch_path(home: Path) -> Path:
    return home / "loading"


def _stale_mark(home: Path) -> Path:
    return home / "results.stale"


def _log_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.wal")


@contextmanager
def scratch_folder(home: Path) -> Iterator[Path]:
    """Empty, for the holder of `write_lock`."""
    folder = _scratch_path(home)
    shutil.rmtree(folder, ignore_errors=True)  # left by a process that was killed
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder)

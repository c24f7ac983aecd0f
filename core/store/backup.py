"""A backup: one .tar.gz of whatever in the home folder cannot be fetched or rebuilt."""

import gzip
import json
import os
import shutil
import sqlite3
import tarfile
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from ...schemas.errors import InputError, SiteproofError
from ...schemas.settings import VERSION, Settings
from ..disk import sqlite
from ..disk.files import check_writable, replacing
from ..disk.locks import is_locked
from ..values.opposition import Opposition, opposition_path
from . import database, erasure
from .journal import Journal
from .unerased import note_unerased, unerased, unerased_path

# A new store joins one of these two. Files in the folders are replaced whole, never changed in place.
FOLDERS = ("runs", "jobs", "audits")
SQLITE_FILES = ("journal.sqlite", "places.sqlite", "index.sqlite")

_LABEL, _FORMAT = "siteproof-backup.json", 1
_TRANSIENT = shutil.ignore_patterns("*.lock", "*.log", "*.draft")


@dataclass(frozen=True)
class Contents:
    runs: int
    notice: str | None = None


def back_up(settings: Settings, path: Path) -> Contents:
    """Runs may be going: the backup holds them as they stood at one moment."""
    home = settings.home
    if path.exists() and not _is_backup(path):
        raise InputError(f"{path} exists and is not a siteproof backup. Give another name.")
    check_writable(path)
    with database.write_lock(home), Journal(home) as journal, database.scratch_folder(home) as copy:
        runs = len({manifest.run_id for manifest in journal.manifests()})
        _copy_at_one_moment(journal, copy)
        for listed in filter(Path.exists, (opposition_path(home), unerased_path(home))):
            shutil.copy2(listed, copy)
        notice = None
        try:
            database.copy_additions(home, database.database_path(copy))
        except SiteproofError as error:
            notice = f"Tables and views that you added to the database are not in this backup. {error}"
        (copy / _LABEL).write_text(json.dumps({"format": _FORMAT, "siteproof": VERSION}))
        with replacing(path) as draft:
            draft.chmod(0o600)  # it holds personal data
            with tarfile.open(draft, "w:gz", compresslevel=1, dereference=True) as archive:
                for member in sorted(copy.iterdir(), key=lambda member: member.name != _LABEL):
                    archive.add(member, member.name)
    return Contents(runs, notice)


def _is_backup(path: Path) -> bool:
    with suppress(OSError, EOFError, tarfile.TarError, zlib.error), tarfile.open(path, "r:gz") as archive:
        return (first := archive.next()) is not None and first.name == _LABEL
    return False


def _copy_at_one_moment(journal: Journal, copy: Path) -> None:
    """A batch file points to findings, so runs are kept from writing the journal while their files are linked."""
    home = journal.home
    with closing(sqlite3.connect(home / "journal.sqlite", isolation_level=None)) as snapshot:
        with journal.transaction():
            snapshot.execute("BEGIN").execute("SELECT count(*) FROM runs").fetchall()
            # Twice, because a batch that finishes meanwhile takes the place of its waiting file.
            for name in (name for name in FOLDERS * 2 if (home / name).is_dir()):
                shutil.copytree(home / name, copy / name, ignore=_TRANSIENT, copy_function=_link, dirs_exist_ok=True)
        _copy_sqlite(snapshot, home, copy / "journal.sqlite")
    for name in SQLITE_FILES:
        if (home / name).exists() and not (copy / name).exists():
            with closing(sqlite3.connect(home / name)) as source:
                _copy_sqlite(source, home, copy / name)


def _link(source: str, target: str) -> None:
    with suppress(FileExistsError, FileNotFoundError):
        try:
            os.link(source, target)
        except OSError:  # a file system without hard links
            if not Path(target).exists():
                shutil.copy2(source, target)


def _copy_sqlite(source: sqlite3.Connection, home: Path, target: Path) -> None:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
    if not target.stat().st_size or sqlite.is_damaged(target):  # a bad backup must not replace a good one
        raise SiteproofError(f"{home / target.name} could not be copied. `siteproof doctor` says if it is damaged.")


def restore(settings: Settings, path: Path, *, replace: bool = False) -> Contents:
    """The home folder's own opposition list is kept, and what the backup had not erased is erased again."""
    home = settings.home
    if not _is_backup(path):
        raise InputError(f"{path} is not a siteproof backup." if path.exists() else f"There is no file {path}.")
    with database.write_lock(home), database.scratch_folder(home) as copy:
        if any(map(is_locked, (*home.glob("runs/*/alive.lock"), home / "prefect" / "serve.lock"))):
            raise InputError(f"A run or `siteproof serve` is using {home}. Stop it first.")
        if not replace and (any(home.glob("runs/*")) or database.holds_anything(home)):
            raise InputError(f"{home} already holds results. Set SITEPROOF_HOME to a new folder, or add --replace.")
        _unpack(path, copy)
        note_unerased(home, (Opposition(home).entries - Opposition(copy).entries) | unerased(copy))
        Opposition(home).add_entries(Opposition(copy).entries)
        _swap_in(copy, home)
    if unerased(home):
        erasure.erase_all_opposed(settings)
    notice = database.publish(home)
    with Journal(home) as journal:
        return Contents(len({manifest.run_id for manifest in journal.manifests()}), notice)


def _unpack(path: Path, folder: Path) -> None:
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as archive:
            archive.extractall(folder, filter=_plain_files_only)
            stream.read()  # the checksum comes last
        made_as = json.loads((folder / _LABEL).read_bytes())["format"]
    except (EOFError, gzip.BadGzipFile, tarfile.TarError, zlib.error, ValueError) as error:
        raise InputError(f"{path} is damaged ({error}). Nothing was changed.") from None
    if made_as > _FORMAT:
        raise InputError(f"{path} was made by a later siteproof. Upgrade to restore it.")


def _plain_files_only(member: tarfile.TarInfo, folder: str) -> tarfile.TarInfo | None:
    return tarfile.data_filter(member, folder) if member.isfile() or member.isdir() else None


def _swap_in(copy: Path, home: Path) -> None:
    results = database.database_path(home).name
    for name in SQLITE_FILES:
        sqlite.delete(home / name)
    for name in (results, f"{results}.wal"):
        (home / name).unlink(missing_ok=True)
    for name in FOLDERS:
        shutil.rmtree(home / name, ignore_errors=True)
    for name in (*SQLITE_FILES, *FOLDERS, results):
        if (copy / name).exists():
            shutil.move(copy / name, home / name)

"""Replacing a set's local copy: fetch, build beside the old one, check, swap."""

import asyncio
import csv
import gzip
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import ParseError

import duckdb
import msgspec
import polars as pl
from filelock import AsyncFileLock

from ...schemas.errors import InputError, SiteproofError
from ...schemas.settings import Settings
from ..disk.locks import is_locked
from ..web.gateway import Web
from . import source_dates
from .catalogue import load_source, source_name
from .copies import Copy, current_copy, make_current, new_folder, remove_unused, root_of, sync_lock_path
from .download import Downloader
from .progress import report
from .source import BadDataError

_FEWEST_ROWS_TO_COMPARE = 1000  # a smaller copy is somebody's sample
_CAUSES: dict[tuple[type[Exception], ...], str] = {
    (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError): "the archive is truncated or damaged",
    (
        duckdb.DataError, duckdb.ProgrammingError, pl.exceptions.PolarsError, msgspec.DecodeError, csv.Error,
        UnicodeDecodeError, ParseError,
    ): "the data is truncated or not of the expected shape",
}  # fmt: skip


def sets_to_sync(settings: Settings, asked: Sequence[str], files: Sequence[Path]) -> list[str]:
    """The sets asked for, or else those already synced. Refuses what cannot work."""
    names = list(dict.fromkeys(map(source_name, asked)))
    if files and len(names) != 1:
        raise InputError("--from needs the name of exactly one data set.")
    for path in files:
        if not path.is_file():
            raise InputError(f"Cannot read {path}: there is no such file.")
    return names or list(source_dates(settings))


def refresh(settings: Settings, name: str, files: Sequence[Path] = (), force: bool = False) -> Copy:
    """`sync_source`, for callers outside an event loop."""

    async def work() -> Copy:
        async with Web(settings) as web:
            return await sync_source(name, web, files, force=force)

    with asyncio.Runner() as runner:
        # Not `runner.run`, which would put off Ctrl-C until the build is over.
        return runner.get_loop().run_until_complete(work())


async def sync_source(
    name: str, web: Web, files: Sequence[Path] = (), *, force: bool = False, first_use: bool = False
) -> Copy:
    """Build the set from `files`, or else from a download. The build blocks the event loop.

    `force` accepts a copy much smaller than the last.
    `first_use` keeps any existing copy, and waits for no busy service.
    """
    downloads = root_of(web.settings, name) / "downloads"
    if is_locked(lock := sync_lock_path(web.settings, name)):
        report(f"{name}: waiting for another sync")
    async with AsyncFileLock(lock):
        if first_use and (copy := current_copy(web.settings, name)):
            return copy
        try:
            with _naming_the_cause():
                downloads.mkdir(exist_ok=True)
                sources = files or await load_source(name).fetch(Downloader(name, web, downloads, not first_use))
                copy = _install(name, web.settings, sources, force)
        except (OSError, sqlite3.OperationalError, duckdb.OperationalError) as error:  # such as a full disk
            raise SiteproofError(f"{name} could not be imported: {_first_line(error)}") from None
        except BadDataError as error:
            if not files:
                shutil.rmtree(downloads)
            kept = current_copy(web.settings, name)
            message = f"{name}: {error}. {f'The copy of {kept.date} stays in use.' if kept else 'Nothing was kept.'}"
            raise (InputError if files else BadDataError)(message) from None
        shutil.rmtree(downloads)
        return copy


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        for kinds, cause in _CAUSES.items():
            if isinstance(error, kinds):
                raise BadDataError(f"{cause} ({_first_line(error)})") from None
        if str(error) == "Query interrupted":  # what DuckDB makes of Ctrl-C
            raise KeyboardInterrupt from None
        raise


def _first_line(error: Exception) -> str:
    """Library messages can quote the file, control characters and all."""
    return "".join(filter(str.isprintable, str(error).partition("\n")[0][:200]))


def _install(name: str, settings: Settings, files: Sequence[Path], force: bool) -> Copy:
    for path in files:
        if not path.stat().st_size:
            raise BadDataError(f"{path.name} is empty")
    report(f"{name}: importing")
    remove_unused(settings, name)  # what a killed sync left
    try:
        folder, scratch = new_folder(settings, name), new_folder(settings, name)
        rows, date = load_source(name).build(files, folder, scratch)
        _check_count(rows, None if force else current_copy(settings, name))
        oldest = datetime.fromtimestamp(min(path.stat().st_mtime for path in files), UTC)
        return make_current(folder, date or oldest.date().isoformat(), rows)
    finally:
        remove_unused(settings, name)


def _check_count(rows: int, last: Copy | None) -> None:
    if not rows:
        raise BadDataError("the data is empty: it has no usable row")
    if last and last.rows >= _FEWEST_ROWS_TO_COMPARE and rows < last.rows / 2:
        raise BadDataError(
            f"the data looks truncated: {rows:,} rows, against {last.rows:,} last time (--force accepts it)"
        )

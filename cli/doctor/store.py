"""Checks of the home folder: who can read it, whether its files are whole, and what is past the retention limit."""

import asyncio
import stat
from collections.abc import Callable
from functools import partial
from pathlib import Path

import polars as pl

from ...core.disk import sqlite
from ...core.store import database, erasure
from ...core.store.journal import Journal, damaged_journal
from ...schemas.errors import SiteproofError
from ...schemas.settings import Settings
from .check import Check, DoubtError

_MOST_NAMED = 5


def store_checks(settings: Settings) -> list[Check]:
    """To be run in this order, one at a time."""
    checks: dict[str, Callable[[Settings], str]] = {
        "home": _privacy, "journal": _journal, "runs": _run_files, "database": _database, "retention": _retention,
    }  # fmt: skip
    return [Check(subject, partial(asyncio.to_thread, check, settings)) for subject, check in checks.items()]


def _privacy(settings: Settings) -> str:
    if settings.home.stat().st_mode & stat.S_IRWXO:
        raise DoubtError(f"{settings.home} is open to every user of this machine. Give siteproof a folder of its own.")
    return str(settings.home)


def _journal(settings: Settings) -> str:
    if (path := settings.home / "journal.sqlite").exists() and sqlite.is_damaged(path):
        raise damaged_journal(settings.home)
    with Journal(settings.home) as journal:
        return f"{len({manifest.run_id for manifest in journal.manifests()}):,} runs"


def _run_files(settings: Settings) -> str:
    files = [path for folder in ("runs", "jobs") for path in (settings.home / folder).rglob("*.parquet")]
    if damaged := sorted(str(path) for path in files if not _is_whole(path)):
        more = f" and {len(damaged) - _MOST_NAMED:,} more" if len(damaged) > _MOST_NAMED else ""
        raise SiteproofError(
            f"Damaged: {', '.join(damaged[:_MOST_NAMED])}{more}. Restore a backup, or delete the run's folder and run "
            "its list again: the results are remembered"
        )
    return f"{len(files):,} files"


def _is_whole(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            pl.read_parquet_schema(file)
    except FileNotFoundError:  # a run that is going has just replaced it
        pass
    except (pl.exceptions.PolarsError, OSError):
        return False
    return True


def _database(settings: Settings) -> str:
    if not (path := database.database_path(settings.home)).exists():
        return "none yet"
    try:
        database.check_readable(settings.home)
    except database.DatabaseBusyError as error:
        raise DoubtError(str(error)) from None
    return str(path)


def _retention(settings: Settings) -> str:
    limit = f"the limit of {settings.retention_days:g} days"
    try:
        companies = erasure.purge(settings, dry_run=True).companies
    except SiteproofError:
        raise DoubtError("Not checked, because of the damage above.") from None
    if companies:
        on_schedule = "`serve` runs it on its schedule" if settings.purge_cron else "SITEPROOF_PURGE_CRON schedules it"
        raise DoubtError(f"Companies past {limit}: {companies:,}. `siteproof purge` erases them, and {on_schedule}.")
    return f"nothing is past {limit}"

"""What a data set's module declares. Resuming, locking, checking and swapping are done for it by `sync`."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...schemas.errors import ServiceError, SiteproofError

if TYPE_CHECKING:
    from .download import Downloader


class BadDataError(SiteproofError):
    """A file is truncated, empty or not of the expected shape. The message names the cause."""


class MissingFileError(ServiceError):
    """The publisher has no file at that address."""


def recent_months() -> list[str]:
    """This month and the twelve before, as YYYYMM: monthly lists are published some weeks late."""
    today = datetime.now(UTC)
    months = (divmod(today.year * 12 + today.month - 1 - back, 12) for back in range(13))
    return [f"{year}{month + 1:02}" for year, month in months]


def month_of(path: Path) -> str | None:
    """The first day of the YYYYMM in a monthly list's name."""
    month = re.search(r"(?<!\d)(20\d\d)(0[1-9]|1[0-2])[_.]", path.name)
    return f"{month[1]}-{month[2]}-01" if month else None


def check_complete(count: int, announced: int, what: str) -> None:
    if count < 0.99 * announced:  # a list may change a little while it is paged through
        raise BadDataError(f"the data is truncated: {count:,} of the {announced:,} {what} announced")


class Built(NamedTuple):
    rows: int  # a copy with none, or with far fewer than the last one, is refused
    date: str | None = None  # YYYY-MM-DD, when the data tells it; otherwise the files' own date is taken


@dataclass(frozen=True, kw_only=True)
class Source:
    # Brings the published files to this machine. Not called when the user gives files.
    fetch: Callable[[Downloader], Awaitable[list[Path]]]
    # build(files, folder, scratch) writes the local copy, as any number of files, in the empty `folder`. `scratch` is
    # removed afterwards. It raises BadDataError; errors of DuckDB, Polars, zipfile and gzip are turned into one.
    build: Callable[[Sequence[Path], Path, Path], Built]

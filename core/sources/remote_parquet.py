"""Reading only the row groups of remote GeoParquet files that may touch an area, by ranges of bytes."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import polars as pl

from ..disk.files import replacing
from .download import Downloader
from .progress import report
from .source import BadDataError

_MAGIC = b"PAR1"
_ROW_GROUPS = """
SELECT any_value(row_group_num_rows),
       min(coalesce(nullif(dictionary_page_offset, 0), data_page_offset)),
       max(coalesce(nullif(dictionary_page_offset, 0), data_page_offset) + total_compressed_size),
       coalesce(min(try_cast(stats_min_value AS DOUBLE)) FILTER (path_in_schema = 'bbox, xmin'), -180),
       coalesce(min(try_cast(stats_min_value AS DOUBLE)) FILTER (path_in_schema = 'bbox, ymin'), -90),
       coalesce(max(try_cast(stats_max_value AS DOUBLE)) FILTER (path_in_schema = 'bbox, xmax'), 180),
       coalesce(max(try_cast(stats_max_value AS DOUBLE)) FILTER (path_in_schema = 'bbox, ymax'), 90)
FROM parquet_metadata(?) GROUP BY row_group_id ORDER BY row_group_id
"""


class Box(NamedTuple):
    west: float
    south: float
    east: float
    north: float

    def touches(self, other: "Box") -> bool:
        return (
            self.west <= other.east
            and other.west <= self.east
            and self.south <= other.north
            and other.south <= self.north
        )


class RemoteFile(NamedTuple):
    url: str
    size: int
    etag: str

    @property
    def version(self) -> str:
        return hashlib.sha256(repr(self).encode()).hexdigest()[:16]


class _RowGroup(NamedTuple):
    file: RemoteFile
    first_row: int
    rows: int
    start: int
    end: int


async def fetch_rows(
    download: Downloader,
    files: Sequence[RemoteFile],
    area: Sequence[Box],
    keep: Callable[[pl.LazyFrame], pl.LazyFrame],
    prefix: str,
) -> list[Path]:
    """One local file for each row group, with what `keep` leaves of it. Those already there are not fetched again.

    Each remote file has a sparse local copy of the same size, which holds only the ranges fetched.
    """
    groups = []
    for done, file in enumerate(files, 1):
        groups += await _row_groups(download, file, area)
        report(f"{download.name}: file indexes", done, len(files))
    parts = []
    for group in groups:
        parts.append(download.folder / f"{prefix}-{group.file.version}-{group.first_row}.parquet")
        if not parts[-1].exists():
            await _fill(download, group.file, group.start, group.end)
            rows = pl.scan_parquet(_sparse_copy(download, group.file), glob=False, hive_partitioning=False)
            with replacing(parts[-1]) as draft:
                keep(rows.slice(group.first_row, group.rows)).collect().write_parquet(draft)
        report(f"{download.name}: row groups", len(parts), len(groups))
    if not parts:
        raise BadDataError("the release is empty: none of its files covers France")
    return parts


def _sparse_copy(download: Downloader, file: RemoteFile) -> Path:
    return download.folder / f"{file.version}.sparse"


async def _row_groups(download: Downloader, file: RemoteFile, area: Sequence[Box]) -> list[_RowGroup]:
    _sparse_copy(download, file).write_bytes(_MAGIC)
    trailer = await _fill(download, file, max(file.size - 8, 0), file.size)
    footer_start = file.size - 8 - int.from_bytes(trailer[:4], "little")
    if not trailer.endswith(_MAGIC) or footer_start < len(_MAGIC):
        raise BadDataError("a file of the release is truncated, or is not Parquet")
    await _fill(download, file, footer_start, file.size)
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        found = database.execute(_ROW_GROUPS, [str(_sparse_copy(download, file))]).fetchall()
    groups, first_row = [], 0
    for rows, start, end, *bounds in found:
        if any(map(Box(*bounds).touches, area)):
            groups.append(_RowGroup(file, first_row, rows, start, end))
        first_row += rows
    return groups


async def _fill(download: Downloader, file: RemoteFile, start: int, end: int) -> bytes:
    content = await download.span(file.url, start, end, file.etag)
    with _sparse_copy(download, file).open("r+b") as sparse:
        sparse.seek(start)
        sparse.write(content)
    return content

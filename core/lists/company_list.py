"""A list once read, and the form in which a run keeps it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ...schemas.errors import SiteproofError
from ..disk.files import replacing

STORED_FORMAT = 1


@dataclass(frozen=True)
class CompanyList:
    table: pl.DataFrame  # the user's rows and columns, as saved
    companies: pl.DataFrame  # the same rows under our column names: cleaned text, null for empty
    headers: dict[str, str]  # our column name -> the column of `table` it was read from
    lines: pl.Series  # each row's number, as the user's spreadsheet shows it
    separator: str = ","
    notices: list[str] = field(default_factory=list)


def save_list(listing: CompanyList, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    frames = {"table": listing.table, "companies": listing.companies, "lines": listing.lines.to_frame("line")}
    for name, frame in frames.items():
        with replacing(folder / f"{name}.parquet") as draft:
            frame.write_parquet(draft)
    details = {"headers": listing.headers, "separator": listing.separator, "notices": listing.notices}
    with replacing(folder / "list.json") as draft:  # last, so that its presence means the rest is there
        draft.write_text(json.dumps({"format": STORED_FORMAT, **details}), encoding="utf-8")


def load_list(folder: Path) -> CompanyList:
    details = json.loads((folder / "list.json").read_bytes())
    if details.pop("format") > STORED_FORMAT:
        raise SiteproofError(f"The list kept in {folder} was saved by a newer siteproof. Upgrade to read it.")
    table, companies = (pl.read_parquet(folder / f"{name}.parquet", glob=False) for name in ("table", "companies"))
    return CompanyList(table, companies, lines=scan_companies(folder).select("line").collect()["line"], **details)


def scan_companies(folder: Path) -> pl.LazyFrame:
    """A kept list's `companies` and each one's `line`, for a reader that wants a few rows."""
    companies = pl.scan_parquet(folder / "companies.parquet", glob=False, hive_partitioning=False)
    if (path := folder / "lines.parquet").exists():
        return companies.with_columns(pl.read_parquet(path, glob=False)["line"])
    return companies.with_columns(line=pl.int_range(2, pl.len() + 2))  # version 0.1 kept none: most headers are line 1

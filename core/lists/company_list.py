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
    if (path := folder / "lines.parquet").exists():
        lines = pl.read_parquet(path, glob=False)["line"]
    else:  # version 0.1 kept none: most lists have their header on line 1
        lines = pl.int_range(2, table.height + 2, eager=True).alias("line")
    return CompanyList(table, companies, lines=lines, **details)

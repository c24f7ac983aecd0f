"""`siteproof prospects`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter
from rich.console import Console

from ..schemas.errors import InputError
from ..schemas.settings import load_settings
from .options import ColumnMap, Headcount, Output, Radius, Several

if TYPE_CHECKING:
    from ..core.prospects import CallList

_CALLS_SHOWN = 5


def prospects(
    list_or_run: Annotated[str | None, Parameter(name="LIST")] = None,
    /,
    *,
    output: Output,
    naf: Annotated[Several, Parameter(name=("--naf", "--trade"))] = None,
    departement: Several = None,
    ville: Several = None,
    rayon_km: Radius = None,
    code_postal: Several = None,
    headcount: Headcount = None,
    limit: int | None = None,
    run: str | None = None,
    exclude: Path | None = None,
    sheets: Path | None = None,
    mapping: ColumnMap = None,
    fresh: bool = False,
    offline: bool = False,
) -> None:
    """Rank the companies worth calling, each with its reason.

    Args:
        list_or_run: A list's file, or the ID of a run. Without one, give a trade and a place.
        output: The call list to write: .csv, .tsv, .xlsx, .parquet or .jsonl.
        naf: Trades in words, such as plombier, or activity codes.
        departement: Departments, such as 35, 2A or 971.
        ville: Towns, such as Dax or "Saint-Denis 93".
        rayon_km: Also take the towns within this many kilometres of those.
        code_postal: Postcodes.
        headcount: The company's staff, such as 0, 1-9, 10-49 or 50+.
        limit: Look at no more than this many establishments of the register.
        run: Rank this run's rows, and look at nothing again.
        exclude: A list of existing clients, who are left out.
        sheets: Also write this HTML file, with one printable page a company.
        mapping: COLUMN=HEADER, to say which of the list's headers is which column. Repeatable.
        fresh: Look again, even where a result or a page is still remembered.
        offline: Use only local data sets, cached pages and remembered results.
    """
    from ..core.lists import parse_mapping
    from ..core.register import CompanyFilter
    from ..flows.prospects import find_prospects
    from .progress import run_progress

    criteria = {
        "naf": naf, "departement": departement, "ville": ville, "rayon_km": rayon_km, "code_postal": code_postal,
        "headcount": headcount, "limit": limit,
    }  # fmt: skip
    given = {name: value for name, value in criteria.items() if value is not None}
    if sum(map(bool, (list_or_run, run, given))) != 1:
        raise InputError("Give one of a list, a run, or a trade and a place: --naf plombier --departement 53.")
    source: Path | CompanyFilter | None = CompanyFilter.parse(**given) if given else None
    if list_or_run and _is_run_id(list_or_run):
        run = list_or_run
    elif list_or_run:
        source = Path(list_or_run)
    calls = find_prospects(
        load_settings(offline=True) if offline else load_settings(),
        source,
        run_id=run,
        exclude=exclude,
        output=output,
        sheets=sheets,
        fresh=fresh,
        mapping=parse_mapping(mapping),
        name=" ".join([*(naf or ()), *(departement or ()), *(ville or ()), *(code_postal or ())]) or None,
        display=run_progress,
    )
    _print_summary(calls, output, sheets)


def _is_run_id(typed: str) -> bool:
    return set(typed) <= set("0123456789abcdef-") and not Path(typed[:100]).exists()


def _print_summary(calls: "CallList", output: Path, sheets: Path | None) -> None:
    console, to_call = Console(markup=False, highlight=False, emoji=False, soft_wrap=True), calls.to_call
    console.print(f"{to_call.height:,} to call, {to_call['telephone'].count():,} of them with a phone", style="bold")
    for row in to_call.head(_CALLS_SHOWN).iter_rows(named=True):
        console.print(f"  {row['rang']}. {' · '.join(filter(None, (row['nom'], row['ville'], row['telephone'])))}")
        console.print(f"     {row['motif_appel']}", style="dim")
    console.print(f"{calls.no_site_found.height:,} with no site found, listed apart at the end", style="bold")
    if calls.left_out:
        console.print(f"{sum(calls.left_out.values()):,} left out", style="bold")
    for reason, rows in calls.left_out.items():
        console.print(f"  {rows:,} {reason}")
    for notice in calls.manifest.notices:
        console.print(f"Note: {notice}", style="yellow")
    if calls.manifest.status != "completed":
        console.print(f"Note: the run is {calls.manifest.status}, so this list may be short.", style="yellow")
    console.print()
    for label, place in {"Output": output, "Sheets": sheets, "Run": calls.manifest.run_id}.items():
        if place:
            console.print(f"{label:8}{place}")

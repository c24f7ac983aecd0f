"""`siteproof companies`: a list from the register."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..schemas.settings import load_settings

_Several = Annotated[list[str] | None, Parameter(consume_multiple=True)]


def companies(
    *,
    output: Annotated[Path, Parameter(name=("--output", "-o"))],
    naf: _Several = None,
    departement: _Several = None,
    code_postal: _Several = None,
    headcount: Annotated[str | None, Parameter(name=("--headcount", "--effectif"))] = None,
    created_from: str | None = None,
    created_to: str | None = None,
    limit: int | None = None,
) -> None:
    """Build a list of open, diffusible establishments, from the local register if it is synced and else from the API.

    Parameters
    ----------
    output
        The file to write: .csv, .tsv, .xlsx, .parquet or .jsonl.
    naf
        Activity codes, such as 56.10A. With the local register, the start of a code is enough.
    departement
        Departments, such as 35, 2A or 971.
    code_postal
        Postcodes.
    headcount
        The company's staff, such as 0, 1-9, 10-49 or 50+.
    created_from
        Companies created on or after this day (YYYY-MM-DD).
    created_to
        Companies created on or before this day.
    limit
        Stop after this many establishments.
    """
    from datetime import UTC, datetime

    from ..core.lists import check_output_path, write_list
    from ..core.register import CompanyFilter, list_companies
    from ..core.sources import credits_for, source_dates
    from .sources import progress_bars

    settings = load_settings()
    wanted = CompanyFilter.parse(
        naf=naf, departement=departement, code_postal=code_postal, headcount=headcount, created_from=created_from,
        created_to=created_to, limit=limit,
    )  # fmt: skip
    check_output_path(output, source=None, rows=0)
    with progress_bars():
        found = list_companies(wanted, settings)
    synced_on = source_dates(settings).get("sirene")
    write_list(found, output, credits=credits_for({"sirene": synced_on or datetime.now(UTC).date().isoformat()}))
    origin = f"the local register of {synced_on}" if synced_on else "the register's API"
    print(f"{found.height:,} establishment{'s' * (found.height != 1)} from {origin}: {output}")

"""`siteproof companies`: a list from the register."""

import sys
from typing import Annotated

from cyclopts import Parameter

from ..schemas.errors import InputError
from ..schemas.settings import load_settings
from .options import Headcount, OptionalOutput, Radius, Several


def companies(
    *,
    output: OptionalOutput = None,
    naf: Several = None,
    departement: Several = None,
    code_postal: Several = None,
    ville: Several = None,
    rayon_km: Radius = None,
    headcount: Headcount = None,
    created_from: str | None = None,
    created_to: str | None = None,
    indexed_site: Annotated[bool | None, Parameter(negative="--no-indexed-site")] = None,
    limit: int | None = None,
    trades: bool = False,
) -> None:
    """Build a list of open, diffusible establishments, from the local register if it is synced and else from the API.

    Parameters
    ----------
    output
        The file to write: .csv, .tsv, .xlsx, .parquet or .jsonl.
    naf
        Trades, such as plombier, or activity codes of either version of the NAF, such as 43.22A or 43.22G. With the
        local register, the start of a code is enough.
    departement
        Departments, such as 35, 2A or 971.
    code_postal
        Postcodes.
    ville
        Towns, such as Dax or "Saint-Denis 93".
    rayon_km
        Also take the communes within this many kilometres of those towns.
    headcount
        The company's staff, such as 0, 1-9, 10-49 or 50+.
    created_from
        Companies created on or after this day (YYYY-MM-DD).
    created_to
        Companies created on or before this day.
    indexed_site
        Keep only those with a site in the index, or only those without. The latter may well have a site.
    limit
        Stop after this many establishments.
    trades
        Only print the trades that --naf knows, with their codes.
    """
    from datetime import UTC, datetime

    from ..core.index.companies import list_companies
    from ..core.lists import check_output_path, write_list
    from ..core.register import CompanyFilter
    from ..core.register.listing import IncompleteListingError
    from ..core.register.trades import all_trades
    from ..core.sources import credits_for, source_dates
    from .progress import step_progress

    if trades:
        print(*(f"{', '.join(trade.names)}: {' '.join(trade.codes)}" for trade in all_trades()), sep="\n")
        return
    if output is None:
        raise InputError("Name the file to write, with -o.")
    settings, incomplete = load_settings(), None
    wanted = CompanyFilter.parse(
        naf=naf, departement=departement, code_postal=code_postal, ville=ville, rayon_km=rayon_km, headcount=headcount,
        created_from=created_from, created_to=created_to, indexed_site=indexed_site, limit=limit,
    )  # fmt: skip
    for activity in wanted.activities():
        if len(activity.codes) == 1 and activity.codes[0][-1].isalpha() and not activity.counterparts:
            print(
                f"{activity.codes[0]} is sought in its own version of the NAF only: add the other's code.",
                file=sys.stderr,
            )
    check_output_path(output, source=None, rows=0)
    try:
        with step_progress():
            found = list_companies(wanted, settings)
    except IncompleteListingError as error:
        found, incomplete = error.found, error
    synced_on = source_dates(settings).get("sirene")
    write_list(found, output, credits=credits_for({"sirene": synced_on or datetime.now(UTC).date().isoformat()}))
    origin = f"the local register of {synced_on}" if synced_on else "the register's API"
    print(f"{found.height:,} establishment{'s' * (found.height != 1)} from {origin}: {output}")
    if incomplete:
        raise incomplete

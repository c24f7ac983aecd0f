"""Building a list of open, diffusible establishments."""

import asyncio
from collections.abc import Iterable
from itertools import islice

import polars as pl

from ...schemas.columns import STAGE_COLUMNS
from ...schemas.settings import Settings
from ..sources.progress import report
from ..web.gateway import Web
from .api import PER_PAGE, SERVICE, Api
from .api_listing import first_query, units
from .filters import CompanyFilter, headcount_codes
from .local import PROSPECTS, usable_copy
from .records import ACTIVE, HEADCOUNT_LABELS, Establishment

_SCHEMA = dict.fromkeys((*Establishment._fields, "naf25"), pl.String)
_CELLS = {
    "nom": pl.col("legal_name"),
    "siren": pl.col("siret").str.head(9),
    "siret": pl.col("siret"),
    "nom_legal": pl.col("legal_name"),
    "enseigne": pl.col("signs").str.split("|").list.first(),
    "naf": pl.col("naf"),
    "effectif": pl.col("headcount").replace_strict(HEADCOUNT_LABELS, default=""),
    "date_creation": pl.col("created_on"),
    "etat": pl.lit(ACTIVE),
    "adresse": pl.col("street"),
    "code_postal": pl.col("postcode"),
    "ville": pl.col("town"),
}


def _starts(column: str, prefixes: Iterable[str]) -> list[pl.Expr]:
    return [pl.col(column).str.starts_with(prefix) for prefix in prefixes]


def _condition(wanted: CompanyFilter) -> pl.Expr:
    created = pl.col("created_on")
    criteria = (
        _starts("naf", wanted.naf) + _starts("naf25", wanted.naf),
        _starts("commune", wanted.departement),
        [pl.col("postcode").is_in(wanted.code_postal)] if wanted.code_postal else [],
        [pl.col("headcount").is_in(headcount_codes(wanted.headcount))] if wanted.headcount else [],
        [created >= str(wanted.created_from)] if wanted.created_from else [],
        [(created != "") & (created <= str(wanted.created_to))] if wanted.created_to else [],
    )
    return pl.all_horizontal(pl.any_horizontal(options) for options in criteria if options)


async def _from_api(wanted: CompanyFilter, settings: Settings) -> pl.LazyFrame:
    """The API's filters apply to companies, so each establishment is tested here as well."""
    kept: dict[str, tuple[str, ...]] = {}
    unchecked: list[tuple[str, ...]] = []

    def check() -> None:
        rows = pl.DataFrame(unchecked, _SCHEMA, orient="row").filter(_condition(wanted))
        kept.update((row[0], row) for row in rows.iter_rows())
        unchecked.clear()
        report(f"{SERVICE}: establishments", len(kept), wanted.limit)

    async with Web(settings) as web:
        async for unit in units(Api(web), first_query(wanted), may_stop_early=bool(wanted.limit)):
            for site in unit.sites:
                found = unit.establishment(site)
                if found.is_open and found.diffusion != "P":
                    unchecked.append((*found, site.activite_principale_naf25 or ""))
            if len(unchecked) >= min(PER_PAGE, wanted.limit or PER_PAGE):
                check()
                if wanted.limit and len(kept) >= wanted.limit:
                    break
    check()
    return pl.LazyFrame(sorted(islice(kept.values(), wanted.limit)), _SCHEMA, orient="row")


def list_companies(wanted: CompanyFilter, settings: Settings) -> pl.DataFrame:
    """From the local register if it is synced, else from the API. In SIRET order; all text."""
    if copy := usable_copy(settings):
        rows = pl.scan_parquet(sorted((copy.folder / PROSPECTS).iterdir()), glob=False, hive_partitioning=False)
        rows = rows.filter(_condition(wanted)).slice(0, wanted.limit)
    else:
        rows = asyncio.run(_from_api(wanted, settings))
    cells = {name: _CELLS.get(name, pl.lit("")).replace("", None) for name in ("nom", *STAGE_COLUMNS["sirene"])}
    return rows.with_columns(**cells).select(*cells).collect(engine="streaming")

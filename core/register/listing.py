"""Building a list of open, diffusible establishments, less those of companies that asked to be forgotten."""

import asyncio
from collections.abc import Iterable
from itertools import islice

import polars as pl

from ...schemas.columns import STAGE_COLUMNS
from ...schemas.errors import ServiceError
from ...schemas.settings import Settings
from ..matching.places.table import current_codes
from ..sources.progress import report
from ..values.opposition import Opposition
from ..web.gateway import Web
from .api import PER_PAGE, SERVICE, Api
from .api_listing import ApiListing
from .filters import CompanyFilter, headcount_codes
from .local import PROSPECTS, usable_copy
from .officers import SOLE_TRADER_ROLE
from .records import ACTIVE, HEADCOUNT_LABELS, SOLE_TRADER, STORED_FIELDS, Establishment
from .trades import Activity, is_2025

_SCHEMA = dict.fromkeys((*Establishment._fields, "naf25"), pl.String)
_IS_PERSON = pl.col("category") == SOLE_TRADER
_SIREN = pl.col("siret").str.head(9)
_CELLS = {
    "nom": pl.col("legal_name"),
    "siren": _SIREN,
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
    "dirigeant_nom": pl.when(_IS_PERSON).then(pl.col("legal_name").str.to_titlecase()).otherwise("head_name"),
    "dirigeant_fonction": pl.when(_IS_PERSON).then(pl.lit(SOLE_TRADER_ROLE)).otherwise("head_role"),
    "chiffre_affaires": pl.col("turnover"),
    "chiffre_affaires_annee": pl.col("turnover_year"),
}


class IncompleteListingError(ServiceError):
    """The API did not give every company. `found` holds those that it gave."""

    def __init__(self, cause: str, found: pl.DataFrame) -> None:
        super().__init__(f"The list is incomplete: {cause}. Try again, or run `siteproof sources sync sirene` first.")
        self.found = found

    def __reduce__(self) -> tuple[type[ServiceError], tuple[str]]:
        return ServiceError, (str(self),)  # Prefect pickles a task's error


def _starts(column: str, prefixes: Iterable[str]) -> list[pl.Expr]:
    return [pl.col(column).str.starts_with(prefix) for prefix in prefixes]


def _practises(activity: Activity) -> pl.Expr:
    """`naf` holds a code of either version; `naf25` is INSEE's preview of the new one, given for some."""
    options = _starts("naf", activity.codes) + _starts("naf25", activity.codes)
    for code in activity.counterparts:
        options.append((pl.col("naf") == code) & (pl.lit(is_2025(code)) | (pl.col("naf25") == "")))
    return pl.any_horizontal(options)


def _condition(wanted: CompanyFilter) -> pl.Expr:
    created, communes = pl.col("created_on"), set(wanted.communes())
    communes |= {former for former, code in current_codes().items() if code in communes} if communes else set()
    criteria = (
        list(map(_practises, wanted.activities())),
        [pl.col("commune").is_in(sorted(communes))] if communes else [],
        _starts("commune", wanted.departement),
        [pl.col("postcode").is_in(wanted.code_postal)] if wanted.code_postal else [],
        [pl.col("headcount").is_in(headcount_codes(wanted.headcount))] if wanted.headcount else [],
        [created >= str(wanted.created_from)] if wanted.created_from else [],
        [(created != "") & (created <= str(wanted.created_to))] if wanted.created_to else [],
    )
    return pl.all_horizontal(pl.any_horizontal(options) for options in criteria if options)


def _unopposed(rows: pl.LazyFrame, opposition: Opposition) -> pl.LazyFrame:
    """The opposition list holds hashes, so each SIREN has to be tried."""
    if "siren" not in opposition.kinds:
        return rows
    sirens = rows.select(_SIREN.unique()).collect(engine="streaming").to_series()
    return rows.filter(~_SIREN.is_in([siren for siren in sirens if opposition.bars("siren", siren)]))


async def _from_api(wanted: CompanyFilter, settings: Settings, opposition: Opposition) -> pl.DataFrame:
    """The API's filters apply to companies, so each establishment is tested here as well."""
    kept: dict[str, tuple[str, ...]] = {}
    unchecked: list[tuple[str, ...]] = []
    condition, cause = _condition(wanted), None

    def check() -> None:
        rows = _unopposed(pl.LazyFrame(unchecked, _SCHEMA, orient="row").filter(condition), opposition)
        kept.update((row[0], row) for row in rows.collect().iter_rows())
        unchecked.clear()
        report(f"{SERVICE}: establishments", len(kept), wanted.limit)

    async with Web(settings) as web:
        listing = ApiListing(Api(web), wanted)
        try:
            async for unit in listing.units():
                for site in unit.sites:
                    if (found := unit.establishment(site)).is_open and found.is_diffusible:
                        unchecked.append((*found, site.activite_principale_naf25 or ""))
                if len(unchecked) >= min(PER_PAGE, wanted.limit or PER_PAGE):
                    check()
                    if wanted.limit and len(kept) >= wanted.limit:
                        break
        except ServiceError as error:
            if not (kept or unchecked):
                raise
            cause = str(error).rstrip(".")
    check()
    listed = _as_list(pl.LazyFrame(sorted(islice(kept.values(), wanted.limit)), _SCHEMA, orient="row"))
    if (cause or listing.missed) and listed.height != wanted.limit:
        raise IncompleteListingError(
            cause or f"the API did not send {listing.missed:,} of the companies that it counted", listed
        )
    return listed


def _as_list(rows: pl.LazyFrame) -> pl.DataFrame:
    cells = {name: _CELLS.get(name, pl.lit("")).replace("", None) for name in ("nom", *STAGE_COLUMNS["sirene"])}
    return rows.with_columns(**cells).select(*cells).collect(engine="streaming")


def list_companies(wanted: CompanyFilter, settings: Settings) -> pl.DataFrame:
    """From the local register if it is synced, else from the API. In SIRET order; all text.

    If the API gives only part of them, the `found` of the IncompleteListingError raised holds that part.
    """
    opposition = Opposition(settings.home)
    if not (copy := usable_copy(settings)):
        return asyncio.run(_from_api(wanted, settings, opposition))
    rows = pl.scan_parquet(sorted((copy.folder / PROSPECTS).iterdir()), glob=False, hive_partitioning=False)
    rows = _unopposed(rows.filter(_condition(wanted)), opposition).slice(0, wanted.limit)
    return _as_list(rows.with_columns(pl.lit("").alias(name) for name in Establishment._fields[len(STORED_FIELDS) :]))

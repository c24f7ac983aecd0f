"""`forget` and `purge`. Each works out a plan, then takes it through every place where siteproof keeps data."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import duckdb
import polars as pl

from ....schemas import reasons
from ....schemas.errors import InputError, SiteproofError
from ....schemas.manifest import Manifest
from ....schemas.settings import Settings
from ...values.hosts import is_webmail, listing_kind, site_key
from ...values.opposition import Opposition
from ...values.urls import has_known_suffix, site_url
from .. import database
from ..identifiers import Identifier, identifier_in
from ..journal import Journal
from ..redaction import bars_cell
from . import findings, pages, runs
from .plan import Plan, bare_host, loose_pattern

EXPIRED = "effacé (durée de conservation dépassée)"
_IS_A_COMPANY = pl.any_horizontal(pl.col("nom", "enseigne", "siren", "siret", "site_web").is_not_null())


@dataclass(frozen=True)
class Erased:
    companies: int = 0  # erased whole
    rows: int = 0  # of runs and kept lists, that lost something
    findings: int = 0
    pages: int = 0
    audit_files: int = 0


def forget(settings: Settings, value: str) -> Erased:
    """The value joins the opposition list first, so it is there even if the erasing is refused or cut short."""
    identifier, opposition = forgettable(value), Opposition(settings.home)
    opposition.add(*identifier)
    plan = Plan(opposition, reasons.OPPOSED, loose_pattern(identifier))
    with _without_runs(settings, "It is now on the opposition list, but not yet erased. ") as (journal, manifests):
        return _erase_opposed(plan, journal, manifests)


def erase_all_opposed(settings: Settings) -> Erased:
    """For data that is older than some of the list's entries. With only their hashes, every text has to be read."""
    with _without_runs(settings) as (journal, manifests):
        return _erase_opposed(Plan(Opposition(settings.home), reasons.OPPOSED, re.compile(".")), journal, manifests)


def _erase_opposed(plan: Plan, journal: Journal, manifests: list[Manifest]) -> Erased:
    candidates = findings.matching_findings(plan, journal)
    for _, company, cells, _ in candidates:
        _note_company(plan, company, cells)
    for batch in _batches(journal, manifests):
        for row in batch.filter(runs.matching_rows(plan, batch)).iter_rows(named=True):
            _note_company(plan, row["company_id"], row)
    for company in plan.companies:
        plan.opposition.add("company", company)
    return _apply(plan, journal, manifests, candidates)


def purge(settings: Settings, *, dry_run: bool = False) -> Erased:
    """Erase each company first collected more than `retention_days` ago, from later runs too."""
    plan = Plan(Opposition(settings.home), EXPIRED, before=time.time() - settings.retention_days * 86400)
    with _without_runs(settings) as (journal, manifests):
        plan.companies = findings.companies_decided_before(journal, plan.before)
        old_sirets: set[str] = set()
        for batch in _batches(journal, [manifest for manifest in manifests if manifest.started_at < plan.before]):
            plan.companies.update(batch.filter(_IS_A_COMPANY)["company_id"])
            old_sirets.update(batch["siret"].drop_nulls())
        # Another list may describe the same establishment in other words, and so give it another ID.
        for batch in _batches(journal, manifests if old_sirets else []):
            plan.companies.update(batch.filter(pl.col("siret").is_in(old_sirets))["company_id"])
        return Erased(len(plan.companies)) if dry_run else _apply(plan, journal, manifests, [])


def forgettable(value: str) -> Identifier:
    identifier = identifier_in(value)
    if identifier is None:
        raise InputError(f"{value!r} is not an e-mail address, a phone number, a domain, a SIREN or a SIRET.")
    if identifier.kind == "domain":
        host = identifier.value
        is_shared = is_webmail(host) or listing_kind(host) or "/" in site_key(site_url(value) or f"https://{host}/")
        if is_shared or not has_known_suffix(host):
            raise InputError(f"{host} is not one company's domain. Give its e-mail address, phone number or SIREN.")
    return identifier


def _note_company(plan: Plan, company: str, cells: dict[str, str | None]) -> None:
    if bars_cell(plan.opposition, "siren", cells.get("siren") or cells.get("siren_site")):
        plan.companies.add(company)
    elif plan.opposition.bars_host(bare_host(cells.get("site_web")) or ""):
        plan.companies_losing_site.add(company)


def _batches(journal: Journal, manifests: list[Manifest]) -> Iterator[pl.DataFrame]:
    return (batch for manifest in manifests for batch in runs.batches_of(journal, manifest))


def _apply(plan: Plan, journal: Journal, manifests: list[Manifest], candidates: list[findings.Candidate]) -> Erased:
    """Old runs go last: they say what has expired, and are needed if this is cut short and run again."""
    home = journal.home
    for batch in _batches(journal, manifests if plan.companies else []):
        for url in batch.filter(pl.col("company_id").is_in(plan.companies))["site_web"]:
            plan.add_site(url)
    old_sites = {run.name for run in manifests if run.kind == "audit" and run.started_at < plan.before}
    page_count, audit_count = pages.erase_from_cache(plan, home), pages.erase_from_audits(plan, home, old_sites)
    pages.erase_from_logs(plan, home)
    has_changes = bool(plan.pattern or plan.companies)
    if has_changes:
        database.mark_for_rebuilding(home)
    rows = runs.erase_from_jobs(plan, home) + sum(runs.erase_from_run(plan, journal, run) for run in manifests)
    finding_count = findings.erase_from_journal(plan, journal, candidates) if has_changes else 0
    findings.erase_from_prefect(plan, home)
    database.bring_up_to_date(journal)
    return Erased(len(plan.companies), rows, finding_count, page_count, audit_count)


@contextmanager
def _without_runs(settings: Settings, state: str = "") -> Iterator[tuple[Journal, list[Manifest]]]:
    """A run holds rows in memory and would write them back, so none may be going."""
    again = "Run this command again"
    try:
        with database.write_lock(settings.home), Journal(settings.home) as journal:
            manifests = journal.manifests()
            if going := next((run for run in manifests if run.status == "running"), None):
                raise InputError(f"{state}Run {going.run_id} is going. {again} when it has ended, or cancel it.")
            yield journal, manifests
            if len(journal.manifests()) > len(manifests):
                raise InputError(f"A run started meanwhile, and may hold a copy. {again} when it has ended.")
    except database.DatabaseBusyError as error:
        raise InputError(f"The database still holds what is to be erased. {error} {again} then.") from error
    except (sqlite3.Error, duckdb.Error, pl.exceptions.PolarsError) as error:
        raise SiteproofError(f"The erasing is not complete: {error}. {again} once that is mended.") from error

"""`forget` and `purge`. Each works out a plan, then takes it through every place where siteproof keeps data."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb
import polars as pl

from ....schemas import reasons
from ....schemas.errors import InputError, SiteproofError
from ....schemas.manifest import Manifest
from ....schemas.settings import Settings
from ...disk.files import replacing
from ...values.hosts import is_webmail, listing_kind, site_key
from ...values.opposition import NATIONAL_DIGITS, Kind, Opposition, among_set_aside, entry_for
from ...values.urls import has_known_suffix, site_url
from .. import database
from ..corrections import corrections_in
from ..identifiers import Identifier, identifier_in, may_be_phone
from ..journal import Journal
from ..recovery import recover
from ..run_files import RunFiles
from ..unerased import note_erased, note_unerased, unerased
from . import belongings, domains, files, findings, inbox, pages, runs, selection, sites
from .plan import ANY_TEXT, Plan, loose_pattern

EXPIRED = "effacé (durée de conservation dépassée)"


@dataclass(frozen=True)
class Erased:
    companies: int = 0  # erased whole
    rows: int = 0  # of runs and kept lists, that lost something
    findings: int = 0
    pages: int = 0
    audit_files: int = 0
    taken_as: tuple[Kind, ...] = ()  # what `forget` put the value on the opposition list as
    inbox_results: int = 0
    files_left: tuple[Path, ...] = ()  # results in the inbox that were edited, or could not be written again


def forget(settings: Settings, value: str) -> Erased:
    """The value joins the opposition list first, so it is there even if the erasing is refused or cut short."""
    identifiers, opposition = _meanings(value, settings.home), Opposition(settings.home)
    for identifier in identifiers:
        opposition.add(*identifier)
    note_unerased(settings.home, entries := {entry_for(*identifier) for identifier in identifiers})
    kinds = tuple(kind for kind, _ in identifiers)
    plan = Plan(opposition, reasons.OPPOSED, loose_pattern(identifiers[0]), by_siren="siren" in kinds)
    with _without_runs(settings, "It is now on the opposition list, but not yet erased. ") as (journal, manifests):
        erased = _erase_opposed(settings, plan, journal, manifests)
    note_erased(settings.home, entries)
    return replace(erased, taken_as=kinds)


def erase_all_opposed(settings: Settings) -> Erased:
    """For data that is older than some of the list's entries. With only their hashes, every text has to be read."""
    opposition = Opposition(settings.home)
    plan = Plan(opposition, reasons.OPPOSED, ANY_TEXT, by_siren="siren" in opposition.kinds, trims_quotes=True)
    with _without_runs(settings) as (journal, manifests):
        erased = _erase_opposed(settings, plan, journal, manifests)
    note_erased(settings.home, opposition.entries)
    return erased


def purge(settings: Settings, *, dry_run: bool = False) -> Erased:
    """Erase each company first collected more than `retention_days` ago, from later runs too."""
    plan = Plan(Opposition(settings.home), EXPIRED, before=time.time() - settings.retention_days * 86400)
    with _only_reading(settings) if dry_run else _without_runs(settings) as (journal, manifests):
        old_runs = [manifest for manifest in manifests if manifest.started_at < plan.before]
        plan.companies = (decided := findings.companies_decided_before(journal, plan.before)).copy()
        audits = (run for run in old_runs if run.kind == "audit")
        plan.hosts.update(run.name for run in audits if RunFiles(settings.home, run.number).folder.exists())
        for batch in selection.all_batches(journal, old_runs):
            selection.note_companies(plan, batch.who)
        selection.complete(plan, journal, manifests)
        return Erased(len(plan.going or decided)) if dry_run else _apply(settings, plan, journal, manifests, {})


def delete_run(settings: Settings, run_id: str) -> None:
    """Its manifests, list and rows. What it found stays remembered, since other runs may rest on that."""
    with database.write_lock(settings.home), Journal(settings.home) as journal:
        attempts = journal.attempts(journal.manifest(run_id).run_id)
        if any(attempt.status == "running" for attempt in attempts):
            raise InputError(f"Run {run_id} is going. Cancel it first.")
        database.mark_for_rebuilding(settings.home)
        for attempt in attempts:
            runs.remove_run_folder(RunFiles(settings.home, attempt.number))
        with journal.transaction() as sql:
            sql.execute("DELETE FROM runs WHERE run_id = ?", (attempts[0].run_id,))
    database.publish(settings.home)


def _meanings(value: str, home: Path) -> list[Identifier]:
    identifier = identifier_in(value)
    if identifier is None:
        raise InputError(f"{value!r} is not an e-mail address, a phone number, a domain, a SIREN or a SIRET.")
    if identifier.kind == "domain":
        host = identifier.value
        is_shared = is_webmail(host) or listing_kind(host) or "/" in site_key(site_url(value) or f"https://{host}/")
        if is_shared or not has_known_suffix(host):
            raise InputError(f"{host} is not one company's domain. Give its e-mail address, phone number or SIREN.")
    digits = "".join(value.split())
    if len(digits) != NATIONAL_DIGITS or not digits.isdigit() or not may_be_phone(digits):
        return [identifier]
    # A SIREN, or a phone that a spreadsheet took the zero from. If the record cannot tell, neither is collected.
    with Journal(home) as journal:
        kinds = selection.held_as(digits, journal, journal.manifests())
    if len(kinds) > 1:
        raise InputError(f"{digits} is on record as a SIREN and as a phone. Write `siren {digits}` or 0{digits}.")
    return [Identifier(kind, digits) for kind in kinds or dict.fromkeys((identifier.kind, "phone"))]


def _erase_opposed(settings: Settings, plan: Plan, journal: Journal, manifests: list[Manifest]) -> Erased:
    # What ties a site to a SIREN may be erased before the rows are, so an erasure that is cut short leaves a note.
    note = journal.home / "erasing.txt"
    for site in note.read_text().split() if note.exists() else ():
        plan.add_opposed_site(site)
    for domain in domains.own_domains(plan, journal, manifests) if plan.by_siren else ():
        plan.oppose_domain(domain)
    pages.note_cached_sites(plan, journal.home)
    candidates = findings.opposed_findings(plan, journal)
    findings.note_opposed_findings(plan, candidates)
    if plan.by_siren:
        sites.note_indexed_sites(plan, journal.home)
        findings.expire_unattributed_contacts(journal)
        corrected = {
            one.company_id for one in corrections_in(journal)
            if one.field == "siren" and not one.rejects and plan.opposition.bars("siren", one.value)
        }  # fmt: skip
        for batch in selection.all_batches(journal, manifests):
            selection.note_opposed_rows(plan, batch, corrected)
    candidates |= findings.findings_at_opposed_sites(plan, journal)
    findings.note_barred_readings(plan, candidates)
    selection.complete(plan, journal, manifests)
    if aside := _set_aside(settings, plan, journal, manifests) if plan.by_siren else set():
        candidates |= findings.opposed_findings(plan, journal)
        findings.note_barred_readings(plan, candidates)
        selection.complete(plan, journal, manifests)
    plan.opposition.add("row", *plan.companies)
    with replacing(note) as draft:
        draft.write_text("\n".join(plan.opposed_sites))
    erased = _apply(settings, plan, journal, manifests, candidates)
    note.unlink()
    note_erased(journal.home, aside)
    return erased


def _set_aside(settings: Settings, plan: Plan, journal: Journal, manifests: list[Manifest]) -> set[str]:
    """Returns the entries to apply. Not those of earlier erasures: rows have been held against them since."""
    if left_over := among_set_aside(unerased(journal.home)):
        plan.pattern = ANY_TEXT  # the rows that had their values may be gone
    entries = left_over | belongings.set_belongings_aside(plan, settings, journal, manifests)
    note_unerased(journal.home, entries)
    plan.strict = plan.opposition.counting(entries)
    return entries


def _apply(
    settings: Settings, plan: Plan, journal: Journal, manifests: list[Manifest], candidates: findings.Candidates
) -> Erased:
    """Every store is listed here. Old runs go last: they say what has expired, if this is cut short and run again."""
    home = journal.home
    page_count, audit_count = pages.erase_from_cache(plan, home), files.erase_from_audits(plan, home)
    files.erase_from_logs(plan, home)
    files.erase_from_prefect(plan, home)
    sites.erase_from_index(plan, home)
    if plan.takes_rows:
        database.mark_for_rebuilding(home)
    recent = [run for run in manifests if run.started_at >= plan.before]
    rows = runs.erase_from_jobs(plan, home) + sum(runs.erase_from_run(plan, journal, run) for run in recent)
    companies = (plan.companies | plan.going | plan.named) - plan.staying
    finding_count = findings.erase_from_journal(plan, journal, candidates, companies) if plan.takes_rows else 0
    rows += sum(runs.erase_from_run(plan, journal, run) for run in manifests if run.started_at < plan.before)
    runs.remove_drafts(home)
    results, left = inbox.erase_from_results(plan, journal, manifests, settings.inbox_results)
    database.bring_up_to_date(journal)
    counts = (len(plan.going or companies), rows, finding_count, page_count, audit_count)
    return Erased(*counts, inbox_results=results, files_left=tuple(left))


@contextmanager
def _only_reading(settings: Settings) -> Iterator[tuple[Journal, list[Manifest]]]:
    with Journal(settings.home) as journal:
        yield journal, journal.manifests()


@contextmanager
def _without_runs(settings: Settings, state: str = "") -> Iterator[tuple[Journal, list[Manifest]]]:
    """A run holds rows in memory and would write them back, so none may be going."""
    again = "Run this command again"
    try:
        with database.write_lock(settings.home), Journal(settings.home) as journal:
            with suppress(database.DatabaseBusyError):  # said at the end, once the rest is erased
                recover(journal)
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

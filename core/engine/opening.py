"""Opening a run: refusing what can be refused before any work, and putting the rest on record."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from ...schemas.columns import output_columns, verification_columns
from ...schemas.errors import InputError, SiteproofError
from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ...schemas.stages import stage_names
from ..cells.batch import IS_COMPANY
from ..cells.plan import RULES_VERSION
from ..disk.files import file_hash
from ..lists import CompanyList, check_output_path, choose_columns, load_list, read_list, save_list
from ..register import CompanyFilter
from ..store.identities import company_ids
from ..store.journal import Journal
from ..store.rows import RunRows
from ..values.opposition import Opposition
from .enrichment import Enrichment
from .fed_back import without_outdated_output
from .record import Record, recorded_run

Source = Path | pl.DataFrame | CompanyList | CompanyFilter

# Prefect spends tens of milliseconds on a task, so batches grow with the list.
_BATCHES, _SMALLEST_BATCH, _LARGEST_BATCH = 10, 500, 20_000


@contextmanager
def open_enrichment(
    settings: Settings,
    source: Source,
    output: Path | None = None,
    stages: str | Sequence[str] | None = None,
    *,
    fresh: bool = False,
    verify: bool = False,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
    name: str | None = None,
    run_id: str | None = None,
) -> Iterator[Enrichment]:
    manifest = Manifest(kind="enrich", name=name or "list", stages=stage_names(stages), verify=verify)
    manifest.columns = (*output_columns(manifest.stages), *(verification_columns(manifest.stages) if verify else ()))
    manifest.run_id, manifest.rules_version = run_id or manifest.run_id, RULES_VERSION
    chosen = choose_columns(columns, manifest.columns)
    upgrade_notices = _finish_earlier_erasures(settings)
    listing = _listing_of(source, mapping, settings)
    path = source if isinstance(source, Path) else None
    manifest.rows = listing.table.height
    manifest.usable_rows = listing.companies.select(IS_COMPANY.sum()).item()
    manifest.batch_rows = batch_rows(manifest.rows)
    if path:
        manifest.name, manifest.input_path = name or path.name, str(path.absolute())
    manifest.input_hash = file_hash(path) if path else _frame_hash(listing.companies)
    if output:
        check_output_path(output, path, manifest.rows)
        manifest.output_path = str(output.absolute())
    with recorded_run(settings, manifest) as record:
        manifest.fresh_since = _fresh_since(record) if fresh else 0
        _identify_version_1_runs(record.journal)
        listing = without_outdated_output(listing, record.journal, manifest.stages, fresh, verify)
        manifest.notices = [*upgrade_notices, *listing.notices]
        run = Enrichment(settings, record, listing, chosen)
        try:
            run.start_workers()
            save_list(listing, record.files.input_draft)
            record.files.input_draft.rename(record.files.input)
            yield run
        finally:
            run.close()


def batch_rows(rows: int) -> int:
    return min(max(-(-rows // _BATCHES), _SMALLEST_BATCH), _LARGEST_BATCH)


def source_of(list_path: Path | None, companies: CompanyFilter | None, settings: Settings) -> Source:
    """What a flow's parameters name: a file, the kept input of an earlier run, or companies from the register."""
    _finish_earlier_erasures(settings)  # before a kept list is read, and so copied into the new run
    if list_path and not companies:
        return load_list(list_path) if list_path.is_relative_to(settings.home) and list_path.is_dir() else list_path
    if companies and not list_path:
        return companies
    raise InputError("Give either a list or a filter on the register.")


def _listing_of(source: Source, mapping: Mapping[str, str] | None, settings: Settings) -> CompanyList:
    if not isinstance(source, CompanyFilter):
        return source if isinstance(source, CompanyList) else read_list(source, mapping)
    from ..index.companies import list_companies  # loads DuckDB
    from ..register.listing import IncompleteListingError

    try:
        found, notices = list_companies(source, settings), []
    except IncompleteListingError as error:
        if error.found.is_empty():
            raise
        found, notices = error.found, [str(error)]
    if found.is_empty():
        raise InputError("The register has no open establishment of that trade in that place.")
    return replace(read_list(found), notices=notices)


def _finish_earlier_erasures(settings: Settings) -> list[str]:
    """Once after an upgrade, and before the run, since erasing is refused during one. Returns notices."""
    with Journal(settings.home) as journal:
        if not journal.read("SELECT 1 FROM erasure_owed"):
            return []
        if Opposition(settings.home):
            from ..store import erasure  # slow to load, and needed once

            try:
                erasure.erase_all_opposed(settings)
            except SiteproofError as error:
                return [f"What an earlier version kept of forgotten values is left for the next run to erase. {error}"]
        with journal.transaction() as sql:
            sql.execute("DELETE FROM erasure_owed")
    return []


def _identify_version_1_runs(journal: Journal) -> None:
    """Once, newest first, so that their companies keep the IDs that they were stored under."""
    if not (numbers := {number for (number,) in journal.read("SELECT number FROM unidentified_runs")}):
        return
    for manifest in (manifest for manifest in journal.manifests() if manifest.number in numbers):
        rows = RunRows(journal, manifest)
        with suppress(SiteproofError):  # an audit has no rows, and a damaged run none to give
            for number in rows.batch_numbers:
                stored = rows.batch(number)
                company_ids(journal, rows.input_batch(number).with_columns(listed_id=stored["company_id"]), stored)
    with journal.transaction() as sql:
        sql.execute("DELETE FROM unidentified_runs")


def _frame_hash(frame: pl.DataFrame) -> str:
    return hashlib.sha256(frame.write_csv().encode()).hexdigest()


def _fresh_since(record: Record) -> float:
    """A fresh run that was cut short is carried on, not started over."""
    this = record.manifest
    earlier = (m for m in record.journal.manifests(20) if m.input_hash == this.input_hash and m.number < this.number)
    last = next(earlier, None)
    cut_short = last and last.status in ("interrupted", "cancelled") and last.stages == this.stages
    return last.fresh_since if last and cut_short and last.fresh_since else this.started_at

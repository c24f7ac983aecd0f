"""A run's rows, rebuilt from its folder and the journal, whether it finished or not."""

import math

import polars as pl

from ...schemas.columns import output_columns
from ...schemas.errors import InputError
from ...schemas.manifest import Manifest
from ..engine import frames
from ..lists import CompanyList, load_list, merge
from ..values.opposition import Opposition
from .journal import Journal
from .redaction import redacted_rows
from .run_files import RunFiles


def batch_count(manifest: Manifest) -> int:
    return -(-manifest.rows // manifest.batch_rows)


def input_batch(manifest: Manifest, listing: CompanyList, number: int) -> pl.DataFrame:
    first_row = number * manifest.batch_rows
    companies = listing.companies.slice(first_row, manifest.batch_rows)
    return frames.first_frame(companies, frames.legs_of(manifest.stages), first_row)


def run_input(journal: Journal, manifest: Manifest) -> CompanyList:
    folder = RunFiles(journal.home, manifest.number).input
    if not folder.exists():
        raise InputError(f"Run {manifest.run_id} ({manifest.kind}) has no rows on record.")
    return load_list(folder)


def run_batch(journal: Journal, manifest: Manifest, listing: CompanyList, number: int) -> pl.DataFrame:
    """In the form of a finished batch. Rows that the run did not reach say so in their reasons."""
    files = RunFiles(journal.home, manifest.number)
    try:
        frame = pl.read_parquet(files.waiting_batch(number).read_bytes())
    except FileNotFoundError:
        frame = None
    # In this order, because a batch that finishes is written before its waiting file is removed.
    if files.batch(number).exists():
        return pl.read_parquet(files.batch(number).read_bytes())
    frame = input_batch(manifest, listing, number) if frame is None else up_to_date(journal, manifest, frame)
    for leg in frames.legs_of(manifest.stages):
        frame = frames.with_fallbacks(frame, leg)
    return frame


def up_to_date(journal: Journal, manifest: Manifest, waiting: pl.DataFrame) -> pl.DataFrame:
    """Rows of a waiting batch, with what the run has found since it was written."""
    leg = next(leg for leg in frames.legs_of(manifest.stages) if leg.name == waiting["leg"][0])
    own_findings = journal.known_cells(frames.open_keys(waiting), manifest.number, since=math.inf)
    return frames.with_findings(waiting, leg, own_findings).drop("key", "leg")


def run_state(journal: Journal, manifest: Manifest, listing: CompanyList) -> pl.DataFrame:
    return pl.concat(run_batch(journal, manifest, listing, number) for number in range(batch_count(manifest)))


def run_output(journal: Journal, manifest: Manifest, listing: CompanyList, state: pl.DataFrame) -> pl.DataFrame:
    """The user's table, enriched, with the opposition list applied."""
    given = listing.companies
    found = state.select(
        pl.when(pl.lit(given[name].is_null())).then(name).alias(name)
        if name in given and not name.endswith("_match")
        else name
        for name in output_columns(manifest.stages)
    )
    return merge(listing, redacted_rows(Opposition(journal.home), found), manifest.stages)

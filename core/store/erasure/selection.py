"""Which rows an erasure takes: whole companies, and what others read from a site that is not to be read."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import polars as pl

from ....schemas.manifest import Manifest
from ....schemas.stages import READERS, STAGES
from ...cells.batch import IS_COMPANY, first_frame
from ...cells.frames import passing
from ...lists.cells import as_text
from ...proof.set_aside import is_set_aside
from ...values.opposition import Kind
from ..journal import Journal
from ..rows import RunRows
from .plan import Plan, key_of_site

# From the search for a site onwards, stages answer from its pages.
SITE_STAGES = list(STAGES.values())[list(STAGES).index("site_finder") :]
_READING = f"finding_{READERS}"
_IDS = ("listed_id", "resolved_id")
_SIREN = pl.coalesce("siren", pl.col("siret").str.head(9))
_HAS_NO_NAME = pl.col("nom").is_null() & pl.col("enseigne").is_null()


@dataclass(frozen=True)
class Batch:
    cells: pl.DataFrame  # as stored
    who: pl.DataFrame  # for the same rows, what tells whose they are


def batches_of(rows: RunRows) -> Iterator[Batch]:
    """Finished or not. An audit has none."""
    for number in rows.batch_numbers if rows.exist() else ():
        # In format 1, namesakes could share a company_id, so only the ID as listed tells them apart.
        yield _batch(rows.batch(number), rows.input_batch(number), has_own_ids=bool(rows.manifest.columns))


def all_batches(journal: Journal, manifests: list[Manifest]) -> Iterator[Batch]:
    return (batch for manifest in manifests for batch in batches_of(RunRows(journal, manifest)))


def batch_of_list(companies: pl.DataFrame) -> Batch:
    given = first_frame(companies)
    return _batch(given, given, has_own_ids=False)


def _batch(cells: pl.DataFrame, given: pl.DataFrame, *, has_own_ids: bool) -> Batch:
    is_company = pl.lit(given.select(IS_COMPANY).to_series()) | IS_COMPANY
    who = cells.select(
        "row", "company_id", "siret", "site_web", pl.col("^finding_.*$"),
        siren=_SIREN,
        siren_site="siren_site" if "siren_site" in cells else pl.lit(None, pl.String),
        has_no_name=_HAS_NO_NAME,
        listed_id=pl.when(is_company).then(pl.lit(given["listed_id"])),
        resolved_id=pl.when(is_company & has_own_ids).then("company_id"),
    )  # fmt: skip
    return Batch(cells, who)


def matching_rows(plan: Plan, frame: pl.DataFrame) -> pl.Series:
    flags = pl.repeat(False, frame.height, eager=True)
    if plan.pattern:
        for column in frame:
            flags |= as_text(column).str.to_lowercase().str.contains(plan.pattern.pattern).fill_null(False)
    return flags


def _has_opposed(plan: Plan, sirens: pl.Series) -> pl.Series:
    return passing(sirens, lambda siren: plan.by_siren and plan.opposition.bars("siren", siren))


def note_opposed_rows(plan: Plan, batch: Batch, corrected: set[str]) -> None:
    """Those that show an opposed SIREN, were `corrected` to one, or that an erasure cut short had picked out."""
    who = batch.who
    is_its_own = _has_opposed(plan, who["siren_site"])
    was_picked = passing(who["listed_id"], partial(plan.opposition.bars, "row")) | who["company_id"].is_in(corrected)
    opposed = who.filter(_has_opposed(plan, who["siren"]) | (who["siren"].is_null() & (is_its_own | was_picked)))
    note_companies(plan, opposed)
    for url in who.filter(is_its_own)["site_web"]:
        plan.add_opposed_site(url)
    plan.company_sites.update(filter(None, map(key_of_site, opposed["site_web"].unique())))


def note_companies(plan: Plan, who: pl.DataFrame) -> None:
    plan.companies.update(id_ for column in _IDS for id_ in who[column].drop_nulls())
    plan.sirets.update(who["siret"].drop_nulls())


def goes_whole(plan: Plan, batch: Batch) -> pl.Series:
    who, is_going = batch.who, plan.companies.__contains__
    is_named = passing(who["listed_id"], is_going) | passing(who["resolved_id"], is_going)
    if plan.opposed_sites:  # a row that gives only its site
        is_named |= who["has_no_name"] & passing(who["site_web"], lambda url: key_of_site(url) in plan.opposed_sites)
    if plan.pattern:  # a row with another SIREN is another company, however alike
        is_named = _has_opposed(plan, who["siren"]) | (who["siren"].is_null() & is_named)
    return is_named | passing(who["siret"], plan.sirets.__contains__)


def is_unidentified(who: pl.DataFrame) -> pl.Series:
    return who["siren"].is_null() & who["siren_site"].is_null()


def loses_site(plan: Plan, batch: Batch) -> pl.Series:
    """The site of an erased company is taken from a row that has no SIREN to say that it is another's."""
    who = batch.who
    if not plan.pattern:
        return pl.repeat(False, who.height, eager=True)
    is_shared = who["siren"].is_null() & passing(who["site_web"], lambda url: key_of_site(url) in plan.company_sites)
    if plan.strict:
        is_shared |= is_unidentified(who) & passing(who["site_web"], partial(is_set_aside, plan.strict))
    # Its own address may only redirect to the site.
    was_read_there = _READING in who and passing(who[_READING], plan.barred_readings.__contains__)
    return passing(who["site_web"], plan.bars_site) | is_shared | was_read_there


def complete(plan: Plan, journal: Journal, manifests: list[Manifest]) -> None:
    """Adds the other IDs, the findings and the sites of the rows picked, until those lead to no further row."""
    while True:
        plan.going, plan.staying, known = set(), set(), len(plan.companies) + len(plan.sirets)
        for batch in all_batches(journal, manifests if plan.takes_rows else []):
            whole = goes_whole(plan, batch)
            gone, stripped = batch.who.filter(whole), batch.who.filter(loses_site(plan, batch))
            plan.going.update(gone["company_id"])
            plan.staying.update(batch.who.filter(~whole & pl.col("listed_id").is_not_null())["company_id"])
            note_companies(plan, gone)
            for url in gone["site_web"].unique():
                plan.add_site(url)
            for spec in (spec for spec in STAGES.values() if spec.finding in batch.who):
                plan.findings.update(gone[spec.finding].drop_nulls())
                plan.findings.update(stripped[spec.finding].drop_nulls() if spec in SITE_STAGES else ())
        if known == len(plan.companies) + len(plan.sirets):
            return


def held_as(nine_digits: str, journal: Journal, manifests: list[Manifest]) -> set[Kind]:
    """Whether the rows on record hold them as a SIREN, as a phone number, or both."""
    kinds: set[Kind] = set()
    for batch in all_batches(journal, manifests):
        if nine_digits in batch.who["siren"] or nine_digits in batch.who["siren_site"]:
            kinds.add("siren")
        if batch.cells["telephone"].str.replace_all(r"\D", "").str.ends_with(nine_digits).any():
            kinds.add("phone")
    return kinds

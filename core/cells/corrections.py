"""What a person's corrections do to rows: before the stages, and again whenever stored rows are read."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from ...schemas import reasons
from ...schemas.columns import INPUT_COLUMNS, TRACKED_COLUMNS, origin_column, verification_columns
from ...schemas.records import Correction, Origin
from ...schemas.stages import REGISTER, STAGES, StageSpec
from ..values.hosts import site_key
from .batch import ids_of, joined
from .frames import with_rows

Row = dict[str, Any]
COMPANY_NAME = pl.coalesce("nom", "enseigne", "nom_legal", "site_web", "siren")
WAS_CORRECTED = pl.any_horizontal(
    pl.col("rejected").is_not_null(), pl.col(*map(origin_column, TRACKED_COLUMNS)).eq_missing(Origin.CORRECTED.value)
)
_SHAPES = {"siren": r"\d{9}$", "telephone": r"\+", "email": "[^/]+@"}


def listed_as(frame: pl.DataFrame) -> pl.Series:
    """The name and place of rows as given: all that tells a company whose SIREN is in dispute."""
    name = pl.coalesce("nom", "enseigne", "site_web", "siren")
    return ids_of(frame.select(joined(name, "adresse", "code_postal", "ville").str.to_lowercase()).to_series())


def compared_form(column: str, value: str) -> str:
    return site_key(value) if column == "site_web" else value.lower()


def compared_cell(correction: Correction) -> tuple[str, str]:
    return correction.field, compared_form(correction.field, correction.value)


def by_listing(frame: pl.DataFrame, corrections: Sequence[Correction]) -> pl.DataFrame:
    """For rows that no stage has touched yet."""
    own = [correction for correction in corrections if correction.listed_as]
    return _corrected(frame, listed_as(frame), [(c.listed_as, c) for c in own]) if own else frame


def by_company(frame: pl.DataFrame, corrections: Sequence[Correction]) -> pl.DataFrame:
    own = [(correction.company_id, correction) for correction in corrections if not correction.listed_as]
    return _corrected(frame, frame["company_id"], own) if own else frame


def in_stored_rows(
    frame: pl.DataFrame, corrections: Sequence[Correction], given: pl.DataFrame | None = None
) -> pl.DataFrame:
    """`given` has the same rows as the list gave them, for the cells whose correction was undone."""
    frame = _without_undone(frame, corrections, given)
    # A disputed ID is also that of its true owner's rows, so for those corrections the name must agree too.
    if disputed := [(f"{one.company_id} {one.company}", one) for one in corrections if one.listed_as]:
        frame = _corrected(frame, frame.select(pl.col("company_id") + " " + COMPANY_NAME).to_series(), disputed)
    return by_company(frame, corrections).with_columns(
        pl.coalesce(name, pl.when(pl.col(spec.match).is_in(reasons.BY_A_PERSON)).then(pl.lit(value)))
        for spec in STAGES.values() if spec.match in frame for name, value in spec.fallback.items()
    )  # fmt: skip


def _without_undone(frame: pl.DataFrame, corrections: Sequence[Correction], given: pl.DataFrame | None) -> pl.DataFrame:
    """A run keeps the corrections that held when it was made, and what it found by way of them."""
    positions = frame.select(WAS_CORRECTED).to_series().arg_true()
    # A row's ID changes with its SIREN, and an ID may have been joined to another since: the name tells then.
    in_force = {(who, *compared_cell(one), one.rejects) for one in corrections for who in (one.company_id, one.company)}
    rows = frame[positions].with_columns(company=COMPANY_NAME).to_dicts()
    for row, position in zip(rows, positions, strict=True):
        for field, value, rejects in _marks(row):
            is_undone = not any((row[who], field, value, rejects) in in_force for who in ("company_id", "company"))
            if is_undone and not (rejects and row[origin_column(field)] in (Origin.GIVEN, Origin.CORRECTED)):
                _undo(row, field, {} if given is None else given.row(position, named=True))
    return with_rows(frame, positions, rows)


def _marks(row: Row) -> list[tuple[str, str, bool]]:
    """The field and value of each correction that its run applied, and whether it rejects."""
    right = (name for name in TRACKED_COLUMNS if row[name] and row[origin_column(name)] == Origin.CORRECTED)
    marks = [(name, compared_form(name, row[name]), False) for name in right]
    for value in (row["rejected"] or "").split():
        field = next((name for name, shape in _SHAPES.items() if re.match(shape, value)), "site_web")
        marks.append((field, value, True))
    return marks


def _undo(row: Row, field: str, given: Row) -> None:
    owner = _owner(field)
    _withdraw(row, owner, field, reasons.UNDONE)
    for name in (field, "siret") if owner.identifies else (field,):
        row[name] = given.get(name)
        row[origin_column(name)] = row[name] and Origin.GIVEN.value
    if row.get(owner.match):
        row[owner.match] = reasons.UNDONE


def _corrected(
    frame: pl.DataFrame, subjects: pl.Series, corrections: Sequence[tuple[str | None, Correction]]
) -> pl.DataFrame:
    by_subject = defaultdict(list)
    for subject, correction in corrections:
        by_subject[subject].append(correction)
    positions = subjects.is_in(list(by_subject)).arg_true()
    rows = frame[positions].to_dicts()
    for row, subject in zip(rows, subjects.gather(positions), strict=True):
        # A SIREN or a site takes with it what followed from it, so those come first.
        for correction in sorted(by_subject[subject], key=lambda one: TRACKED_COLUMNS.index(one.field)):
            _correct(row, correction)
    return with_rows(frame, positions, rows)


def _owner(field: str) -> StageSpec:
    return next(spec for spec in reversed(STAGES.values()) if field in spec.columns)


def _correct(row: Row, correction: Correction) -> None:
    field, value = compared_cell(correction)
    is_that_value = row[field] is not None and compared_form(field, row[field]) == value
    if correction.rejects and value not in (rejected := (row["rejected"] or "").split()):
        row["rejected"] = " ".join([*rejected, value])
    if correction.rejects and row.get("emails"):
        row["emails"] = ";".join(other for other in row["emails"].split(";") if other != value) or None
    if correction.rejects and not is_that_value:
        return
    owner = _owner(field)
    if correction.rejects or not is_that_value:
        _withdraw(row, owner, field, reasons.WITHDRAWN)
    row[field] = None if correction.rejects else correction.value
    row[origin_column(field)] = None if correction.rejects else Origin.CORRECTED.value
    if row.get(owner.match) and not (owner.identifies and is_that_value):
        row[owner.match] = reasons.REJECTED if correction.rejects else reasons.CORRECTED


def _withdraw(row: Row, owner: StageSpec, field: str, reason: str) -> None:
    """What was found with the old value, or by way of it."""
    specs = list(STAGES.values())
    for spec in specs[specs.index(owner) :] if owner.leads_to_site else [owner]:
        if spec is not owner and row.get(spec.match) in (None, spec.filled_reason, *reasons.NO_CONTACT):
            continue
        # Open data is joined on the register's entry, and owes nothing to the site.
        found = (Origin.OBSERVED, Origin.JOINED) if owner is REGISTER else (Origin.OBSERVED,)
        cells = [name for name in spec.columns if name in row and name != field]
        doomed = [name for name in cells if name not in INPUT_COLUMNS or _origin(row, spec, name) in found]
        if spec is owner and owner.identifies:
            doomed.append("siret")  # it starts with the old SIREN
        for name in (*doomed, *map(origin_column, doomed), *verification_columns((spec.name,))):
            if name in row:
                row[name] = None
        if spec is not owner and (spec.checks is None or spec.checks in doomed or row[spec.checks] is None):
            row[spec.match] = reason


def _origin(row: Row, spec: StageSpec, name: str) -> str | None:
    """Rows of format 1 have no origins, but their reasons tell a found cell from a given one."""
    was_found = name == spec.checks and row.get(spec.match) != spec.filled_reason
    return row.get(origin_column(name)) or (Origin.OBSERVED if was_found else None)

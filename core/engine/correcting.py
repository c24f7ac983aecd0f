"""Taking a person's word on a company: finding which one is meant, and putting the correction on record."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from ...schemas.errors import InputError
from ...schemas.records import Correction
from ...schemas.settings import Settings
from ..cells.corrections import COMPANY_NAME, compared_cell, compared_form, listed_as
from ..lists import read_list
from ..store.corrections import add_correction, corrections_in, remove_corrections
from ..store.database import publish, reading
from ..store.explaining import matching_companies
from ..store.identifiers import identifier_in
from ..store.journal import Journal
from ..store.redaction import bars_cell
from ..store.rows import RunRows
from ..values.emails import normal_email
from ..values.opposition import Opposition
from ..values.phones import e164
from ..values.sirens import normal_siren
from ..values.urls import has_known_suffix, host_of, site_url

Target = str | tuple[str, int]  # a query, as for `why`, or a run's ID and a row's number from 0
Claim = tuple[str, str, bool]  # a field, a value as typed, and whether that value is wrong

MOST_FILE_ROWS = 20_000
_FIELD_OF_KIND = {"domain": "site_web", "email": "email", "phone": "telephone", "siren": "siren"}
_FIELD_NAMES = {
    "site_web": "a web address",
    "email": "an e-mail address",
    "telephone": "a phone number",
    "siren": "a SIREN",
}
_CANDIDATES_SHOWN = 8


@dataclass
class _Subject:
    """A company, by the row in which it was last listed."""

    rows: RunRows
    number: int

    @cached_property
    def cells(self) -> dict[str, Any]:
        row = self.rows.read([self.number])
        return row.with_columns(company=COMPANY_NAME).row(0, named=True)

    @cached_property
    def listed_as(self) -> str:
        return str(listed_as(self.rows.listing.companies[self.number]).item())

    def owns(self, correction: Correction) -> bool:
        if correction.listed_as:
            return correction.listed_as == self.listed_as
        return bool(correction.company_id == self.cells["company_id"])


def correct(
    settings: Settings,
    target: Target,
    *,
    site: str | None = None,
    email: str | None = None,
    telephone: str | None = None,
    siren: str | None = None,
    reject: Sequence[str] | str = (),
    undo: bool = False,
) -> list[Correction]:
    """Returns the corrections made. With `undo`, those removed: the ones named, or else all the company's."""
    right = {"site_web": site, "email": email, "telephone": telephone, "siren": siren}
    claims = [(field, value, False) for field, value in right.items() if value is not None]
    claims += [_rejection(value) for value in ([reject] if isinstance(reject, str) else reject)]
    if not claims and not undo:
        raise InputError("Give the right site, e-mail, phone or SIREN, a value to reject, or ask to undo.")
    with _correcting(settings) as corrector:
        subject = corrector.subject(target)
        corrections = corrector.corrections(subject, claims)
        if not undo:
            return corrector.add(corrections)
        named = set(map(compared_cell, corrections))
        made = [one for one in corrections_in(corrector.journal) if subject.owns(one)]
        if not (undone := [one for one in made if not named or compared_cell(one) in named]):
            raise InputError(f"{subject.cells['company']} has no such correction.")
        remove_corrections(corrector.journal, undone)
        return undone


def correct_rows(
    settings: Settings, run_id: str, claims: Mapping[tuple[int, str], Sequence[Claim]], undone: list[Correction]
) -> dict[tuple[int, str], list[Correction]]:
    """`claims` are by a row's number and the label that an error gives it. One in doubt, and nothing is done."""
    with _correcting(settings) as corrector:
        rows, made = RunRows(corrector.journal, corrector.journal.manifest(run_id)), {}
        for (number, label), said in claims.items():
            try:
                made[number, label] = corrector.corrections(_Subject(rows, number), said)
            except InputError as error:
                raise InputError(f"{label}: {error} Nothing was recorded.") from None
        corrector.add([one for corrections in made.values() for one in corrections], undone)
        return made


def corrections_of(settings: Settings, run_id: str, row: int) -> list[Correction]:
    with Journal(settings.home) as journal:
        subject = _Subject(RunRows(journal, journal.manifest(run_id)), row)
        return [correction for correction in corrections_in(journal) if subject.owns(correction)]


def correct_from_file(settings: Settings, path: Path) -> list[Correction]:
    """Each row names a company, and gives right values or a `reject` cell. One row in doubt, and nothing is done."""
    listing = read_list(path)
    if listing.table.height > MOST_FILE_ROWS:
        raise InputError(f"{path} has more than {MOST_FILE_ROWS:,} rows. Keep only those that you corrected.")
    headers = {header.strip().lower(): header for header in listing.table.columns}
    extra = {name: listing.table[headers[name]].cast(pl.String) for name in ("company_id", "reject") if name in headers}
    with _correcting(settings) as corrector:
        corrections = []
        for line, cells in zip(
            listing.lines, listing.companies.with_columns(**extra).iter_rows(named=True), strict=True
        ):
            try:
                corrections += corrector.corrections_in_row(cells)
            except InputError as error:
                raise InputError(f"Line {line} of {path.name}: {error} Nothing was corrected.") from None
        return corrector.add(corrections)


def _rejection(value: str) -> Claim:
    if (identifier := identifier_in(value)) is None:
        raise InputError(f"{value!r} is not a site, an e-mail address, a phone number or a SIREN.")
    return _FIELD_OF_KIND[identifier.kind], value, True


def _normal_form(field: str, typed: str, country: str) -> str:
    if field == "site_web":
        value = url if (url := site_url(typed.strip())) and has_known_suffix(host_of(url)) else None
    elif field == "telephone":
        value = e164(typed, country)
    else:
        value = normal_email(typed) if field == "email" else normal_siren(typed)
    if value is None:
        raise InputError(f"{typed!r} is not {_FIELD_NAMES[field]}.")
    return value


class _Corrector:
    def __init__(self, journal: Journal) -> None:
        self.journal, self._opposition = journal, Opposition(journal.home)
        self._runs: dict[int, RunRows] = {}

    def subject(self, target: Target) -> _Subject:
        if not isinstance(target, str):
            rows = RunRows(self.journal, self.journal.manifest(target[0]))
            if not 0 <= target[1] < rows.manifest.rows:
                raise InputError(f"That run has no row {target[1]}.")
            return _Subject(rows, target[1])
        if not (found := self._matching(target)):
            raise InputError(f"No company on record matches {target!r}. Enrich a list that has it first.")
        # A row whose SIREN was corrected has had two IDs.
        if len(found) > _CANDIDATES_SHOWN or len({subject.cells["listed_id"] for subject in found}) > 1:
            parts = ("company_id", "company", "adresse", "code_postal", "ville", "site_web")
            shown = ("  " + ", ".join(filter(None, map(one.cells.get, parts))) for one in found[:_CANDIDATES_SHOWN])
            raise InputError("\n".join([f"Several companies match {target!r}. Give the ID of one:", *shown]))
        return found[0]

    def _matching(self, query: str) -> list[_Subject]:
        with reading(self.journal.home) as database:
            places = _last_rows(database, query.strip())
        if any(run not in self._runs for run, _ in places):
            self._runs = {run.number: RunRows(self.journal, run) for run in self.journal.manifests()}
        return [_Subject(self._runs[run], row - 1) for run, row in places]

    def corrections(self, subject: _Subject, claims: Sequence[Claim]) -> list[Correction]:
        cells = subject.cells
        if cells["company"] is None:
            raise InputError("That row names no company.")
        return [
            Correction(
                cells["company_id"], subject.listed_as if field == "siren" else None, cells["company"], field,
                _normal_form(field, typed, cells["pays"] or "FR"), rejects, time.time(),
            )
            for field, typed, rejects in claims
        ]  # fmt: skip

    def corrections_in_row(self, cells: Mapping[str, str | None]) -> list[Correction]:
        """A value that the store already has is no correction, so an edited output can be given whole."""
        name = cells["nom"] or cells["enseigne"]
        by_name = name and " ".join(filter(None, (name, cells["ville"] or cells["code_postal"])))
        queries = list(filter(None, (cells.get("company_id"), cells["siret"], by_name, cells["siren"])))
        if not queries:
            return []
        subject = next((found[0] for query in queries if len(found := self._matching(query)) == 1), None)
        subject = subject or self.subject(by_name or queries[0])
        claims = [(field, value, False) for field in _FIELD_NAMES if (value := cells[field])]
        claims += [_rejection(value) for value in (cells.get("reject") or "").split(";") if value.strip()]
        given = subject.rows.listing.companies.row(subject.number, named=True)
        return [
            one
            for one in self.corrections(subject, claims)
            if one.rejects or all(_differs(one, known[one.field]) for known in (subject.cells, given))
        ]

    def add(self, corrections: list[Correction], undone: Sequence[Correction] = ()) -> list[Correction]:
        for one in corrections:
            if bars_cell(self._opposition, one.field, one.value):
                raise InputError(f"{one.value} is on the opposition list, and cannot be stored.")
        remove_corrections(self.journal, list(undone))
        for one in sorted(corrections, key=lambda one: one.listed_as is not None):
            add_correction(self.journal, one)
        return corrections


def _differs(correction: Correction, known: str | None) -> bool:
    return not known or compared_form(correction.field, known) != compared_form(correction.field, correction.value)


def _last_rows(database: DuckDBPyConnection, query: str) -> list[tuple[int, int]]:
    """The run and row in which each matching company was last listed."""
    if re.fullmatch(r"[0-9a-f]{16}", query):
        condition, values = "company_id = ?", [query]
    elif re.fullmatch(r"\d{14}", digits := query.replace(" ", "")):
        condition, values = "siret = ?", [digits]
    else:
        values = matching_companies(database, query, holders_only=True)[: _CANDIDATES_SHOWN + 1]
        condition = f"company_id IN ({', '.join('?' * len(values)) or 'NULL'})"
    return database.execute(
        f"""SELECT max(run_number), arg_max(list_row, run_number) FROM store.list_rows WHERE {condition}
            GROUP BY company_id ORDER BY 1 DESC, 2""",
        values,
    ).fetchall()


@contextmanager
def _correcting(settings: Settings) -> Iterator[_Corrector]:
    publish(settings.home)
    with Journal(settings.home) as journal:
        yield _Corrector(journal)
    publish(settings.home)

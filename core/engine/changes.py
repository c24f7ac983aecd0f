"""What a run would change in the user's list: the rows to import back, and the proof of each new value."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import polars as pl

from ...schemas import reasons
from ...schemas.columns import TRACKED_COLUMNS, check_column, new_column, origin_column
from ...schemas.records import Check, Origin
from ...schemas.stages import STAGES
from ..cells.corrections import COMPANY_NAME, compared_form
from ..lists.cells import as_text
from ..lists.headers import unique_headers, unmarked
from ..store.corrections import corrections_in
from ..store.journal import Journal
from ..store.rows import RunRows

FROM_THE_LIST = "déduit de la liste"
_IN_PLACE_OF_A_KEY = ("nom", "enseigne", "adresse", "code_postal", "ville")
_CELL = {"row": pl.Int64} | dict.fromkeys(("column", "entreprise", "old", "new", "preuve", "source", "date"), pl.String)


def columns_to_import(run: RunRows, chosen: Sequence[str] | None) -> list[str]:
    """By default those that the list has. One with no site, e-mail, phone or identifier has come for them."""
    values = [name for name in run.columns if any(name in STAGES[stage].columns for stage in run.manifest.stages)]
    if chosen is not None:
        return [name for name in chosen if name in values]
    own = [name for name in run.listing.headers if name in values]
    return own if set(own) & set(TRACKED_COLUMNS) else own + [name for name in TRACKED_COLUMNS if name in values]


class Changes:
    """The cells that gained a value, were given a better one, or were proved outdated."""

    def __init__(self, journal: Journal, run: RunRows, columns: Sequence[str], wanted: Iterable[pl.Series]) -> None:
        """`wanted` has a mask for each of the run's batches."""
        self._journal, self._run, self._listing, self._columns = journal, run, run.listing, columns
        self._corrected_at = {(one.company_id, one.field): one.made_at for one in corrections_in(journal)}
        parts = [
            self._changed_cells(name, rows, output, mask)
            for rows, output, mask in zip(run.batches(), run.output_batches(), wanted, strict=True)
            for name in columns
        ]
        self._cells = pl.concat([pl.DataFrame(schema=_CELL), *parts]).sort("row", maintain_order=True)

    def to_import(self, key: str | None) -> pl.DataFrame:
        """A cell that did not change keeps its value, since some CRMs take an empty one for an erasure."""
        cells = self._cells.drop_nulls("new")
        rows = cells["row"].unique(maintain_order=True)
        table = self._listing.table[rows]
        naming = [header for name, header in self._listing.headers.items() if name in _IN_PLACE_OF_A_KEY]
        columns = {header: table[header] for header in ([key] if key else naming or table.columns[:1])}
        for name in self._columns:
            if (changed := cells.filter(column=name)).is_empty():
                continue
            values = rows.replace_strict(changed["row"], changed["new"], default=None, return_dtype=pl.String)
            header = self._listing.headers.get(name, name)
            if header == key:  # the CRM must still find the row by its old value
                header = new_column(name)
            elif name in self._listing.headers:
                values = values.fill_null(as_text(table[header]))
            columns[header] = values
        return pl.DataFrame(columns)

    def log(self, key: str | None) -> pl.DataFrame:
        """One row for each cell."""
        headers = {name: unmarked(header) for name, header in self._listing.headers.items()}
        log = self._cells.select(
            self._listing.lines.gather(self._cells["row"]).alias("ligne"),
            "entreprise",
            pl.col("column").replace(headers).alias("colonne"),
            pl.col("old").alias("ancienne_valeur"),
            pl.col("new").alias("nouvelle_valeur"),
            "preuve", "source", "date",
        )  # fmt: skip
        columns = [self._listing.table[key].gather(self._cells["row"]), *log] if key else list(log)
        return pl.DataFrame(dict(zip(unique_headers([column.name for column in columns]), columns, strict=True)))

    def _changed_cells(self, name: str, rows: pl.DataFrame, output: pl.DataFrame, mask: pl.Series) -> pl.DataFrame:
        def cells(frame: pl.DataFrame, header: str | None) -> pl.Series:
            return as_text(frame[header]) if header in frame.columns else pl.Series(dtype=pl.String).clear(rows.height)

        header = self._listing.headers.get(name)
        old, written = cells(self._listing.table[rows["row"]], header), cells(output, header or name)
        rows = rows.with_columns(
            entreprise=COMPANY_NAME,
            given=cells(self._listing.companies[rows["row"]], name),
            old=old,
            new=pl.coalesce(cells(output, new_column(name)), pl.when(written.ne_missing(old)).then(written)),
        )
        is_outdated = cells(output, check_column(name)).eq_missing(Check.OUTDATED.value)
        if name in TRACKED_COLUMNS:  # rejected by a person, or proved to be another company's
            is_outdated |= rows["given"].is_not_null() & rows[name].is_null()
        changed = rows.filter(mask & (rows["new"].is_not_null() | is_outdated)).iter_rows(named=True)
        return pl.DataFrame([row | {"column": name} | self._proof(name, row) for row in changed], schema=_CELL)

    def _proof(self, name: str, row: dict[str, Any]) -> dict[str, str | None]:
        origin, ran_at = row.get(origin_column(name)), self._run.manifest.started_at
        if origin == Origin.CORRECTED:
            return {"preuve": reasons.CORRECTED, "date": _day(self._corrected_at.get((row["company_id"], name)))}
        if row["new"] is not None and row["new"] == row["given"]:
            return {"preuve": FROM_THE_LIST, "date": _day(ran_at)}
        if row["new"] is None and compared_form(name, row["given"]) in (row["rejected"] or "").split():
            return {"preuve": reasons.REJECTED, "date": _day(self._corrected_at.get((row["company_id"], name)))}
        writers = [STAGES[stage] for stage in self._run.manifest.stages if name in STAGES[stage].columns]
        spec = next((spec for spec in writers if spec.joins == (origin == Origin.JOINED)), writers[0])
        facts = self._journal.evidence_of(row[spec.finding]).get(spec.name, []) if row[spec.finding] else []
        # A value rests on a fact that was accepted, and an outdated one with no replacement on one that was not.
        value = row["new"] or row["given"]
        fact = max(
            facts, key=lambda one: (one.accepted == bool(row["new"]), one.value == value, bool(one.url)), default=None
        )
        return {
            "preuve": row[spec.match],
            "source": (fact.url or fact.note) if fact else None,
            "date": _day(fact.observed_at if fact else ran_at),
        }


def _day(moment: float | None) -> str | None:
    return datetime.fromtimestamp(moment, UTC).astimezone().date().isoformat() if moment else None

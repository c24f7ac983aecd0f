"""Putting a run's rows into the user's table. A cell that the user filled is never changed."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import polars as pl

from ...schemas.columns import DUPLICATE_OF, TRACKED_COLUMNS, check_column, new_column, origin_column
from ...schemas.records import Check, Origin
from ..lists import CompanyList
from ..lists.cells import as_text, is_empty
from .batch import IS_COMPANY
from .duplicates import duplicate_lines

Redact = Callable[[pl.DataFrame], pl.DataFrame]


def redacted_finds(rows: pl.DataFrame, given: pl.DataFrame, columns: Sequence[str], redact: Redact) -> pl.DataFrame:
    """The rows with `redact` applied to what stages found, and not to what the list gave."""
    is_given = {name: rows[name].eq_missing(given[name]) for name in columns if name in given and not _is_reason(name)}
    found = redact(rows.select(pl.when(~is_given[name]).then(name) if name in is_given else name for name in columns))
    return rows.with_columns(rows[c.name].zip_with(is_given[c.name], c) if c.name in is_given else c for c in found)


def _is_reason(column: str) -> bool:
    return column.endswith("_match")


class OutputTable:
    """The user's table with its empty cells filled, then the new columns. Built a batch at a time."""

    def __init__(self, listing: CompanyList, rows: pl.LazyFrame, columns: Sequence[str], *, annotate: bool) -> None:
        """With `annotate`, replacements and duplicates get columns of their own if there are any."""
        self._listing, self._columns = listing, list(columns)
        # A column of numbers or dates becomes text only when text is put in it.
        typed = [name for name in columns if name in listing.headers and not self._is_text(name)]
        self._as_text = {name for name in typed if self._fills(self._whole(rows, name), 0).any()}
        self._annotations = list(self._annotated(rows)) if annotate else []

    def batches(self, batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        start = 0
        for rows in batches:
            yield self._filled(rows, start)
            start += rows.height

    def _annotated(self, rows: pl.LazyFrame) -> Iterator[pl.Series]:
        replaceable = [name for name in TRACKED_COLUMNS if name in self._listing.headers]
        for name in replaceable:
            values = self._whole(rows, name)
            if self._replacements(values, 0).count() and new_column(name) not in self._columns:
                self._columns.append(new_column(name))
        # An earlier output's annotations say nothing of the cells as they are now.
        earlier = (annotation(name) for name in replaceable for annotation in (check_column, new_column))
        self._columns += [name for name in earlier if name in self._listing.table and name not in self._columns]
        duplicates = duplicate_lines(rows, self._listing.lines)
        if duplicates.count() or DUPLICATE_OF in self._listing.table:
            yield duplicates

    @staticmethod
    def _whole(rows: pl.LazyFrame, name: str) -> pl.Series:
        return rows.select(name).collect().to_series()

    def _is_text(self, name: str) -> bool:
        return self._listing.table[self._listing.headers[name]].dtype == pl.String

    def _typed(self, name: str, start: int, length: int) -> pl.Series:
        return as_text(self._listing.table[self._listing.headers[name]].slice(start, length))

    def _is_blank(self, name: str, start: int, length: int) -> pl.Series:
        if name not in self._listing.headers:
            return pl.repeat(True, length, eager=True)
        return pl.select(is_empty(pl.lit(self._typed(name, start, length)), name)).to_series()

    def _fills(self, values: pl.Series, start: int) -> pl.Series:
        is_open = _is_reason(values.name) or self._is_blank(values.name, start, len(values))
        return values.is_not_null() & is_open

    def _replacements(self, values: pl.Series, start: int) -> pl.Series:
        """Where the user's cell holds something else: an outdated value, or text that is no such value."""
        given = self._listing.companies[values.name].slice(start, len(values))
        differs = values.ne_missing(given) & ~self._is_blank(values.name, start, len(values))
        if values.name in self._listing.headers:  # a cell that was sought again may be found as it is
            differs &= values.ne_missing(self._typed(values.name, start, len(values)))
        return pl.select(pl.when(differs).then(values)).to_series()

    def _filled(self, rows: pl.DataFrame, start: int) -> pl.DataFrame:
        listing = self._listing
        table = {column.name: column for column in listing.table.slice(start, rows.height)}
        rows = self._with_annotations(rows, start)
        is_company = listing.companies.slice(start, rows.height).select(IS_COMPANY).to_series()
        for values in rows.select(
            name if _is_reason(name) else pl.when(is_company).then(name) for name in self._columns
        ):
            if (header := listing.headers.get(values.name)) is None:
                table[values.name] = values
            elif values.name in self._as_text or self._is_text(values.name):
                table[header] = values.zip_with(self._fills(values, start), as_text(table[header]))
        return pl.DataFrame(table | {column.name: column.slice(start, rows.height) for column in self._annotations})

    def _with_annotations(self, rows: pl.DataFrame, start: int) -> pl.DataFrame:
        missing = (pl.lit(None, pl.String).alias(name) for name in self._columns if name not in rows)
        annotations = []
        for name in TRACKED_COLUMNS:
            if new_column(name) in self._columns:
                annotations.append(pl.coalesce(new_column(name), self._replacements(rows[name], start)))
            if check_column(name) in self._columns and check_column(name) in rows:
                annotations.append(self._check(name, self._listing.companies[name].slice(start, rows.height)))
        return rows.with_columns(missing).with_columns(annotations)

    @staticmethod
    def _check(name: str, given: pl.Series) -> pl.Expr:
        """A person's word counts as proof. A given cell that no stage could check is unverified."""
        is_corrected = pl.col(origin_column(name)).eq_missing(Origin.CORRECTED.value)
        return (
            pl.when(given.is_null()).then(None)
            .when(pl.col(name).ne_missing(given)).then(pl.lit(Check.OUTDATED.value))
            .when(is_corrected).then(pl.lit(Check.CONFIRMED.value))
            .otherwise(pl.col(check_column(name)).fill_null(Check.UNVERIFIED.value))
            .alias(check_column(name))
        )  # fmt: skip

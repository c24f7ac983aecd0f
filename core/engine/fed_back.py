"""An output that comes back as a list. A reason, and the columns beside it, hold only for the value they were for."""

from contextlib import suppress
from dataclasses import replace
from functools import reduce
from operator import or_

import polars as pl

from ...schemas import reasons
from ...schemas.columns import INPUT_COLUMNS
from ...schemas.errors import SiteproofError
from ...schemas.stages import READERS, STAGES, StageSpec
from ..cells.batch import joined
from ..cells.plan import RULES_VERSION
from ..lists import CompanyList
from ..lists.notices import about_lines
from ..store.journal import Journal
from ..store.rows import RunRows

_RUNS_SEARCHED = 200
_NAME = pl.coalesce("nom", "enseigne", "siret", "siren", "site_web").alias("name")
_SOUGHT_AGAIN = (
    "Sites, e-mails and phones that an earlier version found keep their text and are sought again: "
    "read their _match and _new columns"
)


def without_outdated_output(
    listing: CompanyList, journal: Journal, stages: tuple[str, ...], fresh: bool, verify: bool = False
) -> CompanyList:
    """Blanks each of our cells that the runs on record do not bear out. What the user typed stays."""
    given = listing.companies
    # `--columns` may have left out the reason.
    if not (
        specs := [spec for spec in STAGES.values() if any(name in given for name in (spec.match, *spec.describes))]
    ):
        return listing
    history = _History(journal, given)
    outdated: dict[str, pl.Series] = {}
    for spec in specs:
        for name, rows in _outdated(spec, given, history, runs=spec.name in stages, fresh=fresh).items():
            outdated[name] = outdated.get(name, False) | rows
    table = listing.table.with_columns(
        pl.when(~rows).then(listing.table[listing.headers[name]]) for name, rows in outdated.items()
    )
    # A contact may have been used since, so its cell is not emptied. Stages do without it, and a site is a candidate.
    doubted = {} if verify else _doubted([spec for spec in specs if spec.name in stages], history)
    notices = about_lines(_SOUGHT_AGAIN, listing.lines.filter(reduce(or_, doubted.values()))) if doubted else []
    if "site_web" in doubted:
        given = given.with_columns(site_hints=pl.when(doubted["site_web"]).then("site_web"))
    companies = given.with_columns(pl.when(~rows).then(name) for name, rows in (outdated | doubted).items())
    return replace(listing, table=table, companies=companies, notices=listing.notices + notices)


class _History:
    """The list's companies in earlier runs. `<column> found` is the cell, where that run's list had not given it."""

    def __init__(self, journal: Journal, given: pl.DataFrame) -> None:
        self._given = given
        names, parts = given.select(_NAME).unique(), [given.clear().with_columns(_NAME, is_current=False)]
        for manifest in journal.manifests(_RUNS_SEARCHED):
            if not (run := RunRows(journal, manifest)).exist():
                continue
            with suppress(SiteproofError):  # a damaged run vouches for nothing
                stored = run.scan().select("row", _NAME, *(name for name in given.columns if name in run.schema))
                rows = stored.join(names.lazy(), "name", "semi").collect(engine="streaming")
                if rows.height:
                    listed = run.listing.companies[rows["row"]]
                    found = {
                        f"{c.name} found": pl.when(listed[c.name].is_null()).then(c) if c.name in listed else c
                        for c in rows
                    }
                    parts.append(rows.with_columns(**found, is_current=manifest.rules_version == RULES_VERSION))
        self._rows = pl.concat(parts, how="diagonal_relaxed")

    def has(self, *columns: str, suffix: str = "", current: bool = False) -> pl.Series:
        """Whether a run had these very cells together; with `current`, a run under today's rules."""
        rows = self._rows.filter("is_current") if current else self._rows
        if any(name + suffix not in rows for name in columns):
            return pl.repeat(False, self._given.height, eager=True)
        recorded = rows.select(joined("name", *(name + suffix for name in columns))).to_series()
        return self._given.select(joined(_NAME, *columns).is_in(recorded.implode())).to_series()

    def found(self, column: str, *, current: bool = False) -> pl.Series:
        return self.has(column, suffix=" found", current=current) & self._given[column].is_not_null()

    def found_by_old_rules(self, column: str) -> pl.Series:
        return self.found(column) & ~self.found(column, current=True)


def _doubted(specs: list[StageSpec], history: _History) -> dict[str, pl.Series]:
    """The rows whose site, e-mail or phone is to be sought again."""
    cells = (spec.checks for spec in specs if not spec.identifies)
    return {cell: rows for cell in cells if cell and (rows := history.found_by_old_rules(cell)).any()}


def _outdated(
    spec: StageSpec, given: pl.DataFrame, history: _History, *, runs: bool, fresh: bool
) -> dict[str, pl.Series]:
    """The rows to blank in each of the stage's columns."""
    own = [name for name in spec.columns if name in given]
    written = [name for name in own if name not in INPUT_COLUMNS]
    subject = [
        *filter(None, [spec.checks]),
        *(["siren"] if spec.identifies else ["site_web"] if spec.group == READERS else []),
    ]
    reason = given.get_column(spec.match, default=pl.repeat(None, given.height, dtype=pl.String, eager=True))
    has_reason, bars_contact = reason.is_not_null(), reason.is_in(reasons.NO_CONTACT).fill_null(False)
    is_edited = (has_reason | (given["site_web"].is_not_null() & bool(spec.describes))) & ~history.has(*subject)
    is_moot = is_edited
    if spec.describes and spec.filled[0] in given:
        is_moot |= has_reason & ~history.has(spec.filled[0])
    if runs and spec.group == READERS and spec.checks:
        is_moot |= history.found_by_old_rules(spec.checks)
    elif runs and spec.group == READERS:  # its columns only describe the site, so it can look again
        is_moot |= fresh or (spec.match in given and len(own) < len(spec.columns))
        for name in written:
            is_moot |= history.found_by_old_rules(name)
    outdated = {
        name: (is_edited & has_reason & (name in spec.describes)) | (is_moot & history.found(name)) for name in written
    }
    if spec.match in given:
        is_vouched = history.has(*subject, *own, spec.match, current=runs) | (spec.identifies & bars_contact)
        outdated[spec.match] = (is_moot & ~bars_contact) | ~is_vouched
    return outdated

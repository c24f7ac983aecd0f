"""The views that analysts use. Rows are stored wide and findings once; the views join them up."""

from ....schemas import reasons
from ....schemas.columns import STAGE_COLUMNS, TRACKED_COLUMNS, match_column, origin_column
from ....schemas.stages import STAGES, StageSpec
from .changes import CHANGES
from .fragments import (
    GROUPS,
    NAME,
    WITH_FINDINGS,
    among,
    could_not_look,
    decided,
    known_value,
    looked_all_the_way,
    path_to,
    producers,
    stacked,
    wrote,
)


def _headline(spec: StageSpec) -> tuple[str, ...]:
    """The columns that sum up a stage's answer, best first."""
    if spec.joins or spec.filled_needs == "any":
        return spec.columns
    return (spec.checks or spec.columns[0], spec.columns[0])


def _verdicts_of(stage: str) -> str:
    group, columns = STAGES[stage].group, STAGE_COLUMNS[stage]
    headline = ", ".join(f"r.{name}" for name in _headline(STAGES[stage]))
    # What the list gave is in the row too, and is not the stage's doing.
    found = (f"CASE WHEN {wrote(stage, name)} THEN {known_value(name)} END" for name in columns)
    return f"""
        SELECT r.run_number, r.list_row, r.company_id, {NAME} AS company, r.siren, '{stage}' AS stage,
            r.{match_column(stage)} AS reason, coalesce({headline}) AS value,
            CASE WHEN {could_not_look(stage)} THEN 'could not look' WHEN NOT {decided(stage)} THEN 'skipped'
                 WHEN coalesce({", ".join(found)}) IS NULL THEN 'not found' ELSE 'found' END AS outcome,
            CASE WHEN {decided(stage)} THEN {group}.decided_at END AS decided_at,
            CASE WHEN {decided(stage)} THEN {group}.run_number END AS decided_in,
            CASE WHEN {decided(stage)} THEN {group}.finding END AS finding
        FROM store.list_rows r LEFT JOIN store.findings {group} ON {group}.finding = r.finding_{group}
        WHERE r.{match_column(stage)} IS NOT NULL"""


_VERDICTS = f"""
    SELECT runs.run_id, v.company_id, v.company, v.siren, v.stage, v.outcome, v.value, v.reason, v.decided_at,
        decider.run_id AS decided_by_run_id, v.run_number, v.list_row, v.finding
    FROM ({stacked(map(_verdicts_of, STAGES))}) v
    JOIN runs ON runs.run_number = v.run_number LEFT JOIN store.attempts decider ON decider.run_number = v.decided_in"""


def _rows_of(group: str) -> str:
    ran = ", ".join(f"CASE WHEN {spec.match} IS NOT NULL THEN '{spec.name}' END" for spec in GROUPS[group])
    return f"""SELECT run_number, list_row, company_id, {NAME} AS company, siren, finding_{group} AS finding,
                   [{ran}] AS stages FROM store.list_rows r"""


_EVIDENCE = f"""
    SELECT runs.run_id, r.company_id, r.company, r.siren, f.stage, f.kind, f.value, f.accepted, f.note, f.url,
        f.http_status, f.matched_text, f.observed_at, r.run_number, r.list_row, f.finding, f.ordinal
    FROM ({stacked(map(_rows_of, GROUPS))}) r
    JOIN store.facts f ON f.finding = r.finding AND list_contains(r.stages, f.stage)
    JOIN runs ON runs.run_number = r.run_number"""


def _settles(stage: str) -> str:
    """Whether this row's empty cells are news, rather than the lack of it."""
    all_ran = " AND ".join(f"r.{match_column(step)} IS NOT NULL" for step in path_to(stage))
    withheld = among((*reasons.NO_CONTACT, reasons.REJECTED, reasons.WITHDRAWN))
    return f"({all_ran} AND {decided(stage)} AND {looked_all_the_way(stage)}) OR r.{match_column(stage)} {withheld}"


def _latest(column: str, known: str) -> str:
    """`column` in the last row that settled `known`."""
    stages = producers(known)
    settled = [f"settles_{stage}" for stage in [stage for stage in stages if STAGES[stage].by_default][-1:] or stages]
    return f"arg_max_null(r.{column}, recency) FILTER ({' OR '.join([f'{known_value(known)} IS NOT NULL', *settled])})"


def _last_known(column: str) -> str:
    latest = _latest(column, column)
    if column == "presence":
        return f"coalesce({latest}, max(r.presence) FILTER (r.presence = 'unknown'))"
    if (cell := _DESCRIBED.get(column)) is None:
        return latest
    return f"CASE WHEN {_latest(cell, column)} IS NOT DISTINCT FROM {_last_known(cell)} THEN {latest} END"


_DESCRIBED = {name: spec.filled[0] for spec in STAGES.values() for name in spec.describes}
_DESCRIBING = ("nom", "pays", *dict.fromkeys(name for columns in STAGE_COLUMNS.values() for name in columns))
_ORIGINS = ", ".join(f"{_latest(origin_column(name), name)} AS {origin_column(name)}" for name in TRACKED_COLUMNS)
_COMPANIES = f"""
    SELECT company_id, arg_max({NAME}, recency) AS company,
        {", ".join(f"{_last_known(name)} AS {name}" for name in _DESCRIBING)},
        min(started_at) AS first_seen_at, max(started_at) AS last_seen_at, arg_max(run_id, recency) AS last_run_id,
        {_ORIGINS}
    FROM (SELECT r.*, a.run_id, a.started_at, r.run_number * 4294967296 - r.list_row AS recency,
              {", ".join(f"{_settles(stage)} AS settles_{stage}" for stage in STAGES)}
          FROM store.current_rows r {WITH_FINDINGS} JOIN store.attempts a ON a.run_number = r.run_number
          WHERE {NAME} IS NOT NULL) r
    GROUP BY company_id"""


_RUNS = "SELECT * FROM store.attempts WHERE run_number IN (SELECT max(run_number) FROM store.attempts GROUP BY run_id)"

_CURRENT_ROWS = """
    FROM store.list_rows WHERE company_id NOT IN (SELECT company_id FROM store.corrected_rows)
    UNION ALL FROM store.corrected_rows"""

VIEWS = {
    "store.current_rows": _CURRENT_ROWS, "runs": _RUNS, "verdicts": _VERDICTS, "evidence": _EVIDENCE,
    "companies": _COMPANIES, "changes": CHANGES, "corrections": "FROM store.corrections",
    "sites": "SELECT * EXCLUDE (key) FROM store.sites",
}  # fmt: skip

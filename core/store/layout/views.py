"""The views that analysts use. Rows are stored wide and findings once; the views join them up."""

from ....schemas import reasons
from ....schemas.columns import STAGE_COLUMNS, match_column
from .changes import CHANGES
from .terms import (
    LEG_OF,
    LEGS,
    NAME,
    ROWS_AND_FINDINGS,
    STAGES,
    could_not_look,
    decided,
    has,
    known_value,
    looked_all_the_way,
    path_to,
    producers,
    stacked,
)

# The column that sums up a stage's answer, if it is not its first.
_HEADLINES = {"sirene": ("siret", "siren"), "socials": STAGE_COLUMNS["socials"], "opendata": STAGE_COLUMNS["opendata"]}


def _verdicts_of(stage: str) -> str:
    leg, columns = LEG_OF[stage], STAGE_COLUMNS[stage]
    headline = ", ".join(f"r.{name}" for name in _HEADLINES.get(stage, columns[:1]))
    # What the list gave is in the row too, and is not the stage's doing.
    found = (f"CASE WHEN {has(f'{leg}.cells', name)} THEN {known_value(name)} END" for name in columns)
    return f"""
        SELECT r.run_number, r.list_row, r.company_id, {NAME} AS company, r.siren, '{stage}' AS stage,
            r.{match_column(stage)} AS reason, coalesce({headline}) AS value,
            CASE WHEN {could_not_look(stage)} THEN 'could not look' WHEN NOT {decided(stage)} THEN 'skipped'
                 WHEN coalesce({", ".join(found)}) IS NULL THEN 'not found' ELSE 'found' END AS outcome,
            CASE WHEN {decided(stage)} THEN {leg}.decided_at END AS decided_at,
            CASE WHEN {decided(stage)} THEN {leg}.run_number END AS decided_in,
            CASE WHEN {decided(stage)} THEN {leg}.finding END AS finding
        FROM store.list_rows r LEFT JOIN store.findings {leg} ON {leg}.finding = r.finding_{leg}
        WHERE r.{match_column(stage)} IS NOT NULL"""


_VERDICTS = f"""
    SELECT runs.run_id, v.company_id, v.company, v.siren, v.stage, v.outcome, v.value, v.reason, v.decided_at,
        decider.run_id AS decided_by_run_id, v.run_number, v.list_row, v.finding
    FROM ({stacked(map(_verdicts_of, STAGES))}) v
    JOIN runs ON runs.run_number = v.run_number LEFT JOIN store.attempts decider ON decider.run_number = v.decided_in"""

_ROWS_BY_LEG = stacked(
    f"SELECT run_number, list_row, company_id, {NAME} AS company, siren, finding_{leg} AS finding"
    " FROM store.list_rows r"
    for leg in LEGS
)
_EVIDENCE = f"""
    SELECT runs.run_id, r.company_id, r.company, r.siren, f.stage, f.kind, f.value, f.accepted, f.note, f.url,
        f.http_status, f.matched_text, f.observed_at, r.run_number, r.list_row, f.finding, f.ordinal
    FROM ({_ROWS_BY_LEG}) r
    JOIN store.facts f ON f.finding = r.finding JOIN runs ON runs.run_number = r.run_number"""


def _settles(stage: str) -> str:
    """Whether this row's empty cells are news, rather than the lack of it."""
    path = path_to(stage)
    all_ran = " AND ".join(f"r.{match_column(step)} IS NOT NULL" for step in path)
    withheld = ", ".join(f"'{reason}'" for reason in (*reasons.NO_CONTACT, reasons.OPPOSED))
    return f"({all_ran} AND {looked_all_the_way(stage)}) OR r.{match_column(stage)} IN ({withheld})"


def _last_known(column: str) -> str:
    settled = [f"settles_{stage}" for stage in producers(column)[-1:]]
    known = " OR ".join([f"{known_value(column)} IS NOT NULL", *settled])
    latest = f"arg_max_null(r.{column}, recency) FILTER ({known})"
    return f"coalesce({latest}, max(r.presence) FILTER (r.presence = 'unknown'))" if column == "presence" else latest


_DESCRIBING = ("nom", "pays", *dict.fromkeys(name for columns in STAGE_COLUMNS.values() for name in columns))
_COMPANIES = f"""
    SELECT company_id, arg_max({NAME}, recency) AS company,
        {", ".join(f"{_last_known(name)} AS {name}" for name in _DESCRIBING)},
        min(started_at) AS first_seen_at, max(started_at) AS last_seen_at, arg_max(run_id, recency) AS last_run_id
    FROM (SELECT r.*, a.run_id, a.started_at, r.run_number * 4294967296 - r.list_row AS recency,
              {", ".join(f"{_settles(stage)} AS settles_{stage}" for stage in STAGES)}
          FROM {ROWS_AND_FINDINGS} JOIN store.attempts a ON a.run_number = r.run_number
          WHERE {NAME} IS NOT NULL) r
    GROUP BY company_id"""


_RUNS = "SELECT * FROM store.attempts WHERE run_number IN (SELECT max(run_number) FROM store.attempts GROUP BY run_id)"

VIEWS = {"runs": _RUNS, "verdicts": _VERDICTS, "evidence": _EVIDENCE, "companies": _COMPANIES, "changes": CHANGES}

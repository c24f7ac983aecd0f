"""The views that analysts use. Rows are stored wide and findings once; the views join them up."""

from collections.abc import Iterable

from siteproof.schemas import reasons
from siteproof.schemas.columns import STAGE_COLUMNS, match_column, output_columns

STAGES = tuple(STAGE_COLUMNS)
LEG_OF = {stage: stage if stage in ("sirene", "opendata") else "sites" for stage in STAGES}
LEGS = tuple(dict.fromkeys(LEG_OF.values()))
ROW_COLUMNS = {
    **{f"finding_{leg}": "BIGINT" for leg in LEGS},
    **dict.fromkeys(("nom", "pays", *output_columns(STAGES)), "VARCHAR"),
}
# The column that sums up a stage's answer, if it is not its first.
_HEADLINES = {"sirene": ("siret", "siren"), "socials": STAGE_COLUMNS["socials"], "opendata": STAGE_COLUMNS["opendata"]}
# A field, and what to call its appearing, going and changing.
_WATCHED = {
    "etat": (None, None, "register status changed"),
    "nom_legal": (None, None, "legal name changed"),
    "adresse": (None, None, "address changed"),
    "site_web": ("site appeared", "site no longer found", "site changed"),
    "email": ("email appeared", "email no longer found", "email changed"),
    "telephone": ("phone appeared", "phone no longer found", "phone changed"),
    "presence": (None, None, "presence changed"),
}
_LEAD_TO_THE_SITE = STAGES[: STAGES.index("site_finder") + 1]

_NAME = "coalesce(r.nom, r.enseigne, r.nom_legal, r.site_web, r.siren)"
_ROWS_AND_FINDINGS = "store.list_rows r " + " ".join(
    f"LEFT JOIN store.findings {leg} ON {leg}.finding = r.finding_{leg}" for leg in LEGS
)


def _has(words: str, word: str) -> str:
    return f"coalesce(contains({words}, ' {word} '), false)"


def _decided(stage: str) -> str:
    return _has(f"{LEG_OF[stage]}.cells", match_column(stage))


def _could_not_look(stage: str) -> str:
    cut_short = f"r.{match_column(stage)} IN ('{reasons.NOT_PROCESSED}', '{reasons.BROKE_CONTRACT}')"
    return f"({_has(f'{LEG_OF[stage]}.inconclusive', stage)} OR coalesce({cut_short}, false))"


def _producers(column: str) -> list[str]:
    return [stage for stage in STAGES if column in STAGE_COLUMNS[stage]]


def _path_to(column: str) -> list[str]:
    """The stages that a column's value depends on."""
    last = _producers(column)[-1]
    return [stage for stage in STAGES[: STAGES.index(last) + 1] if stage in _LEAD_TO_THE_SITE or stage == last]


def _looked_all_the_way(column: str) -> str:
    path = _path_to(column)
    return " AND ".join([_decided(path[-1]), *(f"NOT {_could_not_look(stage)}" for stage in path)])


def _stacked(queries: Iterable[str]) -> str:
    return "\nUNION ALL\n".join(queries)


def _verdicts_of(stage: str) -> str:
    leg, columns = LEG_OF[stage], STAGE_COLUMNS[stage]
    headline = ", ".join(f"r.{name}" for name in _HEADLINES.get(stage, columns[:1]))
    # What the list gave is in the row too, and is not the stage's doing.
    found = (f"CASE WHEN {_has(f'{leg}.cells', name)} THEN r.{name} END" for name in columns)
    return f"""
        SELECT r.run_number, r.list_row, r.company_id, {_NAME} AS company, r.siren, '{stage}' AS stage,
            r.{match_column(stage)} AS reason, coalesce({headline}) AS value,
            CASE WHEN {_could_not_look(stage)} THEN 'could not look' WHEN NOT {_decided(stage)} THEN 'skipped'
                 WHEN coalesce({", ".join(found)}) IS NULL THEN 'not found' ELSE 'found' END AS outcome,
            CASE WHEN {_decided(stage)} THEN {leg}.decided_at END AS decided_at,
            CASE WHEN {_decided(stage)} THEN {leg}.run_number END AS decided_in,
            CASE WHEN {_decided(stage)} THEN {leg}.finding END AS finding
        FROM store.list_rows r LEFT JOIN store.findings {leg} ON {leg}.finding = r.finding_{leg}
        WHERE r.{match_column(stage)} IS NOT NULL"""


_VERDICTS = f"""
    SELECT runs.run_id, v.company_id, v.company, v.siren, v.stage, v.outcome, v.value, v.reason, v.decided_at,
        decider.run_id AS decided_by_run_id, v.run_number, v.list_row, v.finding
    FROM ({_stacked(map(_verdicts_of, STAGES))}) v
    JOIN runs ON runs.run_number = v.run_number LEFT JOIN runs decider ON decider.run_number = v.decided_in"""

_EVIDENCE = f"""
    SELECT runs.run_id, r.company_id, r.company, r.siren, f.stage, f.kind, f.value, f.accepted, f.note, f.url,
        f.http_status, f.matched_text, f.observed_at, r.run_number, r.list_row, f.finding, f.ordinal
    FROM ({
    _stacked(
        f"SELECT run_number, list_row, company_id, {_NAME} AS company, siren, finding_{leg} AS finding"
        " FROM store.list_rows r"
        for leg in LEGS
    )
}) r
    JOIN store.facts f ON f.finding = r.finding JOIN runs ON runs.run_number = r.run_number"""

VIEWS = {"verdicts": _VERDICTS, "evidence": _EVIDENCE}

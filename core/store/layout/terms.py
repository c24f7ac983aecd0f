"""Pieces of SQL that the views share. `r` is a row of a run, and each leg's name is its finding."""

from collections.abc import Iterable

from ....schemas import reasons
from ....schemas.columns import STAGE_COLUMNS, match_column, output_columns

STAGES = tuple(STAGE_COLUMNS)
LEG_OF = {stage: stage if stage in ("sirene", "opendata") else "sites" for stage in STAGES}
LEGS = tuple(dict.fromkeys(LEG_OF.values()))
ROW_COLUMNS = {
    **{f"finding_{leg}": "BIGINT" for leg in LEGS},
    **dict.fromkeys(("nom", "pays", *output_columns(STAGES)), "VARCHAR"),
}
_LEAD_TO_THE_SITE = STAGES[: STAGES.index("site_finder") + 1]

NAME = "coalesce(r.nom, r.enseigne, r.nom_legal, r.site_web, r.siren)"
ROWS_AND_FINDINGS = "store.list_rows r " + " ".join(
    f"LEFT JOIN store.findings {leg} ON {leg}.finding = r.finding_{leg}" for leg in LEGS
)


def has(words: str, word: str) -> str:
    return f"coalesce(contains({words}, ' {word} '), false)"


def decided(stage: str) -> str:
    return has(f"{LEG_OF[stage]}.cells", match_column(stage))


def could_not_look(stage: str) -> str:
    cut_short = f"r.{match_column(stage)} IN ('{reasons.NOT_PROCESSED}', '{reasons.BROKE_CONTRACT}')"
    return f"({has(f'{LEG_OF[stage]}.inconclusive', stage)} OR coalesce({cut_short}, false))"


def producers(column: str) -> list[str]:
    return [stage for stage in STAGES if column in STAGE_COLUMNS[stage]]


def path_to(last: str) -> list[str]:
    """A stage, and those that its answer depends on."""
    return [stage for stage in STAGES[: STAGES.index(last) + 1] if stage in _LEAD_TO_THE_SITE or stage == last]


def looked_all_the_way(last: str) -> str:
    path = path_to(last)
    return " AND ".join([decided(path[-1]), *(f"NOT {could_not_look(stage)}" for stage in path)])


def stacked(queries: Iterable[str]) -> str:
    return "\nUNION ALL\n".join(queries)


def known_value(column: str) -> str:
    return "nullif(r.presence, 'unknown')" if column == "presence" else f"r.{column}"

"""Pieces of SQL that the views and the loaders share. `r` is a row of a run, and each group's name is its finding."""

import glob
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path

from ....schemas import reasons
from ....schemas.columns import TRACKED_COLUMNS, check_column, origin_column, output_columns
from ....schemas.stages import STAGES, groups_of

GROUPS = groups_of(STAGES)
ROW_COLUMNS = {
    **{spec.finding: "BIGINT" for spec in STAGES.values()},
    **dict.fromkeys(("nom", "pays", "rejected", *output_columns(tuple(STAGES))), "VARCHAR"),
    **dict.fromkeys(map(origin_column, TRACKED_COLUMNS), "VARCHAR"),
    **{check_column(spec.checks): "VARCHAR" for spec in STAGES.values() if spec.checks},
}
NAME = "coalesce(r.nom, r.enseigne, r.nom_legal, r.site_web, r.siren)"
WITH_FINDINGS = " ".join(f"LEFT JOIN store.findings {name} ON {name}.finding = r.finding_{name}" for name in GROUPS)


def among(texts: Iterable[str]) -> str:
    return "IN (" + ", ".join(map(quoted, texts)) + ")"


def quoted(text: object) -> str:
    """As an SQL literal, for the statements that take no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def file_name(path: Path) -> str:
    return quoted(glob.escape(str(path)))


def json_lines(path: Path, types: object) -> str:
    return f"read_json({file_name(path)}, format = 'newline_delimited', columns = {types}, hive_partitioning = false)"


def has(words: str, word: str) -> str:
    return f"coalesce(contains({words}, ' {word} '), false)"


def wrote(stage: str, column: str) -> str:
    """A finding may also hold stages that this row's run did not ask for."""
    spec = STAGES[stage]
    return f"(r.{spec.match} IS NOT NULL AND {has(f'{spec.group}.cells', column)})"


def decided(stage: str) -> str:
    return wrote(stage, STAGES[stage].match)


def could_not_look(stage: str) -> str:
    spec = STAGES[stage]
    cut_short = among((reasons.NOT_PROCESSED, reasons.BROKE_CONTRACT, reasons.STATUS_UNKNOWN, reasons.UNDONE))
    is_inconclusive = f"r.{spec.match} IS NOT NULL AND {has(f'{spec.group}.inconclusive', stage)}"
    return f"coalesce(r.{spec.match} {cut_short} OR {is_inconclusive}, false)"


def producers(column: str) -> list[str]:
    return [stage for stage, spec in STAGES.items() if column in spec.columns]


def path_to(last: str) -> list[str]:
    """A stage, and those that its answer depends on."""
    return [*(stage for stage in takewhile(last.__ne__, STAGES) if STAGES[stage].leads_to_site), last]


def looked_all_the_way(last: str) -> str:
    return " AND ".join(f"NOT {could_not_look(stage)}" for stage in path_to(last))


def stacked(queries: Iterable[str]) -> str:
    return "\nUNION ALL\n".join(queries)


def known_value(column: str) -> str:
    return "nullif(r.presence, 'unknown')" if column == "presence" else f"r.{column}"

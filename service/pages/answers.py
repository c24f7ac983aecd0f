"""The cards at the top of a company's page. Only a value that was proved is green."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ...schemas.columns import check_column, origin_column
from ...schemas.records import Check, Origin

_STAGE_OF = {"site_web": "site_finder", "email": "emails", "telephone": "phones", "siren": "sirene"}
_TONE_OF_PRESENCE = {"broken": "bad", "weak_site": "warn", "unknown": "warn"}
_TONE_OF_CHECK: dict[str, str] = {Check.CONFIRMED: "good", Check.OUTDATED: "bad"}


class Answer(NamedTuple):
    column: str
    tone: str  # "good", "warn", "bad", "plain" for a value taken on trust, or "none"
    stage: str  # whose reason explains it


def answers_for(row: Mapping[str, Any], stages: Sequence[str]) -> list[Answer]:
    shown = (name for name, stage in _STAGE_OF.items() if row[name] or row[f"{name}_replaced"] or stage in stages)
    return [_answer(column, row) for column in shown]


def _answer(column: str, row: Mapping[str, Any]) -> Answer:
    stage, origin = _STAGE_OF[column], row[origin_column(column)]
    checked = "siret" if column == "siren" else column
    check = None if row[f"{checked}_replaced"] else row.get(check_column(checked))  # else it is the old value's
    if not row[column]:
        return Answer(column, "none", stage)
    if column == "site_web" and row.get("presence") in _TONE_OF_PRESENCE:
        return Answer(column, "bad" if check == Check.OUTDATED else _TONE_OF_PRESENCE[row["presence"]], "presence")
    if origin == Origin.JOINED:
        return Answer(column, "good", "opendata")
    is_proved = origin in (Origin.OBSERVED, Origin.CORRECTED)
    return Answer(column, _TONE_OF_CHECK.get(check or "", "good" if is_proved else "plain"), stage)

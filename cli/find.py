"""`siteproof find`."""

import asyncio
import re
from typing import Annotated

import msgspec
from cyclopts import Parameter

from ..core.engine.single import decide_one
from ..core.web.gateway import Web
from ..schemas.columns import STAGE_COLUMNS, match_column
from ..schemas.errors import InputError, NothingReachedError
from ..schemas.records import Company, Verdict
from ..schemas.settings import Settings, load_settings
from ..schemas.stages import stage_names
from .terminal import print_lines, verdict_lines

_DEFAULT_STAGES = "sirene,opendata,site_finder,emails,phones,presence"
_POSTCODES = {"FR": r"(?!00)\d{5}", "GB": r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}"}


def find(
    name: str,
    /,
    *,
    ville: str | None = None,
    code_postal: str | None = None,
    pays: str = "FR",
    stages: str = _DEFAULT_STAGES,
    as_json: Annotated[bool, Parameter(name="--json")] = False,
) -> None:
    """Answer for one company, with the evidence. Nothing is recorded, and no data set is downloaded.

    Args:
        name: The company's legal or trade name.
        ville: Its town. Without a town or a postcode, only a very distinctive name can be proved.
        code_postal: Its postcode.
        pays: FR or GB.
        stages: The stages to run, separated by commas.
        as_json: Print one JSON object: the columns that `enrich` would write, and `evidence` for each stage.
    """
    company = _company(name, ville, code_postal, pays.strip().upper())
    settings = load_settings()
    verdicts = decide_one(company, stage_names(stages), settings)
    row = _row(company, verdicts)
    if as_json:
        evidence = {stage: verdict.evidence for stage, verdict in verdicts.items()}
        print(msgspec.json.format(msgspec.json.encode(row | {"evidence": evidence})).decode())
    else:
        print_lines(_lines(row, verdicts))
    is_blind = not (row.get("site_web") or settings.offline or all(v.conclusive for v in verdicts.values()))
    if is_blind and not asyncio.run(_is_online(settings)):
        raise NothingReachedError("Nothing outside could be reached. `siteproof doctor` says why.")


async def _is_online(settings: Settings) -> bool:
    async with Web(settings) as web:
        return await web.is_online()


def _company(name: str, town: str | None, postcode: str | None, country: str) -> Company:
    if not any(map(str.isalnum, name)):
        raise InputError("Give the company's name.")
    if country not in _POSTCODES:
        raise InputError(f"--pays is one of {', '.join(_POSTCODES)}.")
    if postcode := "".join((postcode or "").upper().split()):
        postcode = f"{postcode[:-3]} {postcode[-3:]}" if country == "GB" else postcode.zfill(5)
        if not re.fullmatch(_POSTCODES[country], postcode, re.ASCII):
            raise InputError(f"--code-postal is not a postcode of {country}.")
    town = " ".join((town or "").split())
    return Company(nom=" ".join(name.split()), ville=town or None, code_postal=postcode or None, pays=country)


def _row(company: Company, verdicts: dict[str, Verdict]) -> dict[str, str | None]:
    """As in a list, a filled cell is never overwritten."""
    row = {"nom": company.nom, "ville": company.ville, "code_postal": company.code_postal}
    for stage, verdict in verdicts.items():
        row |= {column: row.get(column) or verdict.values.get(column) for column in STAGE_COLUMNS[stage]}
        row[match_column(stage)] = verdict.reason
    return row


def _lines(row: dict[str, str | None], verdicts: dict[str, Verdict]) -> list[str]:
    lines = [", ".join(filter(None, (row["nom"], row["code_postal"], row["ville"])))]
    for stage, verdict in verdicts.items():
        lines += ["", *verdict_lines(stage, verdict)]
    return lines

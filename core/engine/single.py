"""One company, in this process, with no Prefect and nothing recorded. It is planned and merged as a list's row is."""

import asyncio
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
import polars as pl

from ...schemas.columns import INPUT_COLUMNS, output_columns
from ...schemas.errors import InputError
from ...schemas.records import Company, Verdict
from ...schemas.settings import Settings
from ...schemas.stages import REGISTER
from ..cells import corrections
from ..cells.batch import first_frame
from ..cells.merge import merge, read_findings, with_fallbacks
from ..cells.plan import Plan, plans_of
from ..lists import read_list
from ..store.corrections import corrections_in
from ..store.identities import company_ids
from ..store.journal import Finding, Journal, decode_evidence
from ..store.opposed_rows import opposed_rows
from ..values.country import COUNTRIES
from ..web.gateway import Web
from .deciding import decide_site, decide_table
from .jobs import jobs_of
from .stage import data_version_of
from .worker_loop import open_web


class Answer(NamedTuple):
    row: dict[str, str | None]  # the cells given, and the columns that `enrich` would write
    verdicts: dict[str, Verdict]
    reached_nothing: bool


def company_from(name: str, town: str | None, postcode: str | None, country_code: str) -> Company:
    """From what a person typed."""
    if not any(map(str.isalnum, name)):
        raise InputError("Give the company's name.")
    if (code := country_code.strip().upper()) not in COUNTRIES:
        raise InputError(f"The country is one of {', '.join(COUNTRIES)}.")
    typed = {"nom": name, "ville": town, "code_postal": postcode, "pays": code}
    cells = read_list(pl.DataFrame([typed], dict.fromkeys(typed, pl.String))).companies.row(0, named=True)
    if (postcode or "").strip() and not cells["code_postal"]:
        raise InputError(f"{postcode!r} is not a postcode of {code}.")
    return Company(**{name: cells[name] for name in typed})


def decide_one(company: Company, stages: Sequence[str], settings: Settings) -> Answer:
    """Uses the data sets already synced, and downloads none."""
    return asyncio.run(_decide(company, tuple(stages), settings))


async def _decide(company: Company, stages: tuple[str, ...], settings: Settings) -> Answer:
    cells = {name: getattr(company, name) for name in INPUT_COLUMNS}
    given = frame = first_frame(pl.DataFrame([cells], dict.fromkeys(cells, pl.String)), stages)
    verdicts: dict[str, Verdict] = {}
    async with open_web(settings) as web:
        for plan in plans_of(stages, settings).values():
            frame = _corrected(settings, given, frame, is_identified=REGISTER not in plan.specs)
            data_version_of(plan.specs, settings)  # refuses bad settings
            frame, finding = await _answered(plan, plan.apply(frame, opposed_rows(web.opposition, frame), ""), web)
            verdicts |= _verdicts(plan, frame.row(0, named=True), finding)
        cells = frame.row(0, named=True)
        row = {name: cells[name] for name in ("nom", "ville", "code_postal", *output_columns(stages))}
        is_blind = not (row.get("site_web") or settings.offline or all(v.conclusive for v in verdicts.values()))
        return Answer(row, verdicts, is_blind and not await web.is_online())


def _corrected(settings: Settings, given: pl.DataFrame, frame: pl.DataFrame, *, is_identified: bool) -> pl.DataFrame:
    with Journal(settings.home) as journal:
        if not (made := corrections_in(journal)):
            return frame
        frame = corrections.by_listing(frame, made) if frame is given else frame
        if is_identified:
            frame = corrections.by_company(frame.with_columns(company_ids(journal, given, frame, remember=False)), made)
    return frame


async def _answered(plan: Plan, frame: pl.DataFrame, web: Web) -> tuple[pl.DataFrame, Finding | None]:
    findings: list[Finding] = []
    for job in jobs_of(frame, plan):
        if stage := job.table_stage:
            await decide_table(stage, [job], web, findings)
        else:
            findings.append(await decide_site(job, web))
        line = msgspec.json.encode(msgspec.json.decode(findings[0].cells) | {"key": job.key, "finding": 0, "run": 0})
        frame = merge(frame, plan.specs, read_findings(line, plan.specs, 0))
    return frame.drop("key").with_columns(with_fallbacks(plan.specs)), next(iter(findings), None)


def _verdicts(plan: Plan, row: dict[str, str], finding: Finding | None) -> dict[str, Verdict]:
    found = msgspec.json.decode(finding.cells) if finding else {}
    evidence = decode_evidence(finding.evidence) if finding else {}
    return {
        spec.name: Verdict(
            row[spec.match],
            {name: found[name] for name in spec.columns if name in found},
            evidence.get(spec.name, []),
            spec.name not in (row["inconclusive"] or "").split(),
        )
        for spec in plan.specs
    }

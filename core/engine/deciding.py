"""Running stages on companies, so that a row that fails touches no other."""

import traceback
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import msgspec

from ...schemas import reasons
from ...schemas.columns import COMPANY_COLUMNS, match_column
from ...schemas.errors import InputError
from ...schemas.records import Company, Evidence, Verdict
from ..store.journal import Finding
from ..store.redaction import redacted_verdict
from ..web.gateway import Web
from ..web.visit import Visit
from .stage import SiteStage, Stage, TableStage, load_stage

_MOST_FAILURES = 40  # in one batch; past this the fault is the stage's and not a row's


class Job(msgspec.Struct, array_like=True, gc=False):
    """A company, and the stages of one leg that it still needs."""

    key: int
    company_id: str
    stages: tuple[str, ...]
    company: Company


def failed(stage: Stage, error: BaseException | None = None) -> Verdict:
    evidence = []
    if error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        note = f"{type(error).__name__} ({Path(place.filename).name}:{place.lineno})"
        evidence.append(Evidence("error", accepted=False, note=note))
    return Verdict(reasons.FAILED_TWICE, dict(stage.spec.fallback), evidence, conclusive=False)


def updated(company: Company, verdict: Verdict) -> Company:
    new = {name: v for name, v in verdict.values.items() if name in COMPANY_COLUMNS and not getattr(company, name)}
    return msgspec.structs.replace(company, **new) if new else company


def finding_of(job: Job, verdicts: dict[str, Verdict]) -> Finding:
    cells: dict[str, str] = {}
    for stage, verdict in verdicts.items():
        cells = {name: v for name, v in verdict.values.items() if v} | {match_column(stage): verdict.reason} | cells
    evidence = {stage: verdict.evidence for stage, verdict in verdicts.items() if verdict.evidence}
    if inconclusive := " ".join(stage for stage, verdict in verdicts.items() if not verdict.conclusive):
        cells["inconclusive"] = inconclusive
    encode = msgspec.json.encode
    return Finding(job.key, job.company_id, not inconclusive, encode(cells).decode(), encode(evidence).decode())


async def visit_sites(company: Company, stages: Sequence[str], web: Web) -> dict[str, Verdict]:
    web.exits.assign()
    visit, verdicts = Visit(company, web), {}
    for stage in map(load_stage, stages):
        assert isinstance(stage, SiteStage)
        verdict = verdicts[stage.name] = redacted_verdict(web.opposition, await _read_twice(stage, visit))
        visit.company = updated(visit.company, verdict)
    return verdicts


async def _read_twice(stage: SiteStage, visit: Visit) -> Verdict:
    for _ in range(2):
        try:
            verdict = await stage.read(visit)
            msgspec.json.encode(verdict)  # a lone surrogate from a page fails here, on its own row
        except Exception as error:
            verdict = failed(stage, error)
        else:
            break
    return verdict


async def decide_table(stage: TableStage, companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    """After a failure the undecided rows are tried again in halves, until the row at fault stands alone."""
    groups, failures = [(list(range(len(companies))), False)], 0
    while groups:
        positions, tried_before = groups.pop()
        undecided = set(positions)
        try:
            async for index, verdict in stage.decide([companies[position] for position in positions], web):
                undecided.discard(positions[index])
                yield positions[index], redacted_verdict(web.opposition, verdict)
        except InputError:
            raise
        except Exception as error:
            failures += 1
            left = sorted(undecided)
            if failures > _MOST_FAILURES or (tried_before and len(positions) == 1):
                for position in left:
                    yield position, failed(stage, error)
            else:
                groups += [(half, True) for half in (left[len(left) // 2 :], left[: len(left) // 2]) if half]

"""Running stages on companies, so that a row that fails touches no other."""

import traceback
from collections.abc import AsyncIterator, Awaitable, Sequence
from pathlib import Path

import msgspec

from ...schemas import reasons
from ...schemas.columns import TRACKED_COLUMNS
from ...schemas.errors import InputError
from ...schemas.records import Action, Company, Evidence, Verdict
from ...schemas.stages import READERS, STAGES
from ..disk.sqlite import as_json
from ..store.journal import Finding
from ..store.screening import verdict_for
from ..values.hosts import site_key
from ..web.faults import noting_faults
from ..web.gateway import Web
from ..web.visit import Visit
from .checking import checked
from .indexing import index_domain, sites_met
from .publishers import unless_listed_under_a_withheld_siren, with_contacts_withheld, withheld_verdict
from .stage import SiteStage, TableStage, load_stage

_MOST_FAILURES = 40  # in one batch; past this the fault is the stage's and not a row's


class Job(msgspec.Struct, array_like=True, gc=False):
    """A company, and what each stage of one group has still to do about it. With none, a domain to index."""

    key: int
    company_id: str
    actions: dict[str, Action]
    company: Company
    completes: int | None = None  # the finding that holds the group's other stages
    may_put_off: bool = False  # a domain to index comes back unread if its address is busy
    vets_publisher: bool = False  # the register is asked about the SIREN that the site or the entry gives

    @property
    def table_stage(self) -> TableStage | None:
        stage = load_stage(next(iter(self.actions))) if self.actions else None
        return stage if isinstance(stage, TableStage) else None


def failed(stage: str, error: BaseException | None = None) -> Verdict:
    evidence = []
    if error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        note = f"{type(error).__name__} ({Path(place.filename).name}:{place.lineno})"
        evidence.append(Evidence("error", accepted=False, note=note))
    return Verdict(reasons.FAILED_TWICE, dict(STAGES[stage].fallback), evidence, conclusive=False)


def finding_of(job: Job, verdicts: dict[str, Verdict], *, met_fault: bool = False) -> Finding:
    """`met_fault` says that an exit, a service or our own network failed, so another pass may do better."""
    cells: dict[str, str] = {}
    for stage, verdict in verdicts.items():
        cells |= {name: value for name, value in verdict.values.items() if value}
        cells[STAGES[stage].match] = verdict.reason
    inconclusive = [stage for stage, verdict in verdicts.items() if not verdict.conclusive]
    flags = {
        "inconclusive": inconclusive,
        "retry": inconclusive if met_fault else [],
        "withdrawn": [f"{stage}:{name}" for stage, verdict in verdicts.items() for name in verdict.withdrawn],
    }
    cells |= {flag: " ".join(words) for flag, words in flags.items() if words}
    evidence = {stage: verdict.evidence for stage, verdict in verdicts.items() if verdict.evidence}
    is_conclusive = len(inconclusive) < len(verdicts)
    return Finding(job.key, job.company_id, is_conclusive, as_json(cells), as_json(evidence), job.completes)


def _screened(verdict: Verdict, company: Company, web: Web) -> Verdict:
    """Without what is on the opposition list, or what a person rejected, whichever stage let it through."""
    if company.rejected:
        cells = ((name, value) for name, value in verdict.values.items() if name in TRACKED_COLUMNS)
        if any(company.rejects(site_key(value) if name == "site_web" else value.lower()) for name, value in cells):
            return Verdict(reasons.REJECTED, conclusive=verdict.conclusive, withdrawn=verdict.withdrawn)
    return verdict_for(company, web.opposition, verdict)


async def decide_site(job: Job, web: Web) -> Finding:
    web.exits.assign()
    if not job.actions:
        return await index_domain(job.key, job.company.site_web or "", web, may_put_off=job.may_put_off)
    visit = Visit(job.company, web)
    with noting_faults() as faults:
        verdicts = {name: _screened(await _read_twice(name, job, visit), job.company, web) for name in job.actions}
    finding = finding_of(job, verdicts, met_fault=bool(faults))
    finding.sites = await sites_met(visit)
    return finding


async def _read_twice(name: str, job: Job, visit: Visit) -> Verdict:
    stage = load_stage(name)
    assert isinstance(stage, SiteStage)
    for _ in range(2):
        try:
            verdict = await (_vetted if job.vets_publisher else _read)(stage, job.actions[name], visit)
            msgspec.json.encode(verdict)  # a lone surrogate from a page fails here, on its own row
        except Exception as error:
            verdict = failed(name, error)
        else:
            break
    return verdict


def _read(stage: SiteStage, action: Action, visit: Visit) -> Awaitable[Verdict]:
    return stage.read(visit) if action is Action.FIND else checked(stage, action, visit)


async def _vetted(stage: SiteStage, action: Action, visit: Visit) -> Verdict:
    if stage.spec.group == READERS:
        return await withheld_verdict(stage.spec, visit) or await _read(stage, action, visit)
    return await with_contacts_withheld(await _read(stage, action, visit), visit)


async def decide_table(stage: TableStage, jobs: Sequence[Job], web: Web, findings: list[Finding]) -> None:
    """Appends each finding as soon as it is made."""
    with noting_faults() as faults:
        async for job, decided in _in_halves(stage, jobs, web):
            verdict = await unless_listed_under_a_withheld_siren(decided, web) if job.vets_publisher else decided
            findings.append(finding_of(job, {stage.name: _screened(verdict, job.company, web)}, met_fault=bool(faults)))


async def _in_halves(stage: TableStage, jobs: Sequence[Job], web: Web) -> AsyncIterator[tuple[Job, Verdict]]:
    """After a failure the undecided rows are tried again in halves, until the row at fault stands alone."""
    groups, failures = [(list(jobs), False)], 0
    while groups:
        group, tried_before = groups.pop()
        undecided = dict(enumerate(group))
        try:
            async for position, verdict in stage.decide([job.company for job in group], web):
                yield undecided.pop(position), verdict
        except InputError:
            raise
        except Exception as error:
            failures += 1
            left = list(undecided.values())
            if failures > _MOST_FAILURES or (tried_before and len(group) == 1):
                for job in left:
                    yield job, failed(stage.name, error)
            else:
                groups += [(half, True) for half in (left[len(left) // 2 :], left[: len(left) // 2]) if half]

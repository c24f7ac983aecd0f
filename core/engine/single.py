"""One company, in this process, with no Prefect and nothing recorded."""

import asyncio
from collections.abc import Sequence

from ...schemas import reasons
from ...schemas.records import Company, Verdict
from ...schemas.settings import Settings
from ..web.gateway import Web
from .deciding import decide_table, updated, visit_sites
from .stage import Stage, TableStage, load_stage


def decide_one(company: Company, stages: Sequence[str], settings: Settings) -> dict[str, Verdict]:
    """Uses the data sets already synced, and downloads none."""
    return asyncio.run(_decide(company, stages, settings))


async def _decide(company: Company, stages: Sequence[str], settings: Settings) -> dict[str, Verdict]:
    verdicts: dict[str, Verdict] = {}
    site_stages = []
    async with Web(settings) as web:
        for stage in map(load_stage, stages):
            stage.data_version(settings)  # refuses bad settings
            if reason := _reason_to_skip(stage, company, verdicts, web):
                verdicts[stage.name] = Verdict(reason)
            elif isinstance(stage, TableStage):
                async for _, verdict in decide_table(stage, [company], web):
                    verdicts[stage.name], company = verdict, updated(company, verdict)
            else:
                site_stages.append(stage.name)
        verdicts |= await visit_sites(company, site_stages, web)
    return {name: verdicts[name] for name in stages}


def _reason_to_skip(stage: Stage, company: Company, earlier: dict[str, Verdict], web: Web) -> str | None:
    if company.siren and web.opposition.bars("siren", company.siren):
        return reasons.OPPOSED
    if (all if stage.spec.filled_needs == "all" else any)(getattr(company, name, None) for name in stage.spec.filled):
        return stage.spec.filled_reason
    return next((verdict.reason for verdict in earlier.values() if verdict.reason in reasons.NO_CONTACT), None)

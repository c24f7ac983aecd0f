"""The `sirene` stage: each row's entry in the register, from the local copy if there is one and else from the API."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing

from ..core.engine.stage import TableStage
from ..core.register.api import Api
from ..core.register.api_batch import decide_each, wait_notices
from ..core.register.local import usable_copy, warm_up
from ..core.register.lookup import look_up
from ..core.register.matchers import match_locally
from ..core.web.gateway import Web
from ..schemas.records import Company, Verdict
from ..schemas.settings import Settings

_RULES = 2  # raised when a change makes remembered verdicts wrong
_ROWS_A_PROCESS = 5000  # fewer would not repay its start
_ROWS_TO_WARM_UP = 10_000
_SYNC_ADVICE = "`siteproof sources sync sirene` downloads the register (3 GB) and then matches them on this machine."


async def _decide(companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    if copy := usable_copy(web.settings):
        processes = min(round(len(companies) / _ROWS_A_PROCESS), web.settings.workers)
        async with aclosing(match_locally(companies, copy, processes)) as groups:
            async for group in groups:
                for decided in group:
                    yield decided
    else:
        async for decided in decide_each(companies, Api(web), look_up):
            yield decided


async def _prepare(rows: int, web: Web) -> list[str]:
    settings = web.settings
    if copy := usable_copy(settings):
        if rows >= _ROWS_TO_WARM_UP:
            await asyncio.to_thread(warm_up, copy)
        return []
    return wait_notices(rows, settings, _SYNC_ADVICE)


def _data_version(settings: Settings) -> str:
    copy = usable_copy(settings)
    return f"rules {_RULES}, " + (f"sirene {copy.date} ({copy.rows} rows)" if copy else "API")


STAGE = TableStage(name="sirene", data_version=_data_version, decide=_decide, prepare=_prepare)

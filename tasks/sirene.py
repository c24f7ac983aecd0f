"""The `sirene` stage: each row's entry in the register, from the local copy if there is one and else from the API."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing
from itertools import islice

from ..core.engine.stage import TableStage
from ..core.register.api import Api, RefusedQueryError
from ..core.register.local import usable_copy, warm_up
from ..core.register.lookup import look_up
from ..core.register.matchers import match_locally
from ..core.web.gateway import Web
from ..schemas import reasons
from ..schemas.errors import ServiceError
from ..schemas.records import Company, Evidence, Verdict
from ..schemas.settings import Settings

UNAVAILABLE = reasons.REGISTER_UNAVAILABLE
QUERY_REFUSED = "requête refusée par le registre"
_IN_FLIGHT = 6
_ROWS_A_PROCESS = 5000  # fewer would not repay its start
_ROWS_TO_WARM_UP = 10_000
_LONG_WAIT_S = 120  # worth a notice


async def _ask_api(position: int, company: Company, api: Api) -> tuple[int, Verdict]:
    try:
        return position, await look_up(company, api)
    except (ServiceError, RefusedQueryError) as error:
        reason = UNAVAILABLE if isinstance(error, ServiceError) else QUERY_REFUSED
        return position, Verdict(reason, {}, [Evidence("register", accepted=False, note=str(error))], conclusive=False)


async def _from_api(companies: Sequence[Company], api: Api) -> AsyncIterator[tuple[int, Verdict]]:
    waiting = (asyncio.create_task(_ask_api(position, company, api)) for position, company in enumerate(companies))
    running = set(islice(waiting, _IN_FLIGHT))
    try:
        while running:
            done, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            running.update(islice(waiting, len(done)))
            for task in done:
                yield task.result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)


async def _decide(companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    if copy := usable_copy(web.settings):
        processes = min(round(len(companies) / _ROWS_A_PROCESS), web.settings.workers)
        async with aclosing(match_locally(companies, copy, processes)) as groups:
            async for group in groups:
                for decided in group:
                    yield decided
    else:
        async for decided in _from_api(companies, Api(web)):
            yield decided


async def _prepare(rows: int, web: Web) -> list[str]:
    settings = web.settings
    if copy := usable_copy(settings):
        if rows >= _ROWS_TO_WARM_UP:
            await asyncio.to_thread(warm_up, copy)
        return []
    wait_s = rows / (settings.sirene_api_rate * settings.rate_share)
    if wait_s < _LONG_WAIT_S or settings.offline:
        return []
    wait = f"{wait_s / 60:.0f} minutes" if wait_s < 2 * 3600 else f"{wait_s / 3600:.1f} hours"
    return [
        f"The register's API will take at least {wait} for {rows:,} rows. "
        "`siteproof sources sync sirene` downloads the register (3 GB) and then matches them on this machine."
    ]


def _data_version(settings: Settings) -> str:
    copy = usable_copy(settings)
    return f"sirene {copy.date} ({copy.rows} rows)" if copy else "API"


STAGE = TableStage(name="sirene", data_version=_data_version, decide=_decide, prepare=_prepare)

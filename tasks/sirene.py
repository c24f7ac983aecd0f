"""The `sirene` stage: each row's entry in the register, from the local copy if there is one and else from the API."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import closing
from itertools import islice

from siteproof.schemas.errors import ServiceError
from siteproof.schemas.records import Company, Evidence, Verdict
from siteproof.schemas.settings import Settings
from siteproof.tasks.register.api import Api, RefusedQueryError
from siteproof.tasks.register.local import LocalRegister, check_version
from siteproof.tasks.register.lookup import look_up
from siteproof.tasks.sources import current_copy
from siteproof.tasks.stage import TableStage
from siteproof.tasks.web.gateway import Web

UNAVAILABLE = "registre indisponible"
QUERY_REFUSED = "requête refusée par le registre"
_IN_FLIGHT = 6
_ROWS_A_TURN = 100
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
    if copy := current_copy(web.settings, "sirene"):
        with closing(LocalRegister(copy)) as register:
            for position, company in enumerate(companies):
                yield position, await look_up(company, register)
                if position % _ROWS_A_TURN == 0:
                    await asyncio.sleep(0)  # nothing above waits, and finished rows are saved from this same loop
    else:
        async for decided in _from_api(companies, Api(web)):
            yield decided


async def _prepare(rows: int, web: Web) -> list[str]:
    settings = web.settings
    if copy := current_copy(settings, "sirene"):
        check_version(copy)
        return []
    wait_s = rows / (settings.sirene_api_rate * settings.rate_share)
    if wait_s < _LONG_WAIT_S or settings.offline:
        return []
    wait = f"{wait_s / 60:.0f} minutes" if wait_s < 2 * 3600 else f"{wait_s / 3600:.1f} hours"
    return [
        f"The register's API will take at least {wait} for {rows:,} rows. "
        "`siteproof sources sync sirene` downloads the register (3 GB) and then matches them on this machine."
    ]


def _basis(settings: Settings) -> str:
    copy = current_copy(settings, "sirene")
    return f"sirene {copy.date} ({copy.rows} rows)" if copy else "API"


STAGE = TableStage(name="sirene", filled=("siren", "nom_legal"), basis=_basis, decide=_decide, prepare=_prepare)

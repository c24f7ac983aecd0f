"""The `sirene` stage: each row's entry in the register, from the local copy if there is one and else from the API."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache
from threading import get_ident

from ..core.engine.stage import TableStage
from ..core.proof.agreement import siren_of
from ..core.register.api import Api
from ..core.register.api_batch import decide_each
from ..core.register.contradiction import listed_names
from ..core.register.local import LocalRegister, usable_copy, warm_up
from ..core.register.lookup import look_up
from ..core.sources import Copy
from ..core.web.gateway import Web
from ..schemas.records import Company, Verdict
from ..schemas.settings import Settings

_RULES = 4  # raised when a change makes remembered verdicts wrong
_ROWS_TO_WARM_UP = 10_000


@lru_cache(maxsize=1)
def _register_in(copy: Copy, _thread: int) -> LocalRegister:
    """Kept from one chunk of rows to the next, with the corrections that it has worked out."""
    return LocalRegister(copy)


async def _decide(companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    if copy := usable_copy(web.settings):
        register = _register_in(copy, get_ident())
        for position, company in enumerate(companies):
            yield position, await look_up(company, register)
    else:
        async for position, verdict in decide_each(companies, Api(web), look_up):
            company = companies[position]
            if not verdict.conclusive and siren_of(company) and not company.is_corrected("siren"):
                verdict.values["unconfirmed_names"] = "|".join(listed_names(company))  # site_finder does not wait
            yield position, verdict


async def _prepare(rows: int, web: Web) -> list[str]:
    if (copy := usable_copy(web.settings)) and rows >= _ROWS_TO_WARM_UP:
        await asyncio.to_thread(warm_up, copy)
    return []


def _data_version(settings: Settings) -> str:
    copy = usable_copy(settings)
    return f"rules {_RULES}, " + (f"sirene {copy.date} ({copy.rows} rows)" if copy else "API")


STAGE = TableStage(
    name="sirene",
    data_version=_data_version,
    decide=_decide,
    prepare=_prepare,
    is_processor_bound=lambda settings: usable_copy(settings) is not None,
)

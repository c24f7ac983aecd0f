"""Putting a batch of rows to the API, a few at a time."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from itertools import islice

from ...schemas import reasons
from ...schemas.errors import ServiceError
from ...schemas.records import Company, Evidence, Verdict
from ..web.faults import Fault, note_fault
from .api import IN_FLIGHT, Api, RefusedQueryError

QUERY_REFUSED = "requête refusée par le registre"


async def decide_each(
    companies: Sequence[Company], api: Api, decide: Callable[[Company, Api], Awaitable[Verdict]]
) -> AsyncIterator[tuple[int, Verdict]]:
    async def ask(position: int, company: Company) -> tuple[int, Verdict]:
        try:
            return position, await decide(company, api)
        except (ServiceError, RefusedQueryError) as error:
            if is_down := isinstance(error, ServiceError):
                note_fault(Fault.SERVICE)  # also for a reply that came, but was of no use
            reason = reasons.REGISTER_UNAVAILABLE if is_down else QUERY_REFUSED
            evidence = [Evidence("register", accepted=False, note=str(error))]
            return position, Verdict(reason, {}, evidence, conclusive=False)

    waiting = (asyncio.create_task(ask(*row)) for row in enumerate(companies))
    running = set(islice(waiting, IN_FLIGHT))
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

"""Whether the company that has a SIREN may be contacted: from the local register if there is one, else from the API."""

import asyncio
from typing import Protocol
from weakref import WeakValueDictionary

from ...schemas import reasons
from ...schemas.errors import ServiceError
from ..web.faults import Fault, note_fault
from ..web.gateway import Web
from ..web.page import Page
from .api import IN_FLIGHT, Api, RefusedQueryError
from .local import LocalRegister, open_register
from .records import Establishment


class Statuses(Protocol):
    source: str  # for the evidence

    async def objection(self, siren: str) -> str:
        """NOT_DIFFUSIBLE, CLOSED, STATUS_UNKNOWN if the register cannot say, or else nothing."""


def statuses_of(web: Web) -> Statuses:
    if Statuses not in web.derived:
        register = open_register(web.settings)
        web.derived[Statuses] = _Local(register) if register else _ThroughApi(web)
    statuses: Statuses = web.derived[Statuses]
    return statuses


def objection_to(company: Establishment | None) -> str:
    if company and not company.is_diffusible:
        return reasons.NOT_DIFFUSIBLE
    return reasons.CLOSED if company and company.company_state == "C" else ""


class _Local:
    def __init__(self, register: LocalRegister) -> None:
        self._register, self.source = register, register.source

    async def objection(self, siren: str) -> str:
        return objection_to(self._register.company(siren))


class _ThroughApi:
    """Its answers go to the page cache too, where other workers and runs find them."""

    source = Api.source

    def __init__(self, web: Web) -> None:
        self._api, self._cache = Api(web), web.cache
        self._answers: dict[str, str] = {}
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._room = asyncio.Semaphore(IN_FLIGHT)

    async def objection(self, siren: str) -> str:
        async with self._turns.setdefault(siren, asyncio.Lock()):
            try:
                if siren not in self._answers:
                    self._answers[siren] = await self._ask(siren)
            except (ServiceError, RefusedQueryError) as error:
                if isinstance(error, ServiceError):
                    note_fault(Fault.SERVICE)  # also for a reply that came, but was of no use
                return reasons.STATUS_UNKNOWN
            return self._answers[siren]

    async def _ask(self, siren: str) -> str:
        async with self._room:
            if kept := self._cache.get(key := f"register:{siren}"):
                return kept.body.decode()
            answer = objection_to(await self._api.company(siren))
        self._cache.put(Page(key, answer.encode()))
        return answer

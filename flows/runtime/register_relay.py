"""The local register is too large to send to Dask workers, so they put their questions to the flow."""

import asyncio
import uuid
from collections.abc import Callable
from contextlib import closing
from typing import Any

import msgspec

from ...core.register.local import LocalRegister
from ...core.register.statuses import objection_to

OpenQueue = Callable[[str], Any]  # a Dask queue, by its name


class RelayedStatuses:
    """On a worker, for one task. Nothing is sent or received but in `exchange`."""

    def __init__(self, source: str, open_queue: OpenQueue, questions: str) -> None:
        self.source, self._name = source, f"{questions}-{uuid.uuid4().hex}"
        self._questions, self._answers = open_queue(questions), open_queue(self._name)
        self._unsent: list[str] = []
        self._awaited: dict[str, asyncio.Future[str]] = {}

    async def objection(self, siren: str) -> str:
        if siren not in self._awaited:
            self._awaited[siren] = asyncio.get_running_loop().create_future()
            self._unsent.append(siren)
        return await asyncio.shield(self._awaited[siren])

    def exchange(self) -> None:
        if self._unsent:
            self._questions.put(msgspec.msgpack.encode((self._name, self._unsent)))
            self._unsent.clear()
        for message in self._answers.get(batch=True) if self._awaited else ():
            for siren, objection in msgspec.msgpack.decode(message).items():
                self._awaited.pop(siren).set_result(objection)

    def close(self) -> None:
        self._questions.close()
        self._answers.close()


def answer(questions: Any, open_queue: OpenQueue, register: LocalRegister) -> None:
    """In the flow: those that are waiting."""
    for name, sirens in map(msgspec.msgpack.decode, questions.get(batch=True)):
        with closing(open_queue(name)) as answers:
            answers.put(msgspec.msgpack.encode({siren: objection_to(register.company(siren)) for siren in sirens}))

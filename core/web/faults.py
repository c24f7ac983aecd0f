"""Whose fault a failure is. Only a site's own failures are facts about a company."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import StrEnum


class Fault(StrEnum):
    SITE = "site"
    EXIT = "exit"
    SERVICE = "service"
    NETWORK = "network"  # ours: the line, the resolver, or this machine


_noted: ContextVar[set[Fault] | None] = ContextVar("faults", default=None)


def note_fault(fault: Fault) -> None:
    """Call where a failure is handed to a stage, once retries are spent."""
    if fault is not Fault.SITE and (noted := _noted.get()) is not None:
        noted.add(fault)


@contextmanager
def noting_faults() -> Iterator[set[Fault]]:
    """The faults, other than a site's own, met by this task and those it starts. They earn a row another pass."""
    noted: set[Fault] = set()
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)

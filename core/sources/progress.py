"""How a sync tells whoever is watching how far it is."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, int, int | None], None]  # the step, how much of it is done, and its total if known

# A context variable, because a flow's parameters cannot carry a function.
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(step: str, done: int = 0, total: int | None = None) -> None:
    if watcher := _watcher.get():
        watcher(step, done, total)

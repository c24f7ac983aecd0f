"""Progress bars. They are drawn only on a terminal, and go when the work is over."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn

from ..core.engine.summary import LONG_RUN
from ..core.sources.progress import watching

if TYPE_CHECKING:
    from ..core.engine.enrichment import Enrichment

_POLL_S = 0.2


class Bars(Progress):
    """One for each step."""

    def __init__(self) -> None:
        console = Console(stderr=True, markup=False, highlight=False)
        step, count = TextColumn("{task.description}", markup=False), TextColumn("{task.fields[count]}")
        columns = (step, BarColumn(), TaskProgressColumn(), TimeElapsedColumn(), count)
        super().__init__(*columns, console=console, transient=True, disable=not console.is_terminal)
        self.steps: dict[str, TaskID] = {}
        self._pause: str | None = None

    def show(self, step: str, done: int, total: int | None, remark: str = "") -> None:
        if step not in self.steps:
            self.steps[step] = self.add_task(step, total=total, count="")
        count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        self.update(self.steps[step], completed=done, total=total, count=f"{count} {remark}")

    def show_pause(self, reason: str | None) -> None:
        if reason != self._pause:
            self._pause = reason
            self.console.print(reason or "Carrying on.", style="yellow")


@contextmanager
def polling(poll: Callable[[], None]) -> Iterator[None]:
    """Calls it again and again, from another thread."""

    def repeat() -> None:
        while not over.wait(_POLL_S):
            poll()

    over, thread = threading.Event(), threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


@contextmanager
def step_progress() -> Iterator[None]:
    """Of a sync or a listing. A log gets a line as each step starts."""

    def show(step: str, done: int, total: int | None) -> None:
        if step not in bars.steps and not bars.console.is_terminal:
            bars.console.print(step)
        bars.show(step, done, total)

    with Bars() as bars, watching(show):
        yield


@contextmanager
def run_progress(run: "Enrichment") -> Iterator[None]:
    """Of each group of stages and each download, with each notice as it comes."""
    told = 0

    def poll() -> None:
        nonlocal told
        run.note_progress()
        for group, done in run.manifest.rows_done.items():
            bars.show(group, done, run.manifest.rows)
        bars.show_pause(run.manifest.paused)
        for notice in run.manifest.notices[told:]:
            if bars.console.is_terminal or notice.startswith(LONG_RUN):  # a log gets the others with the summary
                bars.console.print(notice, style="yellow", soft_wrap=True)
            told += 1

    with Bars() as bars, watching(bars.show), polling(poll):
        yield

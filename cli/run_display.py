"""What a terminal shows during and after a run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from ..core.engine.summary import LONG_RUN, funnel
from ..core.sources.progress import watching
from ..schemas.manifest import Manifest
from ..schemas.settings import Settings

if TYPE_CHECKING:
    from ..core.engine.enrichment import Enrichment

_REASONS_SHOWN = 4


@contextmanager
def progress_bars(run: "Enrichment") -> Iterator[None]:
    """One bar for each group of stages, and each notice as it comes. Bars are drawn only on a terminal."""
    console, over = Console(stderr=True, markup=False, highlight=False), threading.Event()
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    run.note_progress()
    tasks = {group: bars.add_task(group, total=run.manifest.rows) for group in run.manifest.rows_done}

    def show_download(step: str, done: int, total: int | None) -> None:
        if step not in tasks:
            tasks[step] = bars.add_task(step, total=total)
        bars.update(tasks[step], completed=done, total=total)

    def follow() -> None:
        told, paused = 0, None
        while not over.wait(0.2):
            run.note_progress()
            for group, done in run.manifest.rows_done.items():
                bars.update(tasks[group], completed=done)
            if run.manifest.paused != paused:
                console.print((paused := run.manifest.paused) or "Carrying on.", style="yellow")
            for notice in run.manifest.notices[told:]:
                if console.is_terminal or notice.startswith(LONG_RUN):  # a log gets the others with the summary
                    console.print(notice, style="yellow", soft_wrap=True)
                told += 1

    follower = threading.Thread(target=follow, daemon=True)
    with bars, watching(show_download):
        follower.start()
        try:
            yield
        finally:
            over.set()
            follower.join()


def print_summary(manifest: Manifest, settings: Settings) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    seconds = (manifest.finished_at or manifest.started_at) - manifest.started_at
    console.print(f"{manifest.rows:,} rows in {seconds:.0f} s", style="bold")
    rates = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "right"):
        rates.add_column(justify=justify)
    for step, rows in funnel(manifest)[1:]:
        rates.add_row(f"  {step}", f"{rows:,}", f"{rows / (manifest.usable_rows or manifest.rows):.0%}")
    console.print(rates)
    console.print()
    console.print(_reasons(manifest))
    console.print()
    for notice in manifest.notices:
        console.print(f"Note: {notice}", style="yellow", soft_wrap=True)
    for anomaly in manifest.anomalies:
        console.print(f"Warning: {anomaly}", style="red", soft_wrap=True)
    places = {"Output": manifest.output_path, "Database": settings.home / "results.duckdb", "Run": manifest.run_id}
    for label, place in places.items():
        console.print(f"{label:9}{place}", soft_wrap=True)


def _reasons(manifest: Manifest) -> Table:
    table = Table.grid(padding=(0, 2))
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify)
    for stage, counts in manifest.reasons.items():
        lines = list(counts.items())
        if len(lines) > _REASONS_SHOWN + 1:
            rest = lines[_REASONS_SHOWN:]
            lines = [*lines[:_REASONS_SHOWN], (f"({len(rest)} other reasons)", sum(rows for _, rows in rest))]
        for position, (reason, rows) in enumerate(lines):
            table.add_row("" if position else f"  {stage}", f"{rows:,}", reason)
    return table

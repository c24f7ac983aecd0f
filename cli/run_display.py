"""What a terminal shows after a run."""

from rich.console import Console
from rich.table import Table

from ..core.engine.summary import funnel
from ..schemas.manifest import Manifest
from ..schemas.settings import Settings

_REASONS_SHOWN = 4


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

"""`siteproof sources`: the local copies of the register and of open data."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter
from rich.console import Console
from rich.filesize import decimal
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

from ..core.sources import CATALOGUE, current_copy
from ..core.sources.catalogue import first_use_sets, lacks_contact
from ..core.sources.progress import watching
from ..schemas.errors import InputError
from ..schemas.settings import Settings, load_settings

sources = App(name="sources", help="Show or refresh the local data sets.")


@sources.default
def show() -> None:
    settings = load_settings()
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("rows", "size"))
    table = Table(
        Column("set", no_wrap=True), Column("date", no_wrap=True), *numbers, "licence", box=None, pad_edge=False
    )
    for name, about in CATALOGUE.items():
        if copy := current_copy(settings, name):
            table.add_row(name, copy.date, f"{copy.rows:,}", decimal(copy.size_bytes), about.licence)
        else:
            table.add_row(
                name, "on first use" if name in first_use_sets(settings) else "not synced", "", "", about.licence
            )
    Console().print(table)
    print("\nTo download or refresh a set: siteproof sources sync NAME")
    if lacks_contact("wikidata", settings):
        print("wikidata is downloaded only when SITEPROOF_CONTACT is set, as Wikimedia requires.")


@sources.command
def sync(
    *names: str, files: Annotated[list[Path] | None, Parameter(name="--from")] = None, force: bool = False
) -> None:
    """Download or refresh data sets. The last good copy stays if anything goes wrong.

    Parameters
    ----------
    names
        The sets, as listed by `siteproof sources`. By default, those already synced.
    files
        Import this file instead of downloading. Repeat it for a set that has several.
    force
        Accept a copy with less than half the rows of the last one.
    """
    from ..core.sources.sync import sets_to_sync
    from ..flows.runtime.server import prefect_runtime

    settings = load_settings()
    paths = [path.expanduser().absolute() for path in files or []]
    chosen = sets_to_sync(settings, names, paths)  # refuses before Prefect's slow start
    if not chosen:
        raise InputError(f"No set is synced yet. Name one of {', '.join(CATALOGUE)}.")
    # Folders only: holding a copy would keep it on disk after the swap.
    before = {name: _folder_of(settings, name) for name in chosen}
    try:
        with prefect_runtime(settings), progress_bars():
            from ..flows.sync import sync_sources

            sync_sources(chosen, paths, force)
    finally:
        for name in chosen:
            if (copy := current_copy(settings, name)) and copy.folder != before[name]:
                print(f"{name}: {copy.rows:,} rows of {copy.date}, {decimal(copy.size_bytes)}")


def _folder_of(settings: Settings, name: str) -> Path | None:
    copy = current_copy(settings, name)
    return copy.folder if copy else None


@contextmanager
def progress_bars() -> Iterator[None]:
    """A bar for each step on a terminal; elsewhere, a line as each step starts."""
    console = Console(stderr=True, markup=False, highlight=False)
    columns = (
        TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(),
        TextColumn("{task.fields[count]}"), TimeElapsedColumn(),
    )  # fmt: skip
    steps: dict[str, TaskID] = {}

    def show_step(step: str, done: int, total: int | None) -> None:
        if step not in steps:
            steps[step] = bars.add_task(step, total=total, count="")
            if not console.is_terminal:
                console.print(step)
        bars.update(steps[step], completed=done, total=total, count=f"{done:,}" if done else "")

    with (
        Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars,
        watching(show_step),
    ):
        yield

"""`siteproof sources`: the local copies of the register and of open data."""

from pathlib import Path

from cyclopts import App
from rich.console import Console
from rich.filesize import decimal
from rich.table import Column, Table

from ..core.sources import CATALOGUE, current_copy
from ..core.sources.catalogue import first_use_sets, lacks_contact
from ..schemas.errors import InputError
from ..schemas.settings import Settings, load_settings
from .options import FromFiles
from .progress import step_progress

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
def sync(*names: str, files: FromFiles = None, force: bool = False) -> None:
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
        with prefect_runtime(settings), step_progress():
            from ..flows.sync import sync_sources

            sync_sources(chosen, paths, force)
    finally:
        for name in chosen:
            if (copy := current_copy(settings, name)) and copy.folder != before[name]:
                print(f"{name}: {copy.rows:,} rows of {copy.date}, {decimal(copy.size_bytes)}")


def _folder_of(settings: Settings, name: str) -> Path | None:
    copy = current_copy(settings, name)
    return copy.folder if copy else None

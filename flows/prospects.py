"""From a list, a filter on the register or a run to a call list. The looking is the enrich flow's."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import polars as pl

from ..core.disk.files import check_writable
from ..core.engine.enrichment import Enrichment
from ..core.lists import check_output_path, read_list
from ..core.prospects import PROSPECT_STAGES, CallList, call_list, without_presence, write_call_list, write_sheets
from ..core.register import CompanyFilter
from ..schemas.errors import InputError
from ..schemas.settings import Settings
from .runtime.launch import launch


def find_prospects(
    settings: Settings,
    source: Path | pl.DataFrame | CompanyFilter | None = None,
    *,
    run_id: str | None = None,
    exclude: Path | pl.DataFrame | None = None,
    output: Path | None = None,
    sheets: Path | None = None,
    fresh: bool = False,
    mapping: Mapping[str, str] | None = None,
    name: str | None = None,
    display: Callable[[Enrichment], AbstractContextManager[object]] = nullcontext,
) -> CallList:
    """Ranks the run `run_id`, or enriches `source` first. Everything that can be refused is refused before the work."""
    if (source is None) == (run_id is None):
        raise InputError("Give one of a list, a run, or a trade and a place.")
    _check_outputs(output, sheets, [path for path in (source, exclude) if isinstance(path, Path)])
    clients = None if exclude is None else read_list(exclude)
    if source is not None:
        listing = source if isinstance(source, CompanyFilter) else without_presence(read_list(source, mapping))
        name = name or (source.name if isinstance(source, Path) else None)
        # Verified, so that a company whose listed site has moved is judged on its new one.
        run, nothing_reached = launch(
            settings, listing, None, PROSPECT_STAGES, fresh=fresh, verify=True, name=name, display=display
        )
        if nothing_reached:
            raise nothing_reached
        run_id = run.manifest.run_id
    calls = call_list(settings, str(run_id), clients)
    if output:
        write_call_list(calls, output)
    if sheets:
        write_sheets(calls, sheets)
    return calls


def _check_outputs(output: Path | None, sheets: Path | None, inputs: list[Path]) -> None:
    if output:
        for source in (None, *inputs):
            check_output_path(output, source, rows=0)
    if sheets:
        if sheets.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"Cannot write {sheets}: the name must end in .html. A browser prints it, or makes a PDF.")
        check_writable(sheets)

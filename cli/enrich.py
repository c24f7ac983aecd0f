"""`siteproof enrich`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from ..flows.runtime.launch import launch
from ..schemas.settings import load_settings
from .options import ColumnMap, OptionalOutput
from .progress import run_progress
from .run_display import print_summary


def enrich(
    list_path: Annotated[Path, Parameter(name="LIST")],
    /,
    *,
    output: OptionalOutput = None,
    stages: str | None = None,
    verify: bool = False,
    mapping: ColumnMap = None,
    columns: str | None = None,
    fresh: bool = False,
    offline: bool = False,
    plan: bool = False,
) -> None:
    """Find and prove the register entry, website and contacts of each company in a list.

    Args:
        list_path: A CSV, TSV, XLSX, Parquet or JSON Lines file. Only a column of names is needed.
        output: The file to write, in the format of its extension. By default, NAME.enriched.EXT beside the list.
        stages: Run only these, separated by commas: sirene, officers, opendata, site_finder, emails, phones,
            presence, socials, legal_mentions, techstack, pricing. By default, all but officers and pricing.
        verify: Also check each site, e-mail, phone and SIRET that the list gives, and propose replacements.
        mapping: COLUMN=HEADER, to say which of the list's headers is which column. Repeatable.
        columns: Add only these to the list's own: columns or stages separated by commas, or `essential`.
        fresh: Look again, even where a result or a page is still remembered.
        offline: Use only local data sets, cached pages and remembered results.
        plan: Only say what the run would do and cost, with these settings and with others. Nothing is sent.
    """
    settings = load_settings(offline=True) if offline else load_settings()
    if plan:
        from .plan_display import print_plan  # loads Polars

        print_plan(settings, list_path, stages, _parsed(mapping), verify=verify, fresh=fresh)
        return
    output = output or _beside(list_path)
    run, nothing_reached = launch(
        settings,
        list_path,
        output,
        stages,
        fresh=fresh,
        verify=verify,
        mapping=_parsed(mapping),
        columns=columns,
        display=run_progress,
    )
    print_summary(run.manifest, settings)
    if nothing_reached:
        raise nothing_reached


def _parsed(mapping: list[str] | None) -> dict[str, str] | None:
    if not mapping:
        return None
    from ..core.lists import parse_mapping  # loads Polars, which otherwise waits until Prefect is starting

    return parse_mapping(mapping)


def _beside(list_path: Path) -> Path:
    suffix = list_path.suffix.lower()
    written_as = {".xls": ".xlsx", ".xlsm": ".xlsx", ".ods": ".xlsx", ".txt": ".csv", "": ".csv"}.get(suffix, suffix)
    return list_path.parent / f"{list_path.stem}.enriched{written_as}"

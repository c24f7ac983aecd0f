"""`siteproof audit`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from ..schemas.errors import InputError
from ..tasks.audit.target import audited_url, check_brief_path
from .options import FromFile

_LIST_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".jsonl", ".ndjson")


def audit(
    target: Annotated[str, Parameter(name="URL")],
    /,
    *,
    write_to: Path,
    lang: Literal["en", "fr"] = "en",
    source: FromFile = None,
    offline: bool = False,
) -> None:
    """Write a factual brief on a site.

    Args:
        target: The site's address, or a list's file, for one brief on each of its sites.
        write_to: The Markdown file to write; for a list, the folder. A failed audit leaves it as it was.
        lang: The language of the brief.
        source: An evidence dump or a saved site's folder, to read in place of the live site.
        offline: Make no network call. Without --from, rebuild the brief from the site's latest dump.
    """
    is_list = "://" not in target and target.lower().endswith(_LIST_SUFFIXES)
    if is_list:
        _check_list(Path(target), write_to, source)
    else:
        target, source = _site_and_source(target, source, offline)
        check_brief_path(write_to, source)

    from ..flows.runtime.server import prefect_runtime
    from ..schemas.settings import load_settings

    with prefect_runtime(load_settings()):
        from ..flows.audit import audit_list, audit_site

        if is_list:
            manifest = audit_list(Path(target), write_to, lang, offline)
        else:
            manifest = audit_site(target, lang, write_to, source, offline)
    for notice in manifest.notices:
        print(f"siteproof: {notice}", file=sys.stderr)
    print(f"Wrote {f'{manifest.rows} brief(s) in ' if is_list else ''}{write_to} (run {manifest.run_id})")


def _check_list(list_path: Path, folder: Path, source: Path | None) -> None:
    if not list_path.is_file():
        raise InputError(f"There is no file {list_path}.")
    if source:
        raise InputError("--from is for one site, not for a list.")
    if folder.is_file():
        raise InputError(f"For a list, --write-to names a folder, and {folder} is a file.")


def _site_and_source(target: str, source: Path | None, offline: bool) -> tuple[str, Path | None]:
    """Offline, the target may itself be the dump, or a saved site's folder that bears the site's name."""
    if source and not source.exists():
        raise InputError(f"There is no file or folder {source}.")
    if source is None and "://" not in target:
        if target.endswith(".json"):
            from ..tasks.audit.dump import load_dump

            return audited_url(load_dump(Path(target)).crawl.site), Path(target)
        if offline and len(target) < 256 and Path(target).is_dir():
            return audited_url(Path(target).resolve().name), Path(target)
    return audited_url(target), source

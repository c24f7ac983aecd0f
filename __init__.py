"""Find and prove the register entry, website and contacts of French companies.

Each function does what the command of the same name does, with the same settings and the same home folder. Bad input
raises InputError. Libraries are loaded by the call that needs them, so importing this costs nothing.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from .schemas.errors import InputError, SiteproofError

if TYPE_CHECKING:
    import polars as pl

    from .core.lists.typed_formats import PandasFrame
    from .core.register import CompanyFilter
    from .core.store.erasure import Erased
    from .schemas.records import Correction
    from .schemas.settings import Settings

__all__ = [
    "CompanyFilter", "InputError", "SiteproofError",
    "audit", "companies", "correct", "enrich", "export", "find", "forget", "prospects", "purge",
]  # fmt: skip

_STAGES_OF_FIND = "sirene,opendata,site_finder,emails,phones,presence"
_Path = str | PathLike[str]


def __getattr__(name: str) -> Any:
    if name == "CompanyFilter":  # it loads Pydantic, which `siteproof --help` does without
        from .core.register import CompanyFilter

        return CompanyFilter
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def enrich(
    companies: pl.DataFrame | PandasFrame | _Path,
    *,
    output: _Path | None = None,
    stages: str | Sequence[str] | None = None,
    fresh: bool = False,
    offline: bool = False,
    verify: bool = False,
    mapping: Mapping[str, str] | None = None,
    columns: str | Sequence[str] | None = None,
) -> Any:
    """Every row and column of `companies`, with empty cells filled and the stages' columns added.

    A pandas frame gives a pandas frame with the same index, and anything else a Polars one. `mapping` gives your header
    for some of siteproof's columns. Warns if nothing outside could be reached.
    """
    from .flows import calls

    chosen = columns if columns is None or isinstance(columns, str) else ",".join(columns)
    options = {"fresh": fresh, "verify": verify, "mapping": dict(mapping or {}), "columns": chosen}
    rows: pl.DataFrame = _run_flow(calls.enrich, _settings(offline), _list(companies), _path(output), stages, **options)
    given: Any = companies
    return type(given)(rows.to_dict(as_series=False), given.index) if hasattr(given, "iloc") else rows


def find(
    name: str,
    *,
    ville: str | None = None,
    code_postal: str | None = None,
    pays: str = "FR",
    stages: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    """The columns that `enrich` would write for one company, and `evidence` for each stage. Nothing is recorded."""
    import msgspec

    from .core.engine.single import company_from, decide_one
    from .flows.runtime.isolation import outside_event_loop
    from .schemas.stages import stage_names

    company, names = company_from(name, ville, code_postal, pays), stage_names(stages or _STAGES_OF_FIND)
    row, verdicts, reached_nothing = outside_event_loop(partial(decide_one, company, names, _settings()))
    if reached_nothing:
        warnings.warn("Nothing outside could be reached. `siteproof doctor` says why.", RuntimeWarning, stacklevel=2)
    return {**row, "evidence": msgspec.to_builtins({stage: verdict.evidence for stage, verdict in verdicts.items()})}


def companies(**criteria: Any) -> pl.DataFrame:
    """Open, diffusible establishments from the register. The criteria are the fields of `CompanyFilter`."""
    from .core.index.companies import list_companies
    from .core.register import CompanyFilter
    from .flows.runtime.isolation import outside_event_loop

    return outside_event_loop(partial(list_companies, CompanyFilter.parse(**criteria), _settings()))


def prospects(
    companies: pl.DataFrame | PandasFrame | CompanyFilter | _Path | None = None,
    *,
    run_id: str | None = None,
    exclude: pl.DataFrame | PandasFrame | _Path | None = None,
    output: _Path | None = None,
    sheets: _Path | None = None,
    fresh: bool = False,
) -> pl.DataFrame:
    """A call list in calling order, from a list, a filter on the register, or a run on record."""
    from .core.register import CompanyFilter
    from .flows import calls

    source = companies if companies is None or isinstance(companies, CompanyFilter) else _list(companies)
    clients = None if exclude is None else _list(exclude)
    options = {"run_id": run_id, "exclude": clients, "output": _path(output), "sheets": _path(sheets), "fresh": fresh}
    rows: pl.DataFrame = _run_flow(calls.prospects, _settings(), source, **options)
    return rows


def audit(url: str, *, write_to: _Path | None = None, lang: Literal["en", "fr"] = "en", offline: bool = False) -> str:
    """A factual brief on a site, in Markdown. It is also written to `write_to`, or else kept in the home folder."""
    from .flows import calls

    brief: str = _run_flow(calls.audit, _settings(), url, lang, _path(write_to), offline=offline)
    return brief


def correct(
    query: str,
    *,
    site: str | None = None,
    email: str | None = None,
    telephone: str | None = None,
    siren: str | None = None,
    reject: str | Sequence[str] = (),
    undo: bool = False,
) -> list[Correction]:
    """A lasting correction to the one company that `query` names. Returns those made or, with `undo`, removed."""
    from .core.engine import correcting

    values = {"site": site, "email": email, "telephone": telephone, "siren": siren}
    return correcting.correct(_settings(), query, **values, reject=reject, undo=undo)


def export(
    output: _Path,
    run_id: str | None = None,
    *,
    columns: str | Sequence[str] | None = None,
    changed_only: bool = False,
    key: str | None = None,
) -> int:
    """Write a run's rows, by default the latest run's, and return how many were written."""
    from .core.engine.exporting import export_run
    from .core.store.journal import Journal

    settings = _settings()
    with Journal(settings.home) as journal:
        if not (run_id := run_id or next((run.run_id for run in journal.manifests() if run.kind == "enrich"), None)):
            raise InputError("No list has been enriched yet.")
    path = Path(output).expanduser()
    return export_run(settings, run_id, path, columns=columns, changed_only=changed_only, key=key).rows


def forget(value: str) -> Erased:
    """Erase an e-mail address, a phone number, a domain or a SIREN, and never collect it again. There is no undoing."""
    from .core.store import erasure

    return erasure.forget(_settings(), value)


def purge(*, dry_run: bool = False) -> Erased:
    """Erase every company first collected more than SITEPROOF_RETENTION_DAYS ago. `dry_run` only counts them."""
    from .core.store import erasure

    return erasure.purge(_settings(), dry_run=dry_run)


def _settings(offline: bool = False) -> Settings:
    from .schemas.settings import load_settings

    return load_settings(offline=True) if offline else load_settings()


def _path(path: _Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()


def _list(source: pl.DataFrame | PandasFrame | _Path) -> Path | pl.DataFrame:
    from .core.lists.typed_formats import read_frame

    return Path(source).expanduser() if isinstance(source, str | PathLike) else read_frame(source).table


def _run_flow(call: Any, settings: Settings, *arguments: Any, **options: Any) -> Any:
    from .flows.runtime.isolation import run_isolated

    result, notices = run_isolated(settings, partial(call, settings, *arguments, **options))
    for notice in notices:
        warnings.warn(notice, RuntimeWarning, stacklevel=3)
    return result

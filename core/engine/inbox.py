"""The inbox: a folder of lists to enrich."""

from pathlib import Path

from ...schemas.manifest import Manifest
from ...schemas.settings import Settings
from ..disk.files import file_hash
from ..store.journal import Journal

_NOT_LISTS = (".", "~$")  # hidden files, and those that an office suite keeps beside an open workbook
_WRITTEN_AS = {".xls": ".xlsx", ".xlsm": ".xlsx", ".ods": ".xlsx", ".txt": ".csv", "": ".csv"}


def inbox_folder(settings: Settings) -> Path:
    settings.inbox_results.mkdir(parents=True, exist_ok=True)
    return settings.inbox_results.parent


def output_of(list_path: Path) -> Path:
    """A format that is read but not written keeps its extension before the new one, so that no two lists collide."""
    suffix = _WRITTEN_AS.get(list_path.suffix.lower(), "")
    return list_path.parent / "enriched" / f"{list_path.name}{suffix}"


def due_lists(settings: Settings) -> list[Path]:
    """The files whose present content is not what their last completed run read, or whose result is gone."""
    with Journal(settings.home) as journal:
        completed = [run for run in reversed(journal.manifests()) if run.status == "completed"]
    enriched_from = {run.output_path: run.input_hash for run in completed if _has_output(run)}
    files = [path for path in inbox_folder(settings).iterdir() if path.is_file()]
    return [
        path
        for path in sorted(files)
        if not path.name.startswith(_NOT_LISTS) and not _is_unchanged(path, enriched_from.get(str(output_of(path))))
    ]


def _has_output(run: Manifest) -> bool:
    return run.output_path is not None and Path(run.output_path).exists()


def _is_unchanged(path: Path, known_hash: str | None) -> bool:
    try:
        return known_hash is not None and file_hash(path) == known_hash
    except OSError:  # its own run will say why it cannot be read, without holding up the others
        return False

"""Which entries of the opposition list are still to be erased. An erasure may be refused, cut short or backed up."""

from collections.abc import Iterable
from pathlib import Path

from ..disk.files import replacing


def unerased_path(home: Path) -> Path:
    return home / "unerased.txt"


def unerased(home: Path) -> set[str]:
    return set(path.read_text().split()) if (path := unerased_path(home)).exists() else set()


def note_unerased(home: Path, entries: Iterable[str]) -> None:
    _keep(home, unerased(home).union(entries))


def note_erased(home: Path, entries: Iterable[str]) -> None:
    _keep(home, unerased(home).difference(entries))


def _keep(home: Path, entries: set[str]) -> None:
    if entries:
        with replacing(unerased_path(home)) as draft:
            draft.write_text("\n".join(sorted(entries)))
    else:
        unerased_path(home).unlink(missing_ok=True)

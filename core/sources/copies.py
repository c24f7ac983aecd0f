"""Where synced copies live. Each has a folder that never changes; `current.json` names the one to use."""

import os
import shutil
import uuid
import weakref
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import lock_descriptor

from ...schemas.settings import Settings
from ..disk.files import replacing
from ..disk.locks import lock_shared

_COPY_PREFIX = "copy-"
_POINTER = "current.json"


@dataclass(frozen=True)
class Copy:
    """While this object is referenced, no sync in any process removes its folder."""

    folder: Path
    date: str  # of the data, YYYY-MM-DD
    rows: int
    size_bytes: int


class _Pointer(msgspec.Struct):
    folder: str  # a bare name, so that the home folder can be moved
    date: str
    rows: int
    size_bytes: int


_last_seen: dict[Path, Copy] = {}


def root_of(settings: Settings, name: str) -> Path:
    return settings.home / "sources" / name


def sync_lock_path(settings: Settings, name: str) -> Path:
    return root_of(settings, name) / "sync.lock"


def new_folder(settings: Settings, name: str) -> Path:
    """Named as a copy, so that `remove_unused` removes it unless it becomes current."""
    folder = root_of(settings, name) / f"{_COPY_PREFIX}{uuid.uuid4().hex}"
    folder.mkdir()
    return folder


def current_copy(settings: Settings, name: str) -> Copy | None:
    """None if the set was never synced. Cheap enough to call for every batch or row."""
    root = root_of(settings, name)
    for _ in range(2):  # a sync may remove the folder just after the pointer was read
        with suppress(FileNotFoundError, msgspec.DecodeError):
            pointer = msgspec.json.decode((root / _POINTER).read_bytes(), type=_Pointer)
            copy = _last_seen.get(root)
            if copy is None or copy.folder.name != pointer.folder:
                copy = _last_seen[root] = _held(root, pointer)
            if copy.folder.is_dir():
                return copy
    return None


def _held(root: Path, pointer: _Pointer) -> Copy:
    copy = Copy(root / pointer.folder, pointer.date, pointer.rows, pointer.size_bytes)
    weakref.finalize(copy, os.close, lock_shared(copy.folder))
    return copy


def make_current(folder: Path, date: str, rows: int) -> Copy:
    files = [path for path in folder.rglob("*") if path.is_file()]
    for path in files:
        with path.open("rb") as file:
            os.fsync(file.fileno())
    pointer = _Pointer(folder.name, date, rows, sum(path.stat().st_size for path in files))
    with replacing(folder.parent / _POINTER) as draft:
        draft.write_bytes(msgspec.json.encode(pointer))
    copy = _last_seen[folder.parent] = _held(folder.parent, pointer)
    return copy


def remove_unused(settings: Settings, name: str) -> None:
    """Remove the copies that are neither current nor being read. Only the holder of the set's sync lock may call."""
    current_copy(settings, name)  # holds it
    for folder in root_of(settings, name).glob(f"{_COPY_PREFIX}*"):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            if lock_descriptor(descriptor, blocking=False):  # else it is still being read: a later sync removes it
                shutil.rmtree(folder)
        finally:
            os.close(descriptor)

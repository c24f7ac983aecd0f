"""Writing a file whole or not at all, and knowing it again."""

import hashlib
import os
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import lock_descriptor

from ...schemas.errors import InputError
from .locks import is_locked


def _draft_beside(path: Path) -> Path:
    return path.with_name(f".siteproof-{uuid.uuid4().hex}.draft")


def remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that was killed while writing. A live one holds a lock on its draft."""
    for draft in folder.glob(".siteproof-*.draft"):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > 1 and not is_locked(draft):
                draft.unlink()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only if the block ends well."""
    path = path.resolve()  # a link is written through, not replaced
    draft = _draft_beside(path)
    try:
        with draft.open("w") as claim:
            lock_descriptor(claim.fileno())
            with suppress(FileNotFoundError):  # a private file stays private
                shutil.copymode(path, draft)
            yield draft
            with draft.open("rb") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Refuse before the work, not after it."""
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise InputError(f"Cannot write {path}: it is read-only, or not a regular file.")
    draft = _draft_beside(path.resolve())
    remove_abandoned_drafts(draft.parent)
    try:
        draft.write_bytes(b"\0")
        draft.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

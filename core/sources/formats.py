"""Opening the files that sets come in, whatever their name."""

import gzip
import shutil
import uuid
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from .source import BadDataError


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def is_parquet(path: Path) -> bool:
    return _first_bytes(path) == b"PAR1"


def is_json(path: Path) -> bool:
    return _first_bytes(path).lstrip().startswith((b"{", b"["))


def is_zip(path: Path) -> bool:
    return _first_bytes(path).startswith((b"PK\x03\x04", b"PK\x05\x06"))


def unpacked(path: Path, scratch: Path) -> Path:
    """The file itself, or else what a gzip holds or the largest member of a zip, written in `scratch`."""
    plain = scratch / uuid.uuid4().hex / path.name.removesuffix(".gz").removesuffix(".zip")
    plain.parent.mkdir()
    if is_zip(path):
        with zipfile.ZipFile(path) as archive, plain.open("wb") as target:
            if members := archive.infolist():
                shutil.copyfileobj(_opened(archive, max(members, key=lambda member: member.file_size)), target)
    elif _first_bytes(path).startswith(b"\x1f\x8b"):
        with gzip.open(path) as packed, plain.open("wb") as target:
            shutil.copyfileobj(packed, target)
    else:
        return path
    if not plain.stat().st_size:
        raise BadDataError(f"{path.name} is empty")
    return plain


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise BadDataError("the archive is encrypted, or packed in an unusual way: unzip it first") from None


def require_columns(path: Path, found: Iterable[str], needed: Iterable[str]) -> None:
    """Without regard to case."""
    present = {name.lower() for name in found}
    if missing := [name for name in needed if name.lower() not in present]:
        raise BadDataError(f"{path.name} is not of the expected shape: it has no column {', '.join(missing)}")

"""Formats whose columns have types: frames, Parquet and JSON."""

import codecs
import io
import tempfile
from collections.abc import Iterable, Sequence
from numbers import Real
from pathlib import Path
from typing import Any, Protocol

import msgspec
import polars as pl

from ...schemas.errors import InputError
from .cells import as_text
from .headers import unique_headers
from .limits import check_lines, check_shape
from .sheet import Sheet


class PandasFrame(Protocol):
    def items(self) -> Any: ...


def read_frame(frame: pl.DataFrame | PandasFrame) -> Sheet:
    if isinstance(frame, pl.DataFrame):
        return Sheet.of_frame(frame)
    if not hasattr(frame, "iloc") or getattr(frame, "ndim", 0) != 2:
        raise InputError(f"A list is a path, or a Polars or pandas frame, not a {type(frame).__name__}.")
    # Polars' own conversion needs PyArrow, which pandas does not, and refuses a column that mixes types.
    columns = list(frame.items())
    names = unique_headers([str(name) for name, _ in columns])
    cells = (_series_of(column.astype(object).where(column.notna(), None).tolist()) for _, column in columns)
    return Sheet.of_frame(pl.DataFrame(dict(zip(names, cells, strict=True))))


def _series_of(values: list[object]) -> pl.Series:
    """Text if they are of several kinds: beside a number, Polars would turn a date into a count of days."""
    kinds = set(map(type, values)) - {type(None)}
    if len(kinds) > 1 and (bool in kinds or not all(issubclass(kind, Real) for kind in kinds)):
        values = [None if value is None else str(value) for value in values]
    return pl.Series(values, strict=False)


def read_parquet(path: Path) -> Sheet:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
    return Sheet.of_frame(scan.collect())


def read_json(path: Path) -> Sheet:
    """An array of objects."""
    try:
        items = msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=list[dict[str, object]])
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise InputError(f"Cannot read {path}: it is not a JSON array of objects in UTF-8.") from None
    return _sheet_of(msgspec.json.Encoder().encode_lines(items))


def read_json_lines(path: Path) -> Sheet:
    check_lines(path)
    return _sheet_of(path.read_bytes().removeprefix(codecs.BOM_UTF8))


def _sheet_of(json_lines: bytes) -> Sheet:
    as_texts = dict.fromkeys(_keys_in(json_lines), pl.String)
    if not as_texts:
        return Sheet.of_frame(pl.DataFrame())
    try:
        return Sheet.of_frame(pl.read_ndjson(json_lines, infer_schema_length=None))
    except pl.exceptions.PolarsError:  # a key's values have no type in common
        return Sheet.of_frame(pl.read_ndjson(json_lines, schema=as_texts))


def _keys_in(json_lines: bytes) -> list[str]:
    """Polars neither says which line is broken, nor stops at a sensible number of keys."""
    decode = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
    keys: dict[str, msgspec.Raw] = {}
    for number, line in enumerate(io.BytesIO(json_lines), 1):
        try:
            keys |= decode(line.strip() or b"{}")
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise InputError(f"Line {number} is not a JSON object in UTF-8.") from None
    check_shape(0, len(keys))
    return list(keys)


def write_parquet(slices: Iterable[pl.DataFrame], path: Path, credits: Sequence[str]) -> None:
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        parts = []
        for number, frame in enumerate(slices):  # Polars cannot append to a file, but streams from several
            frame.write_parquet(part := Path(folder, str(number)))
            parts.append(pl.scan_parquet(part, glob=False, hive_partitioning=False))
        with path.open("wb") as file:
            pl.concat(parts).sink_parquet(file, metadata={"sources": "\n".join(credits)} if credits else None)


def write_json_lines(slices: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for frame in slices:
            _without_bytes(frame).write_ndjson(file)


def write_json(slices: Iterable[pl.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        for number, frame in enumerate(frame for frame in slices if frame.height):
            file.write(("," if number else "") + _without_bytes(frame).write_json()[1:-1])
        file.write("]")


def _without_bytes(frame: pl.DataFrame) -> pl.DataFrame:
    """JSON has no bytes, at any depth."""
    return pl.DataFrame({column.name: as_text(column) if "Binary" in str(column.dtype) else column for column in frame})

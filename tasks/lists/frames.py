"""Formats whose columns have types: Parquet and JSON."""

import codecs
from pathlib import Path

import msgspec
import polars as pl

from siteproof.schemas.errors import InputError
from siteproof.tasks.lists.limits import check_lines, check_shape
from siteproof.tasks.lists.sheet import Sheet


def read_parquet(path: Path) -> Sheet:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    check_shape(scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
    return Sheet.of_frame(scan.collect())


def read_json(path: Path) -> Sheet:
    """An array of objects."""
    items = msgspec.json.decode(path.read_bytes().removeprefix(codecs.BOM_UTF8), type=list[dict[str, object]])
    return _sheet_of(msgspec.json.Encoder().encode_lines(items))


def read_json_lines(path: Path) -> Sheet:
    check_lines(path)
    return _sheet_of(path.read_bytes().removeprefix(codecs.BOM_UTF8))


def _sheet_of(json_lines: bytes) -> Sheet:
    try:
        return Sheet.of_frame(pl.read_ndjson(json_lines, infer_schema_length=None))
    except pl.exceptions.PolarsError:
        # Either a line is broken, which Polars does not locate, or a key's values have no type in common.
        schema = dict.fromkeys(_keys_in(json_lines), pl.String)
        return Sheet.of_frame(pl.read_ndjson(json_lines, schema=schema) if schema else pl.DataFrame())


def _keys_in(json_lines: bytes) -> list[str]:
    keys: dict[str, object] = {}
    for number, line in enumerate(json_lines.splitlines(), 1):
        try:
            keys |= msgspec.json.decode(line.strip() or b"{}", type=dict[str, object])
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise InputError(f"Line {number} is not a JSON object in UTF-8: {error}.") from None
    return list(keys)

"""Cells of any type as text, empty cells, and cells that a spreadsheet would run."""

import html
import json
import re
from collections.abc import Callable

import polars as pl

_NO_VALUE = (
    r"[-–—_.?/*\s]*|#?n/a|#(?:ref|value|valeur|name|nom)[!?]|null|\[nd\]|\((?:vide|blank|no value|aucune valeur)\)"
    r"|non (?:renseign|communiqu|trouv)[ée]e?|non disponible|\[\s*(?:\"\"|''|null)?\s*\]|\{\s*\}|undefined"
)
# These could be a company's name, so they are empty everywhere else only.
_NO_VALUE_UNLESS_A_NAME = (
    r"n[./]?[acdr]\.?|nan|none|nil|n[ée]ant|aucune?|inconnue?|unknown|false|faux|vide|pas de site(?: web| internet)?"
)
_TAG = r"(?i)</?(?:a|b|i|u|p|em|strong|span|div|font|mark|small|su[bp]|h[1-6]|li|t[dr]|img)(?:\s[^<>]*)?/?>"
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_LINE_BREAK = r"(?i)<br\s*/?>"
_ENTITY = r"&(?:amp;)?#?[0-9A-Za-z]{2,8};"
_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@])"
_NUMBER_OR_PHONE = r"^'*\s*[+-][\d\s().,/-]*(?:[eE][+-]?\d+|[%€$£])?$"


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested():
        return _each(column, lambda value: json.dumps(value, ensure_ascii=False, default=str))
    if column.dtype == pl.Binary:
        return column.bin.encode("hex")
    if column.dtype in (pl.Duration, pl.Object):
        return _each(column, str)
    if column.dtype == pl.Datetime:
        return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if getattr(column.dtype, "time_zone", None) else ""))
    return column.cast(pl.String)


def _each(column: pl.Series, spell: Callable[[object], str]) -> pl.Series:
    return pl.Series(column.name, [None if value is None else spell(value) for value in column.to_list()], pl.String)


def null_if_blank(texts: pl.DataFrame) -> pl.DataFrame:
    return texts.select(pl.when(pl.all() != "").then(pl.all()))


def is_empty(text: pl.Expr, column: str) -> pl.Expr:
    """Whether the cell is blank, or holds what people type for "nothing here"."""
    pattern = _NO_VALUE if column in ("nom", "enseigne") else f"{_NO_VALUE}|{_NO_VALUE_UNLESS_A_NAME}"
    return text.str.contains(rf"(?i)^[\s\p{{Cf}}]*(?:{pattern})\s*$").fill_null(True)


def repaired(values: pl.Series, repair: Callable[[str], str | None]) -> pl.Series:
    """`repair` applied once to each distinct value."""
    distinct = values.drop_nulls().unique()
    repairs = pl.Series([repair(value) for value in distinct], dtype=pl.String)
    return values.replace_strict(distinct, repairs, default=None, return_dtype=pl.String)


def narrowed(texts: pl.Series) -> pl.Series:
    """Some keyboards and PDFs give full-width digits and letters. Other cells keep their `™` and `²`."""
    rows = texts.str.contains(r"[\x{FF01}-\x{FF5E}]").arg_true()
    return texts.clone().scatter(rows, texts.gather(rows).str.normalize("NFKC")) if len(rows) else texts


def without_markup(texts: pl.Series) -> pl.Series:
    """Scrapers leave tags, entities and a terminal's colours in names and addresses."""
    rows = texts.str.contains(f"[<&].*[>;]|{_COLOUR_CODE}").arg_true()
    if rows.is_empty():
        return texts
    bare = texts.gather(rows).str.replace_all(_LINE_BREAK, "\n").str.replace_all(f"{_TAG}|{_COLOUR_CODE}", "")
    return texts.clone().scatter(rows, repaired(bare, lambda text: re.sub(_ENTITY, _decoded, text)))


def _decoded(entity: re.Match[str]) -> str:
    return html.unescape(html.unescape(entity[0]))  # some are escaped twice


def _needs_guard(text: pl.Expr) -> pl.Expr:
    # A formula behind apostrophes gets one more, so that removing one always gives the cell back.
    return text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER_OR_PHONE)


def guard_formulas(texts: pl.DataFrame) -> pl.DataFrame:
    cells = pl.all()
    return texts.select(pl.when(_needs_guard(cells)).then("'" + cells).otherwise(cells).name.keep())


def unguard_formulas(texts: pl.DataFrame) -> pl.DataFrame:
    guarded = (pl.col(column.name) for column in texts if column.str.starts_with("'").any())
    return texts.with_columns(
        pl.when(_needs_guard(cells)).then(cells.str.strip_prefix("'")).otherwise(cells) for cells in guarded
    )

"""Telling the user which rows a remark is about."""

import polars as pl

_LINES_SHOWN = 5


def about_lines(remark: str, lines: pl.Series) -> list[str]:
    """One notice, or none when no line is concerned."""
    if lines.is_empty():
        return []
    shown = ", ".join(map(str, lines.head(_LINES_SHOWN)))
    more = f" and {len(lines) - _LINES_SHOWN:,} more" if len(lines) > _LINES_SHOWN else ""
    return [f"{remark} ({'line' if len(lines) == 1 else 'lines'} {shown}{more})."]

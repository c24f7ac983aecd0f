"""Rows that belong to a report, and not to its list: sums, and the lines at its foot."""

import polars as pl

from ...schemas.columns import INPUT_COLUMNS
from .cells import as_text

_TOTAL = r"(?i)^(?:(?:sous|sub|grand)[ -]?)?tota(?:ls?|ux)(?: g[ée]n[ée]ra(?:l|ux))? ?:?(?: ?\(?\d+(?: \w+)?\)?)?$"
_FOOTER = (
    r"(?i)©|\bcopyright \W|\b(?:g[ée]n[ée]r|export|imprim|[ée]dit|extrait|print)(?:[ée]e?|ated|ed)?"
    r" (?:le|par|du|on|by|from)\b"
    r"|\b(?:document|informations?) confidenti|confidential information|^page \d|^(?:sources?|filtres?|filters?) ?:"
    r"|^\d+ (?:lignes|enregistrements|r[ée]sultats|entreprises|records|rows|results)\b|\d\d?/\d\d?/\d{4}"
)
_LONGEST_FOOTER = 30
_NUMBERS = ("siren", "siret", "code_postal", "telephone")


def is_total(table: pl.DataFrame, typed: pl.DataFrame) -> pl.Series:
    """Total is also a company, so its row must say nothing more. Under the list, it may add up SIRETs and postcodes."""
    label = pl.coalesce("nom", pl.lit(as_text(table.to_series())))
    is_last = pl.int_range(pl.len()) == pl.len() - 1
    has_no_text = pl.all_horizontal(pl.col(INPUT_COLUMNS).exclude("nom", *_NUMBERS).is_null())
    is_alone = has_no_text & (is_last | pl.all_horizontal(pl.col(_NUMBERS).is_null()))
    return typed.select((label.str.contains(_TOTAL) & is_alone).fill_null(False)).to_series()


def footer_start(table: pl.DataFrame, lines: pl.Series) -> int:
    """Where the footer begins, or the table's height.

    A footer is the last rows, of one cell each, from the first that reads like one, or from the gap above that. The
    rest of it can be anything, such as the name of the user's own company.
    """
    start, reads_like_one = table.height, False
    for row in range(table.height - 1, max(table.height - _LONGEST_FOOTER, 0), -1):
        cells = [str(cell) for cell in table.row(row) if cell is not None]
        if len(cells) > 1 or table.width == 1:
            break
        if cells and pl.Series(cells).str.contains(_FOOTER).item():
            start, reads_like_one = row, True
        if reads_like_one and (not cells or lines[row] - lines[row - 1] > 1):
            start, reads_like_one = row, False
    return start

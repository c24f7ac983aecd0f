"""What a column's cells say of it."""

import re
from collections.abc import Callable
from functools import cached_property

import polars as pl
from stdnum import luhn

from ..matching.names import legal_forms
from ..values.hosts import listing_kind, site_key
from ..values.urls import host_of
from .addresses import UNKNOWN_COUNTRY, country_code
from .cells import as_text, is_empty, narrowed
from .sites import first_site

_ROWS_SAMPLED, _CELLS_SAMPLED, _LONGEST_CELL = 2000, 40, 500
_NOT_TEXT = re.compile(
    r"(?i)^[\W\d_]*$|^[\[{]|://|\w@\w|^(?:oui|non|yes|no|true|false|vrai|faux|x)$|^[a-z]{1,4}[-_]?\d{3,}$"
)
_POSTCODE = r"(?:\d\d ?\d{3}|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2})"
_STREET = (
    r"(?i)\b(?:rue|route|rte|av|avenue|chemin|bd|boulevard|all[ée]e|impasse|place|quai|cours|lieu-dit|za|zi|zac"
    r"|street|road|lane)\b\.? ?\S*"
)


def _is_text(cell: str) -> bool:
    return not _NOT_TEXT.search(cell)


def _is_identifier(cell: str, length: int) -> bool:
    digits = re.sub(r"[\s.]", "", cell)
    return len(digits) == length and digits.isdecimal() and bool(luhn.is_valid(digits[:9]))


def _own_site(cell: str) -> str | None:
    url = first_site(cell)
    return site_key(url) if url and not listing_kind(host_of(url)) else None


_IS_KIND: dict[str, Callable[[str], object]] = {
    "siret": lambda cell: _is_identifier(cell, 14),
    "siren": lambda cell: _is_identifier(cell, 9),
    "email": re.compile(r"[\w.+-]@[\w-]+\.\w").search,
    "telephone": re.compile(r"(?:\+[1-9]|0[1-9]|00[1-9])(?:[\s.()-]{0,3}\d){8,12}(?:$|\s*[/;,|])").match,
    "site_web": _own_site,
    "code_postal": re.compile(rf"{_POSTCODE}|\d{{4}}").fullmatch,
    "pays": lambda cell: country_code(cell) != UNKNOWN_COUNTRY,
    "place": lambda cell: _is_text(cell) and re.search(rf"\b{_POSTCODE}\b", cell),
    "adresse": lambda cell: _is_text(cell) and re.search(_STREET, cell) and re.search(r"\d", cell),
}


class Sample:
    """Some of a column's filled cells, from all over the list."""

    def __init__(self, column: pl.Series) -> None:
        self._column = column

    @cached_property
    def rows(self) -> pl.Series:
        return self._spread(self._column)

    @cached_property
    def cells(self) -> list[str]:
        texts = self._spread(self._column.drop_nulls()).to_frame("cell")
        filled = texts.filter(~is_empty(pl.col("cell"), "nom")).to_series()
        return filled.gather_every(len(filled) // _CELLS_SAMPLED + 1).str.strip_chars().to_list()

    @staticmethod
    def _spread(column: pl.Series) -> pl.Series:
        return narrowed(as_text(column.gather_every(len(column) // _ROWS_SAMPLED + 1))).str.head(_LONGEST_CELL)

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(cell)) for cell in self.cells) / max(len(self.cells), 1)

    def is_varied(self, column: str) -> bool:
        """False for a salesperson's address on every row, or for links that all lead to the CRM."""
        values = list(filter(None, map(_own_site, self.cells))) if column == "site_web" else self.cells
        return len(values) < 2 or 2 * len(set(values)) > len(values) or len(set(values)) > _CELLS_SAMPLED // 4

    def holds_legal_forms(self) -> bool:
        """As `Civilité` does in accounting software. A form is known as one only before a name."""
        return self.share(lambda cell: legal_forms(f"{cell} Nom")) >= 0.5

    def confirms(self, column: str) -> bool:
        """Whether the cells alone are good reason to take it for this column."""
        may_repeat = column in ("ville", "code_postal", "pays", "place")
        return self.share(_IS_KIND.get(column, _is_text)) >= 0.7 and (may_repeat or self.is_varied(column))

    def contradicts(self, column: str) -> bool:
        if not self.cells:
            return False
        if column == "telephone":
            return self.share(re.compile(r"(?:\d\D{0,3}){9}").search) < 0.3
        test = _is_text if column == "adresse" else _IS_KIND.get(column, _is_text)
        # Links to one site, or one company on every row, are the user's own. Towns and streets may well repeat.
        is_constant = column in ("site_web", "nom") and len(self.cells) > 2 and not self.is_varied(column)
        return self.share(test) < 0.3 or is_constant

"""Choosing some of a run's rows, for its page and for its download alike."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import polars as pl
from fastapi import Depends, Query

from ..core.values.text import fold, words
from ..schemas.columns import match_column
from ..schemas.errors import InputError
from .overview import Overview

# The pattern is widened, not the rows folded: that would take a second for a large run.
_ACCENTED = [chr(code) for code in range(0xE0, 0x180)]
_SPELLINGS = {
    "oe": "(?:[oôö][eéèêë]|œ)", "ae": "(?:[aàâä][eéèêë]|æ)",
    **{plain: f"[{plain}{''.join(c for c in _ACCENTED if fold(c) == plain)}]" for plain in "aceinosuyz"},
}  # fmt: skip
_NUMBER = re.compile(r"\+?[\d\s.()-]{8,}")


@dataclass(frozen=True)
class Selection:
    words: Annotated[str, Query(max_length=200, description="In the name, town, SIREN, site, e-mail or phone.")] = ""
    stage: Annotated[str, Query(description="With `reason`: only the rows to which this stage gave it.")] = ""
    reason: Annotated[str, Query(description="A value of the stage's `_match` column.")] = ""
    having: Annotated[str, Query(description="A column that must be filled.")] = ""
    lacking: Annotated[str, Query(description="A column that must be empty.")] = ""
    could_not_look: Annotated[bool, Query(description="Only the rows for which a service or the network failed.")] = (
        False
    )

    @property
    def given(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if value}

    def positions(self, overview: Overview) -> pl.Series:
        """The `row` of each that is chosen."""
        named = {self.having, self.lacking, self.stage and match_column(self.stage)}
        if unknown := named - {"", *overview.rows.columns}:
            raise InputError(f"This job has no column {min(unknown)!r}.")
        return overview.rows.lazy().filter(True, *self._conditions()).select("row").collect()["row"]

    def _conditions(self) -> Iterator[pl.Expr]:
        for pattern in _patterns(self.words.strip()):
            yield pl.col("searched").str.contains(f"(?i){pattern}")
        if self.stage:
            yield pl.col(match_column(self.stage)).cast(pl.String) == pl.lit(self.reason)
        if self.having:
            yield pl.col(self.having).is_not_null()
        if self.lacking:
            yield pl.col(self.lacking).is_null()
        if self.could_not_look:
            yield pl.col("could_not_look")


SelectionQuery = Annotated[Selection, Depends()]


def _patterns(typed: str) -> list[str]:
    """One for each word. A phone number or a SIRET is one word, however it is spaced."""
    if _NUMBER.fullmatch(typed) and (digits := re.sub(r"\D", "", typed)):
        trunk, rest = (r"(?:0|\+\d{1,3})[ .-]?", digits[1:]) if digits.startswith("0") else ("", digits)
        return [trunk + "[ .-]?".join(rest)]
    if found := words(typed):
        return [re.sub("oe|ae|.", lambda letters: _SPELLINGS.get(letters[0], letters[0]), word) for word in found]
    return [pl.escape_regex(word) for word in typed.split()]

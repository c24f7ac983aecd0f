"""Taking a person's marks on a run's values: they are kept with the run, and those that say "wrong" correct it."""

import re
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from ...schemas.errors import InputError
from ...schemas.records import Correction
from ...schemas.settings import Settings
from ..cells.corrections import compared_form
from ..engine.correcting import Claim, correct_rows
from ..store.corrections import corrections_in
from ..store.journal import Journal
from ..values.urls import site_url
from .sampling import FIELDS, finished_run, found_values
from .scores import KeptMark, Score, changing_review, score_of

_NUMBERS = ("siren", "telephone")


class Mark(NamedTuple):
    row: int  # from 0
    field: str
    is_right: bool | None  # None takes an earlier mark back
    right_value: str | None = None
    shown: str | None = None  # the value that the person had in front of them, if it may have been edited
    label: str | None = None  # where the mark was made, for errors


class Scored(NamedTuple):
    score: Score | None
    made: list[Correction]
    undone: list[Correction]
    gone: int  # marks on values that the run does not hold, such as those erased since


def mark(settings: Settings, run_id: str, marks: Sequence[Mark]) -> Scored:
    """A mark already on record changes nothing. One that has changed undoes the corrections that it had made."""
    with Journal(settings.home) as journal:
        run = finished_run(journal, run_id)
        found = found_values(run)
        marked = found.filter(pl.col("row").is_in([one.row for one in marks if 0 <= one.row < run.manifest.rows]))
        cells = {(row, field): rest for row, field, *rest in marked.select("row", "field", "value", "reason").rows()}
        known = [one for one in marks if (one.row, one.field) in cells]
        with changing_review(settings.home, run.manifest) as review:
            kept = {(one.row, one.field): one for one in review.marks}
            in_force = {one.made_at: one for one in corrections_in(journal)}
            claims: dict[tuple[int, str], list[Claim]] = {}
            waiting, undone = {}, []
            for one in known:
                key, (value, reason) = (one.row, one.field), cells[one.row, one.field]
                label = one.label or f"Row {one.row + 1}, {one.field}"
                typed = _right_value(one, value, label)
                checksum = zlib.crc32((typed or "").encode()) & 0xFFFF
                if (earlier := kept.get(key)) and (earlier.is_right, earlier.checksum) == (one.is_right, checksum):
                    continue
                undone += [in_force[at] for at in kept.pop(key).corrected_at if at in in_force] if earlier else []
                if one.is_right is not None:
                    kept[key] = KeptMark(one.row, one.field, reason, one.is_right, checksum)
                if one.is_right is False:
                    waiting[one.row, label] = kept[key]
                    claims[one.row, label] = [(one.field, value, True), *([(one.field, typed, False)] if typed else [])]
            made = correct_rows(settings, run.manifest.run_id, claims, undone) if claims or undone else {}
            for place, corrections in made.items():
                waiting[place].corrected_at = [one.made_at for one in corrections]
            review.marks, review.sizes = list(kept.values()), review.sizes or _sizes(found)
    corrections = [one for some in made.values() for one in some]
    return Scored(score_of(settings.home, run.manifest), corrections, undone, len(marks) - len(known))


def _right_value(one: Mark, value: str, label: str) -> str | None:
    """Refuses a mark that contradicts itself, or that was made on another value than the run's."""
    typed = (one.right_value or "").strip() or None
    is_rounded = one.field in _NUMBERS and "E+" in (one.shown or "").upper()  # by a spreadsheet that opened a CSV
    if one.shown and not is_rounded and not _is_same(one.field, one.shown, value):
        problem = f"the run's value is {value}, not {one.shown}. Put it back: the right one has a column of its own."
    elif typed and one.is_right is not False and not _is_same(one.field, typed, value):
        problem = f"another value is given, but {value} is not marked wrong."
    elif typed and one.is_right is False and _is_same(one.field, typed, value):
        problem = f"{value} is marked wrong, and also given as the right value."
    else:
        return typed if one.is_right is False else None
    raise InputError(f"{label}: {problem} Nothing was recorded.")


def _is_same(field: str, typed: str, value: str) -> bool:
    if field in _NUMBERS:  # a spreadsheet drops leading zeros and signs
        digits = re.sub(r"\D", "", typed).lstrip("0")
        return len(digits) > 6 and value.endswith(digits)
    written = site_url(typed.strip()) if field == "site_web" else typed.strip()
    return written is not None and compared_form(field, written) == compared_form(field, value)


def _sizes(found: pl.DataFrame) -> dict[str, dict[str, int]]:
    counts = found.group_by("field", "reason").len().sort("len", "reason", descending=True).rows()
    sizes = {field: {reason: size for name, reason, size in counts if name == field} for field in FIELDS}
    return {field: reasons for field, reasons in sizes.items() if reasons}

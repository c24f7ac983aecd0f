"""The one merge: a finding fills a cell that is empty, or one that it has proved not to be the company's."""

from collections.abc import Iterator, Sequence

import polars as pl

from ...schemas import reasons
from ...schemas.columns import (
    COMPANY_COLUMNS,
    INTERNAL_COLUMNS,
    TRACKED_COLUMNS,
    check_column,
    origin_column,
    output_columns,
    verification_columns,
)
from ...schemas.contracts import findings_contract
from ...schemas.records import Check, Origin
from ...schemas.stages import StageSpec
from .batch import IS_COMPANY

_FLAGS = ("inconclusive", "retry", "withdrawn")


def read_findings(json_lines: bytes, specs: Sequence[StageSpec], run: int, *, retrying: bool = False) -> pl.DataFrame:
    """The journal's latest finding for each key, less the reason of each stage that is to be asked again."""
    stages = tuple(spec.name for spec in specs)
    cells = (*output_columns(stages), *verification_columns(stages), *INTERNAL_COLUMNS, *_FLAGS)
    schema = dict.fromkeys(("key", "finding", "run"), pl.Int64) | dict.fromkeys(cells, pl.String)
    found = pl.read_ndjson(json_lines, schema=schema) if json_lines else pl.DataFrame(schema=schema)

    if found["key"].n_unique() < found.height:
        found = found.sort("finding").unique("key", keep="last")
    sound = findings_contract(cells).validate(found, lazy=True) if found.height else found
    if sound.height < found.height:
        discarded = {
            s.match: pl.when(pl.col(s.match).is_not_null()).then(pl.lit(reasons.BROKE_CONTRACT)) for s in specs
        }
        unsound = found.join(sound, on="key", how="anti").select("key", "finding", "run", **discarded)
        found = pl.concat([sound, unsound], how="diagonal")

    def stands(spec: StageSpec) -> pl.Expr:
        is_own = (pl.col("run") == run) & ~(retrying & has_word("retry", spec.name))
        return is_own | ~has_word("inconclusive", spec.name)

    return found.with_columns(pl.when(stands(spec)).then(spec.match) for spec in specs)


def has_word(column: str, word: str) -> pl.Expr:
    return pl.col(column).str.contains(f"(^| ){word}( |$)").fill_null(False)


def merge(frame: pl.DataFrame, specs: Sequence[StageSpec], found: pl.DataFrame) -> pl.DataFrame:
    """Each row's `key` leads to its finding. Only the stages still due on the row are taken from it."""
    if found.is_empty():
        return frame
    rows = frame.lazy().join(
        found.lazy().rename(lambda name: name if name == "key" else _found(name)),
        on="key", how="left", maintain_order="left",
    )  # fmt: skip
    has_withdrawals = bool(found["withdrawn"].count())
    for spec in (spec for spec in specs if found[spec.match].count()):
        rows = rows.with_columns(answered=pl.col(spec.match).is_null() & pl.col(_found(spec.match)).is_not_null())
        if has_withdrawals:
            rows = rows.with_columns(_withdrawals(spec))
        rows = rows.with_columns(_fills(spec, frame.columns))
    return rows.select(frame.columns).collect()


def _found(name: str) -> str:
    return f"{name} found"


def _withdrawals(spec: StageSpec) -> Iterator[pl.Expr]:
    for name in dict.fromkeys((*TRACKED_COLUMNS, *(name for name in spec.columns if name in COMPANY_COLUMNS))):
        stays = ~(pl.col("answered") & has_word(_found("withdrawn"), f"{spec.name}:{name}"))
        if name in TRACKED_COLUMNS:
            stays |= pl.col(origin_column(name)).eq_missing(Origin.CORRECTED.value)
            yield pl.when(stays).then(origin_column(name))
        yield pl.when(stays).then(name)


def _fills(spec: StageSpec, columns: Sequence[str]) -> Iterator[pl.Expr]:
    def offered(name: str) -> pl.Expr:
        return pl.when("answered").then(_found(name))

    extra = (*verification_columns((spec.name,)), *(INTERNAL_COLUMNS if spec.leads_to_site else ()))
    for name in (name for name in (*spec.columns, spec.match, *extra) if name in columns):
        yield pl.coalesce(name, offered(name))
        if name in TRACKED_COLUMNS:
            origin = pl.lit((Origin.JOINED if spec.joins else Origin.OBSERVED).value)
            yield pl.coalesce(
                origin_column(name), pl.when(pl.col(name).is_null(), offered(name).is_not_null()).then(origin)
            )
    yield pl.coalesce(offered("finding"), spec.finding).alias(spec.finding)
    for flag in (flag for flag in ("inconclusive", "retry") if flag in columns):
        is_flagged = pl.col("answered") & has_word(_found(flag), spec.name)
        with_stage = pl.concat_str(flag, pl.lit(spec.name), separator=" ", ignore_nulls=True)
        yield pl.when(is_flagged).then(with_stage).otherwise(flag).alias(flag)


def unless_outdated(column: str) -> pl.Expr:
    """Without the given values that were found outdated and not replaced."""
    is_given = pl.col(origin_column(column)).eq_missing(Origin.GIVEN.value)
    return pl.when(~is_given | pl.col(check_column(column)).ne_missing(Check.OUTDATED.value)).then(column)


def with_fallbacks(specs: Sequence[StageSpec]) -> list[pl.Expr]:
    """For rows that were not looked at. Those still without a reason were cut off by the end of the run."""
    is_listed = IS_COMPANY | pl.any_horizontal(pl.col(spec.match) != reasons.UNUSABLE_ROW for spec in specs)
    defaults = (
        pl.coalesce(name, pl.when(is_listed).then(pl.lit(value))) for s in specs for name, value in s.fallback.items()
    )
    return [*(pl.col(spec.match).fill_null(reasons.NOT_PROCESSED) for spec in specs), *defaults]

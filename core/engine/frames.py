"""The rules of a batch, as operations on whole frames: who skips a stage, and how findings fill cells."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from ...schemas import reasons
from ...schemas.columns import COMPANY_COLUMNS, INTERNAL_COLUMNS, match_column, output_columns
from ...schemas.contracts import findings_contract
from ...schemas.records import Company
from ..store.redaction import opposed_rows
from ..values.opposition import Opposition
from .deciding import Job
from .stage import SiteStage, Stage, TableStage, load_stage

SITES = "sites"
_IDENTIFYING = ("nom", "enseigne", "siren", "siret", "site_web")
_APART = "\x1f"


@dataclass(frozen=True)
class StageGroup:
    """Stages that are decided, journalled and remembered together. The site stages share pages, so they are one."""

    name: str
    stages: tuple[Stage, ...]

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return (*output_columns(tuple(stage.name for stage in self.stages)), *INTERNAL_COLUMNS)

    @property
    def finding_column(self) -> str:
        return f"finding_{self.name}"


def legs_of(stage_names: Sequence[str]) -> list[StageGroup]:
    stages = [load_stage(name) for name in stage_names]
    on_sites = tuple(stage for stage in stages if isinstance(stage, SiteStage))
    legs = [StageGroup(stage.name, (stage,)) for stage in stages if isinstance(stage, TableStage)]
    return [*legs, StageGroup(SITES, on_sites)] if on_sites else legs


def is_filled(stage: Stage) -> pl.Expr:
    combine = pl.all_horizontal if stage.spec.filled_needs == "all" else pl.any_horizontal
    return combine(pl.col(name).is_not_null() for name in stage.spec.filled)


def with_columns_of(companies: pl.DataFrame, legs: Sequence[StageGroup]) -> pl.DataFrame:
    names = dict.fromkeys((*COMPANY_COLUMNS, match_column("sirene"), *(name for leg in legs for name in leg.columns)))
    return companies.select(name if name in companies else pl.lit(None, pl.String).alias(name) for name in names)


def first_frame(companies: pl.DataFrame, legs: Sequence[StageGroup], first_row: int) -> pl.DataFrame:
    """A batch before any stage. A reason that came with the list is kept only beside its value."""
    frame = with_columns_of(companies, legs).with_row_index("row", first_row)
    return frame.with_columns(
        *(pl.when(is_filled(stage)).then(match_column(stage.name)) for leg in legs for stage in leg.stages),
        *(pl.lit(None, pl.Int64).alias(leg.finding_column) for leg in legs),
        company_id=_company_ids(frame),
    )


def _joined(*parts: str | pl.Expr) -> pl.Expr:
    cells = (pl.col(part) if isinstance(part, str) else part for part in parts)
    return pl.concat_str((cell.fill_null("") for cell in cells), separator=_APART)


def _digests(texts: pl.Series) -> list[bytes]:
    """Polars' own hash changes between releases, and these are stored."""
    return [hashlib.blake2b(text, digest_size=8).digest() for text in texts.cast(pl.Binary).to_list()]


def _company_ids(frame: pl.DataFrame) -> pl.Series:
    """From the row as given, so that a list has the same IDs whatever a run goes on to find."""
    site_if_no_place = pl.when(pl.coalesce("code_postal", "ville").is_null()).then("site_web")
    name = pl.coalesce("nom", "enseigne", "site_web")
    described = _joined("siren", name, "adresse", "code_postal", "ville", site_if_no_place).str.to_lowercase()
    return pl.Series(_digests(frame.select(pl.coalesce("siret", described)).to_series()), dtype=pl.Binary).bin.encode(
        "hex"
    )


def with_skips(frame: pl.DataFrame, leg: StageGroup, opposition: Opposition) -> pl.DataFrame:
    """Writes the reason of each row that skips a stage. The stage is still due wherever its reason is null."""
    opposed = pl.lit(opposed_rows(opposition, frame) if opposition else False)
    unusable = pl.all_horizontal(pl.col(name).is_null() for name in _IDENTIFYING)
    register = pl.col(match_column("sirene"))
    for stage in leg.stages:
        match = match_column(stage.name)
        reason = (
            pl.when(unusable).then(pl.lit(reasons.UNUSABLE_ROW))
            .when(is_filled(stage)).then(pl.col(match).fill_null(stage.spec.filled_reason))
            .when(opposed).then(pl.lit(reasons.OPPOSED))
            .when(register.is_in(reasons.NO_CONTACT)).then(register)
        )  # fmt: skip
        frame = frame.with_columns(reason.alias(match))
    return frame


def _due_stages(leg: StageGroup) -> pl.Expr:
    due = (pl.when(pl.col(match_column(stage.name)).is_null()).then(pl.lit(stage.name)) for stage in leg.stages)
    return pl.concat_str(due, separator=",", ignore_nulls=True)


def with_keys(frame: pl.DataFrame, leg: StageGroup, basis: str) -> pl.DataFrame:
    """`key` stands for the question that the leg is asked about the row, and is null if there is none."""
    case_free = (
        pl.col(name) if name in ("site_web", "site_hints") else pl.col(name).str.to_lowercase()
        for name in COMPANY_COLUMNS
    )
    questions = frame.filter(_due_stages(leg) != "").select(
        "row", key=_joined(pl.lit(basis), _due_stages(leg), *case_free)
    )
    keys = pl.Series("key", _digests(questions["key"]), pl.Binary).bin.reinterpret(dtype=pl.Int64)
    return frame.join(questions.with_columns(keys), on="row", how="left", maintain_order="left")


def open_keys(frame: pl.DataFrame) -> list[int]:
    return frame["key"].drop_nulls().unique().to_list()


def jobs_of(frame: pl.DataFrame, leg: StageGroup) -> list[Job]:
    """One for each distinct open question."""
    due = frame.drop_nulls("key").unique("key", keep="first", maintain_order=True)
    rows = due.select("key", "company_id", _due_stages(leg), *COMPANY_COLUMNS).iter_rows()
    return [Job(key, id_, tuple(stages.split(",")), Company(*cells)) for key, id_, stages, *cells in rows]


def with_findings(frame: pl.DataFrame, leg: StageGroup, json_lines: bytes) -> pl.DataFrame:
    """Fills empty cells from the journal's findings, and clears the key of each row answered."""
    if not json_lines:
        return frame
    schema = {"key": pl.Int64, "finding": pl.Int64} | dict.fromkeys(leg.columns, pl.String)
    found = pl.read_ndjson(json_lines, schema=schema)
    sound = findings_contract(leg.columns).validate(found, lazy=True)
    if sound.height < found.height:
        discarded = {match_column(stage.name): pl.lit(reasons.BROKE_CONTRACT) for stage in leg.stages}
        unsound = found.join(sound, on="key", how="anti").select("key", "finding", **discarded)
        sound = pl.concat([sound, unsound], how="diagonal")
    joined = frame.join(sound, on="key", how="left", suffix=" found", maintain_order="left")
    return joined.with_columns(
        *(pl.coalesce(name, f"{name} found") for name in leg.columns),
        pl.coalesce(leg.finding_column, "finding"),
        pl.when(pl.col("finding").is_null()).then("key"),
    ).select(frame.columns)


def with_fallbacks(frame: pl.DataFrame, leg: StageGroup) -> pl.DataFrame:
    """Rows still without a reason were cut off by the end of the run."""
    for stage in leg.stages:
        reason = pl.col(match_column(stage.name)).fill_null(reasons.NOT_PROCESSED)
        default = (
            pl.coalesce(name, pl.when(reason != reasons.UNUSABLE_ROW).then(pl.lit(value)))
            for name, value in stage.spec.fallback.items()
        )
        frame = frame.with_columns(reason, *default)
    return frame

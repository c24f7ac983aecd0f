"""The one plan: whether each stage skips, finds or verifies a row's cell. A stage is due where its reason is null."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from ...schemas import reasons
from ...schemas.columns import COMPANY_COLUMNS, CONTACT_COLUMNS, TRACKED_COLUMNS, origin_column
from ...schemas.records import Action, Origin
from ...schemas.settings import Settings
from ...schemas.stages import READERS, REGISTER, STAGES, StageSpec, groups_of
from ..sources import current_copy
from .batch import IS_COMPANY, is_filled, joined, keys_of

# Raise it when a change of rules should have remembered results decided again.
RULES_VERSION = 6
REGISTER_SILENT = (reasons.REGISTER_UNAVAILABLE, reasons.FAILED_TWICE, reasons.BROKE_CONTRACT)
_CASE_MATTERS = ("site_web", "site_hints")


@dataclass(frozen=True)
class Plan:
    """For one group of a run's stages."""

    specs: Sequence[StageSpec]
    run_stages: tuple[str, ...]
    verify: bool = False
    has_local_register: bool = False

    def apply(self, frame: pl.DataFrame, opposed: pl.Series | bool, data_version: str) -> pl.DataFrame:
        """Writes why each stage is skipped, and adds `key`: the question still open about the row, if any.

        A row that was once `opposed` stays so, however later stages come to describe it.
        """
        frame = frame.with_columns(pl.col("opposed") | opposed).with_columns(
            *(self._reason_to_skip(spec).alias(spec.match) for spec in self.specs),
            joined=_cells_of(Origin.JOINED),
            corrected=_cells_of(Origin.CORRECTED),
        )
        # The stages due are left out, so that each is remembered whatever others were asked with it.
        cells = (name if name in _CASE_MATTERS else pl.col(name).str.to_lowercase() for name in COMPANY_COLUMNS)
        verifies = self.verify and any(spec.checks and not spec.identifies for spec in self.specs)
        rules = f"{RULES_VERSION} {self.specs[0].group} {verifies} {data_version}"
        context = pl.when(self.vets_publisher()).then(pl.lit(f"{rules} vetted")).otherwise(pl.lit(rules))
        questions = frame.filter(self.is_due()).select("row", key=joined(context, *cells))
        return frame.join(
            questions.with_columns(keys_of(questions["key"])), on="row", how="left", maintain_order="left"
        )

    def is_due(self) -> pl.Expr:
        return pl.any_horizontal(pl.col(spec.match).is_null() for spec in self.specs)

    def vets_publisher(self) -> pl.Expr:
        """Whether the register is asked about the SIREN that a site or an entry gives. A run without one is not."""
        spec, asks_register = self.specs[0], REGISTER.name in self.run_stages
        always = spec.group == READERS or spec.joins
        if not (asks_register or self.has_local_register) or not (always or spec.checks == "site_web"):
            return pl.lit(False)
        has_joined = (pl.col(origin_column(name)).eq_missing(Origin.JOINED.value) for name in CONTACT_COLUMNS)
        is_waiting = asks_register & pl.col(REGISTER.match).is_in(REGISTER_SILENT).fill_null(False)
        return pl.any_horizontal(pl.lit(always), *has_joined) & ~is_waiting

    def actions(self) -> pl.Expr:
        """`stage=action` for each stage due, between commas."""
        due = (pl.when(pl.col(spec.match).is_null()).then(f"{spec.name}=" + self.action(spec)) for spec in self.specs)
        return pl.concat_str(due, separator=",", ignore_nulls=True)

    def action(self, spec: StageSpec) -> pl.Expr:
        """Null where there is nothing to do."""
        find = pl.lit(Action.FIND.value)
        if spec.identifies:  # only the register can say whether a company may be contacted
            later = (STAGES[name] for name in self.run_stages)
            wanted = [~is_filled(other) for other in later if other.collects_contacts]
            return pl.when(pl.any_horizontal(~is_filled(spec), pl.lit(self.verify), *wanted)).then(find)
        action = pl.when(~is_filled(spec)).then(find)
        if spec.checks is None:
            return action
        origin = pl.col(origin_column(spec.checks))
        return (
            action.when(spec.vets_joined & (origin == Origin.JOINED.value)).then(pl.lit(Action.VET.value))
            .when(self.verify & (origin == Origin.GIVEN.value)).then(pl.lit(Action.VERIFY.value))
        )  # fmt: skip

    def _reason_to_skip(self, spec: StageSpec) -> pl.Expr:
        register = pl.col(REGISTER.match)
        reason = (
            pl.when(~IS_COMPANY).then(pl.lit(reasons.UNUSABLE_ROW))
            .when(self.action(spec).is_null()).then(_why_filled(spec))
            .when("opposed").then(pl.lit(reasons.OPPOSED))
        )  # fmt: skip
        if spec.identifies:
            return reason
        awaits_register = spec.collects_contacts and REGISTER.name in self.run_stages
        return (
            reason.when(register.is_in(reasons.NO_CONTACT)).then(register)
            .when("listed_as_closed").then(pl.lit(reasons.CLOSED))
            .when(awaits_register & register.is_in(REGISTER_SILENT)).then(pl.lit(reasons.STATUS_UNKNOWN))
        )  # fmt: skip


def plans_of(stages: tuple[str, ...], settings: Settings, verify: bool = False) -> dict[str, Plan]:
    """By group, in running order."""
    has_local_register = current_copy(settings, "sirene") is not None
    return {group: Plan(specs, stages, verify, has_local_register) for group, specs in groups_of(stages).items()}


def _why_filled(spec: StageSpec) -> pl.Expr:
    as_listed = pl.col(spec.match).fill_null(spec.filled_reason)
    if spec.checks is None:
        return as_listed
    by_origin = {Origin.CORRECTED.value: reasons.CORRECTED, Origin.JOINED.value: reasons.JOINED}
    return pl.col(origin_column(spec.checks)).replace_strict(by_origin, default=as_listed)


def _cells_of(origin: Origin) -> pl.Expr:
    names = (pl.when(pl.col(origin_column(name)) == origin.value).then(pl.lit(name)) for name in TRACKED_COLUMNS)
    return pl.concat_str(names, separator=" ", ignore_nulls=True).replace("", None)


def open_keys(frame: pl.DataFrame) -> list[int]:
    return frame["key"].drop_nulls().unique().to_list()

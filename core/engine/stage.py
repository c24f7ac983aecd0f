"""The logic that a stage supplies. Skipping, remembering, retrying and recording are done for it by the engine."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module

from ...schemas.records import Company, Verdict
from ...schemas.settings import Settings
from ...schemas.stages import STAGES, StageSpec
from ..web.gateway import Web
from ..web.visit import Visit


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    # What verdicts depend on besides the row (data set dates, providers). When it changes, they are decided again.
    data_version: Callable[[Settings], str] = lambda _: ""

    @property
    def spec(self) -> StageSpec:
        return STAGES[self.name]


async def _nothing_to_prepare(_: int, __: Web) -> list[str]:
    return []


@dataclass(frozen=True, kw_only=True)
class TableStage(Stage):
    """Decides a batch of rows at once, from registers and data sets."""

    # Yields (position, verdict) for every row, in any order, as soon as each is known.
    decide: Callable[[Sequence[Company], Web], AsyncIterator[tuple[int, Verdict]]]
    # Called once a run, before `data_version`, with the number of rows that need the stage. Returns notices.
    prepare: Callable[[int, Web], Awaitable[list[str]]] = _nothing_to_prepare
    # If so, large batches are shared out to the worker processes.
    is_processor_bound: Callable[[Settings], bool] = lambda _: False


@dataclass(frozen=True, kw_only=True)
class SiteStage(Stage):
    """Decides one row from the web."""

    read: Callable[[Visit], Awaitable[Verdict]]
    # Holds the cell that `spec.checks` names against the company. Its values are `<cell>_check`, and `<cell>_new` if
    # it met the replacement. For an outdated cell with no replacement, the engine calls `read` with the cell emptied.
    check: Callable[[Visit], Awaitable[Verdict]] | None = None


@cache
def load_stage(name: str) -> Stage:
    """Each stage is the `STAGE` of the module or package that bears its name."""
    stage: Stage = import_module(f"siteproof.tasks.{name}").STAGE
    return stage


def data_version_of(specs: Sequence[StageSpec], settings: Settings) -> str:
    """Also refuses settings that these stages cannot work with."""
    return "".join(load_stage(spec.name).data_version(settings) for spec in specs)

"""What a stage declares. Skipping, remembering, retrying and recording are done for it by `tasks.run`."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Literal

from siteproof.schemas import reasons
from siteproof.schemas.columns import DEFAULT_STAGES, STAGE_COLUMNS
from siteproof.schemas.errors import InputError
from siteproof.schemas.records import Company, Verdict
from siteproof.schemas.settings import Settings
from siteproof.tasks.web.gateway import Web
from siteproof.tasks.web.site import Site, open_site


@dataclass
class Visit:
    """One row's trip to the web. Its stages share the sites opened, and so their pages."""

    company: Company  # updated after each stage
    web: Web
    _sites: dict[str, Site] = field(default_factory=dict)

    async def site(self, url: str) -> Site:
        if url not in self._sites:
            site = self._sites[url] = await open_site(self.web, url)
            if site.home:
                self._sites.setdefault(site.home.url, site)
        return self._sites[url]


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    # The row skips the stage when all (or any) of these cells are filled.
    filled: tuple[str, ...]
    filled_needs: Literal["all", "any"] = "all"
    filled_reason: str = reasons.ALREADY_FILLED
    # What verdicts depend on besides the row (data set dates, providers). When it changes, they are decided again.
    basis: Callable[[Settings], str] = lambda _: ""
    # Written for a row that was not looked at, such as `presence` = "unknown".
    fallback: dict[str, str] = field(default_factory=dict)


async def _nothing_to_prepare(_: int, __: Web) -> list[str]:
    return []


@dataclass(frozen=True, kw_only=True)
class TableStage(Stage):
    """Decides a batch of rows at once, from registers and data sets."""

    # Yields (position, verdict) for every row, in any order, as soon as each is known.
    decide: Callable[[Sequence[Company], Web], AsyncIterator[tuple[int, Verdict]]]
    # Called once a run, before `basis`, with the number of rows that need the stage. Returns notices for the user.
    prepare: Callable[[int, Web], Awaitable[list[str]]] = _nothing_to_prepare


@dataclass(frozen=True, kw_only=True)
class SiteStage(Stage):
    """Decides one row from the web."""

    read: Callable[[Visit], Awaitable[Verdict]]


def stage_names(asked: str | Sequence[str] | None) -> tuple[str, ...]:
    """The stages asked for, in running order."""
    if asked is None:
        return DEFAULT_STAGES
    parts = asked.split(",") if isinstance(asked, str) else asked
    names = {part.strip().lower().replace("-", "_") for part in parts} - {""}
    if not names or not names <= STAGE_COLUMNS.keys():
        unknown = ", ".join(sorted(names - STAGE_COLUMNS.keys())) or "(none given)"
        raise InputError(f"Unknown stage: {unknown}. The stages are {', '.join(STAGE_COLUMNS)}.")
    return tuple(name for name in STAGE_COLUMNS if name in names)


@cache
def load_stage(name: str) -> Stage:
    """Each stage is the `STAGE` of the module or package that bears its name."""
    stage: Stage = import_module(f"siteproof.tasks.{name}").STAGE
    return stage

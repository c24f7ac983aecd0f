"""Which of siteproof's columns go beside the user's own."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from ...schemas.columns import STAGE_COLUMNS, output_columns
from ...schemas.errors import InputError
from .company_list import CompanyList

PRESETS = {"essential": ("siret", "etat", "site_web", "email", "telephone", "presence", "site_finder_match")}
_ALL = "all"
_STAGE_OUTPUTS = {stage: output_columns((stage,)) for stage in STAGE_COLUMNS}
_CHOOSABLE = frozenset(output_columns(tuple(STAGE_COLUMNS)))


def choose_columns(asked: str | Sequence[str] | None, written: Sequence[str]) -> list[str]:
    """Those of `written`, the columns of a run's stages, that were asked for by name, by stage or by preset."""
    if asked is None:
        return list(written)
    parts = asked.split(",") if isinstance(asked, str) else asked
    groups = {**_STAGE_OUTPUTS, **PRESETS, _ALL: written}
    chosen: list[str] = []
    for name in filter(None, (part.strip().lower() for part in parts)):
        found = [name] if name in written else [column for column in groups.get(name, ()) if column in written]
        if not found:
            raise InputError(
                f"This run has no column {name!r}. Your own columns are always kept. "
                f"Choose {', '.join((*PRESETS, _ALL))}, a stage of the run, or among {', '.join(written)}."
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def with_chosen_columns(
    slices: Iterable[pl.DataFrame], listing: CompanyList, chosen: Sequence[str]
) -> Iterator[pl.DataFrame]:
    """The user's columns, the chosen ones in the order asked, then the checks, replacements and duplicates."""
    own = listing.table.columns
    for frame in slices:
        remarks = (name for name in frame.columns if name not in _CHOOSABLE)
        names = dict.fromkeys(name for name in (*own, *chosen, *remarks) if name in frame)
        yield pl.DataFrame([frame[name] for name in names])

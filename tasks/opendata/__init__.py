"""The `opendata` stage: sites, e-mails and phones from local copies of open data sets."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache

from ...core.engine.stage import TableStage
from ...core.sources import CATALOGUE, Copy
from ...core.sources.catalogue import first_use_sets
from ...core.sources.contacts import Contacts, contacts_copy
from ...core.web.gateway import Web
from ...schemas.records import Company, Verdict
from ...schemas.settings import Settings
from .deciding import ABROAD, Decider, unavailable
from .first_use import sync_small_sets
from .matching import Matcher
from .subject import subject_of

_RULES = 4  # raised when a change makes remembered verdicts wrong
_ROWS_A_QUERY = 500  # more would fall out of the caches of names, and burden the garbage collector
_SETS = [name for name, about in CATALOGUE.items() if about.gives_contacts]
_contacts_in = lru_cache(maxsize=len(_SETS))(Contacts)


def _copies(settings: Settings) -> dict[str, Copy]:
    return {name: copy for name in _SETS if (copy := contacts_copy(settings, name))}


def _data_version(settings: Settings) -> str:
    # The folder too, since two copies may bear the same date.
    copies = (f"{name}={copy.date}/{copy.folder.name[-8:]}" for name, copy in _copies(settings).items())
    return " ".join([f"rules {_RULES}", *copies])


def _verdicts(companies: Sequence[Company], web: Web) -> list[Verdict]:
    sets = {name: _contacts_in(copy) for name, copy in _copies(web.settings).items()}
    complete = all(name in sets for name in first_use_sets(web.settings))
    if not sets:
        return [unavailable() if company.pays == "FR" else Verdict(ABROAD) for company in companies]
    subjects = [subject_of(company.as_listed()) for company in companies]
    matcher, decider = Matcher(sets, subjects), Decider(sets, web.opposition, complete)
    return [decider.verdict(subject, matcher.matches(subject)) for subject in subjects]


async def _decide(companies: Sequence[Company], web: Web) -> AsyncIterator[tuple[int, Verdict]]:
    for start in range(0, len(companies), _ROWS_A_QUERY):
        verdicts = await asyncio.to_thread(_verdicts, companies[start : start + _ROWS_A_QUERY], web)
        for decided in enumerate(verdicts, start):
            yield decided


STAGE = TableStage(
    name="opendata",
    data_version=_data_version,
    prepare=sync_small_sets,
    decide=_decide,
    is_processor_bound=lambda _: True,
)

"""From a number of companies to what they cost: calls, disk, and the time that the slowest limit allows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...schemas.settings import Settings
from ...schemas.stages import READERS, REGISTER, STAGES
from ..index import index_path
from ..search import PROVIDERS, provider_names
from ..sources import current_copy
from ..web.guard import is_operators_own
from ..web.resolver import is_rate_limited
from .workload import Demand

FINDER = STAGES["site_finder"].group
WORK = "the processor and the sites"


class Usage(NamedTuple):
    register_calls: float = 0
    searches: float = 0
    lookups: float = 0
    requests: float = 0
    work_s: float = 0  # of one worker
    stored_bytes: float = 0  # in the journal, the run's folder and the database

    def times(self, factor: float) -> "Usage":
        return Usage(*(amount * factor for amount in self))


def total(usages: Iterable[Usage]) -> Usage:
    return Usage(*map(sum, zip(*usages, strict=True)))


# For one company. docs/accuracy.md states them.
_LOCAL_JOIN = Usage(work_s=0.0004, stored_bytes=600)
_REGISTER_API = Usage(register_calls=1.5, work_s=0.003, stored_bytes=900)
_OFFICERS = Usage(register_calls=1.2, work_s=0.003, stored_bytes=600)
_PUBLISHER = Usage(register_calls=0.2)  # for the sites that give a SIREN other than the row's
_GUESSING = Usage(lookups=50, requests=4.5, work_s=0.022, stored_bytes=5500)
_SEARCHING = Usage(searches=0.8, lookups=2, requests=2.5, work_s=0.01, stored_bytes=1000)
_CHECKING = Usage(lookups=1.5, requests=3, work_s=0.012, stored_bytes=1500)
_READING = Usage(lookups=2, requests=4, work_s=0.015, stored_bytes=5000)
_LEFT_BY_AFNIC = 0.5  # of the guesses: the .fr names are checked in its list
_LEFT_BY_INDEX = 0.6  # of the companies: the others' sites are found in it
_LEFT_BY_FINDER = 0.4  # of the reading: the pages that proved a site are still in the cache
_EMAILS_ALONE = 0.6  # of the reading
_LISTED_ROW = Usage(work_s=0.00004, stored_bytes=300)


@dataclass(frozen=True)
class Setup:
    """What of an installation bears on costs."""

    local_register: bool
    afnic: bool
    index: bool
    search: str | None  # the provider asked first
    # Each a second; 0 for no limit.
    register_rate: float
    search_rate: float
    lookup_rate: float
    workers: int
    offline: bool

    @classmethod
    def of(cls, settings: Settings) -> "Setup":
        exits, search = len(settings.proxies) or 1, next(iter(provider_names(settings)), None)
        search_rate = 0.0
        if search:
            is_one_route = PROVIDERS[search].keyed or (
                search == "searxng" and is_operators_own(str(settings.searxng_url))
            )
            search_rate = (settings.search_rate or PROVIDERS[search].per_second) * (1 if is_one_route else exits)
        return cls(
            local_register=current_copy(settings, "sirene") is not None,
            afnic=current_copy(settings, "afnic") is not None,
            index=index_path(settings.home).exists(),
            search=search,
            register_rate=settings.sirene_api_rate * settings.rate_share,
            search_rate=search_rate * settings.rate_share,
            lookup_rate=settings.dns_rate * exits * settings.rate_share * is_rate_limited(settings),
            workers=settings.workers,
            offline=settings.offline,
        )

    def waits(self, usage: Usage) -> dict[str, float]:
        """The seconds that each limit alone would take."""
        limits = {
            WORK: (usage.work_s, self.workers),
            "the register's API": (usage.register_calls, self.register_rate),
            f"search ({self.search})": (usage.searches, self.search_rate),
            "name look-ups": (usage.lookups, self.lookup_rate),
        }
        return {name: amount / rate for name, (amount, rate) in limits.items() if rate}


def default_usage(groups: Mapping[str, Demand], stages: tuple[str, ...], rows: int, setup: Setup) -> list[Usage]:
    """For each group of stages, and for the list itself."""
    usages = [_LISTED_ROW.times(rows)]
    for group, demand in groups.items():
        if group == FINDER:
            usage = total([_finding(setup).times(sought(demand)), _CHECKING.times(demand.asked_with_site)])
        elif group == READERS:
            is_emails_alone = [name for name in stages if STAGES[name].group == READERS] == ["emails"]
            reading = _READING.times(demand.asked_with_site * (_EMAILS_ALONE if is_emails_alone else 1))
            just_found = min(groups.get(FINDER, Demand()).asked / (demand.asked or 1), 1)
            left = 1 - just_found * (1 - _LEFT_BY_FINDER)
            reading = reading.times(left)._replace(stored_bytes=reading.stored_bytes)
            vetted = demand.asked_with_site * (REGISTER.name in stages and not setup.local_register)
            usage = total([reading, _PUBLISHER.times(vetted), _LOCAL_JOIN.times(sought(demand))])
        elif group == REGISTER.group and not setup.local_register:
            usage = _REGISTER_API.times(demand.asked)
        else:
            usage = (_OFFICERS if group == STAGES["officers"].group else _LOCAL_JOIN).times(demand.asked)
        usages.append(Usage(work_s=usage.work_s / 4, stored_bytes=usage.stored_bytes) if setup.offline else usage)
    return usages


def sought(demand: Demand) -> float:
    return demand.asked - demand.asked_with_site


def _finding(setup: Setup) -> Usage:
    guessing = _GUESSING._replace(lookups=_GUESSING.lookups * (_LEFT_BY_AFNIC if setup.afnic else 1))
    usage = total([guessing, _SEARCHING.times(setup.search is not None)])
    return usage.times(_LEFT_BY_INDEX)._replace(stored_bytes=usage.stored_bytes) if setup.index else usage


def working_time(usages: list[Usage], batches: int, setup: Setup) -> tuple[float, str]:
    """The seconds after start-up, and the limit that sets them.

    A batch goes through the groups in turn, and batches overlap: all but one wait only for the slowest limit.
    """
    waits = setup.waits(total(usages))
    slowest = max(waits, key=waits.__getitem__)
    in_turn = sum(max(setup.waits(usage).values()) for usage in usages)
    return waits[slowest] + (in_turn - waits[slowest]) / batches, slowest

"""Downloading the small sets the first time that they are needed."""

import time
from datetime import UTC, date, datetime

from ...core.sources import CATALOGUE, current_copy
from ...core.sources.catalogue import first_use_sets
from ...core.sources.copies import root_of
from ...core.web.gateway import Web
from ...schemas.errors import ServiceError, SiteproofError

_REST_S = 600  # before a service that failed is asked again unbidden
_OLD_DAYS = 180


async def sync_small_sets(rows: int, web: Web) -> list[str]:
    """Returns notices on the sets that are missing or old."""
    if not rows:
        return []
    missing: dict[str, str] = {}
    network_down = False
    for name in first_use_sets(web.settings):
        if current_copy(web.settings, name):
            continue
        failure = root_of(web.settings, name) / "last-failure.txt"
        if web.settings.offline or network_down:
            missing[name] = "this run is offline" if web.settings.offline else "the network is down"
        elif failure.exists() and time.time() - failure.stat().st_mtime < _REST_S:
            missing[name] = failure.read_text(encoding="utf-8")
        elif error := await _sync(name, web):
            network_down = type(error) is ServiceError and not await web.is_online()
            missing[name] = "the network is down" if network_down else str(error).rstrip(".")
            if not network_down:
                failure.write_text(missing[name], encoding="utf-8")
    return _missing_notices(missing) + _age_notices(web)


async def _sync(name: str, web: Web) -> SiteproofError | None:
    from ...core.sources.sync import sync_source  # slow to load, and needed once

    try:
        await sync_source(name, web, first_use=True)
    except SiteproofError as error:
        return error
    return None


def _missing_notices(causes: dict[str, str]) -> list[str]:
    if not causes:
        return []
    return [
        f"opendata ran without {', '.join(causes)} ({'; '.join(dict.fromkeys(causes.values()))}). Rows that it could "
        f"not fill are tried again next run. To download now: siteproof sources sync {' '.join(causes)}"
    ]


def _age_notices(web: Web) -> list[str]:
    today = datetime.now(UTC).date()
    return [
        f"The local copy of {name} dates from {copy.date}. To refresh it: siteproof sources sync {name}"
        for name, about in CATALOGUE.items()
        if about.gives_contacts
        and (copy := current_copy(web.settings, name))
        and (today - date.fromisoformat(copy.date)).days > _OLD_DAYS
    ]
